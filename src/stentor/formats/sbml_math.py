"""MathML, as libSBML reads it, in terms of our few operations."""

import math
from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import libsbml

from stentor.errors import StentorError, UnsupportedModelError
from stentor.model.formula import MOST_OPERATIONS, TIME, Formula, apply, minus, size_of, substituted

_MOST_IN_A_MODEL = 2_000_000

_negative, _over, _times, _plus = (partial(apply, operation) for operation in "-/*+")
_not, _exp, _ln, _floor = (partial(apply, operation) for operation in ("not", "exp", "ln", "floor"))


def _root(value: Formula) -> Formula:
    return apply("^", value, 0.5)


def _square(value: Formula) -> Formula:
    return apply("^", value, 2.0)


def _logic(operation: str, if_empty: float) -> Callable[..., Formula]:
    return lambda *values: reduce(partial(apply, operation), values) if values else if_empty


def _chain(compare: Callable[[Formula, Formula], Formula]) -> Callable[..., Formula]:
    return lambda *values: _logic("and", 1.0)(*(compare(a, b) for a, b in pairwise(values)))


def _either_but_not_both(first: Formula, second: Formula) -> Formula:
    return apply("and", apply("or", first, second), _not(apply("and", first, second)))


def _truncated(value: Formula) -> Formula:
    return apply("piecewise", _negative(_floor(_negative(value))), apply("<", value, 0.0), _floor(value))


def _piecewise(*parts: Formula) -> Formula:
    result = parts[-1] if len(parts) % 2 else math.nan
    for value, condition in reversed(list(zip(parts[::2], parts[1::2], strict=False))):
        result = apply("piecewise", value, condition, result)
    return result


def _trigonometry() -> dict[str, Callable[..., Formula]]:
    table: dict[str, Callable[..., Formula]] = {
        **{name: partial(apply, name) for name in ("sin", "cos", "tanh", "arcsin", "arctan")},
        "tan": lambda x: _over(apply("sin", x), apply("cos", x)),
        "sinh": lambda x: _times(0.5, minus(_exp(x), _exp(_negative(x)))),
        "cosh": lambda x: _times(0.5, _plus(_exp(x), _exp(_negative(x)))),
        "arccos": lambda x: minus(math.pi / 2, apply("arcsin", x)),
        "arcsinh": lambda x: _ln(_plus(x, _root(_plus(_square(x), 1.0)))),
        "arccosh": lambda x: _ln(_plus(x, _root(minus(_square(x), 1.0)))),
        "arctanh": lambda x: _times(0.5, _ln(_over(_plus(1.0, x), minus(1.0, x)))),
    }
    for name, reciprocal in (("sin", "csc"), ("cos", "sec"), ("tan", "cot")):
        for h in ("", "h"):
            table[reciprocal + h] = lambda x, f=table[name + h]: _over(1.0, f(x))
            table[f"arc{reciprocal}{h}"] = lambda x, f=table[f"arc{name}{h}"]: f(_over(1.0, x))
    return table


