"""The default search: lineages change their structure at random, and least squares fits their values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import founder
from stentor.chemistry.rules import Rules
from stentor.engine.fast import LANES
from stentor.search.breeding import Breeder
from stentor.search.measure import Loss, rate_errors
from stentor.search.refine import Budget
from stentor.search.state import Limits, Member, SearchState
from stentor.tasks.task import Purpose, Task

_JOBS = 24
_LINEAGES = 48
_FOUNDING_ROUNDS = 6
_COST_OF_A_REACTION = 0.005
_COST_OF_A_FAILURE = 0.03
_TYPICAL_RANK = 3.0
_COST_OF_FAILING_THE_TEST = 0.15
_FRONT_SHARE = 0.06
_MOVES = {
    "polish": 0.03,
    "extend": 0.15,
    "shrink": 0.12,
    "vary": 0.55,
    "found": 0.15,
}
"""How often each is tried, the slowest first so that no worker is left with a long job at a round's end."""


class _Grade(NamedTuple):
    """A kind of training batch: how many protocols, how much it is thinned, and how many batches take turns."""

    protocols: int
    growth: float
    tolerance: float
    turns: int


_GRADES = (
    _Grade(2, 3.0, 0.1, 64),
    _Grade(12, 3.0, 0.05, 32),
    _Grade(48, 2.0, 0.01, 8),
)


class _Job(NamedTuple):
    """`lineage` is the parent's place in the population, or None for a founder or a child of the front."""

    number: int
    move: str
    parent: Genome | None
    lineage: int | None


class _Outcome(NamedTuple):
    """`checked` says whether the accurate solver agrees, and is None where it was not asked."""

    evaluations: int
    unsolvable: int
    child: Member | None = None
    checked: bool | None = None
    solves: bool = False


def _merit(member: Member, cost_of_a_reaction: float = _COST_OF_A_REACTION) -> float:
    """Lower is better. Gains count by their ratio, until the loss is too small to matter."""
    return math.log(member.loss + 0.003) + cost_of_a_reaction * member.genome.size


def _joins(front: list[Member], child: Member) -> bool:
    return all(child.loss < each.loss for each in front if each.genome.size <= child.genome.size)


