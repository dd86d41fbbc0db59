import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display
from stentor.errors import StentorError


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
    dose: Annotated[float | None, Option(help="A concentration.  [default: a range]")] = None,
    period: Annotated[float | None, Option(help="Between trials.  [default: a range]")] = None,
    gap: Annotated[float | None, Option(help="From cue to control; may be 0.  [default: a range]")] = None,
    width: Annotated[
        float | None, Option(help="How long a pulse is held.  [default: a tenth of the period]")
    ] = None,
    trials: Annotated[int | None, Option(help="In training.  [default: 10 pairings, or 32 stimuli]")] = None,
    measure: Annotated[str | None, Option(help="A response is a peak or an area.  [default: peak]")] = None,
    start: Annotated[str | None, Option(help="rest, or initial.  [default: rest, if there is one]")] = None,
    delivery: Annotated[
        str | None, Option(help="bolus, hold or clamp.  [default: what does not pile up]")
    ] = None,
    protocol: Annotated[
        Path | None, Option(metavar="FILE", help="A task with groups of your own, the trained one first.")
    ] = None,
    molecules: Annotated[
        float | None, Option(help="Test with noise: this many in one unit of concentration.")
    ] = None,
    runs: Annotated[int | None, Option(help="Stochastic runs of each group.  [default: 200]")] = None,
    nulls: Annotated[
        int | None, Option(help="Null models of each kind for each hit.  [default: 1 to 10]")
    ] = None,
    seed: Annotated[int | None, Option(help="For noise and null models.  [default: 0]")] = None,
    time_limit: Annotated[
        float | None, Option(help="Seconds for each model.  [default: 120 if there are several]")
    ] = None,
    figures: options.Figures = "svg",
    set_: options.Set = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
    out: options.Folder = None,
) -> int:
    """Test whether a model learns, against proper controls.

    With --json, files are written only if --out is given.
    """
    are_several = len(models) > 1 or models[0].is_dir()
    if protocol and are_several:
        raise StentorError("--protocol names species, so it is for one model; give just one")
    if scheduler and not are_several:
        raise StentorError("--scheduler spreads several models over a cluster; for one, leave it out")
    given = options.settings(
        set_,
        stimulus=stimulus,
        control=control,
        output=output,
        second=second,
        dose=dose,
        period=period,
        gap=gap,
        width=width,
        trials=trials,
        measure=measure,
        start=start,
        delivery=delivery,
        protocol=protocol,
        molecules=molecules,
        runs=runs,
        nulls=nulls,
        seed=seed,
        time_limit=time_limit,
        figures=figures,
        workers=workers,
        scheduler=scheduler,
    )
    folder = options.folder(out, f"assay-{models[0].stem}")
    given["out"] = out if as_json else folder
    with progress_display() as progress:
        if are_several:
            many = stentor.assay_many(models, progress=progress, **given)
            result = str(many)
            as_text = many.results.to_json(orient="records")
        else:
            one = stentor.assay(models[0], progress=progress, **given)
            result = str(one)
            as_text = json.dumps(one.to_data())
    if not as_json:
        return conclude(result, folder)
    print(as_text)
    return 0
