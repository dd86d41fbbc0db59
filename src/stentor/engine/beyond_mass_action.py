"""Any SBML model, through libroadrunner, behind the same interface as our own solver."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import roadrunner

from stentor.arrays import Floats
from stentor.engine.accurate import require_time_left, smallest_level
from stentor.engine.timeline import series_in_lanes
from stentor.errors import SolverError, unknown
from stentor.network import Species
from stentor.tasks.batch import ADD, SAMPLE, Batch


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise SolverError(
            f"libroadrunner cannot solve the model: {' '.join(str(error).split())[:200]}"
        ) from None


@dataclass(frozen=True)
class RoadRunner:
    sbml: str
    tolerance: float = 1e-8
    deadline: float = np.inf

    @cached_property
    def _runners(self) -> dict[frozenset[str], Any]:
        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        return {}

    def _runner(self, held: frozenset[str]) -> Any:
        if held not in self._runners:
            runner = roadrunner.RoadRunner(self.sbml)
            for name in held.intersection(runner.model.getFloatingSpeciesIds()):
                runner.setBoundary(name, True)
            self._runners[held] = runner
        self._runners[held].resetAll()
        return self._runners[held]

    @cached_property
    def species(self) -> tuple[Species, ...]:
        with _translating_errors():
            runner = self._runner(frozenset())
            boundary = runner.model.getBoundarySpeciesIds()
            names = (*runner.model.getFloatingSpeciesIds(), *boundary)
            return tuple(
                Species(name, max(0.0, runner[f"[{name}]"]), boundary=name in boundary) for name in names
            )

    def readings(self, batch: Batch) -> Floats:
        ids = [each.id for each in self.species]
        for port in set(batch.ports).difference(ids):
            raise unknown("species", port, ids)
        timeline, out = series_in_lanes(batch, 1), np.empty(len(batch.samples.time))
        selections = [f"[{port}]" for port in batch.ports]
        for first, last in zip(timeline.bounds, timeline.bounds[1:], strict=False):
            require_time_left(self.deadline)
            with _translating_errors():
                runner = self._runner(batch.held)
                runner.integrator.relative_tolerance = self.tolerance
                runner.integrator.absolute_tolerance = (
                    1e-3 * self.tolerance * smallest_level(self.species, batch)
                )
                doses = first + np.flatnonzero(timeline.entries[first:last, 0] != SAMPLE)
                now = 0.0
                for begin, dose in zip((first, *(doses + 1)), (*doses, last), strict=True):
                    until = timeline.times[min(dose, last - 1)] if first < last else now
                    grid, place = np.unique([now, *timeline.times[begin:dose], until], return_inverse=True)
                    # CVODE refuses a step of only a rounding error.
                    distinct = np.diff(grid, prepend=-np.inf) > 1e-13 * until
                    grid, place = grid[distinct], (np.cumsum(distinct) - 1)[place]
                    if len(grid) > 1:
                        values = np.asarray(runner.simulate(times=grid.tolist(), selections=selections))
                    else:
                        values = np.array([[runner[each] for each in selections]])
                    read = timeline.entries[begin:dose]
                    out[read[:, 4]], now = values[place[1:-1], read[:, 1]], until
                    if dose < last:
                        action, port = timeline.entries[dose, :2]
                        runner[selections[port]] = timeline.amounts[dose] + values[-1, port] * (action == ADD)
        if not np.isfinite(out).all():
            raise SolverError("the model blows up: libroadrunner gives values that are not finite")
        return out
