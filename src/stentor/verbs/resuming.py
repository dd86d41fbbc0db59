"""`stentor.resume`."""

from typing import Any

from stentor.errors import StentorError
from stentor.files import PathLike
from stentor.runs.folder import existing_folder
from stentor.runs.watching import Progress, silent
from stentor.tasks.catalog import TaskLike
from stentor.verbs.evolving import resume_evolution


def resume(
    folder: PathLike,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    target_skill: float | None = None,
    task: TaskLike | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Any:
    """Goes on with a run, and gives what the command that began it gives.

    A budget is the new total, and extends a finished run. `task` is needed only for a task written in Python.
    """
    limits = {"seconds": seconds, "evaluations": evaluations, "target_skill": target_skill}
    budget = {name: value for name, value in limits.items() if value is not None}
    with existing_folder(folder) as opened:
        command = opened.plan["command"]
        if command == "evolve":
            return resume_evolution(opened, budget, task, workers, progress)
        raise StentorError(f"'{command}' keeps no checkpoints, since it takes seconds; run it again")
