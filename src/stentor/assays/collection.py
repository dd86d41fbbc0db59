"""`stentor.assay_many`."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from stentor.assays.association import Design
from stentor.assays.examination import examine
from stentor.assays.page import WORDS
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import any_model
from stentor.errors import StentorError, TimeLimitError
from stentor.support.files import PathLike
from stentor.support.job_pool import Failure, JobPool
from stentor.support.journal import JobRunner
from stentor.support.page import Page, Table
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, StudyPlan, begin

_MODEL_SUFFIXES = (".xml", ".sbml", ".ant", ".antimony", ".omex")


class CollectionPlan(StudyPlan):
    """`models` has each one's name and its full path."""

    command = "assay many"
    models: dict[str, str]
    design: Design
    time_limit: float = Field(gt=0, allow_inf_nan=True)


def assay_many(
    models: PathLike | Iterable[PathLike],
    *,
    time_limit: float = 120.0,
    workers: int | None = None,
    out: PathLike | None = None,
    progress: Progress = silent,
    **design: Any,
) -> Findings:
    """Assays model files, and the models in folders. The table `results` has a row for each, with any reason
    for a skip.
    """
    if not time_limit > 0:
        raise StentorError(f"time_limit: give more than zero seconds, got {time_limit}")
    paths: list[Path] = []
    for path in map(Path, [models] if isinstance(models, str | os.PathLike) else models):
        paths += (
            sorted(each for each in path.rglob("*") if each.suffix.lower() in _MODEL_SUFFIXES)
            if path.is_dir()
            else [path]
        )
    if not paths:
        raise StentorError("found no models; give files, or a folder with .xml or .ant files")
    named = {str(path): str(path.absolute()) for path in paths}
    plan = CollectionPlan(models=named, design=Design(**design), time_limit=time_limit)
    return begin(collection_findings, plan, JobPool(workers), out, progress)


def _assay_in_time(job: tuple[str, Design, float]) -> dict[str, Any]:
    path, design, seconds = job
    evaluator = Evaluator(deadline=time.monotonic() + seconds)
    try:
        assayed = examine(any_model(path), design, evaluator)
    except TimeLimitError:
        raise StentorError(f"not finished in the time limit of {seconds:g} s") from None
    tests = {
        name: WORDS[each.verdict]
        for name, each in assayed.tests.items()
        if name not in ("association", "habituation")
    }
    reason = assayed.tests["association"].detail if assayed.associative is None else ""
    roles = {role: assayed.used.get(role) for role in ("stimulus", "control", "output", "period", "gap")}
    return {
        "associative": assayed.associative,
        "habituates": assayed.habituates,
        "reason": reason,
        "effect": assayed.tests["association"].effect,
        **roles,
        **tests,
    }


def collection_findings(plan: CollectionPlan, runner: JobRunner) -> Findings:
    jobs = {name: (path, plan.design, plan.time_limit) for name, path in plan.models.items()}
    outcomes = runner.complete(_assay_in_time, jobs)
    skips = {
        name: each.reason.removeprefix(f"{jobs[name][0]}: ")
        for name, each in outcomes.items()
        if isinstance(each, Failure)
    }
    rows: list[dict[str, Any]] = [
        {"model": name, "skipped": name in skips}
        | ({"associative": None, "habituates": None, "reason": skips[name]} if name in skips else outcome)
        for name, outcome in outcomes.items()
    ]
    table = pd.DataFrame(rows)
    count = sum(row["associative"] is True for row in rows)
    finding = f"Of {len(rows):,} models, {count:,} are associative and {len(skips):,} were skipped."
    listed = [
        f"{row['model']}: "
        + (
            "skipped"
            if row["skipped"]
            else f"associative {WORDS[row['associative']]}, habituates {WORDS[row['habituates']]}"
        )
        + (f" ({row['reason']})" if row["reason"] else "")
        for row in rows
    ]
    return Findings(
        Page("Which of these models learn?", [finding], {"Models": [Table("results", table)]}),
        {"results": table},
        "\n".join(listed),
    )
