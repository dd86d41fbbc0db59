"""Everything that decides an evolutionary run's result."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from stentor.chemistry.catalog import chemistry_for, settings_for
from stentor.chemistry.given import settings_to_start_from, starting_genome
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import network_of
from stentor.errors import StentorError, unknown
from stentor.model.conversion import converted
from stentor.model.driven import with_inputs_as_species
from stentor.model.network import Network
from stentor.search.methods import METHODS
from stentor.search.problem import PaperSettings, Problem, SearchSettings
from stentor.search.state import Search
from stentor.support.files import naming
from stentor.support.plan import Plan
from stentor.support.settings import Settings, sorted_among
from stentor.tasks.catalog import TaskLike, get_task, option_names
from stentor.tasks.task import Recipe, Task


class StoppingRule(Settings):
    """With neither `seconds` nor `evaluations`, a run ends when it stops making progress."""

    seconds: float | None = Field(None, gt=0)
    evaluations: int | None = Field(None, ge=1)
    target_skill: float | None = Field(None, gt=0, le=1)

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if self.seconds and self.evaluations:
            raise ValueError("give seconds or evaluations, not both")
        return self


class RunSettings(StoppingRule, SearchSettings):
    chemistry: ChemistrySettings = Field(default_factory=ChemistrySettings)
    start: Network | None = None

    @model_validator(mode="after")
    def _known_method(self) -> Self:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        return self

    def search(self, task: Task, evaluator: Evaluator) -> Search:
        chemistry = chemistry_for(task, self.chemistry)
        start = starting_genome(self.start, chemistry) if self.start else None
        return METHODS[self.method](
            Problem(task, start.chemistry if start else chemistry, self, evaluator, start)
        )


class EvolvePlan(Plan):
    """`task` is None where it was written in Python."""

    command = "evolve"
    task: Recipe | None
    settings: RunSettings
    report: bool = True


def plan_run(task: TaskLike, given: Mapping[str, Any]) -> tuple[Task, RunSettings]:
    """Sorts keywords among the task, the chemistry, the paper's method and the run."""
    options, chosen, paper, run = sorted_among(
        given,
        option_names(task),
        {*ChemistrySettings.model_fields, "chemistry"},
        PaperSettings.model_fields,
        RunSettings.model_fields.keys() - {"paper"},
    )
    if "chemistry" in chosen:
        chosen["kind"] = chosen.pop("chemistry")
    if paper and run.get("method") != "paper":
        raise StentorError(f"{next(iter(paper))} is a setting of the paper's method; choose that method too")
    task = get_task(task, **options)
    with naming(f"{task.recipe.source if task.recipe else task.name}: chemistry"):
        settings_for(task, {})
    if "start" in run:
        run["start"] = with_inputs_as_species(converted(network_of(run["start"]), task.units), task.inputs)
        chemistry = settings_to_start_from(run["start"], task, chosen)
    else:
        chemistry = settings_for(task, chosen)
    return task, RunSettings(**run, chemistry=chemistry, paper=PaperSettings(**paper))
