"""`stentor.run_baldwin`, which runs the 1987 model or its chemical counterpart."""

from typing import Any

from stentor.baldwin.ensemble import Experiment
from stentor.baldwin.model import BaldwinModel
from stentor.baldwin.page import baldwin_findings
from stentor.baldwin.settings import EnsembleSettings
from stentor.baldwin.study import baldwin_study
from stentor.errors import StentorError
from stentor.studies.chemical_baldwin.experiment import ChemicalExperiment, chemical_study
from stentor.studies.chemical_baldwin.page import chemical_page
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, StudyPlan, begin
from stentor.support.workers import threads


class BaldwinPlan(StudyPlan):
    """It has `chemical`, or else the other two."""

    command = "baldwin"
    controls: bool = False
    experiment: Experiment | None = None
    model: BaldwinModel | None = None
    chemical: ChemicalExperiment | None = None


def run_baldwin(
    *,
    controls: bool = False,
    chemical: bool = False,
    figures: str = "svg",
    workers: int | None = None,
    scheduler: Any = None,
    out: PathLike | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Findings:
    """An ensemble of Hinton and Nowlan's model, with the tables `generations`, `runs` and `measures`.

    `settings` are `runs`, `generations`, `seed`, `until_fixation` and the model's own. With `chemical` it is
    the experiment on reaction networks instead, with the tables `generations` and `answers`.
    """
    if (chemical and controls) or (scheduler is not None and not chemical):
        raise StentorError(
            "the chemical experiment has its own controls, and only it takes a scheduler; sweep the other model"
        )
    if chemical:
        plan = BaldwinPlan(figures=figures, chemical=ChemicalExperiment(**settings))
    else:
        plan = BaldwinPlan(figures=figures, controls=controls, **dict(EnsembleSettings.of(settings)))
    return begin(baldwin_effect_findings, plan, JobPool(workers, scheduler), out, progress)


def baldwin_effect_findings(plan: BaldwinPlan, runner: JobRunner) -> Findings:
    if plan.chemical:
        study = chemical_study(plan.chemical, runner)
        return Findings(chemical_page(study), {"generations": study.generations, "answers": study.answers})
    given = EnsembleSettings(experiment=plan.experiment, model=plan.model)
    with threads(runner.pool.workers) as workers:
        return baldwin_findings(
            baldwin_study(given.model, given.experiment, plan.controls, workers, runner.progress)
        )
