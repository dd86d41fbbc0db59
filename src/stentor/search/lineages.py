"""The default search: lineages change their structure at random, and least squares fits their values."""

import math
from collections.abc import Callable
from functools import cache, partial
from random import Random
from typing import NamedTuple

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import founder
from stentor.engine.fast import Effort
from stentor.search.attack import Lesson, remembered
from stentor.search.breeding import Breeder
from stentor.search.judging import Judge
from stentor.search.least_squares import Budget, Refinement
from stentor.search.loss import Loss, rate_errors
from stentor.search.merit import COST_OF_A_REACTION, join, joins, merit, tested_loss
from stentor.search.problem import Problem
from stentor.search.state import Limits, Member, SearchState
from stentor.support.workers import Workers
from stentor.tasks.task import Purpose

_JOBS = 24
_LINEAGES = 48
_FOUNDING_ROUNDS = 6
_COST_OF_A_FAILURE = 0.03
_TYPICAL_RANK = 3.0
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
    "found_lineage": 0.15,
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


class Lineages:
    """A member's loss is on the choosing protocols, to which no values are ever fitted."""

    def __init__(self, problem: Problem) -> None:
        self.task, self.chemistry, settings, self._evaluator, self.start = problem
        self.seed, self.robust = settings.seed, settings.robust
        self.moves = _MOVES.copy()
        self._example = self.start or founder(self.chemistry, Random(self.seed))
        self._judge = Judge(self.task, self.seed, self.robust, self._evaluator)
        self._training = cache(self._training_loss)
        self.smallest_round = self._judge.choosing.draws + 3

    def _training_loss(self, level: int, turn: int) -> Loss:
        grade = _GRADES[level]
        key = len(_GRADES) * turn + level
        protocols = self.task.as_many_as_pairs(
            grade.protocols // (3 if self.task.parts or self.robust else 1)
        )
        batch = self.task.thin(self.task.batch(protocols, Purpose.TRAINING, self.seed, key), grade.growth)
        errors = rate_errors(
            self.robust, 2 ** (level + 1), np.random.default_rng([Purpose.TRAINING, self.seed, key])
        )
        return Loss(
            self.task, batch, self._evaluator, Effort(grade.tolerance, ceiling=self._ceiling()), errors
        )

    def _ceiling(self) -> float:
        """Only where the test would fail a network that runs away. A user's own model may have levels of any size."""
        if self.start or not self.task.test.watches_every_species:
            return math.inf
        example = self.task.example
        return self.chemistry.runaway_level(max(5 * example.typical_level, example.largest_dose))

    def warm_up(self) -> None:
        self._judge.warm_up(self._example)

    def step(self, state: SearchState, limits: Limits) -> None:
        population = state.population
        population.sort(key=lambda member: merit(member) + _COST_OF_A_FAILURE * member.failures)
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
            if child and outcome.checked and not state.solved and joins(state.front, child):
                join(state, child)
                state.note_progress(tested_loss(child), 0.001)
                state.solved = child.passed and child.loss < (self.task.solved_below or 0.0)
        state.round += 1

    def _jobs(self, state: SearchState, count: int) -> list[_Job]:
        rng = Random(f"{self.seed} {state.round}")
        population = state.population
        if self.start and not population:
            return [_Job(0, "polish", Member(self.start, math.inf), None)]
        founding = not self.start and ((state.round < _FOUNDING_ROUNDS and count == _JOBS) or not population)
        unused = {"found_lineage": self.start is not None, "recruit": not self.chemistry.can_recruit}
        moves = {name: share for name, share in self.moves.items() if not unused.get(name)}
        drawn = (
            ["found_lineage"] * count if founding else rng.choices(list(moves), list(moves.values()), k=count)
        )
        jobs = []
        for number, move in enumerate(sorted(drawn, key=list(_MOVES).index)):
            if move == "found_lineage":
                jobs.append(_Job(number, move, None, None))
            elif state.front and rng.random() < _FRONT_SHARE * (3 if move == "shrink" else 1):
                jobs.append(_Job(number, move, rng.choice(state.front), None))
            else:
                rank = min(int(rng.expovariate(1 / _TYPICAL_RANK)), len(population) - 1)
                if not self.start and self._judge.has_nothing_to_build_on(population[rank]):
                    jobs.append(_Job(number, "found_lineage", None, None))
                else:
                    jobs.append(_Job(number, move, population[rank], rank))
        return jobs

    def _work(
        self, job: _Job, state: SearchState, allowance: int, should_stop: Callable[[], bool]
    ) -> _Outcome:
        if state.front and should_stop():
            return _Outcome(0, 0)
        rng = Random(f"{self.seed} {state.round} {job.number}")
        judge = self._judge
        cost_of_testing = self._judge.attacker.cost
        # Fitting leaves enough for two judgements and a confirmation.
        reserve = self.smallest_round + (judge.choosing.draws + 3 * cost_of_testing if cost_of_testing else 0)
        budget = Budget(allowance - reserve, should_stop)
        may_test = allowance >= reserve
        lessons = job.parent.lessons if job.parent else ()
        breeder = self._breeder(lessons if lessons and rng.random() < _SHARE_TAUGHT else (), budget, rng)
        bar = tested_loss(state.population[12]) if len(state.population) > 12 else math.inf
        genome = getattr(breeder, job.move)(job.parent.genome if job.parent else bar)
        if genome is None:
            return _Outcome(max(1, budget.spent), budget.unsolvable)

        def judged(genome: Genome, lessons: tuple[Lesson, ...]) -> Member:
            """Only a child that would matter if it passed is attacked."""
            budget.spent += judge.choosing.draws
            child = judge.measured(genome, lessons)
            at_best = child._replace(shortfall=0.0)
            leads = joins(state.front, at_best)
            matters = leads or job.lineage is None or (job.parent and merit(at_best) < merit(job.parent))
            if not (may_test and matters and judge.is_worth_attacking(child, leads)):
                return child
            budget.spent += cost_of_testing
            return judge.attacked(child)

        child = judged(genome, lessons)
        if child.loss == math.inf:
            return _Outcome(budget.spent, budget.unsolvable + 1)
        has_slipped = job.parent is not None and job.parent.shortfall < child.shortfall < 1
        if child.lessons and (has_slipped or child.lessons[:1] != lessons[:1]):
            fit = Refinement(genome, self._breeder(child.lessons, budget, rng).fair, budget).run(6, 0.02)
            if fit.best is not genome:
                child = min(child, judged(fit.best, child.lessons), key=merit)
        if not (self._may_win(child, state) or joins(state.front, child)):
            return _Outcome(budget.spent, budget.unsolvable, child)
        budget.spent += 2
        if not judge.solvers_agree(child.genome):
            return _Outcome(budget.spent, budget.unsolvable, child, False)
        if self._may_win(child, state):
            budget.spent += cost_of_testing
            child = judge.confirmed(child, state.round + job.number)
        return _Outcome(budget.spent, budget.unsolvable, child, True)

    def _breeder(self, lessons: tuple[Lesson, ...], budget: Budget, rng: Random) -> Breeder:
        """A lesson that would cost far more than a batch is left to the more thorough ones."""
        varies = self.task.is_random or self.robust
        losses = []
        for level, grade in enumerate(_GRADES):
            turn = rng.randrange(grade.turns) if varies else 0
            loss = self._training(level, turn)
            stops = len(loss.batch.samples.time) + len(loss.batch.doses.time)
            losses.append(
                self._judge.attacker.taught(loss, lessons, turn, max(grade.stops_for_lessons, 2 * stops))
            )
        return Breeder(self.chemistry, *losses, budget, rng)  # type: ignore[call-arg,arg-type]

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

    def judge_again(self, state: SearchState, workers: Workers) -> None:
        state.population = workers.map(partial(self._judge.anew, leads=False), state.population)
        members = workers.map(partial(self._judge.anew, leads=True), state.front)
        state.front = []
        for member in members:
            if joins(state.front, member):
                join(state, member)
        state.solved = any(
            each.passed and each.loss < (self.task.solved_below or 0.0) for each in state.front
        )
        state.progress_mark = min(map(tested_loss, state.front), default=math.inf)

    def _succeed(self, population: list[Member], job: _Job, child: Member | None) -> None:
        if job.lineage is None:
            if child and (job.parent is None or not population or merit(child) < min(map(merit, population))):
                population.append(child)
            return
        parent = population[job.lineage]
        if child and (gain := merit(parent) - merit(child)) > 0:
            # A large gain wipes the slate, and a small one hardly counts.
            population[job.lineage] = child._replace(failures=int(parent.failures * math.exp(-10 * gain)))
        else:
            # What broke a child would probably break its siblings.
            lessons = remembered(child.lessons if child else (), parent.lessons)
            population[job.lineage] = parent._replace(failures=parent.failures + 1, lessons=lessons)

    def _rank(self, member: Member) -> float:
        # For data, the Bayesian information criterion: a reaction must explain more than noise would.
        points = len(self._judge.choosing.batch.samples.time)
        cost = min(0.1, 1.5 * math.log(points) / points) if self.task.is_measured else 0.0
        return merit(member, max(cost, COST_OF_A_REACTION))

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
            (each for each in hopeful if not self._judge.attacker.confirm(each.genome, room=0).shortfall),
            winner,
        )

    def estimated_skill(self, member: Member) -> float | None:
        return 1 - member.loss if self._judge.choosing.estimates_skill else None

    def has_settled(self, state: SearchState) -> bool:
        if self.task.solved_below:
            return state.evaluations - state.improved_at > 500_000
        patience = 30_000 if state.progress_mark < 0.003 else max(150_000, state.improved_at // 2)
        return state.evaluations - state.improved_at > patience
