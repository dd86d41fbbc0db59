import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

import stentor
from stentor.cli import options


def command(
    model: options.ModelFile,
    task: options.Task,
    protocols: Annotated[int, Option(help="How many to draw.")] = 500,
    seed: options.Seed = 0,
    set_: options.Set = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Give a model's error and skill on a task, and whether it passes the task's test."""
    score = stentor.score(
        model, task, **options.settings(set_, protocols=protocols, seed=seed, workers=workers)
    )
    print(json.dumps(asdict(score)) if as_json else score.in_full)
