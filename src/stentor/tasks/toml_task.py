"""A task from a short TOML file. docs/tasks.md describes the format."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field, ValidationError

from stentor.errors import StentorError, unknown
from stentor.model.network import Network
from stentor.model.units import Units
from stentor.support.files import naming
from stentor.support.settings import Strict, describe
from stentor.tasks.batch import flatten
from stentor.tasks.checks import Check, Contrast, Lead, Outcome, Quiet, Rule, SkillAtLeast, SkillKept, Within
from stentor.tasks.general_checks import Name, slowest_rate_in, stays_bounded
from stentor.tasks.plant import Plant
from stentor.tasks.series import Protocol, Source, draw_from
from stentor.tasks.task import Task
from stentor.tasks.toml_conditions import Condition, Setting
from stentor.tasks.toml_groups import GroupTables
from stentor.tasks.toml_values import Names, Quantities, RandomRange, Range, Variables, amount
lazy from stentor.formats import from_antimony, load  # Slow to load, and few tasks have a plant.


class _Units(Strict):
    concentration: str = ""
    time: str = ""


class _Plant(Strict):
    file: str = ""
    antimony: str = ""
    reads: Names = ()
    changes: Names = ()
    disturbances: Names = ()

    def plant(self, read_file: Callable[[str], Network]) -> Plant:
        with naming("plant"):
            if bool(self.file) == bool(self.antimony):
                raise StentorError("give its model either as a file or as antimony")
            model = read_file(self.file) if self.file else from_antimony(self.antimony)
        return Plant(model, self.reads, self.changes, self.disturbances)


class _Check(Condition):
    """With no targets of its own, it runs the task's conditions and groups."""

    random: dict[str, RandomRange] = Field(default_factory=dict)
    skill: float | None = Field(None, le=1)
    skill_loss: float | None = Field(None, ge=0)
    within: float | None = Field(None, gt=0)
    within_share: float | None = Field(None, gt=0)
    quiet: float | None = Field(None, gt=0)
    lead: float | None = Field(None, gt=0)
    holds: Names = ()
    bounded: bool = False
    draws: int = Field(128, ge=1, le=20_000)

    @property
    def rules(self) -> list[Rule]:
        limits: Sequence[tuple[Callable[[float], Rule], float | None]] = (
            (SkillAtLeast, self.skill),
            (SkillKept, self.skill_loss),
            (Within, self.within),
            (partial(Within, is_a_share=True), self.within_share),
            (Quiet, self.quiet),
            (Lead, self.lead),
        )
        return [*(rule(limit) for rule, limit in limits if limit is not None), *map(Contrast, self.holds)]

    @property
    def has_own_condition(self) -> bool:
        return bool(
            self.targets
            or self.boluses
            or self.levels
            or self.releases
            or self.kicks
            or self.washouts
            or self.duration
        )


class _File(GroupTables):
    name: str = ""
    summary: str = ""
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = Field(min_length=1)
    duration: float | None = Field(None, gt=0)
    step: float | None = Field(None, gt=0)
    idle: Quantities = (0,)
    from_rest: bool = False
    units: _Units = Field(default_factory=_Units)
    chemistry: dict[str, Any] = Field(default_factory=dict)
    plant: _Plant | None = None
    random: dict[str, RandomRange] = Field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()
    checks: tuple[_Check, ...] = ()
    general_checks: tuple[Name, ...] | None = None


