"""Polynomials in concentrations, and the mass-action steps that one amounts to."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from stentor.errors import UnsupportedModelError
from stentor.network import HIGHEST_ORDER, molecules

Monomial: TypeAlias = tuple[tuple[str, float], ...]
Polynomial: TypeAlias = dict[Monomial, float]
"""Powers may be negative or fractional on the way, since they may yet cancel."""

_MOST_TERMS = 2000


def constant(value: float) -> Polynomial:
    return {(): float(value)} if value else {}


def value_of(polynomial: Polynomial) -> float | None:
    return polynomial.get((), 0.0) if polynomial.keys() <= {()} else None


def _collect(terms: Iterable[tuple[Monomial, float]]) -> Polynomial:
    totals: Polynomial = {}
    for monomial, coefficient in terms:
        total = totals.get(monomial, 0.0) + coefficient
        totals[monomial] = 0.0 if monomial and abs(total) < 1e-13 * abs(coefficient) else total
    return {monomial: total for monomial, total in totals.items() if total}


def add(first: Polynomial, second: Polynomial) -> Polynomial:
    return _collect([*first.items(), *second.items()])


def _merge(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for name, exponent in second:
        powers[name] = powers.get(name, 0.0) + exponent
    return tuple(sorted((name, exponent) for name, exponent in powers.items() if exponent))


def multiply(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MOST_TERMS:
        raise UnsupportedModelError("a law with too many terms to be mass action")
    return _collect((_merge(a, b), x * y) for a, x in first.items() for b, y in second.items())


def negate(polynomial: Polynomial) -> Polynomial:
    return {monomial: -coefficient for monomial, coefficient in polynomial.items()}


def power(base: Polynomial, exponent: float) -> Polynomial:
    if len(base) <= 1 or not exponent:
        monomial, coefficient = next(iter(base.items()), ((), 0.0))
        return _collect(
            [
                (
                    _merge((), tuple((name, n * exponent) for name, n in monomial)),
                    math.pow(coefficient, exponent),
                )
            ]
        )
    if exponent < 0:
        steep = any(n != 1 for monomial in base for _, n in monomial)
        raise UnsupportedModelError(f"a {'Hill' if steep else 'Michaelis–Menten'}-like law")
    if exponent % 1 or exponent > HIGHEST_ORDER:
        raise UnsupportedModelError(f"a law with a sum raised to the power {exponent:g}")
    result = base
    for _ in range(int(exponent) - 1):
        result = multiply(result, base)
    return result


class Term(NamedTuple):
    """A signed rate constant with its factors, and the quantum if they count molecules."""

    rate: float
    factors: tuple[str, ...]
    quantum: float


def _falling(factors: tuple[str, ...], quantum: float) -> Polynomial:
    result = constant(1)
    for place, name in enumerate(factors):
        result = multiply(
            result, add({((name, 1.0),): 1.0}, constant(-quantum * factors[:place].count(name)))
        )
    return result


def terms(law: Polynomial, volumes: dict[str, float]) -> list[Term]:
    """Gathers the monomials of a counting law, such as P² − P, back into one term."""
    for name, exponent in (factor for monomial in law for factor in monomial):
        if exponent < 0 or exponent % 1 or exponent > HIGHEST_ORDER:
            raise UnsupportedModelError(f"a power law, of order {exponent:g} in {name}")
    found, left = [], dict(law)
    while left:
        leading = max(left, key=lambda monomial: sum(n for _, n in monomial))
        rate, factors = left[leading], molecules(leading)
        term, expansion = Term(rate, factors, 0.0), {leading: 1.0}
        for quantum in [q for name, n in Counter(factors).items() if n > 1 for q in (1 / volumes[name], 1.0)]:
            counted = _falling(factors, quantum)
            if all(
                left.get(monomial, 0.0) / (rate * share) > 1 - 1e-12 for monomial, share in counted.items()
            ):
                term, expansion = Term(rate, factors, quantum), counted
                break
        found.append(term)
        left = add(left, multiply(expansion, constant(-rate)))
        left.pop(leading, None)
    return found
