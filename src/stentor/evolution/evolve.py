"""`stentor.evolve`."""

from importlib import import_module
from typing import Any

from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike
from stentor.errors import StentorError
from stentor.evolution.plan import EvolvePlan, StoppingRule, plan_run
from stentor.evolution.result import Result
from stentor.evolution.run import Evolution, evolution
from stentor.explanation.specimen import SearchRecord
from stentor.support.files import PathLike
from stentor.support.progress import Progress, interruptible, silent
from stentor.support.run_folder import RunFolder, new_folder
from stentor.support.workers import in_a_thread, threads, worker_count
from stentor.tasks.catalog import TaskLike, task_from_recipe
from stentor.tasks.task import Task


def evolve(
    task: TaskLike,
    *,
    seed: int = 0,
    seconds: float | None = None,
    evaluations: int | None = None,
    method: str = "default",
    target_skill: float | None = None,
    robust: float = 0.0,
    start: ModelLike | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    report: bool = True,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Evolves a network for a task. With no budget it stops when progress does, and on Ctrl-C it keeps the best.

    `settings` are those of the task, the chemistry and the paper's method, such as `chemistry="polymer"`.
    With `out` it writes a run folder, which `resume` can go on with.
    """
    named = {
        "seed": seed,
        "seconds": seconds,
        "evaluations": evaluations,
        "method": method,
        "target_skill": target_skill,
        "robust": robust,
        "start": start,
    }
    task, checked = plan_run(task, settings | named)
    run = evolution(task, checked, Evaluator())
    workers = worker_count(workers)
    if out is None:
        return _complete(run, None, workers, False, progress)
    with new_folder(out, EvolvePlan(task=task.recipe, settings=checked, report=report)) as folder:
        return _complete(run, folder, workers, report, progress)


def resume_evolution(
    folder: RunFolder, stop: StoppingRule | None, task: Task | None, workers: int | None, progress: Progress
) -> Result:
    plan = EvolvePlan.from_data(folder.plan)
    if task is None:
        if plan.task is None:
            raise StentorError(
                "this run's task was written in Python; resume it with stentor.resume(folder, task=...)"
            )
        task = task_from_recipe(plan.task)
    if stop:
        plan = plan.changed(settings=plan.settings.changed(**dict(stop)))
    run = evolution(task, plan.settings, Evaluator())
    if checkpoint := folder.load_checkpoint():
        run.restore(checkpoint)
    if stop:
        _require_more("seconds", stop.seconds, run.seconds)
        _require_more("evaluations", stop.evaluations, run.state.evaluations)
    if run.is_outdated and task.test and (folder.path / "best.xml").exists():
        # The test may now choose another winner.
        folder.keep_a_copy("before-the-task-changed")
    if stop:
        folder.replan(plan)
    return _complete(run, folder, workers, plan.report, progress)


def _require_more(unit: str, total: float | None, spent: float) -> None:
    if total is not None and total < spent:
        raise StentorError(
            f"the run has had {spent:,.0f} {unit} already; give the new total, which must be more"
        )


def _complete(
    run: Evolution, folder: RunFolder | None, workers: int | None, report: bool, progress: Progress
) -> Result:
    with threads(workers) as pool, interruptible() as interrupt:
        result = Result(run.run(pool, progress, folder, interrupt), workers)
    if folder and report:
        # Loading what draws the report takes one core, and scoring leaves some free.
        in_a_thread(lambda: import_module("stentor.explanation.explain"))
    if folder:
        progress("scoring and pruning the winner", None)
        result.save(folder)
    if folder and report:
        progress("explaining the winner", None)
        _write_report(result, folder)
    return result


def _write_report(result: Result, folder: RunFolder) -> None:
    from stentor.explanation.explain import explained  # Slow to load, and many runs write no report.

    page = explained(result.winner, result.settings, SearchRecord(result.front, result.history)).page
    if result.euler_score:
        page.finding.insert(1, f"The search trusted clamped Euler steps, which claim {result.euler_score}.")
    page.save(folder.path)
