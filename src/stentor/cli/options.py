"""The arguments and options that commands share, so that each has one name and one meaning."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from stentor.errors import StentorError

TASK_HELP = "A built-in task (see 'stentor tasks'), or a .toml or .csv file."

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="SBML (.xml), Antimony (.ant) or Stentor's JSON.")]
Task = Annotated[str, Argument(metavar="TASK", help=TASK_HELP)]
Seed = Annotated[int, Option(help="Seeds every random choice.")]
Seconds = Annotated[float | None, Option(help="Search for this long in all.")]
Evaluations = Annotated[
    int | None, Option(help="Search for this many evaluations in all. The result is then repeatable.")
]
TargetSkill = Annotated[
    float | None, Option(help="Stop at this skill, once the network passes the task's test.")
]
Method = Annotated[str | None, Option(help="default, or paper for the algorithm of 2012.")]
Workers = Annotated[int | None, Option(help="Cores to use.  [default: all]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Folder = Annotated[
    Path | None, Option("--out", metavar="DIR", help="A new or empty folder.  [default: runs/NAME-N]")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Figures = Annotated[str, Option(help="Save figures as svg, pdf or png.")]
Robust = Annotated[bool, Option("--robust", help="Train under random errors in the rates.")]
RateError = Annotated[float, Option(help="The size of those errors, as a standard deviation.")]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any other setting. May be repeated.")
]


_ARGUMENTS = ("task", "subject", "vary", "model", "models", "progress", "out")


def value_of(text: str) -> Any:
    """As TOML reads it, so that 3, true and [1, 2] are not text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def assignments(pairs: list[str] | None) -> dict[str, str]:
    values = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals or not text.strip():
            raise StentorError(f"cannot read '{pair}'; write it as NAME=VALUE")
        values[name.strip().replace("-", "_")] = text
    return values


def settings(pairs: list[str] | None, **named: Any) -> dict[str, Any]:
    """A library call's keywords: the options that were given, and --set."""
    extra = {name: value_of(text) for name, text in assignments(pairs).items()}
    given = {name: value for name, value in named.items() if value is not None}
    if clashes := extra.keys() & {*_ARGUMENTS, *given}:
        raise StentorError(f"give {min(clashes)} by its own argument or option, not by --set")
    return given | extra


def folder(out: Path | None, label: str) -> Path:
    from stentor.support.run_folder import fresh_path

    return out or fresh_path(label)
