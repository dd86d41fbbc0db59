"""`stentor.assay_many`."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from stentor.assays.design import Design, checked_limit, design_of
from stentor.assays.examination import Assay, examine
from stentor.assays.false_discoveries import false_discovery_rates, null_shares
from stentor.assays.finding import UNCOUNTED
from stentor.assays.outcome import WORDS
from stentor.engine.evaluator import Evaluator
from stentor.engine.halting import run_until
from stentor.engine.models import any_model
from stentor.errors import StentorError, TimeLimitError
from stentor.support.files import PathLike
from stentor.support.job_pool import Failure, JobPool
from stentor.support.journal import JobRunner
from stentor.support.page import Page, Table
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, StudyPlan, begin
from stentor.support.workers import SERIAL

_MODEL_SUFFIXES = (".xml", ".sbml", ".ant", ".antimony", ".omex")
_BEHAVIOURS = {"association": "associative", "habituation": "habituates", "sensitisation": "sensitises"}
_STRENGTHS = {"association": "effect", "habituation": "hallmarks", "sensitisation": "sensitisation_effect"}
_SHOWN = (
    "model",
    *_BEHAVIOURS.values(),
    "association_false_discovery_rate",
    "hallmarks",
    "habituation_false_discovery_rate",
    "reason",
)
_GRACE = 0.7
"""Seconds past the limit in which an assay may still hand in what it has."""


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
    scheduler: Any = None,
    figures: str = "svg",
    out: PathLike | None = None,
    progress: Progress = silent,
    **design: Any,
) -> Findings:
    """Assays model files, and the models in folders. The table `results` has a row for each, with any reason
    for a skip.
    """
    checked_limit(time_limit)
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
    plan = CollectionPlan(models=named, design=design_of(design), time_limit=time_limit, figures=figures)
    return begin(collection_findings, plan, JobPool(workers, scheduler), out, progress)


def _row_of(assayed: Assay) -> dict[str, Any]:
    tests = assayed.tests
    association, habituation = tests["association"], tests["habituation"]
    row: dict[str, Any] = {word: tests[behaviour].verdict for behaviour, word in _BEHAVIOURS.items()}
    row["reason"] = next((tests[name].detail for name in _BEHAVIOURS if tests[name].verdict is None), "")
    row["start"] = (
        "cycle" if assayed.cycle else "initial" if assayed.restless else assayed.design.start or "rest"
    )
    row["effect"] = assayed.findings["association"].strength if association.verdict else association.effect
    row |= {role: association.used.get(role) for role in ("stimulus", "control", "output", "period", "gap")}
    row |= {name: association.figures.get(name) for name in ("acquired", "pavlovian")}
    row["doses"] = " ".join(f"{dose:.6g}" for dose in association.used.get("doses", {}).values())
    row |= {name: " ".join(association.figures.get(name, ())) for name in ("memory", "motifs")}
    used = habituation.used if habituation.verdict else {}
    row |= {f"habituation_{role}": used.get(role) for role in ("stimulus", "output", "period")}
    row["habituation_dose"] = used["doses"][used["stimulus"]] if used else None
    row |= {
        name: habituation.figures.get(name) for name in ("hallmarks", "stimuli_to_habituate", "recovery_time")
    }
    row["habituation_memory"] = " ".join(habituation.figures.get("memory", ()))
    row |= {name: WORDS[each.verdict] for name, each in tests.items() if name not in _BEHAVIOURS}
    row["sensitisation_effect"] = tests["sensitisation"].effect
    row["nulls"] = [each.to_data() for each in assayed.nulls]
    return row


def _assay_in_time(job: tuple[str, Design, float]) -> dict[str, Any]:
    """What is finished within the limit counts. A call into another library cannot be stopped, so it is left behind."""
    path, design, seconds = job
    began, rows = time.monotonic(), []

    def work(*_: object) -> None:
        evaluator = Evaluator(deadline=began + seconds)
        rows.append(_row_of(examine(any_model(path), design, evaluator, is_one_of_many=True)))

    try:
        run_until(began + seconds + _GRACE, SERIAL, work, [None])
    except TimeLimitError:
        raise StentorError(f"not finished in the time limit of {seconds:g} s") from None
    return rows[0] | {"seconds": round(time.monotonic() - began, 2)}


def _calibrate(
    table: pd.DataFrame, nulls: Sequence[dict[str, Any]], behaviour: str, strength: str
) -> pd.DataFrame:
    """Adds each hit's place among the collection's shuffled copies."""
    word = _BEHAVIOURS[behaviour]
    copies = np.array(_first_copies(nulls, behaviour))
    if strength not in table or not len(copies):
        return table
    tested = table[table[word].notna() & table.seconds.notna()]
    strengths = np.where(tested[word].astype(bool), tested[strength].astype(float).fillna(0), 0.0)
    shares = np.where(strengths > 0, null_shares(strengths, copies), np.nan)
    rates = false_discovery_rates(strengths, copies)
    columns = {f"{behaviour}_nulls_as_strong": shares, f"{behaviour}_false_discovery_rate": rates}
    return table.join(pd.DataFrame(columns, tested.index))


def _first_copies(nulls: Sequence[dict[str, Any]], behaviour: str) -> list[float]:
    """One for each model, so that hits, which may have more, do not weigh more."""
    own = (each for each in nulls if (each["behaviour"], each["kind"]) == (behaviour, "shuffled"))
    return [UNCOUNTED if strength is None else strength for each in own for strength in each["nulls"][:1]]


def _in_words(table: pd.DataFrame, nulls: Sequence[dict[str, Any]]) -> list[str]:
    verdicts = table[list(_BEHAVIOURS.values())].notna().any(axis=1).sum()
    said = [
        f"Of {len(table):,} models, {verdicts:,} got a verdict, and {table.skipped.sum():,} were skipped."
    ]
    for behaviour, word in _BEHAVIOURS.items():
        tested = table[word].dropna().astype(bool)
        line = (
            f"{behaviour.capitalize()} holds in {tested.sum():,} of the {len(tested):,} that could be tested"
        )
        if copies := _first_copies(nulls, behaviour):
            line += (
                f", and in {np.count_nonzero(copies):,} of {len(copies):,} copies with their rates shuffled"
            )
        if (rates := table.get(f"{behaviour}_false_discovery_rate")) is not None and rates.notna().any():
            line += f". The lowest false discovery rate of any hit is {rates.min():.2f}"
        said.append(line + ".")
    if earlier := (~table.skipped & table.seconds.isna()).sum():
        said.append(
            f"{earlier:,} rows, with no seconds, are from the weaker rules of Stentor 0.1.0; assay those again."
        )
    return said


def collection_findings(plan: CollectionPlan, runner: JobRunner) -> Findings:
    jobs = {name: (path, plan.design, plan.time_limit) for name, path in plan.models.items()}
    rows, listed = [], []
    nulls: list[dict[str, Any]] = []
    for name, outcome in runner.complete(_assay_in_time, jobs).items():
        row: dict[str, Any] = {"model": name, "skipped": isinstance(outcome, Failure)}
        row |= dict.fromkeys(_BEHAVIOURS.values())
        if isinstance(outcome, Failure):
            row["reason"] = outcome.reason.removeprefix(f"{jobs[name][0]}: ")
            verdicts = "skipped"
        else:
            row |= outcome
            verdicts = ", ".join(f"{word} {WORDS[row[word]]}" for word in _BEHAVIOURS.values())
        own = row.pop("nulls", [])
        nulls += own
        if plan.design.nulls:
            row |= {
                f"{each['behaviour']}_{each['kind']}": f"{each['as_strong']} of {each['tested']}"
                for each in own
                if each["strength"]
            }
        rows.append(row | {"seconds": row.get("seconds")})
        listed.append(f"{name}: {verdicts}" + (f" ({row['reason']})" if row["reason"] else ""))
    table = pd.DataFrame(rows)
    for behaviour, strength in _STRENGTHS.items():
        table = _calibrate(table, nulls, behaviour, strength)
    shown = table[[name for name in _SHOWN if name in table]].replace(
        dict.fromkeys(_BEHAVIOURS.values(), WORDS)
    )
    page = Page(
        "Which of these models learn?",
        _in_words(table, nulls),
        {"Models": [Table("models", shown, "results.csv has every test.")]},
    )
    return Findings(page, {"results": table}, "\n".join(listed))
