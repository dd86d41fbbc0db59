"""Finding a task by its name."""

from typing import Any

from stentor.errors import unknown
from stentor.tasks.learning import FIVE, Stimulation, learning_task
from stentor.tasks.task import Task

NAMES = (*FIVE, "all")


def get_task(task: str | Task, **options: Any) -> Task:
    if isinstance(task, Task):
        return task
    if task.lower() in NAMES:
        return learning_task(task.lower(), Stimulation(**options))
    raise unknown("task", task, NAMES)
