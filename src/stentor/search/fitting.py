"""Fitting a fixed structure as well as it can be fitted: several starts, then ever more protocols."""

import numpy as np
from pydantic import Field

from stentor.chemistry.tunable import Tunable
from stentor.engine.fast import LANES
from stentor.errors import StentorError
from stentor.search.measure import Loss, rate_errors
from stentor.search.refine import Budget, Refinement, scattered
from stentor.settings import Seed, Settings
from stentor.tasks.task import Purpose, Task
from stentor.workers import Workers

_PATIENCE = 30.0


class Fitting(Settings):
    seed: Seed = 0
    restarts: int = Field(8, ge=0, le=10_000)
    robust: float = Field(0.0, ge=0, le=0.5)


def fit_values(start: Tunable, task: Task, settings: Fitting, workers: Workers) -> tuple[Tunable, int]:
    """The best fit by unseen protocols, which may be the start itself, and the evaluations spent."""

    def loss(count: int, purpose: Purpose, tolerance: float, draws: int) -> Loss:
        errors = rate_errors(settings.robust, draws, np.random.default_rng([purpose, settings.seed, count]))
        return Loss(
            task,
            task.thin(task.batch(count, purpose, settings.seed, count), 2.0),
            tolerance,
            _PATIENCE,
            errors,
        )

    # Errors in the rates need many draws, or the fit learns the few; fewer protocols pay for them.
    fewer, tolerance = 4 if settings.robust else 1, 3e-3 if task.is_random else 1e-4
    rough = loss(8 // fewer, Purpose.TRAINING, 0.02, 8)
    fine = loss(48 // fewer, Purpose.TRAINING, tolerance, LANES)
    choosing = loss(128 // fewer, Purpose.CHOOSING, tolerance, LANES)
    budgets = list[Budget]()

    def fitted(candidate: Tunable, measure: Loss, least_gain: float) -> Tunable:
        budgets.append(budget := Budget())
        return Refinement(candidate, measure, budget).run(15 if settings.robust else 40, least_gain).best

    starts = scattered(start, settings.restarts + 1, 1.0, np.random.default_rng(settings.seed))
    fits = workers.map(lambda values: fitted(start.with_values(values), rough, 0.005), list(starts.T))
    leaders = [start, min(fits, key=choosing)]
    polished = workers.map(lambda leader: fitted(leader, fine, 1e-3), leaders)
    finalists = [*leaders, *polished]
    losses = workers.map(choosing, finalists)
    if min(losses) == np.inf:
        raise StentorError("the model is too stiff to refine, or blows up; slow its fastest reactions")
    return finalists[int(np.argmin(losses))], sum(each.spent for each in budgets) + (
        len(fits) + len(finalists)
    ) * choosing.draws
