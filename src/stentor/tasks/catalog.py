"""Finding a task by its name."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from stentor.errors import unknown
from stentor.tasks.learning import FIVE, Stimulation, learning_task
from stentor.tasks.task import Task

NAMES = (*FIVE, "all")


TaskLike: TypeAlias = str | Task


def option_names(task: TaskLike) -> tuple[str, ...]:
    return tuple(Stimulation.model_fields)


def get_task(task: str | Task, **options: Any) -> Task:
    if isinstance(task, Task):
        return task
    if task.lower() in NAMES:
        return learning_task(task.lower(), Stimulation(**options))
    raise unknown("task", task, NAMES)


def task_from_recipe(recipe: Mapping[str, Any]) -> Task:
    return get_task(recipe["builtin"], **recipe["options"])
