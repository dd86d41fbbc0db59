"""`stentor.evolve`."""

from typing import Any

from stentor.engine.models import ModelLike, network_of
from stentor.errors import StentorError
from stentor.evolution.plan import EvolvePlan, plan_run
from stentor.evolution.result import Result
from stentor.evolution.run import Evolution, evolution
from stentor.support.files import PathLike
from stentor.support.progress import Progress, interruptible, silent
from stentor.support.run_folder import RunFolder, new_folder
from stentor.support.workers import threads, worker_count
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
    }
    found, plan = plan_run(task, settings | named | {"start": start and network_of(start)})
    run, workers = evolution(found, plan), worker_count(workers)
    if out is None:
        return _complete(run, None, workers, False, progress)
    stored = {
        "command": "evolve",
        "task": found.recipe,
        "settings": plan.model_dump(mode="json"),
        "report": report,
    }
    with new_folder(out, stored) as folder:
        return _complete(run, folder, workers, report, progress)


def resume_evolution(
    folder: RunFolder, budget: dict[str, Any], task: Task | None, workers: int | None, progress: Progress
) -> Result:
    stored = folder.plan
    if stored["task"] is None and task is None:
        raise StentorError(
            "this run's task was written in Python; resume it with stentor.resume(folder, task=...)"
        )
    found = task or task_from_recipe(stored["task"])
    if budget:
        stored["settings"] |= {"seconds": None, "evaluations": None, "target_skill": None} | budget
    run = evolution(found, EvolvePlan(**stored["settings"]))
    if checkpoint := folder.load_checkpoint():
        run.restore(checkpoint)
    spent = {"seconds": run.seconds, "evaluations": run.state.evaluations}
    for name in budget.keys() & spent.keys():
        if budget[name] < spent[name]:
            raise StentorError(
                f"the run has had {spent[name]:,.0f} {name} already; give the new total, which must be more"
            )
    if run.is_outdated and found.test and (folder.path / "best.xml").exists():
        # The test may now choose another winner.
        folder.keep_a_copy("before-the-task-changed")
    if budget:
        folder.replan(stored)
    return _complete(run, folder, workers, stored["report"], progress)


def _complete(
    run: Evolution, folder: RunFolder | None, workers: int | None, report: bool, progress: Progress
) -> Result:
    with threads(workers) as pool, interruptible() as interrupt:
        result = Result(run.run(pool, progress, folder, interrupt), workers)
    if folder:
        progress("scoring and pruning the winner", None)
        result.save(folder)
    if folder and report:
        progress("explaining the winner", None)
        _write_report(result, folder)
    return result


def _write_report(result: Result, folder: RunFolder) -> None:
    from stentor.explanation.evidence import explain
    from stentor.explanation.report.page import explanation_page

    with threads(result.workers) as pool:
        evidence = explain(result.pruned, result.run.task, (result.score, result.core_score), pool)
    page = explanation_page(evidence, result.settings, result.front, result.history)
    if result.euler_score:
        page.finding.insert(1, f"The search trusted clamped Euler steps, which claim {result.euler_score}.")
    page.save(folder.path)
