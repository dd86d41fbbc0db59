"""`stentor.sweep`."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from stentor.errors import StentorError
from stentor.studies.sweeps.grid import Grid, run_sweep
from stentor.studies.sweeps.page import sweep_page
from stentor.studies.sweeps.points import Fault, Point, SearchPoint, prepare
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.progress import Progress, silent
from stentor.support.study import Findings, StudyPlan, begin
from stentor.tasks.catalog import TaskLike
from stentor.tasks.task import Task


class SweepPlan(StudyPlan):
    """`settings` are only shown."""

    command = "sweep"
    grid: Grid
    points: list[Point]
    settings: dict[str, object]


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

    points = [prepare(subject, settings | point) for point in grid.points]
    faults = [point.fault for point in points if isinstance(point, Fault)]
    if len(faults) == len(points):
        raise StentorError(faults[0])
    own_task = subject if isinstance(subject, Task) and subject.recipe is None else None
    shown = _plain({"subject": subject.name if isinstance(subject, Task) else subject, **settings})
    plan = SweepPlan(grid=grid, points=points, settings=shown, figures=figures)
    return begin(partial(sweep_findings, own_task=own_task), plan, JobPool(workers, scheduler), out, progress)


def sweep_findings(plan: SweepPlan, runner: JobRunner, own_task: Task | None = None) -> Findings:
    if own_task is None and any(isinstance(point, SearchPoint) and not point.task for point in plan.points):
        raise StentorError(
            "this sweep's task was written in Python; resume it with stentor.resume(folder, task=...)"
        )
    done = run_sweep(plan.grid, plan.points, own_task, runner)
    page = sweep_page(done, plan.settings | plan.grid.model_dump(mode="json"))
    return Findings(page, {"results": done.results, "summary": done.summary})
