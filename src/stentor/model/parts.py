"""What a network is made of: species, parameters, rules and reactions."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from stentor.errors import StentorError
from stentor.model.formula import Formula, apply, checked, minus, names_in
from stentor.model.notation import written

HIGHEST_ORDER = 32

type Side = tuple[tuple[str, float], ...]
"""Species ids with their stoichiometries."""


def side(*ids: str) -> Side:
    """`side("A", "A", "B")` is 2 A + B."""
    return tuple((species, float(count)) for species, count in Counter(ids).items())


def molecules(members: Side) -> tuple[str, ...]:
    """The inverse of `side`, sorted."""
    return tuple(sorted(species for species, count in members for _ in range(round(count))))


def _require_size(what: str, value: float) -> None:
    if not 0 <= value < math.inf:
        fault = "negative" if value < 0 else "not a finite number"
        raise StentorError(f"{what} is {fault} ({value}); give zero or more")


@dataclass(frozen=True)
class Species:
    """`initial` is a concentration. Reactions do not change a boundary species.

    Only one with a rate rule, such as a voltage, may start below zero.
    """

    id: str
    initial: float = 0.0
    name: str = ""
    boundary: bool = False
    volume: float = 1.0
    compartment: str = "cell"

    def __post_init__(self) -> None:
        _require_size(f"the initial concentration of {self.id}", abs(self.initial))
        if not 0 < self.volume < math.inf:
            raise StentorError(f"the volume that holds {self.id} is {self.volume}; give more than zero")


@dataclass(frozen=True)
class Parameter:
    """A named number. One with a rate rule starts at `value`, and then changes."""

    id: str
    value: float

    def __post_init__(self) -> None:
        if math.isnan(self.value):
            raise StentorError(f"{self.id} has no value; give it one")


@dataclass(frozen=True)
class Rule:
    """The variable always equals the formula or, with `is_rate`, changes at that rate.

    It may be a species, whose concentration is then meant. Otherwise a rate rule is for a parameter, and an
    assignment brings in a new name, such as that of an observable.
    """

    variable: str
    formula: Formula
    is_rate: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "formula", checked(self.formula))

    def __str__(self) -> str:
        subject = f"d{self.variable}/dt" if self.is_rate else self.variable
        return f"{subject} = {written(self.formula, digits=4)}"


@dataclass(frozen=True)
class Step:
    """One direction of a reaction: its flux is `rate` times the concentrations of `factors`."""

    rate: float
    factors: tuple[str, ...]
    changes: Side


@dataclass(frozen=True)
class Reaction:
    """Flux, in amount per time, is forward × reactants' concentrations − reverse × products'.

    `forward_factors` and `reverse_factors` replace the reactants and products in that law, for catalysts
    and for orders that differ from the stoichiometry. With a `quantum` q, a repeated factor counts as
    A·(A − q)·(A − 2q)…, as in laws written for molecule counts. `forward_formula` and `reverse_formula` say how
    the rate constants follow from the network's parameters.

    A reaction that is not mass action has a `law` for its flux, and no rate constants. If that
    `law_is_reversible`, a stochastic run takes what it subtracts to be the rate of the reverse step.
    """

    id: str
    reactants: Side
    products: Side
    forward: float = 0.0
    reverse: float = 0.0
    forward_factors: tuple[str, ...] | None = None
    reverse_factors: tuple[str, ...] | None = None
    quantum: float = 0.0
    forward_formula: Formula | None = None
    reverse_formula: Formula | None = None
    law: Formula | None = None
    law_is_reversible: bool = False

    def __post_init__(self) -> None:
        for name in ("forward_formula", "reverse_formula", "law"):
            if (formula := getattr(self, name)) is not None:
                object.__setattr__(self, name, checked(formula))
        if self.law is not None and (self.forward or self.reverse):
            raise StentorError(f"reaction {self.id} has a law and a rate constant; give one or the other")
        _require_size(f"the rate constant of reaction {self.id}", self.forward)
        _require_size(f"the reverse rate constant of reaction {self.id}", self.reverse)
        _require_size(f"the quantum of reaction {self.id}", self.quantum)
        for _, count in self.reactants + self.products:
            _require_size(f"a stoichiometry of reaction {self.id}", count)
        for rate, members, factors in self._directions():
            order = sum(count for _, count in members) if factors is None else len(factors)
            fractional = factors is None and any(count != round(count) for _, count in members)
            if rate and (order > HIGHEST_ORDER or fractional):
                raise StentorError(
                    f"reaction {self.id} needs whole orders that sum to {HIGHEST_ORDER} at most"
                )

    def _directions(self) -> Iterator[tuple[float, Side, tuple[str, ...] | None]]:
        yield self.forward, self.reactants, self.forward_factors
        yield self.reverse, self.products, self.reverse_factors

    @cached_property
    def steps(self) -> tuple[Step, Step]:
        """The forward and the reverse step. One with a rate of zero has no factors."""
        net: dict[str, float] = {}
        for sign, members in ((-1, self.reactants), (1, self.products)):
            for species, count in members:
                net[species] = net.get(species, 0.0) + sign * count
        forward, reverse = (
            Step(
                rate,
                () if not rate else molecules(members) if factors is None else tuple(sorted(factors)),
                tuple((species, sign * change) for species, change in net.items() if change),
            )
            for sign, (rate, members, factors) in zip((1, -1), self._directions(), strict=True)
        )
        return forward, reverse

    @property
    def changes(self) -> Side:
        return self.steps[0].changes

    @property
    def species(self) -> set[str]:
        """Its reactants, products and factors. A law may read others too."""
        named = {species for species, _ in self.reactants + self.products}
        return named.union(self.forward_factors or (), self.reverse_factors or ())

    @cached_property
    def reads(self) -> set[Any]:
        """The names on which its flux depends, but for those in its rate constants' formulas."""
        return (
            {name for step in self.steps for name in step.factors} if self.law is None else names_in(self.law)
        )

    @property
    def is_decay(self) -> bool:
        lone = len(self.reactants) == 1 and self.reactants[0][1] == 1 and not self.products
        return lone and not self.reverse and self.forward_factors is None and self.law is None

    @property
    def is_inflow(self) -> bool:
        lone = len(self.products) == 1 and self.products[0][1] == 1 and not self.reactants
        return lone and not self.reverse and not self.forward_factors and self.law is None

    def equation(self, names: Mapping[str, str] | None = None) -> str:
        def spelt(members: Side) -> str:
            terms = [
                (f"{n:g} " if n != 1 else "") + (names or {}).get(species, species) for species, n in members
            ]
            return " + ".join(terms) or "∅"

        arrow = "⇌" if self.reverse or self.law_is_reversible else "→"
        return f"{spelt(self.reactants)} {arrow} {spelt(self.products)}"

    def effective(self, levels: Mapping[str, float]) -> Reaction:
        """The same flux, with species that stay at these levels taken into the rate constants."""
        if self.quantum or self.law is not None or self.species.isdisjoint(levels):
            return self

        def without(factors: tuple[str, ...] | None) -> tuple[str, ...] | None:
            return factors and tuple(name for name in factors if name not in levels)

        forward, reverse = (
            step.rate * math.prod(levels.get(name, 1) for name in step.factors) for step in self.steps
        )
        reactants, products = (
            tuple(each for each in members if each[0] not in levels)
            for members in (self.reactants, self.products)
        )
        return Reaction(
            self.id,
            reactants,
            products,
            forward,
            reverse,
            without(self.forward_factors),
            without(self.reverse_factors),
        )

    @property
    def constants(self) -> str:
        return f"{self.forward:.4g}" + (f", back {self.reverse:.4g}" if self.reverse else "")

    @property
    def kinetics(self) -> str:
        """Its rate constants or, where the equation does not show the rest, its whole law."""
        if self.law is None and self.forward_factors is None and self.reverse_factors is None:
            return f"k = {self.constants}"
        return f"rate = {written(self.flux(self.forward, self.reverse, self.quantum), digits=4)}"

    def one_way(self, suffix: str) -> Iterator[Reaction]:
        """Each direction as a reaction of its own. The id of the reverse one gains the suffix."""
        yield replace(self, reverse=0.0, reverse_factors=None, reverse_formula=None)
        if self.reverse:
            yield Reaction(
                self.id + suffix,
                self.products,
                self.reactants,
                self.reverse,
                forward_factors=self.reverse_factors,
                quantum=self.quantum,
                forward_formula=self.reverse_formula,
            )

    def as_law(self) -> Reaction:
        """The same flux, written out with the parameters behind its rate constants."""
        forward = self.forward if self.forward_formula is None else self.forward_formula
        reverse = self.reverse if self.reverse_formula is None else self.reverse_formula
        return Reaction(self.id, self.reactants, self.products, law=self.flux(forward, reverse, self.quantum))

    def flux(self, forward: Formula, reverse: Formula, quantum: Formula) -> Formula:
        """The law, with these standing for the constants of mass action."""
        if self.law is not None:
            return self.law
        terms = []
        for constant, step in zip((forward, reverse), self.steps, strict=True):
            factors = [
                apply("+", name, *[apply("-", quantum)] * step.factors[:place].count(name))
                if self.quantum
                else name
                for place, name in enumerate(step.factors)
            ]
            terms.append(apply("*", constant, *factors))
        return minus(*terms) if self.reverse else terms[0]
