"""Expanding a law as a polynomial in concentrations, and the mass-action steps that one amounts to."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from stentor.model.formula import TIME, Formula, apply, evaluate, names_in, size_of
from stentor.model.parts import HIGHEST_ORDER, molecules

_MOST_TERMS = 2000
_LONGEST_FORMULA = 60
"""For a coefficient. A longer one would tell a reader no more than its value does."""


class NotMassActionError(Exception):
    """The law must stay as it is written."""


class Coefficient(NamedTuple):
    value: float
    formula: Formula


type Monomial = tuple[tuple[str, float], ...]
type Polynomial = dict[Monomial, Coefficient]
"""Powers may be negative or fractional on the way, since they may yet cancel."""


def _combined(operation: str, value: float, *formulas: Formula) -> Coefficient:
    formula = apply(operation, *formulas)
    return Coefficient(value, formula if size_of(formula) <= _LONGEST_FORMULA else value)


def _constant(value: float, formula: Formula | None = None) -> Polynomial:
    return {(): Coefficient(float(value), float(value) if formula is None else formula)} if value else {}


def _concentration(name: str) -> Polynomial:
    return {((name, 1.0),): Coefficient(1.0, 1.0)}


def _collect(terms: Iterable[tuple[Monomial, Coefficient]]) -> Polynomial:
    totals: Polynomial = {}
    for monomial, new in terms:
        if old := totals.get(monomial):
            total = old.value + new.value
            cancels = monomial and abs(total) < 1e-13 * abs(new.value)
            totals[monomial] = _combined("+", 0.0 if cancels else total, old.formula, new.formula)
        else:
            totals[monomial] = new
    return {monomial: total for monomial, total in totals.items() if total.value}


def _add(first: Polynomial, second: Polynomial) -> Polynomial:
    return _collect([*first.items(), *second.items()])


def _merge(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for name, exponent in second:
        powers[name] = powers.get(name, 0.0) + exponent
    return tuple(sorted((name, exponent) for name, exponent in powers.items() if exponent))


def _product(first: Coefficient, second: Coefficient) -> Coefficient:
    """A minus sign moves to the front, where a reverse step can take it off again."""
    signs = [isinstance(each.formula, tuple) and each.formula[0] == "-" for each in (first, second)]
    bare = [
        apply("-", each.formula) if sign else each.formula
        for each, sign in zip((first, second), signs, strict=True)
    ]
    product = apply("*", *bare)
    return _combined("-" if signs[0] != signs[1] else "*", first.value * second.value, product)


def _multiply(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MOST_TERMS:
        raise NotMassActionError
    return _collect((_merge(a, b), _product(x, y)) for a, x in first.items() for b, y in second.items())


def _power(base: Polynomial, exponent: float) -> Polynomial:
    if len(base) <= 1 or not exponent:
        monomial, own = next(iter(base.items()), ((), Coefficient(0.0, 0.0)))
        value = math.pow(own.value, exponent)
        raised = (
            _combined("/", value, 1.0, own.formula)
            if exponent == -1
            else _combined("^", value, own.formula, exponent)
        )
        return _collect([(_merge((), tuple((name, n * exponent) for name, n in monomial)), raised)])
    if exponent < 0 or exponent % 1 or exponent > HIGHEST_ORDER:
        raise NotMassActionError
    return reduce(_multiply, [base] * int(exponent))


class Expander:
    """Knows what a model's names mean. `assignments` must each come after those that they read."""

    def __init__(
        self, species: Iterable[str], constants: Mapping[str, float], assignments: Mapping[str, Formula]
    ) -> None:
        self._constants = constants
        self._meanings = {name: _concentration(name) for name in species}
        self._meanings |= {name: _constant(value, name) for name, value in constants.items()}
        for name, formula in assignments.items():
            if name not in constants:
                with suppress(NotMassActionError, ArithmeticError, ValueError):
                    self._meanings[name] = self.expanded(formula)

    def _number(self, formula: Formula) -> float:
        if not names_in(formula) <= self._constants.keys():
            raise NotMassActionError
        return float(evaluate(formula, self._constants))

    def expanded(self, formula: Formula) -> Polynomial:
        if isinstance(formula, str) or formula == TIME:
            if formula not in self._meanings:
                raise NotMassActionError
            return self._meanings[str(formula)]
        if not isinstance(formula, tuple):
            return _constant(formula)
        operation, first, *others = formula
        match operation:
            case "+":
                return reduce(_add, map(self.expanded, formula[1:]))
            case "*":
                return reduce(_multiply, map(self.expanded, formula[1:]))
            case "-":
                terms = self.expanded(first).items()
                return {monomial: _combined("-", -each.value, each.formula) for monomial, each in terms}
            case "/":
                return _multiply(_power(self.expanded(others[0]), -1.0), self.expanded(first))
            case "^":
                return _power(self.expanded(first), self._number(others[0]))
            case "piecewise":
                return self.expanded(first if self._number(others[0]) else others[1])
        return _constant(self._number(formula), formula)


class Term(NamedTuple):
    """A signed rate constant with its formula and factors, and the quantum if they count molecules."""

    rate: float
    formula: Formula
    factors: tuple[str, ...]
    quantum: float


def _falling(factors: tuple[str, ...], quantum: float) -> Polynomial:
    less = (_constant(-quantum * factors[:place].count(name)) for place, name in enumerate(factors))
    return reduce(_multiply, map(_add, map(_concentration, factors), less, strict=True), _constant(1))


def terms(law: Polynomial, volumes: Mapping[str, float]) -> list[Term]:
    """Gathers the monomials of a counting law, such as P² − P, back into one term."""
    for monomial in law:
        if any(n < 0 or n % 1 for _, n in monomial) or sum(n for _, n in monomial) > HIGHEST_ORDER:
            raise NotMassActionError
    collected, left = [], dict(law)
    while left:
        leading = max(left, key=lambda monomial: sum(n for _, n in monomial))
        (rate, formula), factors = left.pop(leading), molecules(leading)
        collected.append(Term(rate, formula, factors, 0.0))
        for quantum in [q for name, n in Counter(factors).items() if n > 1 for q in (1 / volumes[name], 1.0)]:
            lower = _multiply(_falling(factors, quantum), _constant(-rate))
            del lower[leading]
            if all(
                name in left and left[name].value / -each.value > 1 - 1e-12 for name, each in lower.items()
            ):
                collected[-1] = collected[-1]._replace(quantum=quantum)
                left = _add(left, lower)
                break
    return collected
