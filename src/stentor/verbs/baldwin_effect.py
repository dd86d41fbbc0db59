"""`stentor.run_baldwin`."""

from typing import Any

from stentor.baldwin.ensemble import Experiment
from stentor.baldwin.landscapes import model_with
from stentor.baldwin.model import Model
from stentor.errors import StentorError
from stentor.files import PathLike
from stentor.report.baldwin import baldwin_page, chemical_page
from stentor.runs.executors import Machines
from stentor.runs.journal import Workshop
from stentor.runs.watching import Progress, silent
from stentor.studies.baldwin_runs import baldwin_study
from stentor.studies.chemical_baldwin import ChemicalExperiment, chemical_study
from stentor.verbs.findings import Findings, begin
from stentor.workers import threads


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
    return begin(baldwin_findings, plan, Machines(workers, scheduler), out, progress)


def baldwin_findings(plan: dict[str, Any], workshop: Workshop) -> Findings:
    if "chemical" in plan:
        chemical = chemical_study(ChemicalExperiment(**plan["chemical"]), workshop)
        return Findings(
            chemical_page(chemical), {"generations": chemical.generations, "answers": chemical.answers}
        )
    with threads(workshop.machines.workers) as pool:
        study = baldwin_study(
            Model(**plan["model"]),
            Experiment(**plan["experiment"]),
            plan["controls"],
            pool,
            workshop.progress,
        )
    return Findings(
        baldwin_page(study), {name: study.stacked(name) for name in ("generations", "runs", "measures")}
    )
