"""`stentor.score`."""

from typing import Any

from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, any_model
from stentor.engine.scoring import REPORTING_PROTOCOLS, Score, reported_score
from stentor.tasks.catalog import TaskLike, get_task


def score(
    model: ModelLike,
    task: TaskLike,
    *,
    protocols: int = REPORTING_PROTOCOLS,
    seed: int = 0,
    workers: int | None = None,
    **options: Any,
) -> Score:
    """A model's error, skill and verdict, from the accurate solver, on protocols that no search sees.

    `options` are the task's own, such as `bolus`.
    """
    task = get_task(task, **options)
    with Evaluator().on(workers) as evaluator:
        return reported_score(evaluator.simulator(any_model(model, task)), task, protocols, seed)
