"""`stentor.assay` for one model, and `stentor.assay_many` for a collection."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stentor.assays.association import Design
from stentor.assays.examination import Assay, examine
from stentor.assays.page import WORDS, assay_page, verdict_table
from stentor.assays.subject import TOLERANCE
from stentor.engine.accurate import Accurate
from stentor.engine.models import ModelLike, simulator_of
from stentor.errors import StentorError, TimeLimitError
from stentor.model.network import Network
from stentor.support.files import PathLike
from stentor.support.job_pool import Failure, JobPool
from stentor.support.journal import JobRunner
from stentor.support.page import Page, Table, cell
from stentor.support.plots import require_figure_format
from stentor.support.progress import Progress, silent
from stentor.support.run_folder import new_folder, require_unused
from stentor.support.study import Findings, begin
from stentor.support.workers import SERIAL, threads

_MODEL_SUFFIXES = (".xml", ".sbml", ".ant", ".antimony", ".omex")


@dataclass(frozen=True, eq=False)
class Assayed(Assay):
    name: str = ""

    @property
    def page(self) -> Page:
        return assay_page(self.name, self)

    def __str__(self) -> str:
        rows = [
            f"  {row.test:<22}{row.verdict:<12}{cell(row.effect):<9} {row.detail}"
            for row in verdict_table(self).itertuples()
        ]
        return "\n".join([*self.page.finding, *(["", *rows] if self.used else [])])

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


def assay(
    model: ModelLike,
    *,
    out: PathLike | None = None,
    figures: str = "svg",
    workers: int | None = None,
    **design: Any,
) -> Assayed:
    """Tests whether a model learns. Species that are not named are found by screening.

    `design` may give `stimulus`, `control`, `output`, `second` (stimulus), `dose`, `control_dose`, `period` and `gap`.
    """
    given, simulator = Design(**design), simulator_of(model, TOLERANCE)
    require_figure_format(figures)
    if out is not None:
        require_unused(out)
    with threads(workers) as pool:
        # One libroadrunner instance cannot serve two threads.
        found = examine(simulator, given, pool if isinstance(simulator, Accurate) else SERIAL)
    result = Assayed(**vars(found), name=model.name if isinstance(model, Network) else Path(model).name)
    if out is not None:
        with new_folder(out, {"command": "assay", "design": given.model_dump()}) as folder:
            folder.write_json("result.json", "assay", result.to_data())
            result.page.save(folder.path, figures)
    return result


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
    plan = {
        "command": "assay many",
        "models": named,
        "design": Design(**design).model_dump(),
        "time_limit": time_limit,
    }
    return begin(collection_findings, plan, JobPool(workers), out, progress)


def _assay_in_time(job: tuple[str, dict[str, Any], float]) -> dict[str, Any]:
    path, design, seconds = job
    try:
        found = examine(simulator_of(path, TOLERANCE, deadline=time.monotonic() + seconds), Design(**design))
    except TimeLimitError:
        raise StentorError(f"not finished in the time limit of {seconds:g} s") from None
    tests = {
        name: WORDS[each.verdict]
        for name, each in found.tests.items()
        if name not in ("association", "habituation")
    }
    reason = found.tests["association"].detail if found.associative is None else ""
    roles = {role: found.used.get(role) for role in ("stimulus", "control", "output", "period", "gap")}
    return {
        "associative": found.associative,
        "habituates": found.habituates,
        "reason": reason,
        "effect": found.tests["association"].effect,
        **roles,
        **tests,
    }


def collection_findings(plan: dict[str, Any], runner: JobRunner) -> Findings:
    jobs = {name: (path, plan["design"], plan["time_limit"]) for name, path in plan["models"].items()}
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
        + f" ({row['reason']})" * bool(row["reason"])
        for row in rows
    ]
    return Findings(
        Page("Which of these models learn?", [finding], {"Models": [Table("results", table)]}),
        {"results": table},
        "\n".join(listed),
    )
