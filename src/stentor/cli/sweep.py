from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def _values(text: str) -> list[Any]:
    listed = options.value_of(f"[{text}]")
    return listed if isinstance(listed, list) else [options.value_of(each) for each in text.split(",")]


def command(
    subject: Annotated[str, Argument(metavar="TASK", help="A task, or 'baldwin' for the 1987 model.")],
    vary: Annotated[
        list[str] | None, Option(metavar="NAME=A,B,...", help="A setting and its values. May be repeated.")
    ] = None,
    replicates: Annotated[int, Option(help="Runs at each point.")] = 5,
    seed: options.Seed = 0,
    seconds: options.Seconds = None,
    evaluations: options.Evaluations = None,
    target_skill: options.TargetSkill = None,
    method: options.Method = None,
    figures: options.Figures = "svg",
    set_: options.Set = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    out: options.Folder = None,
) -> int:
    """Run replicates over a grid of settings, into one table."""
    out = options.folder(out, f"sweep-{Path(subject).stem}")
    grid = {name: _values(text) for name, text in options.assignments(vary).items()}
    each_run = {
        "seconds": seconds,
        "evaluations": evaluations,
        "target_skill": target_skill,
        "method": method,
    }
    given = options.settings(
        set_,
        **each_run,
        replicates=replicates,
        seed=seed,
        figures=figures,
        workers=workers,
        scheduler=scheduler,
    )
    with progress_display() as progress:
        result = stentor.sweep(subject, grid, out=out, progress=progress, **given)
    return conclude(result, out)
