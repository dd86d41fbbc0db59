"""`stentor.score`."""

from dataclasses import replace
from typing import Any

from stentor.engine import scoring
from stentor.engine.exam import verdict_of
from stentor.engine.models import ModelLike, simulator_of
from stentor.engine.scoring import REPORTING_PROTOCOLS, REPORTING_TOLERANCE, Score, reporting_batch
from stentor.support.workers import threads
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
    found = get_task(task, **options)
    with threads(workers) as pool:
        simulator = simulator_of(model, REPORTING_TOLERANCE, pool, task=found)
        scored = scoring.score(simulator, found, reporting_batch(found, protocols, seed))
        return replace(scored, verdict=verdict_of(simulator, found, seed))
