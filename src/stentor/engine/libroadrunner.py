"""Models with events and the like, through libroadrunner, behind the same interface as our own solver."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import libsbml
import numpy as np
import roadrunner

from stentor.engine.halting import require_time_left
from stentor.engine.kicks import kick, kicking_of
from stentor.engine.network_tables import require_dosable
from stentor.engine.sbml_handles import FIRINGS, handles_of, with_handles
from stentor.engine.simulator import smallest_level
from stentor.engine.timeline import Timeline, series_in_lanes
from stentor.engine.wiring import keys_of
from stentor.errors import SolverError, unknown
from stentor.model.graphs import upstream
from stentor.model.parts import Species
from stentor.support.arrays import Floats
from stentor.tasks.batch import ADD, DRAW, GIVE, HOLD, KICK, RELEASE, SAMPLE, START, Batch

_MOMENT = 1e-12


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
    waiting = [part.getMath() for part in parts if part is not None and part.isSetMath()]
    names = set()
    while waiting:
        node = waiting.pop()
        waiting += [node.getChild(number) for number in range(node.getNumChildren())]
        if node.isName():
            names.add(node.getName())
    return names


@dataclass(frozen=True)
class RoadRunner:
    """`per_level` and `per_time` take the model's numbers into a batch's units."""

    sbml: str
    tolerance: float = 1e-8
    deadline: float = np.inf
    per_level: float = 1.0
    per_time: float = 1.0
    forgives: bool = False
    _turn: threading.Lock = field(default_factory=threading.Lock)
    """One runner cannot serve two threads."""

    @cached_property
    def _runners(self) -> dict[tuple[frozenset[str], frozenset[str]], Any]:
        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        return {}

    @cached_property
    def _document(self) -> Any:
        return libsbml.readSBMLFromString(self.sbml)

    @property
    def _most_firings(self) -> int:
        """In one series. Whoever forgives a failure has many series to try, and little time for each."""
        return 10_000 if self.forgives else 1_000_000

    def _runner(self, dosed: frozenset[str] = frozenset(), held: frozenset[str] = frozenset()) -> Any:
        if dosed:
            # Compiling takes long, and a handle that is never used does nothing.
            known = (each for each in self._runners if dosed <= each[0] and held <= each[1])
            dosed, held = next(known, (dosed, held)) if self.forgives else (dosed, held)
        if (dosed, held) not in self._runners:
            sbml = with_handles(self.sbml, dosed, held, self._most_firings)
            self._runners[dosed, held] = roadrunner.RoadRunner(sbml)
        self._runners[dosed, held].resetAll()
        return self._runners[dosed, held]

    @cached_property
    def species(self) -> tuple[Species, ...]:
        with _translating_errors():
            runner = self._runner()
            boundary = runner.model.getBoundarySpeciesIds()
            names = (*runner.model.getFloatingSpeciesIds(), *boundary)
            return tuple(
                Species(name, max(0.0, runner[f"[{name}]"]), boundary=name in boundary) for name in names
            )

    @property
    def variables(self) -> list[str]:
        return [each.id for each in self.species]

    @cached_property
    def assigned(self) -> set[str]:
        return {
            each.getVariable() for each in self._document.getModel().getListOfRules() if each.isAssignment()
        }

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        model = self._document.getModel()
        fixed = {each.id for each in self.species if each.boundary}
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
        acting = upstream(links, outputs)
        return [each.id for each in self.species if each.id in acting]

    def changes(self) -> tuple[list[str], Floats]:
        with self._turn, _translating_errors():
            return self._changes(self._runner())

    def _changes(self, runner: Any) -> tuple[list[str], Floats]:
        model = runner.model
        floating = model.getFloatingSpeciesIds()
        driven = set(runner.getRateRuleIds())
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
        return names, np.hstack((changes, np.diag([name in driven for name in names])))

    def _kick(self, runner: Any, batch: Batch, share: float, key: int) -> None:
        names, changes = self._changes(runner)
        kicking = kicking_of(changes, np.isin(names, batch.inputs), keys_of(names), batch)
        selections = [f"[{name}]" for name in names]
        levels = self.per_level * np.array([runner[each] for each in selections])
        kick(levels, share, key, kicking)
        for place in kicking.moved:
            runner[selections[place]] = levels[place] / self.per_level

    def _dose(self, runner: Any, species: str, action: int, amount: float, now: float, moment: float) -> None:
        """This takes two moments, which are too short to matter."""
        handles = handles_of(species)
        kept = runner[f"[{species}]"] if action in (ADD, RELEASE) else 0.0
        runner[handles.level] = amount / self.per_level + kept
        runner[handles.due] = now + moment
        if action in (HOLD, RELEASE):
            runner[handles.grip] = float(action == HOLD)
        runner.simulate(times=[now, now + 2 * moment])
        runner[handles.due] = 1e300

    def _live(self, runner: Any, batch: Batch, timeline: Timeline, entries: range, out: Floats) -> None:
        selections = [f"[{port}]" for port in batch.ports]
        times = timeline.times / self.per_time
        first, last, now = entries.start, entries.stop, 0.0
        drawn = 0.0
        doses = first + np.flatnonzero(timeline.entries[first:last, 0] != SAMPLE)
        for begin, dose in zip((first, *(doses + 1)), (*doses, last), strict=True):
            require_time_left(self.deadline)
            wanted = np.maximum(now, [now, *times[begin:dose], times[min(dose, last - 1)]])
            grid, place = np.unique(wanted, return_inverse=True)
            # CVODE refuses a step of only a rounding error.
            distinct = np.diff(grid, prepend=-np.inf) > 1e-13 * grid[-1]
            grid = grid[distinct]
            place = (np.cumsum(distinct) - 1)[place]
            if len(grid) > 1:
                values = np.asarray(runner.simulate(times=grid.tolist(), selections=selections))
                if runner[FIRINGS] >= self._most_firings:
                    raise RuntimeError(f"its events fire over {self._most_firings:,} times in one run")
            else:
                values = np.array([[runner[each] for each in selections]])
            read = timeline.entries[begin:dose]
            now = float(wanted[-1])
            out[read[:, 4]] = self.per_level * values[place[1:-1], read[:, 1]]
            if dose == last:
                break
            action, port, _, _, key = timeline.entries[dose]
            if action == KICK:
                self._kick(runner, batch, timeline.amounts[dose], key)
            elif action == START:
                runner[selections[port]] = timeline.amounts[dose] / self.per_level
            else:
                moment = _MOMENT * (now or times[last - 1] or 1.0)
                amount = timeline.amounts[dose]
                if action == DRAW:
                    drawn = min(amount, max(0.0, self.per_level * runner[selections[port]]))
                if action in (DRAW, GIVE):
                    amount = -drawn if action == DRAW else drawn
                    action = ADD
                self._dose(runner, batch.ports[port], action, amount, now, moment)
                now += 2 * moment

    def recorded(self, batch: Batch) -> Floats:
        return self.readings(batch)

    def readings(self, batch: Batch) -> Floats:
        if strangers := set(batch.ports).difference(self.variables):
            raise unknown("species", min(strangers), self.variables)
        require_dosable(self.assigned, batch.dosed)
        timeline = series_in_lanes(batch, 1)
        out = np.full(len(batch.samples.time), np.nan)
        held = frozenset(
            batch.ports[port] for port in np.unique(batch.doses.port[batch.doses.action == HOLD])
        )
        in_task_units = [replace(each, initial=self.per_level * each.initial) for each in self.species]
        level = smallest_level(in_task_units, batch) / self.per_level
        for first, last in pairwise(timeline.bounds):
            require_time_left(self.deadline)
            with self._turn, _translating_errors():
                runner = self._runner(frozenset(batch.dosed), held)
                runner.integrator.relative_tolerance = self.tolerance
                runner.integrator.absolute_tolerance = 1e-3 * self.tolerance * level
                with suppress(RuntimeError) if self.forgives else nullcontext():
                    if first < last:
                        self._live(runner, batch, timeline, range(first, last), out)
        if not (self.forgives or np.isfinite(out).all()):
            raise SolverError("the model blows up: libroadrunner gives values that are not finite")
        return out
