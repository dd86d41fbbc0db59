"""Greedy pruning: remove the reaction that matters least, again and again."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from stentor.chemistry.tunable import Tunable
from stentor.network import Network
from stentor.search.measure import Loss, tunable_for
from stentor.search.refine import Budget, Refinement
from stentor.settings import Settings
from stentor.tasks.task import Purpose, Task
from stentor.workers import SERIAL, Workers

_PATIENCE = 10.0
_MOST_REFITS = 12


class Pruning(Settings):
    """'refit' gives up at most `skill_loss` and fits what is left. 'paper' stays within 10% of the error."""

    rule: Literal["refit", "paper"] = "refit"
    skill_loss: float = Field(0.05, ge=0, le=1)


class Stage(NamedTuple):
    candidate: Tunable
    loss: float


@dataclass(frozen=True)
class Pruned:
    """`path` runs from the whole network to the core, one removal at a time."""

    path: tuple[Network, ...]

    @property
    def core(self) -> Network:
        return self.path[-1]


def prune_greedily(network: Network, task: Task, settings: Pruning, workers: Workers = SERIAL) -> Pruned:
    """Decides on protocols of its own, and keeps only stages that the accurate solver confirms."""
    start = tunable_for(network, task)

    def loss_on(protocols: int, growth: float, tolerance: float) -> Loss:
        batch = task.thin(
            task.batch(protocols // (4 if task.parts else 1), Purpose.ANALYSIS, turn=protocols), growth
        )
        if settings.rule == "paper":
            batch = replace(batch, samples=batch.samples._replace(ideal=batch.samples.target))
        return Loss(task, batch, tolerance, _PATIENCE)

    def limit_after(whole: float, share: float) -> float:
        """Only a share of the allowance is used, since other protocols give a slightly different skill."""
        if settings.rule == "paper":
            return 1.1 * whole
        return whole + (
            share * settings.skill_loss if judge.estimates_skill else 0.1 * max(whole, settings.skill_loss)
        )

    quick, careful, judge, referee = (
        loss_on(4, 3.0, 0.1),
        loss_on(16, 3.0, 0.03),
        loss_on(96, 1.6, 5e-3),
        loss_on(400, 1.6, 1e-3),
    )
    too_stiff = judge(start) == np.inf
    measure = judge.accurately if too_stiff else judge
    whole = measure(start)
    limit = limit_after(whole, 0.88)
    refits = settings.rule == "refit" and not too_stiff

    def refitted(candidate: Tunable, loss: Loss, steps: int) -> Stage:
        fitted = Refinement(candidate, loss, Budget()).run(steps, 0.01).best
        return Stage(fitted, judge(fitted))

    def by_loss(stages: list[Stage]) -> list[Stage]:
        return sorted(stages, key=lambda stage: stage.loss)

    path = [Stage(start, whole)]
    while path[-1].candidate.removable:
        smaller = [path[-1].candidate.without(place) for place in path[-1].candidate.removable]
        options = by_loss(list(map(Stage, smaller, workers.map(measure, smaller))))
        if refits and options[0].loss > limit:
            options = by_loss(
                workers.map(lambda each: refitted(each.candidate, quick, 12), options[:_MOST_REFITS])
            )
            hopeful = [each for each in options[:2] if limit < each.loss < limit + 0.15]
            options = by_loss(
                options + workers.map(lambda each: refitted(each.candidate, careful, 12), hopeful)
            )
        if not options[0].loss <= limit < np.inf:
            break
        path.append(options[0])
    if refits and len(path) > 1:
        path[-1] = by_loss([path[-1], refitted(path[-1].candidate, careful, 10)])[0]
    limit = limit_after(referee.accurately(start, workers), 0.94) if len(path) > 1 else limit
    must_pass = judge.verifies(start)
    while len(path) > 1 and not (
        referee.accurately(path[-1].candidate, workers) <= limit
        and (not must_pass or judge.verifies(path[-1].candidate))
    ):
        path.pop()
    smaller_networks = (
        replace(stage.candidate.network(), name=network.name, units=network.units) for stage in path[1:]
    )
    return Pruned((network, *smaller_networks))
