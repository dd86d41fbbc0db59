"""A task's test is a list of checks. Each is a family of hard cases, with rules that must hold in them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from stentor.errors import StentorError, unknown
from stentor.support.arrays import Floats, Ints
from stentor.tasks.arithmetic import comparison, evaluate, names_in
from stentor.tasks.batch import Batch
from stentor.tasks.series import Source
from stentor.tasks.skill import steady_skill

PASSING_SKILL = 0.8
_ROOM_IN_SKILL = 0.015


class Measure(NamedTuple):
    """Values (rows × networks), each of which must be on one side of its limit.

    `room` is how far inside the limit a search aims, so that what it passes also passes on fresh cases.
    `series` is where each row comes from, or None for one row that pools them all.
    """

    what: str
    value: Floats
    limit: Floats | float
    at_most: bool
    room: float
    series: Ints | None = None

    @property
    def excess(self) -> Floats:
        """How far each value is past its limit, in rooms. One that is not a number is far past."""
        with np.errstate(over="ignore", invalid="ignore"):
            past = (self.value - self.limit) / self.room
        return np.maximum(np.fmin(past if self.at_most else -past, 1e6), -1e6)


class Outcome(NamedTuple):
    """What a rule judges. `readings` is samples × networks, and `usual_skill` that on the task's own protocols."""

    batch: Batch
    readings: Floats
    usual_skill: Callable[[], float]
    usual: Batch | None = None


class Rule(Protocol):
    def __call__(self, outcome: Outcome) -> Sequence[Measure]: ...


@dataclass(frozen=True)
class SkillAtLeast:
    """Over all the cases together."""

    least: float = PASSING_SKILL

    def __call__(self, outcome: Outcome) -> Sequence[Measure]:
        skill = steady_skill(outcome.batch, outcome.readings, outcome.usual)
        return [
            Measure("skill", skill[None], self.least, False, min(_ROOM_IN_SKILL, _share_of(1 - self.least)))
        ]


@dataclass(frozen=True)
class SkillKept:
    """Skill falls by no more than this from that on the task's usual protocols."""

    within: float = 0.05

    def __call__(self, outcome: Outcome) -> Sequence[Measure]:
        fall = outcome.usual_skill() - steady_skill(outcome.batch, outcome.readings, outcome.usual)
        return [
            Measure("the fall in skill", fall[None].round(9) + 0.0, self.within, True, _share_of(self.within))
        ]


def _share_of(allowance: float) -> float:
    return max(0.3 * allowance, 1e-6)


@dataclass(frozen=True)
class Within:
    """Every reading is this near to its target or, if the distance `is_a_share`, within that share of it."""

    distance: float
    is_a_share: bool = False

    def __call__(self, outcome: Outcome) -> Sequence[Measure]:
        samples = outcome.batch.samples
        scored = samples.weight > 0
        misses = np.abs(outcome.batch.observed(outcome.readings) - samples.target[:, None])[scored]
        what = "the output's distance from its target"
        if self.is_a_share:
            if not samples.target[scored].all():
                raise StentorError("a share of a target of zero has no meaning; use within for this check")
            misses = misses / np.abs(samples.target[scored, None])
            what += ", as a share of it"
        return [Measure(what, misses, self.distance, True, 0.2 * self.distance, samples.series[scored])]


@dataclass(frozen=True)
class Quiet:
    """With no probe, the output stays under this. Responses cannot tell, since they leave out a standing level."""

    level: float

    def __call__(self, outcome: Outcome) -> Sequence[Measure]:
        responses = outcome.batch.responses
        if not len(responses.series):
            raise StentorError("quiet is read where a probe would come; give some group a probe")
        levels = outcome.readings[responses.twin].max(axis=1)
        return [
            Measure("the output with no probe", levels, self.level, True, 0.2 * self.level, responses.series)
        ]


