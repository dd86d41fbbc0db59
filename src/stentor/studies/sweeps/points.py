"""A point of a sweep, with all that a worker needs to run it, since workers may share no disk."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Discriminator, Tag

from stentor.baldwin.ensemble import run_ensemble
from stentor.baldwin.settings import EnsembleSettings
from stentor.engine.evaluator import Evaluator
from stentor.errors import StentorError
from stentor.evolution.plan import RunSettings, plan_run
from stentor.evolution.result import Result
from stentor.evolution.run import evolution
from stentor.formats import sbml_writer
from stentor.support.settings import Settings
from stentor.tasks.catalog import TaskLike, task_from_recipe
from stentor.tasks.task import Recipe, Task

BALDWIN = "baldwin"
TRAINED_ON_TEST = "trained_on_test"
"""Marks the outcome of a search that met its task's test, which those in 0.1.0's journals did not."""


class Fault(Settings):
    """Settings that cannot be run."""

    fault: str


class SearchPoint(Settings):
    """`task` is None where it was written in Python."""

    task: Recipe | None
    settings: RunSettings


def _kind_of(point: Settings | dict[str, object]) -> str:
    return next(key for key in ("fault", "model", "task") if key in dict(point))


type Point = Annotated[
    Annotated[Fault, Tag("fault")]
    | Annotated[EnsembleSettings, Tag("model")]
    | Annotated[SearchPoint, Tag("task")],
    Discriminator(_kind_of),
]


def prepare(subject: TaskLike, given: Mapping[str, Any]) -> Point:
    try:
        if subject == BALDWIN:
            return EnsembleSettings.of(given)
        others = dict(given)
        task, settings = plan_run(others.pop("task", subject), others)
    except StentorError as error:
        return Fault(fault=str(error))
    return SearchPoint(task=task.recipe, settings=settings)


@lru_cache(maxsize=4)
def _task_of(recipe: str) -> Task:
    return task_from_recipe(Recipe.model_validate_json(recipe))


def run_point(job: tuple[Point, int, Task | None]) -> dict[str, Any]:
    point, seed, task = job
    if isinstance(point, Fault):
        raise StentorError(point.fault)
    if isinstance(point, EnsembleSettings):
        ensemble = run_ensemble(point.model, point.experiment.changed(runs=1, seed=seed))
        return dict(ensemble.generations.iloc[-1, 2:].to_dict() | ensemble.runs.iloc[0, 1:].to_dict())
    if task is None:
        assert point.task, "the sweep has checked that there is one or the other"
        task = _task_of(point.task.model_dump_json())
    result = Result(evolution(task, point.settings.changed(seed=seed), Evaluator()).run(), workers=1)
    outcome: dict[str, Any] = {
        "skill": result.skill,
        "error": result.error,
        "reactions": len(result.best.conversions),
        "spent": result.run.state.evaluations,
    }
    if result.verdict:
        outcome |= {"verified": result.verdict.passed, TRAINED_ON_TEST: True}
    return outcome | {"network": sbml_writer.write(result.best)}
