"""A task file's schedule, trials, phases and groups."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from stentor.errors import StentorError, unknown
from stentor.support.files import naming
from stentor.support.settings import Strict
from stentor.tasks.toml_conditions import Setting, require_known
from stentor.tasks.toml_values import Names, Quantities, Variables, amount, amounts
from stentor.tasks.trials import Group, Phase, Schedule, Spread, Trial

_EVERY_INPUT = ""


def _entry[Entry](kind: str, name: str, table: Mapping[str, Entry]) -> Entry:
    if name not in table:
        raise unknown(kind, name, table) if table else StentorError(f"define '{name}' under [{kind}s]")
    return table[name]


def _spread(key: str, given: tuple[float | str, ...], variables: Variables) -> Spread:
    values = amounts(key, given, variables, 2)
    if values[0] > values[-1]:
        raise StentorError(f"{key}: give the lowest value first")
    return values[0], values[-1]


def _whole(key: str, given: tuple[float | str, ...], variables: Variables) -> int:
    value = amounts(key, given, variables)[0]
    if value % 1 or len(given) > 1:
        raise StentorError(
            f"{key}: give a whole number, or a name that [random] draws as {{ whole = [4, 8] }}"
        )
    return int(value)


def _by_input(given: Any) -> Any:
    return given if isinstance(given, dict) else {_EVERY_INPUT: given}


class ScheduleTable(Strict):
    dose: Annotated[dict[str, Quantities], BeforeValidator(_by_input)]
    period: Quantities
    window: Quantities
    delay: Quantities | None = None
    quiet: bool = True
    measure: Literal["peak", "mean"] = "peak"
    output: str | None = None

    def schedule(self, setting: Setting) -> Schedule:
        variables = setting.variables
        if self.output is None and len(setting.outputs) > 1:
            raise StentorError("output: missing; name the one that probes should read")
        require_known("output", self.output or setting.outputs[0], setting.outputs)
        doses = {name: _spread("dose", given, variables) for name, given in self.dose.items()}
        for name in doses.keys() - {_EVERY_INPUT}:
            require_known("input", name, setting.inputs)
        return Schedule(
            self.output or setting.outputs[0],
            doses.get(_EVERY_INPUT, doses),
            _spread("period", self.period, variables),
            amount("window", self.window, variables),
            amount("delay", self.delay, variables) if self.delay else None,
            self.quiet,
            self.measure,
            setting.idle,
            setting.from_rest,
        )


class PhaseTable(Strict):
    trials: Names = ()
    count: Quantities = (1,)
    output: Quantities | None = None

    def phase(self, trials: Mapping[str, Trial], variables: Variables) -> Phase:
        kinds = [_entry("trial", name, trials) for name in self.trials] or [{}]
        output = amounts("output", self.output, variables) if self.output else None
        if output and len(output) not in (1, len(kinds)):
            raise StentorError(f"output: give one, or one for each of the {len(kinds)} trials")
        return Phase(kinds, _whole("count", self.count, variables), output)


class GroupTable(Strict):
    phases: Names = ()
    repeat: Quantities = (1,)
    probe: Names = ()
    response: Quantities | None = None
    at_least: Quantities | None = None
    at_most: Quantities | None = None

    def _wanted(self, variables: Variables) -> float | tuple[float, float] | None:
        if self.response and (self.at_least or self.at_most):
            raise StentorError("give a response, or else at_least and at_most")
        if not (self.at_least or self.at_most):
            return amount("response", self.response, variables) if self.response else None
        low = amount("at_least", self.at_least, variables) if self.at_least else -np.inf
        high = amount("at_most", self.at_most, variables) if self.at_most else np.inf
        if low > high:
            raise StentorError("at_least is above at_most; swap them")
        return low, high

    def group(self, name: str, phases: Mapping[str, Phase], setting: Setting) -> Group:
        for stimulus in self.probe:
            require_known("input", stimulus, setting.inputs)
        lived = [_entry("phase", each, phases) for each in self.phases]
        repeat = _whole("repeat", self.repeat, setting.variables)
        return Group(name, lived, self.probe, self._wanted(setting.variables), repeat)


class GroupTables(Strict):
    """The part of a file that speaks of groups."""

    schedule: ScheduleTable | None = None
    trials: dict[str, dict[str, Quantities]] = Field(default_factory=dict)
    phases: dict[str, PhaseTable] = Field(default_factory=dict)
    groups: dict[str, GroupTable] = Field(default_factory=dict)

    def experiment(self, setting: Setting) -> tuple[Schedule, list[Group]]:
        if self.schedule is None:
            raise StentorError("schedule: missing; groups need a dose, a period and a window")
        trials: dict[str, Trial] = {}
        for name, trial in self.trials.items():
            with naming(f"trials.{name}"):
                for stimulus in trial:
                    require_known("input", stimulus, setting.inputs)
                trials[name] = {
                    each: amounts(each, times, setting.variables) for each, times in trial.items()
                }
        phases, groups = {}, []
        for name, phase in self.phases.items():
            with naming(f"phases.{name}"):
                phases[name] = phase.phase(trials, setting.variables)
        for name, group in self.groups.items():
            with naming(f"groups.{name}"):
                groups.append(group.group(name, phases, setting))
        with naming("schedule"):
            return self.schedule.schedule(setting), groups
