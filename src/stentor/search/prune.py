"""Greedy pruning: remove the reaction that matters least, again and again."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from stentor.candidates.candidate import Candidate
from stentor.chemistry.given import candidate_for
from stentor.engine.evaluator import Evaluator
from stentor.engine.exam import passes
from stentor.engine.fast import Effort
from stentor.model.network import Network
from stentor.search.attack import ROOM_TO_ATTACK, Attacker, Lesson, remembered
from stentor.search.least_squares import Budget, Refinement
from stentor.search.loss import Loss
from stentor.support.settings import Settings
from stentor.tasks.task import Purpose, Task

_PATIENCE = 10.0
_MOST_REFITS = 12
_MOST_MENDS = 3


class Pruning(Settings):
    """'refit' gives up at most `skill_loss` and fits what is left. 'paper' stays within 10% of the error."""

    rule: Literal["refit", "paper"] = "refit"
    skill_loss: float = Field(0.05, ge=0, le=1)


class Stage(NamedTuple):
    candidate: Candidate
    loss: float


@dataclass(frozen=True)
class Pruned:
    """`path` runs from the whole network to the core, one removal at a time."""

    path: tuple[Network, ...]

    @property
    def core(self) -> Network:
        return self.path[-1]


class _Guard:
    """Keeps a network that passes the task's test passing. It asks for room to spare only if there was some."""

    def __init__(self, start: Candidate, task: Task, evaluator: Evaluator) -> None:
        self._task = task
        self._evaluator = evaluator
        self.attacker = Attacker(task, 0, evaluator)
        self.lessons: tuple[Lesson, ...] = ()
        self._must_pass = bool(task.test) and self._passes(start)
        if self._must_pass and self.attacker.confirm(start, room=0.0).shortfall:
            self.attacker.drain = 0.0  # A core cannot be asked for more than the whole network gives.
        rooms = (ROOM_TO_ATTACK, ROOM_TO_ATTACK / 2, 0.0) if self._must_pass else ()
        self._room = next((room for room in rooms if not self.attacker.attack(start, room).shortfall), None)

    def _passes(self, candidate: Candidate) -> bool:
        return passes(self._evaluator.simulator(candidate.network()), self._task)

    def holds(self, candidate: Candidate) -> bool:
        """The quick test. What breaks a candidate is remembered for later refits."""
        if self._room is None:
            return True
        damage = self.attacker.attack(candidate, self._room)
        self.lessons = remembered(damage.lessons, self.lessons)
        return not damage.shortfall

    def confirms(self, candidate: Candidate) -> bool:
        """The verdict's own cases come last, and can only send pruning back."""
        if not self._must_pass:
            return True
        damage = self.attacker.confirm(candidate, room=(self._room or 0) / 2)
        return not damage.shortfall and self._passes(candidate)


def prune_greedily(network: Network, task: Task, settings: Pruning, evaluator: Evaluator) -> Pruned:
    """Decides on protocols of its own, and keeps only stages that the accurate solver confirms and that pass."""
    start = candidate_for(network, task)

    def loss_on(protocols: int, growth: float, tolerance: float) -> Loss:
        batch = task.thin(
            task.batch(
                protocols // 4 if task.parts else task.as_many_as_pairs(protocols),
                Purpose.ANALYSIS,
                turn=protocols,
            ),
            growth,
        )
        if settings.rule == "paper":
            batch = replace(batch, samples=batch.samples._replace(ideal=batch.samples.target))
        return Loss(task, batch, evaluator, Effort(tolerance, _PATIENCE, turns_implicit=True))

    def limit_after(whole: float, share: float) -> float:
        """Only a share of the allowance is used, since other protocols give a slightly different skill."""
        if settings.rule == "paper":
            return 1.1 * whole
        return whole + (
            share * settings.skill_loss if judge.estimates_skill else 0.1 * max(whole, settings.skill_loss)
        )

    quick = loss_on(4, 3.0, 0.1)
    careful = loss_on(16, 3.0, 0.03)
    judge = loss_on(96, 1.6, 5e-3)
    referee = loss_on(400, 1.6, 1e-3)
    too_stiff = judge(start) == np.inf
    measure = judge.accurately if too_stiff else judge
    whole = measure(start)
    limit = limit_after(whole, 0.88)
    refits = settings.rule == "refit" and not too_stiff

    def refitted(candidate: Candidate, loss: Loss, steps: int, most_stops: float = 1000) -> Stage:
        fitted = (
            Refinement(candidate, guard.attacker.taught(loss, guard.lessons, len(path), most_stops), Budget())
            .run(steps, 0.01)
            .best
        )
        return Stage(fitted, judge(fitted))

    def by_loss(stages: list[Stage]) -> list[Stage]:
        return sorted(stages, key=lambda stage: stage.loss)

    def first_that_holds(stages: list[Stage]) -> Stage | None:
        return next(
            (each for each in stages if each.loss <= limit < np.inf and guard.holds(each.candidate)), None
        )

    def mended(stage: Stage) -> Stage | None:
        for _ in range(_MOST_MENDS):
            if stage.loss > limit or guard.holds(stage.candidate):
                break
            stage = refitted(stage.candidate, careful, 10, np.inf)
        return first_that_holds([stage])

    path = [Stage(start, whole)]
    guard = _Guard(start, task, evaluator)
    while path[-1].candidate.removable:
        smaller = [path[-1].candidate.without(place) for place in path[-1].candidate.removable]
        options = by_loss(list(map(Stage, smaller, evaluator.map(measure, smaller), strict=True)))
        chosen = first_that_holds(options)
        if refits and chosen is None:
            options = by_loss(
                evaluator.map(lambda each: refitted(each.candidate, quick, 12), options[:_MOST_REFITS])
            )
            hopeful = [each for each in options[:2] if limit < each.loss < limit + 0.15]
            options = by_loss(
                options + evaluator.map(lambda each: refitted(each.candidate, careful, 12), hopeful)
            )
            chosen = first_that_holds(options) or next(filter(None, map(mended, options[:3])), None)
        if chosen is None:
            break
        path.append(chosen)
    if refits and len(path) > 1:
        polished = refitted(path[-1].candidate, careful, 10)
        if polished.loss < path[-1].loss and guard.holds(polished.candidate):
            path[-1] = polished
    limit = limit_after(referee.accurately(start), 0.94) if len(path) > 1 else limit
    while len(path) > 1 and not (
        referee.accurately(path[-1].candidate) <= limit and guard.confirms(path[-1].candidate)
    ):
        path.pop()
    if judge.estimates_skill and whole > 1 and not path[-1].candidate.size:
        return Pruned((network,))  # An empty core would leave nothing to explain.
    smaller_networks = (
        replace(stage.candidate.network(), name=network.name, units=network.units) for stage in path[1:]
    )
    return Pruned((network, *smaller_networks))
