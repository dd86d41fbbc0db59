"""`stentor.score`."""

from typing import Any

from stentor.engine import scoring
from stentor.engine.scoring import REPORTING_PROTOCOLS, REPORTING_TOLERANCE, Score, reporting_batch
from stentor.tasks.catalog import TaskLike, get_task
from stentor.verbs.models import Model, simulator_of
from stentor.workers import threads


def score(
    model: Model,
    task: TaskLike,
    *,
    protocols: int = REPORTING_PROTOCOLS,
    seed: int = 0,
    workers: int | None = None,
    **options: Any,
) -> Score:
    """A model's error and skill, from the accurate solver, on protocols that no search sees.

    `options` are the task's own, such as `bolus`.
    """
    found = get_task(task, **options)
    with threads(workers) as pool:
        return scoring.score(
            simulator_of(model, REPORTING_TOLERANCE, pool), found, reporting_batch(found, protocols, seed)
        )
