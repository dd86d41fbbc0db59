"""Any SBML model, through libroadrunner, behind the same interface as our own solver."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import libsbml
import numpy as np
import roadrunner

from stentor.arrays import Floats
from stentor.engine.accurate import require_time_left, smallest_level
from stentor.engine.kicks import Kicking, kick, kicking_of
from stentor.engine.timeline import series_in_lanes
from stentor.engine.wiring import keys_of
from stentor.errors import SolverError, unknown
from stentor.network import Species, upstream
from stentor.tasks.batch import ADD, KICK, SAMPLE, Batch


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise SolverError(
            f"libroadrunner cannot solve the model: {' '.join(str(error).split())[:200]}"
        ) from None


def _names_in(*parts: Any) -> set[str]:
    """All that the formulas of these SBML elements read."""
    waiting, names = [part.getMath() for part in parts if part is not None and part.isSetMath()], set()
    while waiting:
        node = waiting.pop()
        waiting += [node.getChild(number) for number in range(node.getNumChildren())]
        if node.isName():
            names.add(node.getName())
    return names


@dataclass(frozen=True)
class RoadRunner:
    sbml: str
    tolerance: float = 1e-8
    deadline: float = np.inf

    @cached_property
    def _runners(self) -> dict[frozenset[str], Any]:
        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        return {}

    @cached_property
    def _document(self) -> Any:
        return libsbml.readSBMLFromString(self.sbml)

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

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        model, fixed = self._document.getModel(), {each.id for each in self.species if each.boundary}
        links = []
        for reaction in model.getListOfReactions():
            members = {
                each.getSpecies() for each in (*reaction.getListOfReactants(), *reaction.getListOfProducts())
            }
            links.append((_names_in(reaction.getKineticLaw()), members - fixed | {reaction.getId()}))
        links += [(_names_in(rule), {rule.getVariable()}) for rule in model.getListOfRules()]
        for event in model.getListOfEvents():
            for change in event.getListOfEventAssignments():
                links.append((_names_in(event.getTrigger(), change), {change.getVariable()}))
        found = upstream(links, outputs)
        return [each.id for each in self.species if each.id in found]

    def _kicking(self, runner: Any, batch: Batch) -> tuple[list[str], Kicking]:
        """The species that reactions or rate rules change, as selections, and how to kick them."""
        model = runner.model
        floating, driven = model.getFloatingSpeciesIds(), set(runner.getRateRuleIds())
        names = [each.id for each in self.species if each.id in driven or each.id in floating]
        volumes = {
            each.getId(): each.getCompartment() for each in self._document.getModel().getListOfSpecies()
        }
        changes = np.zeros((len(names), model.getNumReactions()))
        for row, name in enumerate(names):
            for column in range(model.getNumReactions() if name not in driven else 0):
                changes[row, column] = (
                    model.getStoichiometry(floating.index(name), column) / runner[volumes[name]]
                )
        changes = np.hstack((changes, np.diag([name in driven for name in names])))
        kicking = kicking_of(changes, np.isin(names, batch.inputs), keys_of(names), batch)
        return [f"[{name}]" for name in names], kicking

    def _kick(self, runner: Any, batch: Batch, share: float, key: int) -> None:
        selections, kicking = self._kicking(runner, batch)
        levels = np.array([runner[each] for each in selections])
        kick(levels, share, key, kicking)
        for place in kicking.moved:
            runner[selections[place]] = levels[place]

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
                    if dose < last and timeline.entries[dose, 0] == KICK:
                        self._kick(runner, batch, timeline.amounts[dose], timeline.entries[dose, 4])
                    elif dose < last:
                        action, port = timeline.entries[dose, :2]
                        runner[selections[port]] = timeline.amounts[dose] + values[-1, port] * (action == ADD)
        if not np.isfinite(out).all():
            raise SolverError("the model blows up: libroadrunner gives values that are not finite")
        return out
