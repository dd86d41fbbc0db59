"""Formulas as plain data: a number, a name, or a tuple of an operation and its arguments.

`("/", "S", ("+", "Km", "S"))` is S/(Km + S). A species' name stands for its concentration. Truth is 1 and falsehood 0.
"""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from stentor.errors import StentorError

type Formula = float | str | tuple[Any, ...]

TIME: Formula = ("time",)
DEEPEST = 150
MOST_OPERATIONS = 100_000
"""In one formula, once the functions that it calls are written out."""


class Operation(NamedTuple):
    """`arguments` is how many it takes, or None for two or more."""

    arguments: int | None
    compute: Callable[..., Any]


def _across(function: Callable[[Any, Any], Any]) -> Operation:
    return Operation(None, lambda *values: reduce(function, values))


def _truth(arguments: int, function: Callable[..., Any]) -> Operation:
    return Operation(arguments, lambda *values: 1.0 * function(*values))


def _gamma(value: float) -> float:
    try:
        return math.gamma(value)
    except ValueError, OverflowError:
        return math.nan


OPERATIONS: dict[str, Operation] = {
    "+": _across(np.add),
    "*": _across(np.multiply),
    "min": _across(np.minimum),
    "max": _across(np.maximum),
    "-": Operation(1, np.negative),
    "/": Operation(2, np.divide),
    "^": Operation(2, np.power),
    "<": _truth(2, np.less),
    "<=": _truth(2, np.less_equal),
    "==": _truth(2, np.equal),
    "and": _truth(2, np.logical_and),
    "or": _truth(2, np.logical_or),
    "not": _truth(1, np.logical_not),
    "piecewise": Operation(3, lambda value, condition, otherwise: np.where(condition, value, otherwise)),
    "ln": Operation(1, np.log),
    "factorial": Operation(1, np.vectorize(lambda value: _gamma(value + 1))),
    **{
        name: Operation(1, getattr(np, name))
        for name in ("abs", "floor", "exp", "sin", "cos", "tanh", "arcsin", "arctan")
    },
}


def apply(operation: str, *arguments: Formula) -> Formula:
    """The operation on its arguments, with what is plain arithmetic already done."""
    if isinstance(arguments[-1], float) and all(isinstance(each, float) for each in arguments):
        with np.errstate(all="ignore"):
            return float(OPERATIONS[operation].compute(*arguments))
    if operation in ("+", "*"):
        return _gathered(operation, arguments)
    first = arguments[0]
    if operation == "-" and isinstance(first, tuple) and first[0] == "-":
        return first[1]
    if operation in ("/", "^") and arguments[1] == 1.0:
        return first
    if operation == "piecewise" and isinstance(arguments[1], float):
        return first if arguments[1] else arguments[2]
    return (operation, *arguments) if len(arguments) > 1 or OPERATIONS[operation].arguments else first


def tidied(number: float) -> float:
    """Without the rounding error that would keep a factor and its inverse from cancelling."""
    short = float(f"{number:.12g}")
    return short if math.isclose(short, number, rel_tol=1e-14) else number


def _gathered(operation: str, arguments: tuple[Formula, ...]) -> Formula:
    neutral = 0.0 if operation == "+" else 1.0
    members: list[Formula] = []
    for each in arguments:
        members += each[1:] if isinstance(each, tuple) and each[0] == operation else [each]
    numbers = [each for each in members if isinstance(each, float)]
    if operation == "*" and len(numbers) > 1:
        members = [
            tidied(math.prod(numbers)),
            *(each for each in members if not isinstance(each, float)),
        ]
    members = [each for each in members if each != neutral]
    return (operation, *members) if len(members) > 1 else members[0]


def minus(first: Formula, second: Formula) -> Formula:
    return apply("+", first, apply("-", second))


def size_of(formula: Formula) -> int:
    """The operations and values in it. A part that stands many times is counted each time, but visited once."""
    known: dict[int, int] = {}

    def size(part: Formula) -> int:
        if not isinstance(part, tuple):
            return 1
        if id(part) not in known:
            known[id(part)] = 1 + sum(map(size, part[1:]))
        return known[id(part)]

    return size(formula)


def checked(formula: object, depth: int = 0) -> Formula:
    """From numbers, names and nested lists, as JSON gives them."""
    if isinstance(formula, str):
        return formula
    if isinstance(formula, int | float):
        return float(formula)
    if depth > DEEPEST:
        raise StentorError(f"a formula nests deeper than the limit of {DEEPEST} levels")
    if isinstance(formula, list | tuple) and formula and isinstance(formula[0], str):
        name, *arguments = formula
        if tuple(formula) == TIME:
            return TIME
        if name in OPERATIONS and len(arguments) == (OPERATIONS[name].arguments or max(2, len(arguments))):
            return (name, *[checked(each, depth + 1) for each in arguments])
    raise StentorError(f"{str(formula)[:60]} is not a formula")


def parts_of(formula: Formula) -> list[Formula]:
    """The formula and all that is inside it."""
    parts = [formula]
    for part in parts:
        if isinstance(part, tuple):
            parts += part[1:]
    return parts


def names_in(formula: Formula) -> set[Any]:
    """With `TIME` among them if it is there."""
    if not isinstance(formula, tuple):
        return {formula} if isinstance(formula, str) else set()
    return {part for part in parts_of(formula) if isinstance(part, str) or part == TIME}


def substituted(formula: Formula, meanings: Mapping[Any, Formula]) -> Formula:
    if isinstance(formula, str) or formula == TIME:
        return meanings.get(formula, formula)
    if isinstance(formula, tuple):
        return apply(formula[0], *[substituted(each, meanings) for each in formula[1:]])
    return formula


def evaluate(formula: Formula, values: Mapping[Any, Any]) -> Any:
    """Values may be arrays. What has no value comes out as infinity or not a number."""

    def value(part: Formula) -> Any:
        if isinstance(part, str) or part == TIME:
            return values[part]
        return OPERATIONS[part[0]].compute(*map(value, part[1:])) if isinstance(part, tuple) else part

    if not isinstance(formula, tuple):
        return value(formula)
    with np.errstate(all="ignore"):
        return value(formula)
