"""`stentor.reproduce`."""

from typing import Any

import pandas as pd

from stentor.baldwin.page import baldwin_page
from stentor.engine.evaluator import Evaluator
from stentor.errors import StentorError, unknown
from stentor.formats import native, save
from stentor.studies.reproductions.hinton_nowlan import reproduce_hinton_nowlan
from stentor.studies.reproductions.mcgregor import run_mcgregor
from stentor.studies.reproductions.mcgregor_claims import summarise
from stentor.studies.reproductions.mcgregor_page import claims_finding, mcgregor_page
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.page import Page, Table
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, StudyPlan, begin
from stentor.support.workers import threads

PAPERS = ("mcgregor", "hinton-nowlan")


class ReproductionPlan(StudyPlan):
    command = "reproduce"
    paper: str
    quick: bool
    seed: int


def reproduce(
    paper: str,
    *,
    quick: bool = False,
    seed: int = 0,
    figures: str = "svg",
    workers: int | None = None,
    scheduler: Any = None,
    out: PathLike | None = None,
    progress: Progress = silent,
) -> Findings:
    """Runs a paper's experiments. The table `claims` sets each claim beside our value and a verdict."""
    if paper not in PAPERS:
        raise unknown("paper", paper, PAPERS)
    if not 0 <= seed < 2**62:
        raise StentorError(f"seed: give zero or more, got {seed}")
    if scheduler is not None and paper == "hinton-nowlan":
        raise StentorError(
            "hinton-nowlan takes a few minutes on one machine and uses no cluster; leave out the scheduler"
        )
    plan = ReproductionPlan(paper=paper, quick=quick, seed=seed, figures=figures)
    return begin(reproduction_findings, plan, JobPool(workers, scheduler), out, progress)


def _listed(claims: pd.DataFrame) -> str:
    return "\n".join(
        f"{row.verdict:<17}{row.claim}: {row.ours}; paper: {row.paper}" for row in claims.itertuples()
    )


def reproduction_findings(plan: ReproductionPlan, runner: JobRunner) -> Findings:
    if plan.paper == "hinton-nowlan":
        with threads(runner.pool.workers) as pool:
            ensembles, claims = reproduce_hinton_nowlan(plan.quick, plan.seed, pool, runner.progress)
        plain = baldwin_page(ensembles)
        sections = {"Claims": [Table("claims", claims, "Values have 95% intervals.")], **plain.sections}
        page = Page("Hinton & Nowlan 1987, reproduced", [*plain.finding, claims_finding(claims)], sections)
        return Findings(
            page,
            {
                "claims": claims,
                "generations": ensembles.main.generations,
                "measures": ensembles.stacked("measures"),
            },
            _listed(claims),
        )
    study = summarise(run_mcgregor(plan.quick, plan.seed, runner), Evaluator())
    runs = study.runs.runs
    if runner.folder:
        (runner.folder.path / "networks").mkdir(exist_ok=True)
        for run in runs.dropna(subset="network").itertuples():
            name = f"{run.task}-{run.method}-{run.variant}-{run.seed}.xml".replace(" ", "-")
            save(native.read(run.network), runner.folder.path / "networks" / name, overwrite=True)
    tables = {
        "claims": study.claims,
        "runs": runs.drop(columns=["network", "core", "mutations"]),
        "census": study.census,
        "pavlov_census": study.pavlov_census,
    }
    return Findings(mcgregor_page(study), tables, _listed(study.claims))