@lru_cache(maxsize=64)
def _leads(batch: Batch) -> tuple[Any, Ints]:
    """A matrix from readings to each phase's lead, and the series in which each phase is."""
    samples = batch.samples
    rows = []
    columns = []
    shares = []
    owners = list[int]()
    for number in np.flatnonzero(batch.is_written):
        targets = next(iter(batch.series[number].targets.values()), None)
        phases = np.asarray(-1 if targets is None or targets.phases is None else targets.phases)
        for phase in np.unique(phases[phases >= 0]):
            places = np.searchsorted(samples.series, number) + np.flatnonzero(phases == phase)
            wanted = samples.target[places]
            for less, more in pairwise(np.unique(wanted)):
                is_low, is_high = wanted == less, wanted == more
                rows.append(np.full(len(places), len(owners)))
                columns.append(places)
                shares.append(is_high / is_high.sum() - is_low / is_low.sum())
                owners.append(int(number))
    if not owners:
        raise StentorError("lead compares the trials of a phase; give some phase two different outputs")
    entries = (np.concatenate(shares), (np.concatenate(rows), np.concatenate(columns)))
    from scipy.sparse import csr_array  # Slow to load, and few tasks need it.

    return csr_array(entries, shape=(len(owners), len(samples.time))), np.array(owners)


@dataclass(frozen=True)
class Lead:
    """In every phase, the trials that want each output draw this much more, on average, than the next lower's."""

    least: float

    def __call__(self, outcome: Outcome) -> Sequence[Measure]:
        matrix, series = _leads(outcome.batch)
        what = "the lead of the right trials in a phase"
        return [Measure(what, matrix @ outcome.readings, self.least, False, 0.1 * self.least, series)]


@dataclass(frozen=True)
class Contrast:
    """A comparison that holds in every case, such as "blocked < control / 2".

    Each name is a condition or group, and stands for the response that its probe elicits.
    """

    formula: str

    def __call__(self, outcome: Outcome) -> Sequence[Measure]:
        batch, (left, sign, right) = outcome.batch, comparison(self.formula)
        probed = batch.responses.series
        groups = np.array([batch.series[number].condition for number in probed], str)
        named = names_in(left) + names_in(right)
        if not len(groups):
            raise StentorError(f"'{self.formula}' compares responses, and there is no group with a probe")
        for name in groups.tolist():
            if name in self.formula and not name.isidentifier():
                raise StentorError(
                    f"a contrast cannot name '{name}'; use only letters, digits and _ for that group"
                )
        for name in named:
            if name not in groups:
                raise unknown("group with a probe", name, dict.fromkeys(groups.tolist()))
        if len({int((groups == name).sum()) for name in named}) != 1:
            raise StentorError(
                f"'{self.formula}' must name groups, each of which comes once in every protocol"
            )
        responses = batch.responses.elicited(outcome.readings).astype(float)
        by_group = {name: responses[groups == name] for name in named}
        value, limit, _ = np.broadcast_arrays(
            evaluate(left, by_group), evaluate(right, by_group), by_group[named[0]]
        )
        if "=" not in self.formula:
            # Two responses of nothing differ only by a solver's error, and that is no contrast.
            limit = limit + (-1e-4 if sign == "<" else 1e-4) * batch.typical_level
        what = f"{left.strip()} (for “{self.formula}”)"
        return [
            Measure(what, value, limit, sign == "<", 0.04 * batch.typical_level, probed[groups == named[0]])
        ]


@dataclass(frozen=True, eq=False)
class Check:
    """`cases` is like a task's `protocols`, and is those by default. `draws` of them give the verdict.

    With `every_species`, each target's times are read for all the species that act on the outputs.
    """

    name: str
    cases: Source | None = None
    holds: Sequence[Rule | str] = (SkillAtLeast(),)
    draws: int = 128
    every_species: bool = False

    def __post_init__(self) -> None:
        listed = self.holds if isinstance(self.holds, list | tuple) else [self.holds]
        if not listed or not 1 <= self.draws <= 20_000:
            raise StentorError(f"check '{self.name}' needs a rule that holds, and from 1 to 20,000 draws")
        object.__setattr__(self, "holds", tuple(listed))

    @property
    def pools_cases(self) -> bool:
        return all(isinstance(rule, SkillAtLeast | SkillKept) for rule in self.holds)

    def for_one_case(self, batch: Batch) -> Check:
        """Without any rule that finds nothing to measure in it, as where a phase is drawn to have no trials."""
        nothing = Outcome(batch, np.zeros((len(batch.samples.time), 1)), lambda: 1.0)
        kept = []
        for rule in self.holds:
            with suppress(StentorError):
                replace(self, holds=[rule]).measures(nothing)
                kept.append(rule)
        return replace(self, holds=kept or [SkillAtLeast()])

    def measures(self, outcome: Outcome) -> list[Measure]:
        rules = [Contrast(each) if isinstance(each, str) else each for each in self.holds]
        with np.errstate(all="ignore"):  # A wild network gives values that are not numbers, and those fail.
            return [measure for rule in rules for measure in rule(outcome)]
