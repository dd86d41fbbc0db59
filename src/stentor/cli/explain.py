from typing import Annotated

from typer import Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def command(
    model: options.ModelFile,
    task: Annotated[str, Option(help=options.TASK_HELP)],
    rule: Annotated[
        str, Option("--pruning", help="refit, or paper: within 10% of the error, with no refit.")
    ] = "refit",
    skill_loss: Annotated[float, Option(help="The most skill that pruning may give up.")] = 0.05,
    figures: options.Figures = "svg",
    set_: options.Set = None,
    workers: options.Workers = None,
    out: options.Folder = None,
) -> int:
    """Find a network's core and its memory, and write a report."""
    out = options.folder(out, f"explain-{model.stem}")
    given = options.settings(set_, rule=rule, skill_loss=skill_loss, figures=figures, workers=workers)
    with progress_display() as progress:
        progress("pruning and testing the network", None)
        result = stentor.explain(model, task, out=out, **given)
    return conclude(result, out)
