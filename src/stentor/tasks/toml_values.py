"""The kinds of value that a task file's tables share: formulas, ranges and random draws."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, PlainValidator

from stentor.errors import StentorError
from stentor.support.files import naming
from stentor.tasks.arithmetic import calculate
from stentor.tasks.series import log_uniform

type Variables = Mapping[str, float]


def _listed(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


def _quantities(given: object) -> tuple[float | str, ...]:
    listed: Any = _listed(given)
    if not listed or not all(type(each) in (int, float, str) for each in listed):
        raise ValueError('give a number, a formula such as "onset + 2", or a list of them')
    return tuple(listed)


Quantities = Annotated[tuple[float | str, ...], PlainValidator(_quantities)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


def amounts(
    key: str, given: tuple[float | str, ...], variables: Variables, most: int | None = None
) -> list[float]:
    """At most `most` numbers, each zero or more."""
    with naming(key):
        if most is not None and len(given) > most:
            raise StentorError(f"give one value{' or a range of two' if most == 2 else ''}; got {len(given)}")
        values = [calculate(each, variables) for each in given]
        if min(values) < 0:
            raise StentorError(f"comes to {min(values):g}; it must be zero or more")
    return values


def amount(key: str, given: tuple[float | str, ...], variables: Variables) -> float:
    return amounts(key, given, variables, 1)[0]


class Range(NamedTuple):
    low: float
    high: float
    scale: Literal["even", "log", "whole"] = "even"

    def draw(self, rng: np.random.Generator) -> float:
        """Every scale uses one random number, so changing a range leaves the later draws as they were."""
        if self.scale == "log":
            return log_uniform(rng, self.low, self.high)
        if self.scale == "whole":
            return float(np.floor(rng.uniform(self.low, self.high + 1)))
        return rng.uniform(self.low, self.high)


def _range(given: Any) -> Range:
    scale = "even"
    if isinstance(given, dict) and len(given) == 1 and given.keys() <= {"log", "whole"}:
        ((scale, given),) = given.items()
    ends = given if isinstance(given, list) else [given, given]
    if len(ends) != 2 or not all(type(each) in (int, float) and abs(each) < 1e300 for each in ends):
        raise ValueError(
            "give [lowest, highest], { log = [lowest, highest] }, { whole = [lowest, highest] } or a number"
        )
    if ends[0] > ends[1]:
        raise ValueError("give the lowest value first")
    if scale == "log" and ends[0] <= 0:
        raise ValueError("a log range must be above zero")
    if scale == "whole" and (ends[0] % 1 or ends[1] % 1):
        raise ValueError("give whole numbers")
    return Range(float(ends[0]), float(ends[1]), scale)  # type: ignore[arg-type]


RandomRange = Annotated[Range, PlainValidator(_range)]
