"""A task from a short TOML file. docs/tasks.md describes the format."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice, product
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainValidator, ValidationError

from stentor.arrays import Floats
from stentor.errors import StentorError, unknown
from stentor.files import naming
from stentor.network import Units
from stentor.settings import Strict, describe
from stentor.tasks.arithmetic import calculate
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.series import Doses, Protocol, Series, Targets
from stentor.tasks.task import Task, Verdict

_CHECK_SKILL = 0.8
_MOST_TIMES = 100_000


def _quantities(given: object) -> tuple[float | str, ...]:
    listed: list[Any] = given if isinstance(given, list) else [given]
    if not listed or not all(type(each) in (int, float, str) for each in listed):
        raise ValueError('give a number, a sum such as "onset + 2", or a list of them')
    return tuple(listed)


Quantities = Annotated[tuple[float | str, ...], PlainValidator(_quantities)]


class _Dose(Strict):
    species: str
    at: Quantities
    value: Quantities
    every: Quantities = (0,)
    count: int = Field(1, ge=1, le=_MOST_TIMES)

    def numbers(self, key: str, variables: Mapping[str, float], size: int | None = None) -> Floats:
        with naming(key):
            values = np.array([calculate(each, variables) for each in getattr(self, key)])
            if size is not None and len(values) not in (1, size):
                raise StentorError(
                    f"give one value{f', or {size} for the {size} times' * (size > 1)}; got {len(values)}"
                )
            if values.min() < 0:
                raise StentorError(f"comes to {values.min():g}; it must be zero or more")
        return values if size is None else np.broadcast_to(values, size)

    def columns(self, variables: Mapping[str, float]) -> tuple[Floats, ...]:
        every = self.numbers("every", variables, 1)
        if (self.count > 1) != bool(every[0]):
            raise StentorError("'every' and 'count' go together; give both, or neither")
        times = (self.numbers("at", variables)[:, None] + every * np.arange(self.count)).ravel()
        return times, self.numbers("value", variables, len(times))


class _Target(_Dose):
    lasting: Quantities = (0,)
    points: int = Field(8, ge=2, le=_MOST_TIMES)
    weight: Quantities = (1,)

    def columns(self, variables: Mapping[str, float]) -> tuple[Floats, ...]:
        """A window's points share its weight."""
        times, values = super().columns(variables)
        lasting, weights = (self.numbers(key, variables, len(times)) for key in ("lasting", "weight"))
        points = self.points if lasting.any() else 1
        if len(times) * points > _MOST_TIMES:
            raise StentorError(f"that is more than the limit of {_MOST_TIMES:,} points")
        return (
            (times[:, None] + lasting[:, None] * np.linspace(0, 1, points)).ravel(),
            values.repeat(points),
            weights.repeat(points) / points,
        )


class _Condition(Strict):
    name: str = ""
    duration: float | None = Field(None, gt=0)
    boluses: tuple[_Dose, ...] = ()
    levels: tuple[_Dose, ...] = ()
    targets: tuple[_Target, ...] = Field(min_length=1)


class _Units(Strict):
    concentration: str = ""
    time: str = ""


class _File(Strict):
    name: str = ""
    summary: str = ""
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = Field(min_length=1)
    duration: float = Field(gt=0)
    units: _Units = Field(default_factory=_Units)
    chemistry: dict[str, Any] = Field(default_factory=dict)
    random: dict[str, tuple[float, float]] = Field(default_factory=dict)
    conditions: tuple[_Condition, ...] = Field(min_length=1)
    checks: tuple[_Condition, ...] = ()

    def _merged(
        self, condition: _Condition, kind: str, variables: Mapping[str, float]
    ) -> dict[str, list[Floats]]:
        role, known = ("output", self.outputs) if kind == "targets" else ("input", self.inputs)
        duration, found = condition.duration or self.duration, dict[str, list[tuple[Floats, ...]]]()
        for number, entry in enumerate(getattr(condition, kind), 1):
            with naming(f"{kind}[{number}]"):
                if entry.species not in known:
                    raise (
                        unknown(role, entry.species, known)
                        if known
                        else StentorError(f"list '{entry.species}' under inputs")
                    )
                columns = entry.columns(variables)
                if columns[0].max() > duration * (1 + 1e-9):
                    raise StentorError(
                        f"reaches time {columns[0].max():g}, past the duration of {duration:g}; lengthen that"
                    )
            found.setdefault(entry.species, []).append(columns)
        return {
            name: [np.concatenate(column) for column in zip(*parts, strict=True)]
            for name, parts in found.items()
        }

    def protocol(self, key: str, variables: Mapping[str, float]) -> Protocol:
        series = []
        for number, condition in enumerate(getattr(self, key), 1):
            with naming(f"{key}[{number}]"):
                boluses, levels = (
                    {name: Doses(*each) for name, each in self._merged(condition, kind, variables).items()}
                    for kind in ("boluses", "levels")
                )
                targets = {
                    name: Targets(*each)
                    for name, each in self._merged(condition, "targets", variables).items()
                }
            series.append(
                Series(
                    condition.name or f"condition {number}",
                    condition.duration or self.duration,
                    boluses,
                    levels,
                    targets,
                )
            )
        return series

    def draw(self, key: str, rng: np.random.Generator) -> Protocol:
        return self.protocol(key, {name: rng.uniform(*limits) for name, limits in self.random.items()})

    def check(self, read: Callable[[Batch], Floats], _: Sequence[str]) -> Verdict:
        rng = np.random.default_rng(0)
        batch = flatten([each for _ in range(16 if self.random else 1) for each in self.draw("checks", rng)])
        samples = batch.samples
        error, blind = (
            float(samples.weight @ (guess - samples.target) ** 2) for guess in (read(batch), samples.blind)
        )
        # Checks that all want one value have no spread to measure against, so its size serves instead.
        skill = 1 - error / (blind if blind > 1e-20 else float(samples.weight @ samples.target**2) or 1.0)
        names = "; ".join(dict.fromkeys(each.condition for each in batch.series))
        return Verdict(
            skill >= _CHECK_SKILL,
            f"skill {skill:.3f}, where {_CHECK_SKILL} passes, on what it never trained on ({names})",
        )


def toml_task(text: str, name: str) -> Task:
    try:
        file = _File.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise StentorError(f"not valid TOML: {error}") from None
    except ValidationError as error:
        raise StentorError(describe(error)) from None
    for variable, (low, high) in file.random.items():
        if low > high:
            raise StentorError(f"random.{variable}: give the lowest value first, got [{low:g}, {high:g}]")
    # Faults show at the ends of the ranges, so find them now and not in the middle of a search.
    for corner, key in product(islice(product(*file.random.values()), 256), ("conditions", "checks")):
        series = file.protocol(key, dict(zip(file.random, corner, strict=True)))
        flatten(series)
    with naming("units"):
        units = Units(**dict(file.units))
    return Task(
        file.name or name,
        file.inputs,
        file.outputs,
        partial(file.draw, "conditions") if file.random else file.protocol("conditions", {}),
        file.summary,
        chemistry=file.chemistry,
        units=units,
        verify=file.check if file.checks else None,
    )
