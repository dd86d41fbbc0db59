import re
from pathlib import Path
from typing import Annotated

from typer import Option

import stentor
from stentor.cli import options
from stentor.support.files import refuse_existing, write_atomically


def _schedule(entries: list[str] | None) -> dict[str, list[tuple[float, float]]]:
    schedule: dict[str, list[tuple[float, float]]] = {}
    for entry in entries or ():
        try:
            name, amount, times = re.split("[=@]", entry)
            schedule.setdefault(name.strip(), []).extend(
                (float(time), float(amount)) for time in times.split(",")
            )
        except ValueError:
            raise stentor.StentorError(f"cannot read '{entry}'; write it like S=3@1,2.5") from None
    return schedule


def _releases(entries: list[str] | None) -> dict[str, list[float]]:
    releases: dict[str, list[float]] = {}
    for entry in entries or ():
        try:
            name, times = entry.split("@")
            releases.setdefault(name.strip(), []).extend(map(float, times.split(",")))
        except ValueError:
            raise stentor.StentorError(f"cannot read '{entry}'; write it like S@8") from None
    return releases


def command(
    model: options.ModelFile,
    until: Annotated[float, Option(help="The last time.")] = 10.0,
    points: Annotated[int, Option(help="How many evenly spaced times.")] = 201,
    bolus: Annotated[
        list[str] | None, Option(metavar="ID=AMOUNT@TIMES", help="Add to a species, as in S=3@1,2.5.")
    ] = None,
    level: Annotated[
        list[str] | None, Option(metavar="ID=LEVEL@TIMES", help="Hold a species from those times on.")
    ] = None,
    release: Annotated[
        list[str] | None, Option(metavar="ID@TIMES", help="Let a held species react again, as in S@8.")
    ] = None,
    stochastic: Annotated[bool, Option("--stochastic", help="Count molecules, exactly.")] = False,
    runs: Annotated[int, Option(help="Stochastic runs.")] = 1,
    volume: Annotated[
        float | None, Option(help="Molecules in one unit of amount.  [default: by the model's units, or 1]")
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the first run (.svg, .pdf, .png).")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The CSV.  [default: standard output]")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate a model, and give every species over time as CSV."""
    from stentor.support.csv_text import csv_text

    if out:
        refuse_existing(out, overwrite)
    courses = stentor.simulate(
        model,
        until,
        points,
        boluses=_schedule(bolus),
        levels=_schedule(level),
        releases=_releases(release),
        stochastic=stochastic,
        runs=runs,
        seed=seed,
        volume=volume,
        plot=plot,
        overwrite=overwrite,
        workers=workers,
    )
    text = csv_text(courses.to_dataframe().reset_index())
    if out:
        write_atomically(out, text)
    else:
        print(text, end="")
