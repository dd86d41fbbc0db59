"""The sums that a task file may hold, such as "onset + 2 * period". They are parsed, never run as code."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from stentor.errors import StentorError, unknown

_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}
_parse = lru_cache(maxsize=4096)(lambda text: ast.parse(text.strip(), mode="eval").body)


def _evaluate(node: Any, variables: Mapping[str, float]) -> float:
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
                _evaluate(node.left, variables), _evaluate(node.right, variables)
            )
        case ast.UnaryOp() if type(node.op) in _OPERATIONS:
            return _OPERATIONS[type(node.op)](_evaluate(node.operand, variables))
    raise SyntaxError


def calculate(quantity: float | str, variables: Mapping[str, float]) -> float:
    try:
        value = _evaluate(_parse(quantity), variables) if isinstance(quantity, str) else float(quantity)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        value = math.nan
    if not math.isfinite(value):
        raise StentorError(
            f"cannot work out '{str(quantity)[:60]}'; use numbers, names from [random], + - * / and brackets"
        )
    return value
