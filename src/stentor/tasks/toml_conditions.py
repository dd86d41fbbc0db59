"""A task file's conditions: doses, kicks and targets at given times."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field

from stentor.errors import StentorError, unknown
from stentor.support.arrays import Floats
from stentor.support.files import naming
from stentor.support.settings import Strict
from stentor.tasks.series import Doses, Kicks, Series, Targets
from stentor.tasks.toml_values import Quantities, Variables, amount, amounts

_MOST_TIMES = 100_000


class _Times(Strict):
    at: Quantities
    every: Quantities = (0,)
    count: int = Field(1, ge=1, le=_MOST_TIMES)

    def times(self, variables: Variables) -> Floats:
        every = amount("every", self.every, variables)
        if (self.count > 1) != bool(every):
            raise StentorError("'every' and 'count' go together; give both, or neither")
        return np.add.outer(amounts("at", self.at, variables), every * np.arange(self.count)).ravel()


class _Kicks(_Times):
    share: float = Field(ge=0, le=100)


class _Release(_Times):
    species: str

    def columns(self, variables: Variables) -> tuple[Floats, ...]:
        return (self.times(variables),)


class _Dose(_Times):
    species: str
    value: Quantities

    def for_each_time(self, key: str, variables: Variables, size: int) -> Floats:
        values = amounts(key, getattr(self, key), variables)
        if len(values) not in (1, size):
            choice = f", or {size} for the {size} times" if size > 1 else ""
            raise StentorError(f"{key}: give one value{choice}; got {len(values)}")
        return np.broadcast_to(values, size)

    def columns(self, variables: Variables) -> tuple[Floats, ...]:
        times = self.times(variables)
        return times, self.for_each_time("value", variables, len(times))


class _Target(_Dose):
    lasting: Quantities = (0,)
    points: int = Field(8, ge=2, le=_MOST_TIMES)
    weight: Quantities = (1,)

    def columns(self, variables: Variables) -> tuple[Floats, ...]:
        """A window's points share its weight."""
        times, values = super().columns(variables)
        lasting, weights = (self.for_each_time(key, variables, len(times)) for key in ("lasting", "weight"))
        points = self.points if lasting.any() else 1
        if len(times) * points > _MOST_TIMES:
            raise StentorError(f"that is more than the limit of {_MOST_TIMES:,} points")
        return (
            (times[:, None] + lasting[:, None] * np.linspace(0, 1, points)).ravel(),
            values.repeat(points),
            weights.repeat(points) / points,
        )


class Setting(NamedTuple):
    """What a condition takes from its file, and from the draw of one protocol."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    duration: float | None
    idle: float
    from_rest: bool
    variables: Variables


def require_known(role: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise unknown(role, name, known) if known else StentorError(f"list '{name}' under inputs")


def _require_within(times: Floats, duration: float) -> None:
    if times.max() > duration * (1 + 1e-9):
        raise StentorError(f"reaches time {times.max():g}, past the duration of {duration:g}; lengthen that")


class Condition(Strict):
    name: str = ""
    duration: float | None = Field(None, gt=0)
    boluses: tuple[_Dose, ...] = ()
    levels: tuple[_Dose, ...] = ()
    releases: tuple[_Release, ...] = ()
    kicks: _Kicks | None = None
    washouts: _Times | None = None
    targets: tuple[_Target, ...] = ()

    def _merged(self, kind: str, setting: Setting, duration: float) -> dict[str, list[Floats]]:
        role, known = ("output", setting.outputs) if kind == "targets" else ("input", setting.inputs)
        by_species: dict[str, list[tuple[Floats, ...]]] = {}
        for number, entry in enumerate(getattr(self, kind), 1):
            with naming(f"{kind}[{number}]"):
                require_known(role, entry.species, known)
                columns = entry.columns(setting.variables)
                _require_within(columns[0], duration)
            by_species.setdefault(entry.species, []).append(columns)
        return {
            name: list(map(np.concatenate, zip(*parts, strict=True))) for name, parts in by_species.items()
        }

    def series(self, number: int, setting: Setting, rng: np.random.Generator) -> Series:
        duration = self.duration or setting.duration
        kicks = None
        if duration is None or not self.targets:
            key = "targets" if duration else "duration"
            raise StentorError(
                f"{key}: missing; every table with doses, kicks or a duration of its own needs it"
            )
        if self.kicks:
            with naming("kicks"):
                kicks = Kicks(self.kicks.times(setting.variables), self.kicks.share, int(rng.integers(2**31)))
                _require_within(np.asarray(kicks.times), duration)
        washouts: Floats = np.empty(0)
        if self.washouts:
            with naming("washouts"):
                washouts = self.washouts.times(setting.variables)
                _require_within(washouts, duration)
        return Series(
            self.name or f"condition {number}",
            duration,
            {name: Doses(*each) for name, each in self._merged("boluses", setting, duration).items()},
            {name: Doses(*each) for name, each in self._merged("levels", setting, duration).items()},
            {name: Targets(*each) for name, each in self._merged("targets", setting, duration).items()},
            idle=setting.idle,
            from_rest=setting.from_rest,
            kicks=kicks,
            washouts=washouts.tolist(),
            releases={name: each[0] for name, each in self._merged("releases", setting, duration).items()},
        )