class _Protocols(NamedTuple):
    """Draws the file's own protocols or, given `checks` by their numbers, theirs."""

    file: _File
    ranges: Mapping[str, Range]
    checks: Mapping[int, Condition] | None = None

    @property
    def conditions(self) -> Mapping[int, Condition]:
        return self.checks or dict(enumerate(self.file.conditions, 1))

    def at(self, variables: Variables, rng: np.random.Generator) -> Protocol:
        file, series = self.file, []
        idle = amount("idle", file.idle, variables)
        setting = Setting(file.inputs, file.outputs, file.duration, idle, file.from_rest, variables)
        for number, condition in self.conditions.items():
            with naming(f"{'checks' if self.checks else 'conditions'}[{number}]"):
                series.append(condition.series(number, setting, rng))
        if file.groups and not self.checks:
            schedule, groups = file.experiment(setting)
            series += schedule.protocol(groups, rng)
        return series

    def draw(self, rng: np.random.Generator) -> Protocol:
        return self.at({name: each.draw(rng) for name, each in self.ranges.items()}, rng)

    def source(self) -> Source:
        # Faults show at the ends of the ranges, so find them now and not in the middle of a search.
        rng = np.random.default_rng(0)
        ends = [dict.fromkeys(each[:2]) for each in self.ranges.values()]
        for corner in islice(product(*ends), 256):
            flatten(self.at(dict(zip(self.ranges, corner, strict=True)), rng))
        first, *others = (flatten(self.draw(rng)) for _ in range(8))
        varies = len(first.kicks.time) or any(
            not np.array_equal(mine, theirs)
            for other in others
            for mine, theirs in zip(
                (*first.doses, *first.samples), (*other.doses, *other.samples), strict=True
            )
        )
        return self.draw if varies or any(len(each) > 1 for each in ends) else self.draw(rng)


def _check(file: _File, number: int, table: _Check) -> Check:
    with naming(f"checks[{number}]"):
        if not table.has_own_condition and (strangers := table.random.keys() - file.random.keys()):
            raise unknown("name from [random]", min(strangers), file.random)
    own = {number: table} if table.has_own_condition else None
    cases = _Protocols(file, file.random | table.random, own).source() if own or table.random else None
    name = table.name or f"check {number}"
    if table.bounded:
        if cases is None or table.rules:
            raise StentorError(
                f"checks[{number}]: bounded needs doses or ranges of its own, and takes no other rule"
            )
        example = flatten(draw_from(cases, np.random.default_rng(0)))
        return stays_bounded(
            name, cases, example, file.outputs[0], slowest_rate_in(file.chemistry), table.draws
        )
    return Check(name, cases, table.rules or [SkillAtLeast()], table.draws)


def _checks(file: _File, protocols: Source) -> list[Check]:
    """Those that are bare conditions, with no rule or ranges of their own, are judged together by their skill."""
    tables = dict(enumerate(file.checks, 1))
    bare = {
        number: table
        for number, table in tables.items()
        if table.has_own_condition and table.model_fields_set <= Condition.model_fields.keys()
    }
    checks = [_check(file, number, table) for number, table in tables.items() if number not in bare]
    if bare:
        name = "; ".join(table.name or f"check {number}" for number, table in bare.items())
        checks.append(Check(name, _Protocols(file, file.random, bare).source()))
    for check in checks:
        batch = flatten(draw_from(check.cases or protocols, np.random.default_rng(0)))
        with naming(f"the check '{check.name}'"):
            check.measures(Outcome(batch, np.zeros((len(batch.samples.time), 1)), lambda: 1.0))
    return checks


def toml_task(text: str, name: str, read_file: Callable[[str], Network] | None = None) -> Task:
    """`read_file` gives the model that the file names as its plant."""
    try:
        file = _File.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise StentorError(f"not valid TOML: {error}") from None
    except ValidationError as error:
        raise StentorError(describe(error)) from None
    if not file.conditions and not file.groups:
        raise StentorError("conditions: missing; add [[conditions]] or [groups]")
    with naming("units"):
        units = Units(**dict(file.units))
    protocols = _Protocols(file, file.random).source()
    task = Task(
        file.name or name,
        file.inputs,
        file.outputs,
        protocols,
        file.summary,
        file.step,
        chemistry=file.chemistry,
        units=units,
        checks=_checks(file, protocols),
        general_checks=file.general_checks,
        plant=file.plant.plant(read_file or load) if file.plant else None,
    )
    return (
        replace(task, yardstick="0 is the best guess that ignores history, 1 is no error")
        if file.groups
        else task
    )
