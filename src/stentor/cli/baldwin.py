from typing import Annotated

from typer import Option

import stentor
from stentor.cli import options
from stentor.cli.display import conclude, progress_display


def command(
    runs: Annotated[int | None, Option(help="Independent runs.  [default: 100, or 10 if chemical]")] = None,
    generations: Annotated[int | None, Option(help="[default: 50, or 1000 if chemical]")] = None,
    seed: options.Seed = 0,
    population: Annotated[int | None, Option(help="Organisms.  [default: 1000, or 30 if chemical]")] = None,
    loci: Annotated[int | None, Option(help="[default: 20]")] = None,
    trials: Annotated[int | None, Option(help="In one lifetime.  [default: 1000, or 5 if chemical]")] = None,
    mutation: Annotated[
        float | None, Option(help="The chance for each allele of a child.  [default: 0]")
    ] = None,
    learner: Annotated[str | None, Option(help="random or hill-climbing.  [default: random]")] = None,
    landscape: Annotated[str | None, Option(help="needle, nk, or a CSV file.  [default: needle]")] = None,
    controls: Annotated[bool, Option("--controls", help="Overlay the five controls.")] = False,
    until_fixation: Annotated[
        bool, Option("--until-fixation", help="Go on until the innate genome is fixed or lost.")
    ] = False,
    chemical: Annotated[
        bool, Option("--chemical", help="Ask the same question of reaction networks.")
    ] = False,
    figures: options.Figures = "svg",
    set_: options.Set = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    out: options.Folder = None,
) -> int:
    """Show how learning guides evolution (Hinton & Nowlan 1987)."""
    out = options.folder(out, "baldwin")
    model = {
        "population": population,
        "loci": loci,
        "trials": trials,
        "mutation": mutation,
        "learner": learner,
        "landscape": landscape,
    }
    experiment = {
        "runs": runs,
        "generations": generations,
        "seed": seed,
        "until_fixation": until_fixation or None,
    }
    given = options.settings(
        set_,
        **model,
        **experiment,
        controls=controls,
        chemical=chemical,
        figures=figures,
        workers=workers,
        scheduler=scheduler,
    )
    with progress_display() as progress:
        result = stentor.run_baldwin(out=out, progress=progress, **given)
    return conclude(result, out)
