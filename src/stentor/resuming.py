"""`stentor.resume`."""

from functools import partial
from typing import Any

from stentor.assays.collection import CollectionPlan, collection_findings
from stentor.errors import StentorError
from stentor.evolution.evolve import resume_evolution
from stentor.evolution.plan import EvolvePlan, StoppingRule
from stentor.evolution.result import Result
from stentor.studies.baldwin_effect import BaldwinPlan, baldwin_effect_findings
from stentor.studies.reproductions.reproduce import ReproductionPlan, reproduction_findings
from stentor.studies.sweeps.sweep import SweepPlan, sweep_findings
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.progress import Progress, silent
from stentor.support.run_folder import existing_folder
from stentor.support.study import Findings, Study, StudyPlan, carry_out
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
    stop: StoppingRule | None = StoppingRule(
        seconds=seconds, evaluations=evaluations, target_skill=target_skill
    )
    if stop == StoppingRule():
        stop = None
    pool = JobPool(workers, scheduler)
    studies: dict[type[StudyPlan], Study[Any]] = {
        SweepPlan: partial(sweep_findings, own_task=task),
        ReproductionPlan: reproduction_findings,
        BaldwinPlan: baldwin_effect_findings,
        CollectionPlan: collection_findings,
    }
    with existing_folder(folder) as opened:
        stored = opened.plan
        if stored["command"] == EvolvePlan.command:
            return resume_evolution(opened, stop, task, workers, progress)
        kind = next((each for each in studies if each.command == stored["command"]), None)
        if kind is None:
            raise StentorError(
                f"'{stored['command']}' keeps no checkpoints, since it takes seconds; run it again"
            )
        if stop:
            raise StentorError(
                "only a single run takes a new budget, since a study's runs must be alike; leave it out"
            )
        return carry_out(studies[kind], kind.from_data(stored), JobRunner(pool, opened, progress))
