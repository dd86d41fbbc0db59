from pathlib import Path
from typing import Annotated

from typer import Option

import stentor
from stentor.cli import options
from stentor.cli.display import status_of


def command(
    model: options.ModelFile,
    task: options.Task,
    seed: options.Seed = 0,
    restarts: Annotated[int, Option(help="Random starts beside the model's own values.")] = 8,
    robust: options.Robust = False,
    rate_error: options.RateError = 0.1,
    set_: options.Set = None,
    workers: options.Workers = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The fitted model.  [default: MODEL-refined.xml]")
    ] = None,
    overwrite: options.Overwrite = False,
) -> int:
    """Fit a model's rates to a task, keeping its reactions.

    The status is 3 if the fitted model fails the task's test.
    """
    out = out or Path(f"{model.stem}-refined.xml")
    given = options.settings(
        set_, seed=seed, restarts=restarts, robust=rate_error * robust, workers=workers, overwrite=overwrite
    )
    refined = stentor.refine(model, task, out=out, **given)
    print(f"{refined}\n\nWritten to {out}")
    return status_of(refined)
