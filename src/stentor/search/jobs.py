"""Doing one job of the default search. It needs nothing but the problem and the job, so any process can."""

import math
import time
from functools import cache
from random import Random
from typing import Any, NamedTuple

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import founder
from stentor.engine.fast import Effort
from stentor.search.attack import Lesson
from stentor.search.breeding import Breeder
from stentor.search.judging import Judge
from stentor.search.least_squares import Budget, Refinement
from stentor.search.loss import Loss, rate_errors
from stentor.search.merit import beats, merit
from stentor.search.problem import Problem
from stentor.search.state import Job, Member
from stentor.tasks.task import Purpose

CONFIRM = "confirm"
"""The one move that makes no child. It gives its parent the accurate test."""

_SHARE_TAUGHT = 0.1
"""Of children, those that train on their lineage's lessons from the start. The others do only if they need to."""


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


class Outcome(NamedTuple):
    """`child` is a member as data. `checked` says whether the accurate solver agrees, if it was asked."""

    evaluations: int
    unsolvable: int
    child: dict[str, Any] | None = None
    checked: bool | None = None


class JobDoer:
    def __init__(self, problem: Problem) -> None:
        self._task, self._chemistry, settings, self._evaluator, self._start = problem
        self._seed, self._robust = settings.seed, settings.robust
        self.judge = Judge(self._task, self._seed, self._robust, self._evaluator)
        self._training = cache(self._training_loss)
        self.smallest_job = self.judge.choosing.draws + 3

    def warm_up(self) -> None:
        self.judge.warm_up(self._start or founder(self._chemistry, Random(self._seed)))

    def _training_loss(self, level: int, turn: int) -> Loss:
        task, grade = self._task, _GRADES[level]
        key = len(_GRADES) * turn + level
        protocols = task.as_many_as_pairs(grade.protocols // (3 if task.parts or self._robust else 1))
        batch = task.thin(task.batch(protocols, Purpose.TRAINING, self._seed, key), grade.growth)
        errors = rate_errors(
            self._robust, 2 ** (level + 1), np.random.default_rng([Purpose.TRAINING, self._seed, key])
        )
        return Loss(task, batch, self._evaluator, Effort(grade.tolerance, ceiling=self._ceiling()), errors)

    def _ceiling(self) -> float:
        """Only where the test would fail a network that runs away. A user's own model may have levels of any size."""
        if self._start or not self._task.test.watches_every_species:
            return math.inf
        example = self._task.example
        return self._chemistry.runaway_level(max(5 * example.typical_level, example.largest_dose))

    def _breeder(self, lessons: tuple[Lesson, ...], budget: Budget, rng: Random) -> Breeder:
        """A lesson that would cost far more than a batch is left to the more thorough ones."""
        varies = self._task.is_random or self._robust
        turns = [rng.randrange(grade.turns) if varies else 0 for grade in _GRADES]

        @cache
        def loss_at(level: int) -> Loss:
            loss = self._training(level, turns[level])
            most_stops = max(_GRADES[level].stops_for_lessons, 2 * loss.stops)
            return self.judge.attacker.taught(loss, lessons, turns[level], most_stops)

        return Breeder(self._chemistry, loss_at, budget, rng)

    def __call__(self, order: tuple[Job, float]) -> Outcome:
        """For a job and its deadline."""
        job, deadline = order
        parent = Member.from_data(job.parent, self._chemistry) if job.parent else None
        if parent and job.move == CONFIRM:
            confirmed = self.judge.confirmed(parent, job.number)
            return Outcome(self.judge.attacker.cost, 0, confirmed.to_data(), True)
        if job.front and time.monotonic() > deadline:
            return Outcome(0, 0)
        cost_of_testing = self.judge.attacker.cost
        # Fitting leaves enough for two judgements.
        reserve = self.smallest_job + (
            self.judge.choosing.draws + 2 * cost_of_testing if cost_of_testing else 0
        )
        budget = Budget(job.allowance - reserve, lambda: time.monotonic() > deadline)
        child = self._child(job, parent, budget)
        if child is None or child.loss == math.inf:
            return Outcome(max(1, budget.spent), budget.unsolvable + (child is not None))
        if not beats(job.front, child):
            return Outcome(budget.spent, budget.unsolvable, child.to_data())
        checked = self.judge.solvers_agree(child.genome)
        return Outcome(budget.spent + 2, budget.unsolvable, child.to_data(), checked)

    def _child(self, job: Job, parent: Member | None, budget: Budget) -> Member | None:
        rng = Random(f"{self._seed} job {job.number}")
        lessons = parent.lessons if parent else ()
        breeder = self._breeder(lessons if lessons and rng.random() < _SHARE_TAUGHT else (), budget, rng)
        genome = getattr(breeder, job.move)(parent.genome if parent else job.bar)
        if genome is None:
            return None
        child = self._judged(job, parent, genome, lessons, budget)
        has_slipped = parent is not None and parent.shortfall < child.shortfall < 1
        if child.loss < math.inf and child.lessons and (has_slipped or child.lessons[:1] != lessons[:1]):
            fit = Refinement(genome, self._breeder(child.lessons, budget, rng).fair, budget).run(6, 0.02)
            if fit.best is not genome:
                return min(child, self._judged(job, parent, fit.best, child.lessons, budget), key=merit)
        return child

    def _judged(
        self, job: Job, parent: Member | None, genome: Genome, lessons: tuple[Lesson, ...], budget: Budget
    ) -> Member:
        """Only a child that would matter if it passed is attacked."""
        judge = self.judge
        budget.spent += judge.choosing.draws
        child = judge.measured(genome, lessons)
        at_best = child._replace(shortfall=0.0)
        leads = all(child.loss < loss for size, loss, _ in job.front if size <= genome.size)
        matters = leads or parent is None or parent.lineage is None or merit(at_best) < merit(parent)
        if not (budget.allowed >= 0 and matters and judge.is_worth_attacking(child, leads)):
            return child
        budget.spent += judge.attacker.cost
        return judge.attacked(child)