_FUNCTIONS: dict[str, Callable[..., Formula]] = {
    **_trigonometry(),
    **{name: partial(apply, name) for name in ("abs", "floor", "exp", "ln", "factorial", "max", "min")},
    "ceiling": lambda x: _negative(_floor(_negative(x))),
    "log": lambda base, x: _over(_ln(x), _ln(base)),
    "power": lambda base, exponent: apply("^", base, exponent),
    "root": lambda *parts: apply("^", parts[-1], _over(1.0, parts[0]) if len(parts) > 1 else 0.5),
    "rem": lambda a, b: minus(a, _times(b, _truncated(_over(a, b)))),
    "quotient": lambda a, b: _truncated(_over(a, b)),
    "piecewise": _piecewise,
}
_MEANINGS: dict[int, Callable[..., Formula]] = {
    **{getattr(libsbml, f"AST_FUNCTION_{name.upper()}"): function for name, function in _FUNCTIONS.items()},
    libsbml.AST_PLUS: partial(_plus, 0.0),
    libsbml.AST_TIMES: partial(_times, 1.0),
    libsbml.AST_MINUS: lambda first, *others: (
        _plus(first, *map(_negative, others)) if others else _negative(first)
    ),
    libsbml.AST_DIVIDE: lambda a, b: _over(a, b),
    libsbml.AST_POWER: _FUNCTIONS["power"],
    libsbml.AST_RELATIONAL_EQ: _chain(partial(apply, "==")),
    libsbml.AST_RELATIONAL_NEQ: lambda a, b: _not(apply("==", a, b)),
    libsbml.AST_RELATIONAL_LT: _chain(partial(apply, "<")),
    libsbml.AST_RELATIONAL_LEQ: _chain(partial(apply, "<=")),
    libsbml.AST_RELATIONAL_GT: _chain(lambda a, b: apply("<", b, a)),
    libsbml.AST_RELATIONAL_GEQ: _chain(lambda a, b: apply("<=", b, a)),
    libsbml.AST_LOGICAL_AND: _logic("and", 1.0),
    libsbml.AST_LOGICAL_OR: _logic("or", 0.0),
    libsbml.AST_LOGICAL_XOR: lambda *values: reduce(_either_but_not_both, values) if values else 0.0,
    libsbml.AST_LOGICAL_NOT: lambda a: _not(a),
    libsbml.AST_LOGICAL_IMPLIES: lambda a, b: apply("or", _not(a), b),
    libsbml.AST_CONSTANT_TRUE: lambda: 1.0,
    libsbml.AST_CONSTANT_FALSE: lambda: 0.0,
    libsbml.AST_CONSTANT_PI: lambda: math.pi,
    libsbml.AST_CONSTANT_E: lambda: math.e,
    libsbml.AST_NAME_AVOGADRO: lambda: 6.02214179e23,  # The value that SBML Level 3 fixes.
    libsbml.AST_NAME_TIME: lambda: TIME,
}


def _operands(node: Any, kind: int) -> list[Any]:
    """libSBML nests a long sum or product to the left, which is undone here without recursion."""
    later: list[Any] = []
    while kind in (libsbml.AST_PLUS, libsbml.AST_TIMES, libsbml.AST_MINUS) and node.getNumChildren() == 2:
        first = node.getChild(0)
        if first.getType() != kind or first.getNumChildren() != 2:
            break
        later.append(node.getChild(1))
        node = first
    return [*map(node.getChild, range(node.getNumChildren())), *reversed(later)]


class Translator:
    """Writes out a model's functions wherever they are called. Names stay as SBML means them."""

    def __init__(self, model: Any) -> None:
        self._functions = {each.getId(): each for each in model.getListOfFunctionDefinitions()}
        self._bodies: dict[str, tuple[list[str], Formula]] = {}
        self._operations = 0

    def __call__(self, node: Any, meanings: Mapping[Any, Formula]) -> Formula:
        """`meanings` replaces names."""
        try:
            return self._counted(self._translated(node, meanings))
        except RecursionError:
            raise StentorError(
                "its formulas nest too deeply, or its functions call each other in a circle"
            ) from None
        except TypeError, ValueError, IndexError:
            raise StentorError("a function has the wrong number of arguments") from None

    def _counted(self, formula: Formula) -> Formula:
        size = size_of(formula)
        self._operations += size
        if size > MOST_OPERATIONS or self._operations > _MOST_IN_A_MODEL:
            raise StentorError(
                f"the formulas expand past the limit of {MOST_OPERATIONS:,} operations each, "
                f"or of {_MOST_IN_A_MODEL:,} in all"
            )
        return formula

    def _body(self, name: str) -> tuple[list[str], Formula]:
        if name not in self._bodies:
            function = self._functions.get(name)
            if function is None or function.getBody() is None:
                raise StentorError(f"the model calls '{name}' and never defines it")
            names = [function.getArgument(number).getName() for number in range(function.getNumArguments())]
            self._bodies[name] = names, self._counted(self._translated(function.getBody(), {}))
        return self._bodies[name]

    def _translated(self, node: Any, meanings: Mapping[Any, Formula]) -> Formula:
        kind = node.getType()
        if kind == libsbml.AST_NAME:
            name = node.getName()
            return meanings.get(name, name)
        if node.isNumber():
            return float(node.getValue())
        arguments = [self._translated(each, meanings) for each in _operands(node, kind)]
        if kind == libsbml.AST_FUNCTION:
            names, body = self._body(node.getName())
            return self._counted(substituted(body, dict(zip(names, arguments, strict=True))))
        if kind in _MEANINGS:
            return _MEANINGS[kind](*arguments)
        what = {libsbml.AST_FUNCTION_DELAY: "delay", libsbml.AST_FUNCTION_RATE_OF: "rateOf"}.get(kind)
        raise UnsupportedModelError(f"the model has a formula with '{what or node.getName()}'")
