from pathlib import Path
from typing import Annotated

from typer import Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def command(
    task: options.Task,
    seed: options.Seed = 0,
    seconds: options.Seconds = None,
    evaluations: options.Evaluations = None,
    target_skill: options.TargetSkill = None,
    method: options.Method = None,
    chemistry: Annotated[
        str | None, Option(help="aggregate, rearrangement, polymer or open.  [default: the task's]")
    ] = None,
    robust: options.Robust = False,
    rate_error: options.RateError = 0.1,
    start: Annotated[Path | None, Option("--from", metavar="MODEL", help="Start at this network.")] = None,
    report: Annotated[bool, Option(help="Explain the winner in report.html.")] = True,
    set_: options.Set = None,
    workers: options.Workers = None,
    out: options.Folder = None,
) -> int:
    """Evolve a network for a task.

    With no budget it stops when progress does, once a network passes the task's test. If none passes, the
    files are still written and the status is 3. Ctrl-C keeps the best so far.
    """
    out = options.folder(out, Path(task).stem)
    budget = {"seconds": seconds, "evaluations": evaluations, "target_skill": target_skill}
    given = options.settings(
        set_,
        seed=seed,
        method=method,
        robust=rate_error if robust else None,
        chemistry=chemistry,
        start=start,
        report=report,
        workers=workers,
        **budget,
    )
    with progress_display() as progress:
        result = stentor.evolve(task, out=out, progress=progress, **given)
    return conclude(result, out)
