import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def command(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Model files, or folders of them.")],
    stimulus: Annotated[
        str | None, Option(metavar="ID", help="The cue. A species that is not named is screened for.")
    ] = None,
    control: Annotated[str | None, Option(metavar="ID", help="What follows the cue in training.")] = None,
    output: Annotated[str | None, Option(metavar="ID", help="Where the response is read.")] = None,
    second: Annotated[
        str | None, Option(metavar="ID", help="A second cue, for reversal, overshadowing and blocking.")
    ] = None,
    dose: Annotated[float | None, Option(help="A concentration.  [default: from the model's levels]")] = None,
    period: Annotated[
        float | None, Option(help="Between trials.  [default: from the model's time scales]")
    ] = None,
    gap: Annotated[float | None, Option(help="From cue to control.  [default: likewise]")] = None,
    time_limit: Annotated[float, Option(help="Seconds for each of several models.")] = 120.0,
    figures: options.Figures = "svg",
    set_: options.Set = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
    out: options.Folder = None,
) -> int:
    """Test whether a model learns, against proper controls.

    With --json, files are written only if --out is given.
    """
    species = {"stimulus": stimulus, "control": control, "output": output, "second": second}
    given = options.settings(set_, **species, dose=dose, period=period, gap=gap, workers=workers)
    folder = options.folder(out, f"assay-{models[0].stem}")
    given["out"] = out if as_json else folder
    with progress_display() as progress:
        if len(models) > 1 or models[0].is_dir():
            many = stentor.assay_many(models, time_limit=time_limit, progress=progress, **given)
            result = str(many)
            as_text = many.results.to_json(orient="records")
        else:
            one = stentor.assay(models[0], figures=figures, **given)
            result = str(one)
            as_text = json.dumps(one.to_data())
    if not as_json:
        return conclude(result, folder)
    print(as_text)
    return 0
