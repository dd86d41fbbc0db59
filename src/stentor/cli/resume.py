from pathlib import Path
from typing import Annotated

from typer import Argument

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of a run, sweep or reproduction.")],
    seconds: options.Seconds = None,
    evaluations: options.Evaluations = None,
    target_skill: options.TargetSkill = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> int:
    """Go on with stopped work, or extend a finished run."""
    with progress_display() as progress:
        result = stentor.resume(
            folder,
            seconds=seconds,
            evaluations=evaluations,
            target_skill=target_skill,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    return conclude(result, folder)
