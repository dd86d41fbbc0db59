"""Fitting a fixed structure as well as it can be fitted: several starts, then ever more protocols."""

import numpy as np
from pydantic import Field

from stentor.candidates.candidate import Candidate
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import LANES, Effort
from stentor.errors import StentorError
from stentor.search.attack import Attacker, Lesson, remembered
from stentor.search.least_squares import Budget, Refinement, scattered
from stentor.search.loss import Loss, rate_errors
from stentor.support.settings import Seed, Settings
from stentor.tasks.task import Purpose, Task

_PATIENCE = 30.0
_MOST_MENDS = 4


class Fitting(Settings):
    seed: Seed = 0
    restarts: int = Field(8, ge=0, le=10_000)
    robust: float = Field(0.0, ge=0, le=0.5)


def fit_values(
    start: Candidate, task: Task, settings: Fitting, evaluator: Evaluator
) -> tuple[Candidate, int]:
    """The best fit that passes the task's test, which may be the start itself, and the evaluations spent."""

    def loss(count: int, purpose: Purpose, tolerance: float, draws: int) -> Loss:
        errors = rate_errors(settings.robust, draws, np.random.default_rng([purpose, settings.seed, count]))
        return Loss(
            task,
            task.thin(task.batch(task.as_many_as_pairs(count), purpose, settings.seed, count), 2.0),
            evaluator,
            Effort(tolerance, _PATIENCE, turns_implicit=True),
            errors,
        )

    # Errors in the rates need many draws, or the fit learns the few; fewer protocols pay for them.
    fewer = 4 if settings.robust else 1
    tolerance = 3e-3 if task.is_random else 1e-4
    rough = loss(8 // fewer, Purpose.TRAINING, 0.02, 8)
    fine = loss(48 // fewer, Purpose.TRAINING, tolerance, LANES)
    choosing = loss(128 // fewer, Purpose.CHOOSING, tolerance, LANES)
    budgets = list[Budget]()

    def fitted(candidate: Candidate, measure: Loss, least_gain: float) -> Candidate:
        budgets.append(budget := Budget())
        return Refinement(candidate, measure, budget).run(15 if settings.robust else 40, least_gain).best

    starts = scattered(start, settings.restarts + 1, 1.0, np.random.default_rng(settings.seed))
    fits = evaluator.map(lambda values: fitted(start.with_values(values), rough, 0.005), list(starts.T))
    leaders = [start, min(fits, key=choosing)]
    polished = evaluator.map(lambda leader: fitted(leader, fine, 1e-3), leaders)
    finalists = [*leaders, *polished]
    attacker = Attacker(task, settings.seed, evaluator)

    def mended(candidate: Candidate) -> Candidate:
        lessons: tuple[Lesson, ...] = ()
        for turn in range(_MOST_MENDS):
            budgets.append(Budget(spent=2 * attacker.cost))
            damage = attacker.attack(candidate)
            damage = damage if damage.shortfall else attacker.confirm(candidate, turn)
            if not damage.lessons:
                break
            lessons = remembered(damage.lessons, lessons)
            candidate = fitted(candidate, attacker.taught(fine, lessons, turn), 0.01)
        return candidate

    def failings(candidate: Candidate) -> int:
        """0 for a pass with room to spare, 1 for a narrow pass, and 2 for none."""
        budgets.append(Budget(spent=attacker.cost))
        if not attacker.confirm(candidate).shortfall:
            return 0
        return 2 if attacker.confirm(candidate, room=0).shortfall else 1

    if task.test:
        finalists += [each for each in evaluator.map(mended, polished) if each not in polished]
    losses = evaluator.map(choosing, finalists)
    if min(losses) == np.inf:
        raise StentorError("the model is too stiff to refine, or blows up; slow its fastest reactions")
    ranks = evaluator.map(failings, finalists) if task.test else [0] * len(finalists)
    best = min(
        range(len(finalists)), key=lambda place: (losses[place] == np.inf, ranks[place], losses[place])
    )
    return finalists[best], sum(each.spent for each in budgets) + (
        len(fits) + len(finalists)
    ) * choosing.draws
