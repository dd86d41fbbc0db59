"""`stentor.list_tasks` and `stentor.preview_task`."""

from typing import TYPE_CHECKING, Any

from stentor.tasks.catalog import NAMES, TaskLike, get_task
from stentor.tasks.task import Task

if TYPE_CHECKING:
    from stentor.support.plots import Plot


def list_tasks() -> list[Task]:
    """The built-in tasks."""
    return [get_task(name) for name in NAMES]


def preview_task(task: TaskLike, **options: Any) -> Plot:
    """One protocol's doses and targets, as a figure that shows itself in a notebook and has `save(path)`."""
    from stentor.simulation.courses import courses, shown_series
    from stentor.simulation.figures import dynamics_plot

    shown = get_task(task, **options)
    return dynamics_plot(
        "task", shown.summary, courses(None, shown_series(shown)), shown.inputs, shown.outputs, shown.units
    )
