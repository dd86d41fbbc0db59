"""One batch on its way through the accurate solver, a group of series at a time."""

from typing import NamedTuple

import numpy as np

from stentor.engine.attempts import Attempt, without_the_laggard
from stentor.engine.clocks import HALTED, OUT_OF_STEPS, SOLVED
from stentor.engine.kernel import walk
from stentor.engine.kicks import Kicking
from stentor.engine.kinetics import WITH_CURVES, rows_needed
from stentor.engine.lanes import empty_rows
from stentor.engine.sparsity import Sparsity
from stentor.engine.steppers import RungeKutta
from stentor.engine.timeline import Timeline
from stentor.engine.wiring import Wiring
from stentor.support.arrays import Floats, Ints


class Breakdown(NamedTuple):
    """Why and when the last attempt ended, and the state then, as species × lanes."""

    status: int
    time: float
    state: Floats


class Passage(NamedTuple):
    """`width` tracks are a group. `readings` is filled in."""

    explicit: RungeKutta
    wiring: Wiring
    sparsity: Sparsity
    constants: Floats
    kicking: Kicking
    timeline: Timeline
    width: int
    readings: Floats

    @property
    def groups(self) -> list[tuple[int, int]]:
        """Each one's first track, and the next one's."""
        tracks = len(self.timeline.bounds) - 1
        return [(first, min(first + self.width, tracks)) for first in range(0, tracks, self.width)]

    def solve(
        self, tracks: tuple[int, int], attempts: list[Attempt], halt: Ints
    ) -> list[Attempt] | Breakdown:
        """Gives the attempts from the one that worked, for the next group."""
        rows = rows_needed(self.wiring) + self.sparsity.rows_needed
        space = np.empty((rows, 1)) if self.width == 1 else empty_rows(rows, np.float64)
        reached: dict[bool, float] = {}
        while True:
            is_implicit, allowance = attempts[0]
            status, when = walk(
                self.explicit._replace(leaps=False, is_stiff=True) if is_implicit else self.explicit,
                self.wiring,
                self.sparsity,
                self.constants,
                self.kicking,
                self.timeline,
                tracks,
                allowance,
                space,
                (True,) * self.width,
                WITH_CURVES,
                self.readings,
                halt,
            )
            if status in (SOLVED, HALTED):
                return attempts
            # More steps would not help a method that has broken down.
            attempts = [
                each for each in attempts[1:] if status == OUT_OF_STEPS or each.is_implicit != is_implicit
            ]
            reached[is_implicit] = when
            if is_implicit and status == OUT_OF_STEPS:
                attempts, reached = without_the_laggard(attempts, reached), {}
            if not attempts:
                return Breakdown(status, when, space[: len(self.wiring.keys)])

    def solve_apart(self, tracks: tuple[int, int], attempts: list[Attempt], halt: Ints) -> None:
        """A lane that diverges stops its neighbours too. Alone, each gets as far as it can."""
        alone = self._replace(timeline=self.timeline._replace(clocks=1), width=1)
        for track in range(*tracks) if self.width > 1 else ():
            alone.solve((track, track + 1), attempts, halt)
