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
from stentor.search.attack import Attacker, Lesson, remembered
from stentor.search.breeding import Breeder
from stentor.search.measure import Loss, rate_errors
from stentor.search.refine import Budget, Refinement
from stentor.search.state import Limits, Member, SearchState
from stentor.tasks.task import Purpose, Task
from stentor.workers import Workers

_JOBS = 24
_LINEAGES = 48
_FOUNDING_ROUNDS = 6
_COST_OF_A_REACTION = 0.005
_COST_OF_AN_OPEN_REACTION = 0.02
"""Within a lineage. Any reaction is possible there, so small gains are always to be had, and networks would swell."""
_COST_OF_A_FAILURE = 0.03
_TYPICAL_RANK = 3.0
_COST_OF_FAILING_THE_TEST = 0.15
_WORTH_ATTACKING = 0.35
"""The loss above which a network is taken to fail."""
_WORTH_CONFIRMING = 0.02
"""The gain in merit over a winner that has passed."""
_SHARE_TAUGHT = 0.1
"""Of children, those that train on their lineage's lessons from the start. The others do only if they need to."""
_FRONT_SHARE = 0.06
_MOVES = {
    "polish": 0.03,
    "extend": 0.15,
    "shrink": 0.12,
    "recruit": 0.25,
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
    stops_for_lessons: int


_GRADES = (
    _Grade(2, 3.0, 0.1, 64, 600),
    _Grade(12, 3.0, 0.05, 32, 1500),
    _Grade(48, 2.0, 0.01, 8, 6000),
)


class _Job(NamedTuple):
    """`lineage` is the parent's place in the population, or None for a founder or a child of the front."""

    number: int
    move: str
    parent: Member | None
    lineage: int | None


class _Outcome(NamedTuple):
    """`checked` says whether the accurate solver agrees, and is None where it was not asked."""

    evaluations: int
    unsolvable: int
    child: Member | None = None
    checked: bool | None = None


def _tested_loss(member: Member) -> float:
    return member.loss + _COST_OF_FAILING_THE_TEST * member.shortfall


def _merit(member: Member, cost_of_a_reaction: float | None = None) -> float:
    """Lower is better. Gains count by their ratio, until the loss is too small to matter."""
    if cost_of_a_reaction is None:
        has_formulas = member.genome.structure.rules.chemistry.has_formulas
        cost_of_a_reaction = _COST_OF_A_REACTION if has_formulas else _COST_OF_AN_OPEN_REACTION
    return math.log(_tested_loss(member) + 0.003) + cost_of_a_reaction * member.genome.size


def _joins(front: list[Member], child: Member) -> bool:
    """Whether the child beats all that are no larger. Having passed beats not having passed."""
    return all(
        _tested_loss(child) < _tested_loss(each) or child.passed > each.passed
        for each in front
        if each.genome.size <= child.genome.size
    )


def _join(state: SearchState, child: Member) -> None:
    kept = [each for each in state.front if _joins([child], each)]
    state.front = sorted([*kept, child], key=lambda each: each.genome.size)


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
        protocols = 24 if self.robust else 64 if self.task.parts else self.task.as_many_as_pairs(224)
        batch = self.task.batch(protocols, Purpose.CHOOSING, self.seed)
        self._choosing = Loss(self.task, self.task.thin(batch, 1.8), 5e-3, errors=errors)
        self._checking = Loss(self.task, self.task.batch(8, Purpose.CHOOSING, self.seed), 3e-3)
        self._training = cache(self._training_loss)
        self._attacker = Attacker(self.task, self.seed)
        self.smallest_round = self._choosing.draws + 3 + 2 * self._attacker.cost

    def _training_loss(self, level: int, turn: int) -> Loss:
        grade, key = _GRADES[level], len(_GRADES) * turn + level
        protocols = self.task.as_many_as_pairs(
            grade.protocols // (3 if self.task.parts or self.robust else 1)
        )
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
            if child and outcome.checked and not state.solved and _joins(state.front, child):
                _join(state, child)
                state.note_progress(_tested_loss(child), 0.001)
                state.solved = child.passed and child.loss < (self.task.solved_below or 0.0)
        state.round += 1

    def _jobs(self, state: SearchState, count: int) -> list[_Job]:
        rng, population = Random(f"{self.seed} {state.round}"), state.population
        if self.start and not population:
            return [_Job(0, "polish", Member(self.start, math.inf), None)]
        founding = not self.start and ((state.round < _FOUNDING_ROUNDS and count == _JOBS) or not population)
        unused = {"found": self.start is not None, "recruit": self.rules.chemistry.has_formulas}
        moves = {name: share for name, share in self.moves.items() if not unused.get(name)}
        drawn = ["found"] * count if founding else rng.choices(list(moves), list(moves.values()), k=count)
        jobs = []
        for number, move in enumerate(sorted(drawn, key=list(_MOVES).index)):
            if move == "found":
                jobs.append(_Job(number, move, None, None))
            elif state.front and rng.random() < _FRONT_SHARE * (3 if move == "shrink" else 1):
                jobs.append(_Job(number, move, rng.choice(state.front), None))
            else:
                rank = min(int(rng.expovariate(1 / _TYPICAL_RANK)), len(population) - 1)
                jobs.append(_Job(number, move, population[rank], rank))
        return jobs

    def _work(
        self, job: _Job, state: SearchState, allowance: int, should_stop: Callable[[], bool]
    ) -> _Outcome:
        if state.front and should_stop():
            return _Outcome(0, 0)
        rng = Random(f"{self.seed} {state.round} {job.number}")
        budget = Budget(allowance - self.smallest_round, should_stop)
        lessons = job.parent.lessons if job.parent else ()
        breeder = self._breeder(lessons if rng.random() < _SHARE_TAUGHT else (), budget, rng)
        bar = state.population[12].loss if len(state.population) > 12 else math.inf
        genome = getattr(breeder, job.move)(job.parent.genome if job.parent else bar)
        if genome is None:
            return _Outcome(max(1, budget.spent), budget.unsolvable)
        child = self._judged(genome, lessons, job, state, budget)
        if child.loss == math.inf:
            return _Outcome(budget.spent, budget.unsolvable + 1)
        has_slipped = job.parent is not None and job.parent.shortfall < child.shortfall < 1
        if child.lessons and (has_slipped or child.lessons[:1] != lessons[:1]):
            fit = Refinement(genome, self._breeder(child.lessons, budget, rng).fair, budget).run(6, 0.02)
            if fit.best is not genome:
                child = min(child, self._judged(fit.best, child.lessons, job, state, budget), key=_merit)
        if not (self._may_win(child, state) or _joins(state.front, child)):
            return _Outcome(budget.spent, budget.unsolvable, child)
        budget.spent += 2
        if not self._agrees(child.genome):
            return _Outcome(budget.spent, budget.unsolvable, child, False)
        if self._may_win(child, state):
            budget.spent += self._attacker.cost
            child = self._confirmed(child, state.round + job.number)
        return _Outcome(budget.spent, budget.unsolvable, child, True)

    def _breeder(self, lessons: tuple[Lesson, ...], budget: Budget, rng: Random) -> Breeder:
        """A lesson that would cost far more than a batch is left to the more thorough ones."""
        varies, losses = self.task.is_random or self.robust, []
        for level, grade in enumerate(_GRADES):
            turn = rng.randrange(grade.turns) if varies else 0
            loss = self._training(level, turn)
            stops = len(loss.batch.samples.time) + len(loss.batch.doses.time)
            losses.append(self._attacker.taught(loss, lessons, turn, max(grade.stops_for_lessons, 2 * stops)))
        return Breeder(self.rules, *losses, budget, rng)  # type: ignore[call-arg,arg-type]

    def _judged(
        self, genome: Genome, lessons: tuple[Lesson, ...], job: _Job, state: SearchState, budget: Budget
    ) -> Member:
        """Only a child that would matter if it passed is attacked. Any other is taken to fail."""
        budget.spent += self._choosing.draws
        child = Member(genome, self._choosing(genome), lessons=lessons, passed=not self.task.test)
        if child.passed:
            return child
        leads = _joins(state.front, child)
        matters = leads or job.lineage is None or (job.parent and _merit(child) < _merit(job.parent))
        is_good = child.loss < _WORTH_ATTACKING or (leads and not self._choosing.estimates_skill)
        if not (matters and is_good and child.loss < math.inf):
            return child._replace(shortfall=1.0)
        budget.spent += self._attacker.cost
        return self._attacked(child)

    def _attacked(self, member: Member) -> Member:
        damage = self._attacker.attack(member.genome)
        return member._replace(shortfall=damage.shortfall, lessons=remembered(damage.lessons, member.lessons))

    def _agrees(self, genome: Genome) -> bool:
        return self._checking.accurately(genome) <= 1.1 * self._checking(genome) + 0.003

    def _may_win(self, child: Member, state: SearchState) -> bool:
        if child.passed or child.shortfall:
            return False
        winner = self.winner(state)
        solves = child.loss < (self.task.solved_below or 0.0)
        return (
            solves
            or not (winner and winner.passed)
            or self._rank(child) < self._rank(winner) - _WORTH_CONFIRMING
        )

    def _confirmed(self, member: Member, turn: int) -> Member:
        damage = self._attacker.confirm(member.genome, turn)
        lessons = remembered(damage.lessons, member.lessons)
        return member._replace(shortfall=damage.shortfall, lessons=lessons, passed=not damage.shortfall)

    def judge_again(self, state: SearchState, workers: Workers) -> None:
        def judged(old: Member) -> Member:
            member = Member(old.genome, self._choosing(old.genome), old.failures, passed=not self.task.test)
            if member.passed or member.loss >= _WORTH_ATTACKING:
                return member._replace(shortfall=float(not member.passed))
            return self._attacked(member)

        def confirmed(member: Member) -> Member:
            return member if member.passed or member.shortfall else self._confirmed(member, 0)

        state.population = workers.map(judged, state.population)
        members, state.front = workers.map(confirmed, workers.map(judged, state.front)), []
        for member in members:
            if _joins(state.front, member):
                _join(state, member)
        state.solved = any(
            each.passed and each.loss < (self.task.solved_below or 0.0) for each in state.front
        )
        state.progress_mark = min(map(_tested_loss, state.front), default=math.inf)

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
            # What broke a child would probably break its siblings.
            lessons = remembered(child.lessons if child else (), parent.lessons)
            population[job.lineage] = parent._replace(failures=parent.failures + 1, lessons=lessons)

    def _rank(self, member: Member) -> float:
        # For data, the Bayesian information criterion: a reaction must explain more than noise would.
        points = len(self._choosing.batch.samples.time)
        cost = min(0.1, 1.5 * math.log(points) / points) if self.task.is_measured else 0.0
        return _merit(member, max(cost, _COST_OF_A_REACTION))

    def winner(self, state: SearchState) -> Member | None:
        if state.solved:
            return min((each for each in state.front if each.passed), key=lambda each: each.loss)
        return min(state.front, key=lambda member: (not member.passed, self._rank(member)), default=None)

    def delivered(self, state: SearchState) -> Member | None:
        winner = self.winner(state)
        if winner is None or winner.passed:
            return winner
        hopeful = sorted((each for each in state.front if each.shortfall < 1), key=self._rank)
        return next(
            (each for each in hopeful if not self._attacker.confirm(each.genome, room=0).shortfall), winner
        )

    def estimated_skill(self, member: Member) -> float | None:
        return 1 - member.loss if self._choosing.estimates_skill else None

    def has_settled(self, state: SearchState) -> bool:
        if self.task.solved_below:
            return state.evaluations - state.improved_at > 500_000
        patience = 30_000 if state.progress_mark < 0.003 else max(150_000, state.improved_at // 2)
        return state.evaluations - state.improved_at > patience
