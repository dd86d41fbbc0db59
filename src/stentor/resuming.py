"""`stentor.resume`."""

from functools import partial
from typing import Any

from stentor.assays.assay import collection_findings
from stentor.errors import StentorError
from stentor.evolution.evolve import resume_evolution
from stentor.evolution.result import Result
from stentor.studies.baldwin_effect import baldwin_findings
from stentor.studies.reproductions.reproduce import reproduction_findings
from stentor.studies.sweeps.sweep import sweep_findings
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.progress import Progress, silent
from stentor.support.run_folder import existing_folder
from stentor.support.study import Findings, Study, carry_out
from stentor.tasks.task import Task


def resume(
    folder: PathLike,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    target_skill: float | None = None,
    task: Task | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Progress = silent,
) -> Result | Findings:
    """Goes on with a run, sweep or reproduction, and gives what the command that began it gives.

    A budget is a run's new total, and extends a finished one. `task` is needed only if it was written in Python.
    """
    limits = {"seconds": seconds, "evaluations": evaluations, "target_skill": target_skill}
    budget, pool = (
        {name: value for name, value in limits.items() if value is not None},
        JobPool(workers, scheduler),
    )
    studies: dict[str, Study] = {
        "sweep": partial(sweep_findings, own_task=task),
        "reproduce": reproduction_findings,
        "baldwin": baldwin_findings,
        "assay many": collection_findings,
    }
    with existing_folder(folder) as opened:
        plan = opened.plan
        if plan["command"] == "evolve":
            return resume_evolution(opened, budget, task, workers, progress)
        if plan["command"] not in studies:
            raise StentorError(
                f"'{plan['command']}' keeps no checkpoints, since it takes seconds; run it again"
            )
        if budget:
            raise StentorError(
                "only a single run takes a new budget, since a study's runs must be alike; leave it out"
            )
        return carry_out(studies[plan["command"]], plan, pool, opened, progress)
