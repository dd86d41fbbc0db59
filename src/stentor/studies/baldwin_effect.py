"""`stentor.run_baldwin`."""

from typing import Any

from stentor.baldwin.ensemble import Experiment
from stentor.baldwin.landscapes import model_with
from stentor.baldwin.model import BaldwinModel
from stentor.baldwin.page import baldwin_page
from stentor.baldwin.study import baldwin_study
from stentor.errors import StentorError
from stentor.studies.chemical_baldwin.experiment import ChemicalExperiment, chemical_study
from stentor.studies.chemical_baldwin.page import chemical_page
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, begin
from stentor.support.workers import threads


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
    plan: dict[str, Any] = {"command": "baldwin", "controls": controls, "figures": figures}
    if (chemical and controls) or (scheduler is not None and not chemical):
        raise StentorError(
            "the chemical experiment has its own controls, and only it takes a scheduler; sweep the other model"
        )
    if chemical:
        plan["chemical"] = ChemicalExperiment(**settings).model_dump()
    else:
        experiment = Experiment(
            **{name: settings.pop(name) for name in Experiment.model_fields if name in settings}
        )
        plan |= {"experiment": experiment.model_dump(), "model": model_with(**settings).model_dump()}
    return begin(baldwin_findings, plan, JobPool(workers, scheduler), out, progress)


def baldwin_findings(plan: dict[str, Any], runner: JobRunner) -> Findings:
    if "chemical" in plan:
        chemical = chemical_study(ChemicalExperiment(**plan["chemical"]), runner)
        return Findings(
            chemical_page(chemical), {"generations": chemical.generations, "answers": chemical.answers}
        )
    with threads(runner.pool.workers) as pool:
        study = baldwin_study(
            BaldwinModel(**plan["model"]),
            Experiment(**plan["experiment"]),
            plan["controls"],
            pool,
            runner.progress,
        )
    return Findings(
        baldwin_page(study), {name: study.stacked(name) for name in ("generations", "runs", "measures")}
    )
