"""The error-controlled solver behind every figure that a user sees."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from stentor.arrays import Floats
from stentor.engine.clocks import MOST_SPECIES_TO_LEAP, SOLVED
from stentor.engine.kernel import Allowance, walk
from stentor.engine.kicks import wired_kicking
from stentor.engine.kinetics import rows_needed
from stentor.engine.lanes import empty_rows, lanes_per_row
from stentor.engine.steppers import DORMAND_PRINCE, RungeKutta
from stentor.engine.timeline import series_on_own_clocks
from stentor.engine.wiring import wire_network
from stentor.errors import SolverError, TimeLimitError
from stentor.network import Network, Species
from stentor.tasks.batch import Batch
from stentor.workers import SERIAL, Workers

_LANES = lanes_per_row(np.float64)
_ALL = (True,) * _LANES
_TABLEAU = tuple(tuple(row) for row in DORMAND_PRINCE)
_EXPLICIT_STEPS = Allowance(20_000.0, 30.0)
_IMPLICIT_WORK = 2e8
_timeline = lru_cache(maxsize=8)(series_on_own_clocks)


class Simulator(Protocol):
    """All that scoring and assays need of a model."""

    @property
    def species(self) -> Sequence[Species]: ...

    def readings(self, batch: Batch) -> Floats:
        """One concentration for each of the batch's samples. Raises `SolverError` where there is none."""

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        """The outputs, and the species that can change them."""


def require_time_left(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeLimitError("the time limit was reached")


@dataclass(frozen=True)
class Accurate:
    """Dormand–Prince in double precision, and RODAS from the first series that proves stiff."""

    network: Network
    tolerance: float = 1e-8
    workers: Workers = SERIAL
    deadline: float = np.inf
    drain: float = 0.0
    """Taken from every species that can change, in concentration per time, even below zero."""

    @property
    def species(self) -> Sequence[Species]:
        return self.network.species

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        return self.network.acting_on(outputs)

    def readings(self, batch: Batch) -> Floats:
        wiring, constants = wire_network(self.network, batch.ports, batch.held, np.float64)
        kicking = wired_kicking(wiring, constants, batch)
        timeline = _timeline(batch, _LANES)
        readings = np.empty(len(batch.samples.time))
        species = len(self.network.species)
        if self.drain:
            free = [not (each.boundary or each.id in batch.held) for each in self.species]
            constants[-2 * species : -species] -= self.drain * np.array(free)
        inflows = [step.rate for step in self.network.steps if not step.factors]
        absolute = 1e-3 * self.tolerance * smallest_level(self.species, batch, inflows)
        leaps = batch.has_long_rests and species <= MOST_SPECIES_TO_LEAP
        explicit = RungeKutta(self.tolerance, absolute, 1e-140, False, 5.0, _TABLEAU, leaps)
        implicit_steps = Allowance(max(5000.0, _IMPLICIT_WORK / (species + 10) ** 2), 100.0)

        def solve(groups: range) -> None:
            space, stiff = empty_rows(rows_needed(wiring) + (species**2 if leaps else 0), np.float64), False
            for group in groups:
                require_time_left(self.deadline)
                given = (
                    wiring,
                    constants,
                    kicking,
                    timeline,
                    (_LANES * group, min(_LANES * (group + 1), len(batch.series))),
                )
                if not stiff and walk(explicit, *given, _EXPLICIT_STEPS, space, _ALL, readings)[0] != SOLVED:
                    space, stiff = empty_rows(rows_needed(wiring) + species**2, np.float64), True
                if stiff:
                    implicit = explicit._replace(leaps=False, is_stiff=True)
                    status, when = walk(implicit, *given, implicit_steps, space, _ALL, readings)
                    if status != SOLVED:
                        raise self._failure(space[:species], when)

        count = -(-len(batch.series) // _LANES)
        self.workers.map(solve, [range(first, min(first + 8, count)) for first in range(0, count, 8)])
        return readings

    def _failure(self, state: Floats, when: float) -> SolverError:
        peaks = np.nan_to_num(np.abs(state), nan=np.inf).max(axis=1)
        if peaks.max() > 1e9 * max(1.0, *(each.initial for each in self.species)):
            culprit = self.network.ids[int(peaks.argmax())]
            return SolverError(f"the model blows up: {culprit} grows without bound after time {when:g}")
        return SolverError(
            f"the solver ran out of steps after time {when:g}; try a shorter time or more points"
        )


def smallest_level(species: Sequence[Species], batch: Batch, inflows: Sequence[float] = ()) -> float:
    """The smallest concentration that seems to matter, so that tolerances follow the model's units."""
    levels = np.concatenate(([each.initial for each in species], batch.doses.amount))
    if not levels.any():
        levels = 1e-3 * batch.samples.time.max(initial=0.0) * np.array(inflows)
    return float(max(levels[levels > 0].min(), 1e-9 * levels.max())) if levels.any() else 1.0
