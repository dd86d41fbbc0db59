"""A formula as text, in the notation that Antimony and libSBML read."""

import math
from collections.abc import Mapping

from stentor.model.formula import TIME, Formula

_LOGIC, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_INFIX = {
    "and": (" && ", _LOGIC),
    "or": (" || ", _LOGIC),
    "<": (" < ", _COMPARISON),
    "<=": (" <= ", _COMPARISON),
    "==": (" == ", _COMPARISON),
    "*": ("*", _PRODUCT),
    "/": ("/", _PRODUCT),
    "^": ("^", _POWER),
}


def written(formula: Formula, names: Mapping[str, str] | None = None, digits: int | None = None) -> str:
    """`names` gives other spellings. Numbers are exact unless `digits` is given."""

    def number(value: float) -> str:
        if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "INF" if value > 0 else "-INF"
        return f"{value:.{digits}g}" if digits else repr(value).removesuffix(".0")

    def tighter_than(loosest: int, part: Formula) -> str:
        text, binding = spelt(part)
        return text if binding > loosest else f"({text})"

    def signed(term: Formula) -> str:
        if isinstance(term, tuple) and term[0] == "-":
            return " - " + tighter_than(_SUM, term[1])
        if isinstance(term, float) and term < 0:
            return " - " + number(-term)
        return " + " + tighter_than(_SUM, term)

    def spelt(part: Formula) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        if isinstance(part, str):
            return (names or {}).get(part, part), _ATOM
        if not isinstance(part, tuple):
            return number(part), _SUM if math.copysign(1, part) < 0 else _ATOM
        if part == TIME:
            return "time", _ATOM
        operation, first, *others = part
        if operation == "+":
            return tighter_than(_COMPARISON, first) + "".join(map(signed, others)), _SUM
        if operation == "-":
            return "-" + tighter_than(_POWER, first), _SUM
        if operation == "not":
            return "!" + tighter_than(_POWER, first), _LOGIC
        if operation in _INFIX:
            sign, binding = _INFIX[operation]
            # Products and quotients are read from the left, so the first part needs no brackets.
            leading = tighter_than(_SUM if binding == _PRODUCT else binding, first)
            return sign.join([leading, *(tighter_than(binding, each) for each in others)]), binding
        return f"{operation}({', '.join(spelt(each)[0] for each in part[1:])})", _ATOM

    return spelt(formula)[0]