@dataclass
class Lineages:
    """A member's loss is on the choosing protocols, to which no values are ever fitted."""

    task: Task
    rules: Rules
    seed: int
    robust: float = 0.0
    start: Genome | None = None
    moves: dict[str, float] = field(default_factory=_MOVES.copy)

    def __post_init__(self) -> None:
        self._example = self.start or founder(self.rules, Random(self.seed))
        errors = rate_errors(self.robust, LANES, np.random.default_rng([Purpose.CHOOSING, self.seed]))
        batch = self.task.batch(
            24 if self.robust else 64 if self.task.parts else 224, Purpose.CHOOSING, self.seed
        )
        self._choosing = Loss(self.task, self.task.thin(batch, 1.8), 5e-3, errors=errors)
        self._checking = Loss(self.task, self.task.batch(8, Purpose.CHOOSING, self.seed), 3e-3)
        self._training = cache(self._training_loss)
        self.smallest_round = self._choosing.draws + 3

    def _training_loss(self, level: int, turn: int) -> Loss:
        grade, key = _GRADES[level], len(_GRADES) * turn + level
        protocols = max(1, grade.protocols // (3 if self.task.parts or self.robust else 1))
        batch = self.task.thin(self.task.batch(protocols, Purpose.TRAINING, self.seed, key), grade.growth)
        errors = rate_errors(
            self.robust, 2 ** (level + 1), np.random.default_rng([Purpose.TRAINING, self.seed, key])
        )
        return Loss(self.task, batch, grade.tolerance, errors=errors)

    def warm_up(self) -> None:
        for variants in (2, LANES):
            self._checking.residuals(
                self._example, np.repeat(self._example.values[:, None], variants, axis=1)
            )
        self._checking.accurately(self._example)

    def step(self, state: SearchState, limits: Limits) -> None:
        population = state.population
        population.sort(key=lambda member: _merit(member) + _COST_OF_A_FAILURE * member.failures)
        del population[_LINEAGES:]
        jobs = self._jobs(state, max(1, min(_JOBS, limits.evaluations // 500)))
        allowance = limits.evaluations // len(jobs)
        outcomes = limits.workers.map(lambda job: self._work(job, state, allowance, limits.should_stop), jobs)
        for job, outcome in zip(jobs, outcomes, strict=True):
            state.evaluations += outcome.evaluations
            state.rejected += outcome.unsolvable
            state.demoted += outcome.checked is False
            child = None if outcome.checked is False else outcome.child
            self._succeed(population, job, child)
            if (
                child
                and outcome.checked
                and not state.solved
                and (outcome.solves or _joins(state.front, child))
            ):
                kept = [each for each in state.front if _joins([child], each) and not outcome.solves]
                state.front, state.solved = (
                    sorted([*kept, child], key=lambda each: each.genome.size),
                    outcome.solves,
                )
                state.note_progress(child.loss, 0.001)
        state.round += 1

    def _jobs(self, state: SearchState, count: int) -> list[_Job]:
        rng, population = Random(f"{self.seed} {state.round}"), state.population
        if self.start and not population:
            return [_Job(0, "polish", self.start, None)]
        founding = not self.start and ((state.round < _FOUNDING_ROUNDS and count == _JOBS) or not population)
        moves = {name: share for name, share in self.moves.items() if name != "found" or not self.start}
        drawn = ["found"] * count if founding else rng.choices(list(moves), list(moves.values()), k=count)
        jobs = []
        for number, move in enumerate(sorted(drawn, key=list(_MOVES).index)):
            if move == "found":
                jobs.append(_Job(number, move, None, None))
            elif state.front and rng.random() < _FRONT_SHARE * (3 if move == "shrink" else 1):
                jobs.append(_Job(number, move, rng.choice(state.front).genome, None))
            else:
                rank = min(int(rng.expovariate(1 / _TYPICAL_RANK)), len(population) - 1)
                jobs.append(_Job(number, move, population[rank].genome, rank))
        return jobs

    def _work(
        self, job: _Job, state: SearchState, allowance: int, should_stop: Callable[[], bool]
    ) -> _Outcome:
        if state.front and should_stop():
            return _Outcome(0, 0)
        rng = Random(f"{self.seed} {state.round} {job.number}")
        budget = Budget(allowance - self.smallest_round, should_stop)
        varies = self.task.is_random or self.robust
        losses = (
            self._training(level, rng.randrange(grade.turns) if varies else 0)
            for level, grade in enumerate(_GRADES)
        )
        breeder = Breeder(self.rules, *losses, budget, rng)  # type: ignore[call-arg,arg-type]
        bar = state.population[12].loss if len(state.population) > 12 else math.inf
        genome = getattr(breeder, job.move)(job.parent or bar)
        if genome is None:
            return _Outcome(max(1, budget.spent), budget.unsolvable)
        child, spent = Member(genome, self._choosing(genome)), budget.spent + self._choosing.draws
        if child.loss == math.inf:
            return _Outcome(spent, budget.unsolvable + 1)
        may_solve = child.loss < (self.task.solved_below or 0.0)
        if not (may_solve or _joins(state.front, child)):
            return _Outcome(spent, budget.unsolvable, child)
        agrees = self._checking.accurately(genome) <= 1.1 * self._checking(genome) + 0.003
        solves = may_solve and agrees and self._checking.verifies(genome)
        if may_solve and not solves:
            # Its loss flatters it, and would keep its lineage ahead of others that might pass.
            child = child._replace(loss=child.loss + _COST_OF_FAILING_THE_TEST)
        return _Outcome(spent + 2 + may_solve, budget.unsolvable, child, agrees, solves)

    def _succeed(self, population: list[Member], job: _Job, child: Member | None) -> None:
        if job.lineage is None:
            if child and (
                job.parent is None or not population or _merit(child) < min(map(_merit, population))
            ):
                population.append(child)
            return
        parent = population[job.lineage]
        if child and (gain := _merit(parent) - _merit(child)) > 0:
            # A large gain wipes the slate, and a small one hardly counts.
            population[job.lineage] = child._replace(failures=int(parent.failures * math.exp(-10 * gain)))
        else:
            population[job.lineage] = parent._replace(failures=parent.failures + 1)

    def winner(self, state: SearchState) -> Member | None:
        # For data, the Bayesian information criterion: a reaction must explain more than noise would.
        points = len(self._choosing.batch.samples.time)
        cost = min(0.1, 1.5 * math.log(points) / points) if self.task.is_measured else 0.0
        return min(
            state.front, key=lambda member: _merit(member, max(cost, _COST_OF_A_REACTION)), default=None
        )

    def estimated_skill(self, member: Member) -> float | None:
        return 1 - member.loss if self._choosing.estimates_skill else None

    def has_settled(self, state: SearchState) -> bool:
        if self.task.solved_below:
            return state.evaluations - state.improved_at > 500_000
        patience = 30_000 if state.progress_mark < 0.003 else max(150_000, state.improved_at // 2)
        return state.evaluations - state.improved_at > patience
