"""The error-controlled solver behind every figure that a user sees."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from stentor.engine.clocks import HALTED, OUT_OF_STEPS, SOLVED
from stentor.engine.halting import require_time_left, run_until
from stentor.engine.kernel import Allowance, walk
from stentor.engine.kicks import wired_kicking
from stentor.engine.kinetics import GENERAL, rows_needed
from stentor.engine.lanes import empty_rows, lanes_per_row
from stentor.engine.network_tables import Tables, require_dosable, tables_of
from stentor.engine.simulator import OfNetwork, smallest_level
from stentor.engine.sparsity import sparsity_of
from stentor.engine.steppers import DORMAND_PRINCE, RungeKutta
from stentor.engine.switches import switching_times
from stentor.engine.timeline import series_on_own_clocks
from stentor.errors import SolverError
from stentor.model.self_made import self_made
from stentor.support.arrays import Floats, Ints
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.batch import Batch

_LANES = lanes_per_row(np.float64)
_TABLEAU = tuple(tuple(row) for row in DORMAND_PRINCE)
_EXPLICIT_STEPS = Allowance(20_000.0, 30.0)
_IMPLICIT_WORK = 1e8
_MOST_WORK = 2e9
"""In steps × rows. A search must soon give up on a candidate, and a user's large model may take many seconds."""
_FEW_SPECIES = 24
"""Up to here a network of mass action is so quick to solve that neither narrow rows nor early leaps matter."""
_timeline = lru_cache(maxsize=8)(series_on_own_clocks)


@dataclass(frozen=True)
class Accurate(OfNetwork):
    """Dormand–Prince in double precision, with RODAS for quiet spells and from the first series that proves stiff."""

    tolerance: float = 1e-8
    workers: Workers = SERIAL
    deadline: float = np.inf
    drain: float = 0.0
    """Taken from every species that can change, in concentration per time, even below zero."""

    def readings(self, batch: Batch) -> Floats:
        readings = self.recorded(batch)
        if not (is_defined := np.isfinite(readings)).all():
            first = int(is_defined.argmin())
            name = batch.ports[batch.samples.port[first]]
            time = batch.samples.time[first]
            raise SolverError(
                f"the rule for {name} has no value at time {time:g}, as when it divides by zero"
            )
        return readings

    def recorded(self, batch: Batch) -> Floats:
        """Where a rule has no value, as a share of nothing has none, the reading is not a number."""
        network = self.network
        require_dosable(self.assigned, batch.dosed)
        tables = tables_of(network, batch.ports, np.float64)
        inflows = [step.rate for step in network.steps if not step.factors]
        return self._solved(tables, batch, smallest_level(self.species, batch, inflows))

    def _solved(self, tables: Tables, batch: Batch, level: float) -> Floats:
        wiring = tables.wiring
        constants = tables.constants.copy()
        species = len(tables.states)
        kicking = wired_kicking(wiring, constants, batch)
        sparsity = sparsity_of(wiring)
        if self.drain:
            constants[-2 * species : -species] -= self.drain * np.array(
                [name in self.network.reacting for name in tables.states]
            )
        elif breeding := self_made(self.network):
            wiring = wiring._replace(
                is_self_made=np.array([name in breeding for name in tables.states], np.uint32)
            )
        is_small = species <= _FEW_SPECIES and self.network.is_mass_action
        width = 1 if len(batch.series) <= 2 and not is_small else _LANES
        timeline = _timeline(batch, width, switching_times(self.network, batch.samples.time.max(initial=0)))
        readings = np.empty(len(batch.samples.time))
        rows = rows_needed(wiring) + sparsity.rows_needed
        leaps = batch.has_long_rests or not is_small
        explicit = RungeKutta(
            self.tolerance, 1e-3 * self.tolerance * level, 1e-140, False, 5.0, _TABLEAU, leaps
        )
        implicit = explicit._replace(leaps=False, is_stiff=True)
        attempts = [
            (explicit, _EXPLICIT_STEPS),
            (implicit, Allowance(_IMPLICIT_WORK / rows if is_small else 30_000.0, 100.0)),
        ]
        if not is_small:
            attempts += [(method, Allowance(_MOST_WORK / rows, 100.0)) for method in (explicit, implicit)]

        def solve(groups: range, halt: Ints) -> None:
            space = np.empty((rows, 1)) if width == 1 else empty_rows(rows, np.float64)
            attempt = 0
            for group in groups:
                tracks = (width * group, min(width * (group + 1), len(batch.series)))
                while True:
                    method, allowance = attempts[attempt]
                    status, when = walk(
                        method,
                        wiring,
                        sparsity,
                        constants,
                        kicking,
                        timeline,
                        tracks,
                        allowance,
                        space,
                        (True,) * width,
                        GENERAL,
                        readings,
                        halt,
                    )
                    if status in (SOLVED, HALTED):
                        break
                    if attempt == len(attempts) - 1 or (method.is_stiff and status != OUT_OF_STEPS):
                        raise self._failure(tables, space[:species], when)
                    attempt += 1

        count = -(-len(batch.series) // width)
        shares = [range(first, min(first + 8, count)) for first in range(0, count, 8)]
        require_time_left(self.deadline)
        run_until(self.deadline, self.workers, solve, shares)
        return readings

    def _failure(self, tables: Tables, state: Floats, when: float) -> SolverError:
        peaks = np.nan_to_num(np.abs(state), nan=np.inf).max(axis=1)
        if peaks.max() > 1e9 * (np.abs(tables.constants[-len(peaks) :]).max() or 1.0):
            culprit = tables.states[int(peaks.argmax())]
            return SolverError(f"the model blows up: {culprit} grows without bound after time {when:g}")
        if not self.network.is_mass_action:
            return SolverError(
                f"the solver cannot go on after time {when:g}: a law may have no value there, as when it divides "
                "by zero, or the model may need a shorter time"
            )
        return SolverError(
            f"the solver ran out of steps after time {when:g}; try a shorter time or more points"
        )
