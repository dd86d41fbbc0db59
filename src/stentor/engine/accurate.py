"""The error-controlled solver behind every figure that a user sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from stentor.engine.attempts import FEW_SPECIES, Attempt, in_turn, modest, racing
from stentor.engine.clocks import DIVERGED
from stentor.engine.halting import require_time_left, run_until
from stentor.engine.kicks import wired_kicking
from stentor.engine.kinetics import rows_needed
from stentor.engine.lanes import lanes_per_row
from stentor.engine.network_tables import Tables, require_dosable, tables_of
from stentor.engine.passage import Breakdown, Passage
from stentor.engine.simulator import OfNetwork, smallest_level
from stentor.engine.sparsity import Sparsity, sparsity_of
from stentor.engine.steppers import DORMAND_PRINCE, RungeKutta
from stentor.engine.switches import Switches, switching_times
from stentor.engine.timeline import families_on_own_clocks
from stentor.errors import SolverError
from stentor.model.self_made import able_to_regrow, self_made
from stentor.support.arrays import Floats, Ints
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.batch import Batch

_LANES = lanes_per_row(np.float64)
_TABLEAU = tuple(tuple(row) for row in DORMAND_PRINCE)
_GROUPS_A_JOB = 8
_timeline = lru_cache(maxsize=8)(families_on_own_clocks)


class _Prepared(NamedTuple):
    tables: Tables
    sparsity: Sparsity


@dataclass(frozen=True)
class Accurate(OfNetwork):
    """Dormand–Prince and RODAS, in double precision. `attempts.py` says which is tried when."""

    tolerance: float = 1e-8
    workers: Workers = SERIAL
    deadline: float = np.inf
    drain: float = 0.0
    """Taken from every species that is able to regrow, in concentration per time, even below zero."""
    patience: float | None = None
    """A series that takes more than so many times modest work is given up, and reads as not a number."""

    def readings(self, batch: Batch) -> Floats:
        readings = self.recorded(batch)
        if not self.patience and not (is_defined := np.isfinite(readings)).all():
            first = int(is_defined.argmin())
            name = batch.ports[batch.samples.port[first]]
            time = batch.samples.time[first]
            raise SolverError(
                f"the rule for {name} has no value at time {time:g}, as when it divides by zero"
            )
        return readings

    @cached_property
    def _by_ports(self) -> dict[tuple[str, ...], _Prepared]:
        """An assay asks one simulator many times."""
        return {}

    def _prepared(self, ports: tuple[str, ...]) -> _Prepared:
        if (prepared := self._by_ports.get(ports)) is None:
            if len(self._by_ports) > 16:
                self._by_ports.clear()
            tables = tables_of(self.network, ports, np.float64)
            prepared = self._by_ports[ports] = _Prepared(tables, sparsity_of(tables.wiring))
        return prepared

    @cached_property
    def _switching_times(self) -> Switches:
        return lru_cache(maxsize=8)(partial(switching_times, self.network))

    @cached_property
    def _self_made(self) -> set[str]:
        return self_made(self.network)

    @cached_property
    def _is_small(self) -> bool:
        """Such a network is so quick to solve that neither narrow rows nor the best choice of method matters."""
        return len(self.species) <= FEW_SPECIES and self.network.is_mass_action

    def _passage(self, batch: Batch) -> Passage:
        network = self.network
        tables, sparsity = self._prepared(batch.ports)
        wiring = tables.wiring
        constants = tables.constants.copy()
        kicking = wired_kicking(wiring, constants, batch)
        if self.drain:
            is_drained = np.isin(tables.states, list(able_to_regrow(network)))
            constants[-2 * len(is_drained) : -len(is_drained)] -= self.drain * is_drained
        elif self._self_made:
            is_self_made = np.array([name in self._self_made for name in tables.states], np.uint32)
            wiring = wiring._replace(is_self_made=is_self_made)
        width = 1 if np.count_nonzero(batch.forks == 0) <= 2 and not self._is_small else _LANES
        timeline = _timeline(batch, width, self._switching_times(batch.end))
        level = smallest_level(self.species, batch, [step.rate for step in network.steps if not step.factors])
        leaps = batch.has_long_rests or not self._is_small
        explicit = RungeKutta(
            self.tolerance, 1e-3 * self.tolerance * level, 1e-140, False, 5.0, _TABLEAU, leaps
        )
        readings = np.full(len(batch.samples.time), np.nan)
        return Passage(explicit, wiring, sparsity, constants, kicking, timeline, width, readings)

    def recorded(self, batch: Batch) -> Floats:
        """Where a rule has no value, as a share of nothing has none, the reading is not a number."""
        require_dosable(self.assigned, batch.dosed)
        passage = self._passage(batch)
        rows = rows_needed(passage.wiring) + passage.sparsity.rows_needed
        fill = len(passage.sparsity.columns) / max(1, len(passage.wiring.sources))
        attempts = in_turn(rows) if self._is_small else racing(rows, passage.timeline.clocks, fill)
        if self.patience:
            attempts = modest(passage.timeline.clocks, self.tolerance, self.patience)
        groups = passage.groups

        def solve(groups: Sequence[tuple[int, int]], halt: Ints) -> list[Attempt]:
            left = attempts
            for tracks in groups:
                outcome = passage.solve(tracks, left, halt)
                if not isinstance(outcome, Breakdown):
                    left = outcome
                elif not self.patience:
                    raise self._failure(self._prepared(batch.ports).tables, outcome.state, outcome.time)
                elif outcome.status == DIVERGED:
                    passage.solve_apart(tracks, modest(1, self.tolerance, self.patience), halt)
            return left

        require_time_left(self.deadline)
        if len(groups) > _GROUPS_A_JOB and not self._is_small:
            # The first group runs the race for all the others.
            (attempts,) = run_until(self.deadline, self.workers, solve, [[groups.pop(0)]])
        jobs = [groups[first : first + _GROUPS_A_JOB] for first in range(0, len(groups), _GROUPS_A_JOB)]
        run_until(self.deadline, self.workers, solve, jobs)
        return passage.readings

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
