"""`stentor.sweep`."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from stentor.engine.models import network_of
from stentor.errors import StentorError
from stentor.studies.sweeps.grid import Grid, prepare, run_sweep
from stentor.studies.sweeps.page import sweep_page
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, begin
from stentor.tasks.catalog import TaskLike
from stentor.tasks.task import Task


def _plain(value: Any) -> Any:
    """NumPy's numbers and paths, as a plan can store them."""
    return json.loads(
        json.dumps(value, default=lambda each: each.tolist() if hasattr(each, "tolist") else str(each))
    )


def sweep(
    subject: TaskLike,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    replicates: int = 5,
    seed: int = 0,
    figures: str = "svg",
    workers: int | None = None,
    scheduler: Any = None,
    out: PathLike | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Findings:
    """Runs every combination in `vary`, with the tables `results` and `summary`.

    `subject` is a task, or "baldwin" for the 1987 model. `settings` are those of `evolve` or `run_baldwin`.
    `scheduler` is a Dask scheduler's address or a client.
    """
    grid = Grid(
        vary=_plain(
            {
                name: [values] if isinstance(values, str) else list(values)
                for name, values in (vary or {}).items()
            }
        ),
        replicates=replicates,
        seed=seed,
    )

    def prepared(point: dict[str, Any]) -> dict[str, Any]:
        given = settings | point
        try:
            return prepare(
                subject, given | ({"start": network_of(given["start"])} if given.get("start") else {})
            )
        except StentorError as error:
            return {"fault": str(error)}

    points = [prepared(point) for point in grid.points]
    if all("fault" in point for point in points):
        raise StentorError(points[0]["fault"])
    own_task = subject if isinstance(subject, Task) and subject.recipe is None else None
    shown = _plain({"subject": subject.name if isinstance(subject, Task) else subject, **settings})
    plan = {
        "command": "sweep",
        "grid": grid.model_dump(),
        "points": points,
        "settings": shown,
        "figures": figures,
    }
    return begin(partial(sweep_findings, own_task=own_task), plan, JobPool(workers, scheduler), out, progress)


def sweep_findings(plan: dict[str, Any], runner: JobRunner, own_task: Task | None = None) -> Findings:
    if own_task is None and any(point.get("task", True) is None for point in plan["points"]):
        raise StentorError(
            "this sweep's task was written in Python; resume it with stentor.resume(folder, task=...)"
        )
    found = run_sweep(Grid(**plan["grid"]), plan["points"], own_task, runner)
    return Findings(
        sweep_page(found, plan["settings"] | plan["grid"]),
        {"results": found.results, "summary": found.summary},
    )
