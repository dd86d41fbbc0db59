"""The formulas that a task may hold, such as "2 * dose^4 / (1 + dose^4)". They are parsed, never run as code."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from stentor.errors import StentorError, unknown

_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("exp", 1): np.exp,
    ("log", 1): np.log,
    ("sqrt", 1): np.sqrt,
    ("abs", 1): np.abs,
    ("min", 2): np.minimum,
    ("max", 2): np.maximum,
}


def _unreadable(text: object) -> StentorError:
    functions = ", ".join(name for name, _ in _FUNCTIONS)
    return StentorError(
        f"cannot work out '{str(text)[:60]}'; use numbers, names, + - * / ^, brackets and {functions}"
    )


@lru_cache(maxsize=4096)
def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip().replace("^", "**"), mode="eval").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise _unreadable(text) from None


def _value_of(node: Any, variables: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            if not variables:
                raise StentorError(
                    f"'{name}' is not defined; give a number, or give it a range under [random]"
                )
            if name not in variables:
                raise unknown("name from [random]", name, variables)
            return variables[name]
        case ast.BinOp() if type(node.op) in _OPERATIONS:
            return _OPERATIONS[type(node.op)](
                _value_of(node.left, variables), _value_of(node.right, variables)
            )
        case ast.UnaryOp() if type(node.op) in _OPERATIONS:
            return _OPERATIONS[type(node.op)](_value_of(node.operand, variables))
        case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if (name, len(given)) in _FUNCTIONS:
            return _FUNCTIONS[name, len(given)](*(_value_of(each, variables) for each in given))
    raise SyntaxError


def evaluate(formula: str, variables: Mapping[str, Any]) -> Any:
    """The variables may be arrays."""
    try:
        with np.errstate(all="ignore"):
            return _value_of(_parse(formula), variables)
    except SyntaxError, OverflowError, RecursionError:
        raise _unreadable(formula) from None


def calculate(quantity: float | str, variables: Mapping[str, float]) -> float:
    value = float(evaluate(quantity, variables) if isinstance(quantity, str) else quantity)
    if not math.isfinite(value):
        raise StentorError(f"cannot work out '{str(quantity)[:60]}', which comes to {value}")
    return value


def names_in(formula: str) -> list[str]:
    nodes = list(ast.walk(_parse(formula)))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]


def comparison(formula: str) -> tuple[str, str, str]:
    """The left side, '<' or '>', and the right side."""
    parts = re.split(r"([<>])=?", formula)
    if len(parts) != 3:
        raise StentorError(
            f"cannot read '{formula[:60]}'; write one comparison, such as 'blocked < control / 2'"
        )
    return parts[0], parts[1], parts[2]
