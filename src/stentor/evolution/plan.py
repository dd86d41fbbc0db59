"""Everything that decides an evolutionary run's result."""

from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from stentor.chemistry.given import genome_of, room_for, starting_genome
from stentor.chemistry.rules import Chemistry
from stentor.errors import StentorError, unknown
from stentor.model.conversion import converted
from stentor.model.network import Network
from stentor.search.lineages import Lineages
from stentor.search.loss import chemistry_for, rules_for
from stentor.search.paper import PaperSearch, PaperSettings
from stentor.search.state import Search
from stentor.support.files import naming
from stentor.support.settings import Seed, Settings
from stentor.tasks.catalog import TaskLike, get_task, option_names
from stentor.tasks.task import Task


class EvolvePlan(Settings):
    """With neither `seconds` nor `evaluations`, a run ends when it stops making progress."""

    seed: Seed = 0
    method: Literal["default", "paper"] = "default"
    seconds: float | None = Field(None, gt=0)
    evaluations: int | None = Field(None, ge=1)
    target_skill: float | None = Field(None, gt=0, le=1)
    robust: float = Field(0.0, ge=0, le=0.5)
    chemistry: Chemistry = Field(default_factory=Chemistry)
    paper: PaperSettings = Field(default_factory=PaperSettings)
    start: Network | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.seconds and self.evaluations:
            raise ValueError("give seconds or evaluations, not both")
        if self.robust and self.method == "paper":
            raise ValueError("robust needs the default method; the paper's has no errors in its rates")
        return self

    def search(self, task: Task) -> Search:
        rules = rules_for(task, self.chemistry)
        if self.start:
            fixed = {each.id for each in self.start.species if each.boundary}.difference(rules.boundary)
            rules = replace(rules, held=rules.held | fixed)
        start = starting_genome(self.start, rules) if self.start else None
        if self.method == "paper":
            return PaperSearch(task, rules, self.seed, self.paper, start)
        return Lineages(task, rules, self.seed, self.robust, start)


def _chemistry(task: Task, chosen: dict[str, Any], start: Network | None) -> Chemistry:
    """Unless the user says otherwise, an evolved start keeps its chemistry, and any other gets the open one."""
    if start is None:
        return chemistry_for(task, chosen)
    own = genome_of(start)
    if (
        own
        and own.structure.rules.ports == task.ports
        and chosen.get("kind") in (None, own.structure.rules.chemistry.kind)
    ):
        inherited = own.structure.rules.chemistry
        of_task = dict(task.chemistry) if task.chemistry["kind"] == inherited.kind else {}
        if room_for(start, inherited.changed(make_inputs=False), task.inputs)["make_inputs"]:
            of_task.pop("make_inputs", None)
        return inherited.changed(**of_task | chosen)
    usual = chemistry_for(task, {"kind": "open"} | chosen)
    return usual if usual.has_formulas else usual.changed(**room_for(start, usual, task.inputs) | chosen)


def plan_run(task: TaskLike, settings: dict[str, Any]) -> tuple[Task, EvolvePlan]:
    """Sorts flat settings among the task, the chemistry, the paper's method and the run."""
    given = {name: value for name, value in settings.items() if value is not None}
    if "chemistry" in given:
        given["kind"] = given.pop("chemistry")
    groups = (
        option_names(task),
        Chemistry.model_fields,
        PaperSettings.model_fields,
        EvolvePlan.model_fields.keys() - {"paper"},
    )
    known = sorted(name for group in groups for name in group)
    for name in given.keys() - known:
        raise unknown("setting", name, known)
    options, chemistry, paper, run = (
        {name: given[name] for name in group if name in given} for group in groups
    )
    if paper and run.get("method") != "paper":
        raise StentorError(f"{next(iter(paper))} is a setting of the paper's method; choose that method too")
    found = get_task(task, **options)
    if "start" in run:
        run["start"] = converted(run["start"], found.units)
    with naming(f"{(found.recipe or {}).get('source', found.name)}: chemistry"):
        chemistry_for(found, {})
    return found, EvolvePlan(
        **run, chemistry=_chemistry(found, chemistry, run.get("start")), paper=PaperSettings(**paper)
    )
