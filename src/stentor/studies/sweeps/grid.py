"""Replicates over a grid of settings, for either model, in one tidy table."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from stentor.studies.sweeps.points import TRAINED_ON_TEST, Point, run_point
from stentor.support import intervals
from stentor.support.files import write_atomically
from stentor.support.job_pool import Failure
from stentor.support.journal import JobRunner
from stentor.support.settings import Seed, Settings
from stentor.tasks.task import Task

MOST_RUNS = 1_000_000


class Grid(Settings):
    """Replicate r has the seed `seed` + r at every point, so that points are compared on the same chances."""

    vary: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    replicates: int = Field(5, ge=1)
    seed: Seed = 0

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.replicates * prod(map(len, self.vary.values())) not in range(1, MOST_RUNS + 1):
            raise ValueError(
                f"a sweep has from 1 to {MOST_RUNS:,} runs; give each varied setting a value, or ask for fewer"
            )
        if {"seed", "runs"} & self.vary.keys():
            raise ValueError("seeds vary already; give the number of replicates")
        return self

    @property
    def points(self) -> list[dict[str, Any]]:
        return [dict(zip(self.vary, values, strict=True)) for values in product(*self.vary.values())]


@dataclass(frozen=True, eq=False)
class Sweep:
    """`results` has a row for each run. `summary` has each point's mean and 95% interval for each measure."""

    varied: list[str]
    results: pd.DataFrame
    summary: pd.DataFrame


def _summary(points: list[Mapping[str, Any]], measures: Mapping[str, pd.Series]) -> pd.DataFrame:
    rows = []
    for name, values in measures.items():
        for point, own in zip(points, np.split(values.to_numpy(float), len(points)), strict=True):
            known = own[~np.isnan(own)]
            estimate = (
                intervals.share(int(known.sum()), len(known))
                if name.startswith("share")
                else intervals.mean(known)
            )
            rows.append({**point, "measure": name, **estimate._asdict(), "runs": len(known)})
    return pd.DataFrame(rows)


def _measures(results: pd.DataFrame) -> dict[str, pd.Series]:
    ran = results.failure == ""
    if "found" in results:
        shares = {
            "share of runs where half reach the target": results.majority_found,
            "share of runs that became innate": results.fixed,
        }
        return {name: results[name] for name in ("found", "final_correct", "final_plastic")} | {
            name: each.notna().where(ran) for name, each in shares.items()
        }
    columns = {"skill": "skill", "error": "error", "reactions": "reactions", "share verified": "verified"}
    return {
        name: results[column]
        for name, column in columns.items()
        if column in results and results[column].notna().any()
    }


def _marking_outdated(results: pd.DataFrame, replicates: int) -> pd.DataFrame:
    """Runs from before their task changed must not be averaged with, or compared to, those from after."""
    if TRAINED_ON_TEST not in results:
        return results
    is_current = results.pop(TRAINED_ON_TEST).notna()
    is_tested = is_current.groupby(results.run // replicates).transform("any") | results.verified.notna()
    outdated = is_tested & ~is_current & (results.failure == "")
    if not outdated.any():
        return results
    logging.getLogger("stentor").warning(
        "%d runs are from before the task changed; they are marked as outdated, and left out of the summary",
        outdated.sum(),
    )
    return results.assign(outdated=outdated)


def run_sweep(grid: Grid, prepared: Sequence[Point], own_task: Task | None, runner: JobRunner) -> Sweep:
    folder = runner.folder
    jobs = {
        str(run): (point, grid.seed + replicate, own_task)
        for run, (point, replicate) in enumerate(product(prepared, range(grid.replicates)))
    }

    def file_network(key: str, outcome: dict[str, Any]) -> dict[str, Any]:
        """Networks go straight to disk, which keeps memory flat."""
        if (sbml := outcome.pop("network", None)) and folder:
            (folder.path / "networks").mkdir(exist_ok=True)
            write_atomically(folder.path / "networks" / f"run-{key}.xml", sbml)
        return outcome

    outcomes = runner.complete(run_point, jobs, file_network).values()
    points: list[Mapping[str, Any]] = [
        {
            name: str(value) if isinstance(value, list | tuple | dict) else value
            for name, value in point.items()
        }
        for point in grid.points
    ]
    design = pd.DataFrame(
        [
            {**point, "replicate": replicate, "seed": grid.seed + replicate}
            for point, replicate in product(points, range(grid.replicates))
        ]
    )
    measured = pd.DataFrame(
        [
            {"failure": each.reason} if isinstance(each, Failure) else each | {"failure": ""}
            for each in outcomes
        ]
    )
    measured = measured.rename(
        columns={name: f"final_{name}" for name in ("correct", "incorrect", "plastic")} | {"trials": "spent"}
    )
    results = (
        pd.concat([design, measured.drop(columns="failure"), measured.failure], axis=1)
        .rename_axis("run")
        .reset_index()
    )
    results = _marking_outdated(results, grid.replicates)
    measures = _measures(results)
    if "outdated" in results:
        measures = {name: values.mask(results.outdated) for name, values in measures.items()}
    return Sweep(list(grid.vary), results, _summary(points, measures))
