"""The default search: lineages change their structure at random, and least squares fits their values.

Jobs flow without rounds. Each is issued from the state as it then is, and taken in a set number of jobs later, so
cores do not wait for one another, and their number cannot change the result.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from random import Random

from stentor.search.attack import remembered
from stentor.search.jobs import CONFIRM, JobDoer, Outcome
from stentor.search.merit import COST_OF_A_REACTION, join, joins, marks_of, merit, tested_loss
from stentor.search.problem import Problem
from stentor.search.state import Job, Limits, Member, SearchState
from stentor.support.crew import Crew
from stentor.support.workers import Workers

_LINEAGES = 48
_FOUNDERS = 96
_JOBS_A_STEP = 8
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 8, 192
_SHARE_AT_ONCE = 0.01
"""Of the jobs so far. A job that is issued early may miss a better parent, but those come ever more seldom."""
_LONGER = {"found_lineage": 3, "polish": 3, CONFIRM: 5}
"""These are taken in so many times later than the others, as they take longer or can wait."""
_USUAL_ALLOWANCE = 500
_COST_OF_A_FAILURE = 0.03
_TYPICAL_RANK = 3.0
_WORTH_CONFIRMING = 0.02
"""The gain in merit over a winner that has passed."""
_FRONT_SHARE = 0.06
_MOVES = {
    "polish": 0.03,
    "extend": 0.25,
    "shrink": 0.12,
    "recruit": 0.25,
    "vary": 0.55,
    "found_lineage": 0.15,
}
"""How often each is tried."""


def _promise(member: Member) -> float:
    """Lower is better. Each child that fails counts against its lineage."""
    return merit(member) + _COST_OF_A_FAILURE * member.failures


def _at_once(issued: int) -> int:
    return min(_MOST_AT_ONCE, _FEWEST_AT_ONCE + int(_SHARE_AT_ONCE * issued))


def _warm_doer(problem: Problem) -> JobDoer:
    doer = JobDoer(problem)
    doer.warm_up()
    return doer


class Lineages:
    """A member's loss is on the choosing protocols, to which no values are ever fitted."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.task, self.chemistry, settings, _, self.start = problem
        self.seed = settings.seed
        unused = {"found_lineage": self.start is not None, "recruit": not self.chemistry.can_recruit}
        self.moves = {name: share for name, share in _MOVES.items() if not unused.get(name)}
        self._doer = JobDoer(problem)
        self.smallest_round = self._doer.smallest_job
        self._crew: Crew[tuple[Job, float], Outcome] | None = None
        self._outcomes: dict[int, Callable[[], Outcome]] = {}

    def warm_up(self) -> None:
        self._doer.warm_up()

    def rest(self) -> None:
        if self._crew:
            self._crew.close()
        self._crew, self._outcomes = None, {}

    def step(self, state: SearchState, limits: Limits) -> None:
        if self._crew is None:
            self._crew = Crew(limits.workers.available.count, self._doer, partial(_warm_doer, self._problem))
            if sum(job.allowance for job in state.pending) > limits.evaluations:
                state.pending = []  # They were issued under another budget.
        most = state.evaluations + limits.evaluations
        self._issue(state, most, limits.deadline)
        for _ in range(_JOBS_A_STEP):
            if not state.pending or state.solved:
                break
            job = min(state.pending, key=lambda each: (each.due, each.number))
            self._take_in(state, job, self._outcomes.pop(job.number)())
            state.pending.remove(job)
            self._issue(state, most, limits.deadline)
        state.round += 1

    def _issue(self, state: SearchState, most_evaluations: int, deadline: float) -> None:
        """Past the deadline, a leader is still confirmed, and with none there would be nothing to deliver."""
        assert self._crew
        while job := self._next_job(state, most_evaluations - state.evaluations):
            if time.monotonic() > deadline and job.move != CONFIRM and (state.front or state.pending):
                break
            state.pending.append(job)
            state.issued += 1
        for job in state.pending:
            if job.number not in self._outcomes:
                self._outcomes[job.number] = self._crew.submit((job, deadline))

    def _next_job(self, state: SearchState, evaluations: int) -> Job | None:
        """None if an outcome must be taken in first, or if too few of these evaluations are free."""
        number, pending = state.issued, state.pending
        at_once = _at_once(number)
        free = evaluations - sum(job.allowance for job in pending)
        allowance = min(free, max(_USUAL_ALLOWANCE, evaluations // (3 * at_once)), 2**24)
        is_due = any(job.due <= number for job in pending)
        if is_due or allowance < (_USUAL_ALLOWANCE if pending else self.smallest_round):
            return None
        if self.start and not state.population and pending:
            return None
        ranked = sorted(state.population, key=_promise)
        move, parent = self._next_move(state, ranked, allowance)
        return Job(
            number,
            number + at_once * _LONGER.get(move, 1),
            move,
            parent.to_data() if parent else None,
            allowance,
            tested_loss(ranked[12]) if len(ranked) > 12 else math.inf,
            marks_of(state.front),
        )

    def _next_move(
        self, state: SearchState, ranked: list[Member], allowance: int
    ) -> tuple[str, Member | None]:
        rng = Random(f"{self.seed} {state.issued}")
        is_confirming = any(job.move == CONFIRM for job in state.pending)
        if (
            not is_confirming
            and allowance >= self._doer.judge.attacker.cost
            and (claimant := self._claimant(state))
        ):
            return CONFIRM, claimant
        if self.start and not state.population:
            return "polish", Member(self.start, math.inf)
        is_founding = not self.start and state.issued < _FOUNDERS and allowance > _USUAL_ALLOWANCE
        (move,) = rng.choices(list(self.moves), list(self.moves.values()))
        if is_founding or not state.population or move == "found_lineage":
            return "found_lineage", None
        if state.front and rng.random() < _FRONT_SHARE * (3 if move == "shrink" else 1):
            return move, rng.choice(state.front)._replace(lineage=None)
        parent = ranked[min(int(rng.expovariate(1 / _TYPICAL_RANK)), len(ranked) - 1)]
        if not self.start and self._doer.judge.has_nothing_to_build_on(parent):
            return "found_lineage", None
        return move, parent

    def _claimant(self, state: SearchState) -> Member | None:
        """The best leader that has stood its attack, and would win if the accurate solver confirmed it."""
        winner = self.winner(state)
        to_beat = self._rank(winner) - _WORTH_CONFIRMING if winner and winner.passed else math.inf
        claimants = [
            each
            for each in state.front
            if not (each.passed or each.shortfall) and (self._solves(each) or self._rank(each) < to_beat)
        ]
        return min(claimants, key=self._rank, default=None)

    def _solves(self, member: Member) -> bool:
        return member.loss < (self.task.solved_below or 0.0)

    def _take_in(self, state: SearchState, job: Job, outcome: Outcome) -> None:
        state.evaluations += outcome.evaluations
        state.rejected += outcome.unsolvable
        state.demoted += outcome.checked is False
        child = None
        if outcome.child and outcome.checked is not False:
            child = Member.from_data(outcome.child, self.chemistry)
        if child and job.move == CONFIRM:
            self._revise(state, child)
        else:
            child = self._succeed(state.population, job, child)
        if child and outcome.checked and joins(state.front, child):
            join(state, child)
            state.note_progress(tested_loss(child), 0.001)
            state.solved = child.passed and self._solves(child)

    def _revise(self, state: SearchState, tested: Member) -> None:
        """Its lineage may have moved on meanwhile, and then only learns what broke it."""
        genome = tested.genome.to_data()
        state.front = [each for each in state.front if each.genome.to_data() != genome]
        for place, head in enumerate(state.population):
            if head.genome.to_data() == genome:
                state.population[place] = tested._replace(failures=head.failures, lineage=head.lineage)
            elif head.lineage == tested.lineage and tested.shortfall:
                state.population[place] = head._replace(lessons=remembered(tested.lessons, head.lessons))

    def _succeed(self, population: list[Member], job: Job, child: Member | None) -> Member | None:
        """Gives the child, with its lineage."""
        lineage = job.parent["lineage"] if job.parent else None
        child = child and child._replace(lineage=job.number if lineage is None else lineage)
        place = next((place for place, each in enumerate(population) if each.lineage == lineage), None)
        if place is None:
            if child and (job.parent is None or not population or merit(child) < min(map(merit, population))):
                population.append(child)
                population.sort(key=_promise)
                del population[_LINEAGES:]
            return child
        head = population[place]
        if child and (gain := merit(head) - merit(child)) > 0:
            # A large gain wipes the slate, and a small one hardly counts.
            population[place] = child._replace(failures=int(head.failures * math.exp(-10 * gain)))
        else:
            # What broke a child would probably break its siblings.
            lessons = remembered(child.lessons if child else (), head.lessons)
            population[place] = head._replace(failures=head.failures + 1, lessons=lessons)
        return child

    def judge_again(self, state: SearchState, workers: Workers) -> None:
        judge = self._doer.judge
        state.pending = []
        state.population = workers.map(partial(judge.anew, leads=False), state.population)
        members = workers.map(partial(judge.anew, leads=True), state.front)
        state.front = []
        for member in members:
            if joins(state.front, member):
                join(state, member)
        state.solved = any(each.passed and self._solves(each) for each in state.front)
        state.progress_mark = min(map(tested_loss, state.front), default=math.inf)

    def _rank(self, member: Member) -> float:
        # For data, the Bayesian information criterion: a reaction must explain more than noise would.
        points = len(self._doer.judge.choosing.batch.samples.time)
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
            (
                each
                for each in hopeful
                if not self._doer.judge.attacker.confirm(each.genome, room=0).shortfall
            ),
            winner,
        )

    def estimated_skill(self, member: Member) -> float | None:
        return 1 - member.loss if self._doer.judge.choosing.estimates_skill else None

    def has_settled(self, state: SearchState) -> bool:
        if any(job.move == CONFIRM for job in state.pending):
            return False
        if self.task.solved_below:
            return state.evaluations - state.improved_at > 500_000
        patience = 30_000 if state.progress_mark < 0.003 else max(150_000, state.improved_at // 2)
        return state.evaluations - state.improved_at > patience
