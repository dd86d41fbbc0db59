from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stentor
from stentor.cli import options
from stentor.support.files import refuse_existing


def command(
    task: Annotated[str | None, Argument(metavar="[TASK]", help=options.TASK_HELP)] = None,
    source: Annotated[bool, Option("--source", help="Print a built-in task's TOML, to copy.")] = False,
    set_: options.Set = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The drawing (.svg, .pdf, .png).  [default: TASK.svg]")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """List the built-in tasks, or describe and draw one task."""
    if task is None:
        for each in stentor.list_tasks():
            print(f"{each.name:<19}{each.chemistry['kind']:<11}{each.summary}")
        return
    if source:
        from stentor.tasks.catalog import IN_TOML, example_text

        if (text := example_text(task)) is None:
            raise stentor.StentorError(f"'{task}' is not written in TOML; {', '.join(IN_TOML)} are")
        print(text, end="")
        return
    loaded = stentor.get_task(task, **options.settings(set_))
    out = out or Path(f"{Path(task).stem}.svg")
    refuse_existing(out, overwrite)
    stentor.preview_task(loaded).save(out)
    print(f"{loaded}\n\nDrawn in {out}")
