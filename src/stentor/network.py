"""Species and mass-action reactions. Immutable, and the same whether evolved, typed or imported."""

import html
import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

from stentor.errors import StentorError, unknown

MOST_SPECIES = 1000
MOST_REACTIONS = 10_000
HIGHEST_ORDER = 32

CONCENTRATION_UNITS = {"M": 0, "mM": -3, "uM": -6, "µM": -6, "μM": -6, "nM": -9, "pM": -12, "fM": -15}
"""As powers of ten."""
TIME_UNITS = {
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("s", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
}
"""In seconds."""

Side: TypeAlias = tuple[tuple[str, float], ...]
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
    """`initial` is a concentration. Reactions do not change a boundary species."""

    id: str
    initial: float = 0.0
    name: str = ""
    boundary: bool = False
    volume: float = 1.0
    compartment: str = "cell"

    def __post_init__(self) -> None:
        _require_size(f"the initial concentration of {self.id}", self.initial)
        if not 0 < self.volume < math.inf:
            raise StentorError(f"the volume that holds {self.id} is {self.volume}; give more than zero")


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
    A·(A − q)·(A − 2q)…, as in laws written for molecule counts.
    """

    id: str
    reactants: Side
    products: Side
    forward: float
    reverse: float = 0.0
    forward_factors: tuple[str, ...] | None = None
    reverse_factors: tuple[str, ...] | None = None
    quantum: float = 0.0

    def __post_init__(self) -> None:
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
    def species(self) -> set[str]:
        named = {species for species, _ in self.reactants + self.products}
        return named.union(self.forward_factors or (), self.reverse_factors or ())

    @property
    def is_decay(self) -> bool:
        lone = len(self.reactants) == 1 and self.reactants[0][1] == 1 and not self.products
        return lone and not self.reverse and self.forward_factors is None

    @property
    def is_inflow(self) -> bool:
        lone = len(self.products) == 1 and self.products[0][1] == 1 and not self.reactants
        return lone and not self.reverse and not self.forward_factors

    def equation(self, names: Mapping[str, str] | None = None) -> str:
        def written(members: Side) -> str:
            terms = [f"{n:g} " * (n != 1) + (names or {}).get(species, species) for species, n in members]
            return " + ".join(terms) or "∅"

        return f"{written(self.reactants)} {'⇌' if self.reverse else '→'} {written(self.products)}"

    def effective(self, levels: Mapping[str, float]) -> "Reaction":
        """The same flux, with species that stay at these levels taken into the rate constants."""
        if self.quantum or self.species.isdisjoint(levels):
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


@dataclass(frozen=True)
class Units:
    """What the numbers mean. Empty where the user has not said."""

    concentration: str = ""
    time: str = ""

    def __post_init__(self) -> None:
        for kind, known in (("concentration", CONCENTRATION_UNITS), ("time", TIME_UNITS)):
            if (unit := getattr(self, kind)) and unit not in known:
                raise unknown(f"unit of {kind}", unit, known)


@dataclass(frozen=True)
class Network:
    """Decay and inflow are reactions like any other. `genome` is JSON that the chemistry layer writes."""

    species: tuple[Species, ...]
    reactions: tuple[Reaction, ...]
    name: str = "network"
    units: Units = Units()
    genome: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        require_within_limits(len(self.species), len(self.reactions))
        for kind, members in (("species", self.species), ("reactions", self.reactions)):
            for name, count in Counter(member.id for member in members).items():
                if count > 1:
                    raise StentorError(f"{count} {kind} have the id '{name}'; give each its own")
        for reaction in self.reactions:
            for name in reaction.species:
                self.index(name)
        volumes = {(each.compartment, each.volume) for each in self.species}
        if len(volumes) > len(dict(volumes)):
            raise StentorError(
                "species of one compartment have different volumes; name a compartment for each"
            )

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(species.id for species in self.species)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.ids)}

    def index(self, species: str) -> int:
        if species not in self._indices:
            raise unknown("species", species, self.ids)
        return self._indices[species]

    def __getitem__(self, species: str) -> Species:
        return self.species[self.index(species)]

    @property
    def conversions(self) -> tuple[Reaction, ...]:
        """The reactions that are neither decay nor inflow: what 'size' counts."""
        return tuple(each for each in self.reactions if not (each.is_decay or each.is_inflow))

    @property
    def steps(self) -> tuple[Step, ...]:
        """Every one-way step that can fire, decay and inflow included."""
        return tuple(step for reaction in self.reactions for step in reaction.steps if step.rate)

    @property
    def size_in_words(self) -> str:
        count = len(self.conversions)
        return (
            f"{count} reaction{'s' * (count != 1)} ({len(self.steps)} one-way steps, with decay and inflow)"
        )

    def acting_on(self, outputs: Iterable[str]) -> list[str]:
        """The outputs, and the species that can change them."""
        free = {each.id for each in self.species if not each.boundary}
        links = [(step.factors, free.intersection(dict(step.changes))) for step in self.steps]
        found = upstream(links, outputs)
        return [name for name in self.ids if name in found]

    def with_reactions(self, reactions: tuple[Reaction, ...]) -> Self:
        return replace(self, reactions=reactions, genome="")

    def as_shown(self, reactions: Iterable[Reaction], ports: Collection[str]) -> list[Reaction]:
        """With effective rates, and ∅ for each boundary species that is not one of a task's ports."""
        levels = {each.id: each.initial for each in self.species if each.boundary and each.id not in ports}
        return [each.effective(levels) for each in reactions]

    def __str__(self) -> str:
        # Only an evolved network knows its ports. In any other, a boundary species may be an input.
        try:
            ports = json.loads(self.genome)["ports"]
        except (ValueError, KeyError, TypeError):
            ports = self.ids
        shown = self.as_shown(self.reactions, ports)
        width = max((len(each.equation()) for each in shown), default=0)
        return "\n".join(f"{each.equation():<{width}}   k = {each.constants}" for each in shown)

    def _repr_html_(self) -> str:
        size = f"{len(self.species)} species, {self.size_in_words}"
        return f"<b>{html.escape(self.name)}</b>: {size}<pre>{html.escape(str(self))}</pre>"


def upstream(links: Iterable[tuple[Collection[str], Collection[str]]], ends: Iterable[str]) -> set[str]:
    """The ends and all that lead to them, where each link is some causes and their effects."""
    causes: dict[str, set[str]] = {}
    for sources, effects in links:
        for effect in effects:
            causes.setdefault(effect, set()).update(sources)
    found, waiting = set(ends), list(ends)
    while waiting:
        new = causes.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def require_within_limits(species: int, reactions: int) -> None:
    if species > MOST_SPECIES or reactions > MOST_REACTIONS:
        size = f"{species:,} species" if species > MOST_SPECIES else f"{reactions:,} reactions"
        raise StentorError(
            f"the model has {size}; the limit is {MOST_SPECIES:,} species and {MOST_REACTIONS:,} reactions"
        )
