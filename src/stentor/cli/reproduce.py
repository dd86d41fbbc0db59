from typing import Annotated

from typer import Argument, Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def command(
    paper: Annotated[str, Argument(metavar="PAPER", help="mcgregor or hinton-nowlan.")],
    quick: Annotated[bool, Option("--quick", help="Few, short runs: for trying it, not for citing.")] = False,
    seed: options.Seed = 0,
    figures: options.Figures = "svg",
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    out: options.Folder = None,
) -> int:
    """Run a paper's experiments, and test each of its claims."""
    out = options.folder(out, paper)
    with progress_display() as progress:
        result = stentor.reproduce(
            paper,
            quick=quick,
            seed=seed,
            figures=figures,
            workers=workers,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    return conclude(result, out)
