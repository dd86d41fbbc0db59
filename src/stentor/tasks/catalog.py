"""Finding a task by its name or its file."""

import os
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from stentor.errors import StentorError, unknown
from stentor.model.network import Network
from stentor.support.files import PathLike, naming, read_text
from stentor.support.settings import Settings
from stentor.tasks.csv_task import Columns, csv_task
from stentor.tasks.learning import FIVE, Stimulation, learning_task
from stentor.tasks.logic import Gate, logic_task
from stentor.tasks.oscillator import Oscillation, oscillator_task
from stentor.tasks.pavlov import pavlov_task
from stentor.tasks.task import Recipe, Task
from stentor.tasks.toml_task import toml_task
lazy from stentor import formats

type TaskLike = PathLike | Task

IN_TOML = (
    "adaptation",
    "switch",
    "habituation",
    "controller",
    "two-cues",
    "blocking",
    "latent-inhibition",
    "second-order",
)


def example_text(name: str) -> str | None:
    """The file of a built-in task that is written in TOML."""
    return (
        (files("stentor.tasks") / "examples" / f"{name}.toml").read_text("utf-8") if name in IN_TOML else None
    )


def _example(name: str, _: Settings) -> Task:
    return toml_task(example_text(name) or "", name)


_BUILT_IN: dict[str, tuple[type[Settings], Callable[[Any], Task]]] = {
    "pavlov": (Settings, lambda _: pavlov_task()),
    **{name: (Stimulation, partial(learning_task, name)) for name in (*FIVE, "all")},
    "oscillator": (Oscillation, oscillator_task),
    "logic": (Gate, logic_task),
    **{name: (Settings, partial(_example, name)) for name in IN_TOML},
}
NAMES = tuple(_BUILT_IN)
_TABLES = (".csv", ".tsv", ".txt")


def _options_of(source: str) -> type[Settings]:
    if source.lower() in _BUILT_IN:
        return _BUILT_IN[source.lower()][0]
    suffix = Path(source).suffix.lower()
    if suffix in (*_TABLES, ".toml"):
        return Columns if suffix in _TABLES else Settings
    raise (
        StentorError(f"{source}: a task file's name must end in .toml or .csv")
        if suffix
        else unknown("task", source, NAMES)
    )


def option_names(task: TaskLike) -> tuple[str, ...]:
    return () if isinstance(task, Task) else tuple(_options_of(os.fspath(task)).model_fields)


def get_task(task: TaskLike, **options: Any) -> Task:
    """A built-in task by name, or one from a TOML or CSV file. `options` are the task's own."""
    if isinstance(task, Task):
        Settings(**options)
        return task
    source = os.fspath(task)
    checked = _options_of(source)(**options).model_dump(mode="json")
    text = None if source.lower() in _BUILT_IN else read_text(source)
    return task_from_recipe(Recipe(source=source, options=checked, text=text))


def _plant_model(recipe: Recipe, file: str) -> Network:
    if recipe.plant is None:
        return formats.load(Path(recipe.source).parent / file)
    return formats.native.read(recipe.plant)


def task_from_recipe(recipe: Recipe) -> Task:
    source = recipe.source
    options = _options_of(source)(**recipe.options)
    if recipe.text is None:
        task = _BUILT_IN[source.lower()][1](options)
    else:
        with naming(source):
            name = Path(source).stem
            task = (
                csv_task(recipe.text, name, options)
                if isinstance(options, Columns)
                else toml_task(recipe.text, name, partial(_plant_model, recipe))
            )
        if task.plant:
            recipe = recipe.model_copy(update={"plant": formats.native.write(task.plant.model)})
    object.__setattr__(task, "recipe", recipe)
    return task
