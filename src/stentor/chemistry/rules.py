"""What a chemistry allows: kinds of reaction, ranges, and a designer's constraints."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, field_validator, model_validator

from stentor.errors import StentorError
from stentor.model.parts import Reaction, molecules
from stentor.support.settings import Settings

Members: TypeAlias = tuple[str, ...]
Sides: TypeAlias = tuple[Members, Members]
"""A reaction as its two sorted sides, with one entry for each molecule."""

Kind: TypeAlias = Literal["autocatalysis", "catalysis", "dimerisation", "bimolecular"]
Level = Annotated[float, Field(ge=0, le=1e15)]

POTENTIAL, INITIAL, DECAY, INFLOW = range(4)
"""A species' parameters, in the order that genomes store them."""

MOST_POTENTIAL, MOST_DECAY, MOST_INFLOW = 7.5, 10.0, 5.0


def parse_equation(text: str) -> Sides:
    """'2 A + B -> C' as (('A', 'A', 'B'), ('C',))."""
    halves = re.split(r"<->|<=>|->|=>|→|⇌", text)
    terms = [[term.strip() for term in half.split("+") if term.strip(" ∅")] for half in halves]
    matches = [[re.fullmatch(r"(?:([1-9])\s*)?(\S+)", term) for term in half] for half in terms]
    if len(halves) != 2 or not all(map(all, matches)):
        raise ValueError(f"cannot read the reaction '{text}'; write it like 'A + B -> 2 C'")
    left, right = (tuple(sorted(m[2] for m in half if m for _ in range(int(m[1] or 1)))) for half in matches)
    return left, right


def kinds_of(reaction: Sides, reversible: bool) -> set[Kind]:
    left, right = map(Counter, reaction)
    consumed = reaction if reversible else reaction[:1]
    found: dict[Kind, bool] = {
        "autocatalysis": any(
            left[name] < right[name] or (reversible and left[name] > right[name]) for name in left & right
        ),
        "catalysis": bool(left & right),
        "dimerisation": any(len(set(members)) < len(members) for members in consumed),
        "bimolecular": any(len(members) > 1 for members in consumed),
    }
    return {kind for kind, holds in found.items() if holds}


class Chemistry(Settings):
    """Which networks a search may build. docs/tasks.md describes each setting."""

    kind: Literal["aggregate", "rearrangement", "polymer", "open"] = "aggregate"
    alphabet: int = Field(2, ge=2, le=10)
    max_length: int = Field(4, ge=3, le=32)
    boundary_species: int = Field(1, ge=0, le=20)
    max_species: int = Field(24, ge=1, le=200)
    max_reactions: int = Field(200, ge=1, le=1000)
    rates: tuple[Level, Level] | None = None
    max_initial: Level = 5.0
    dilution: tuple[Level, Level] | None = None
    forbid: tuple[Kind, ...] = ()
    make_inputs: bool = True
    initial: dict[str, Level] = Field(default_factory=dict)
    keep: dict[str, Level | Literal["free"]] = Field(default_factory=dict)

    @field_validator("dilution", mode="before")
    @classmethod
    def _one_number_is_a_range(cls, value: object) -> object:
        return (value, value) if isinstance(value, int | float) else value

    @field_validator("forbid", mode="before")
    @classmethod
    def _one_kind_is_a_list(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, limits in (("rates", self.rates), ("dilution", self.dilution)):
            if limits and limits[0] > limits[1]:
                raise ValueError(f"{name}: give the lowest value first, got {list(limits)}")
        if not self.rate_range[1]:
            raise ValueError("rates: the highest rate must be above zero")
        if len({parse_equation(equation) for equation in self.keep}) > self.max_reactions:
            raise ValueError("keep: there are more reactions to keep than max_reactions allows")
        return self

    @property
    def has_formulas(self) -> bool:
        return self.kind != "open"

    @property
    def rate_range(self) -> tuple[float, float]:
        return self.rates or ((0.0, 60.0) if self.has_formulas else (0.01, 100.0))

    def brisk_rate(self, reaction: Sides) -> float:
        """The top of the range, scaled so that reactions of either order are equally fast at a typical level."""
        level = 1.0 if self.has_formulas else self.max_initial / 5 or 1.0
        return self.rate_range[1] * min(1.0, level) * level ** (1 - min(2, max(1, len(reaction[0]))))


@dataclass(frozen=True, eq=False)
class Rules:
    """A chemistry applied to a task's inputs and outputs.

    A genome lists its `ports` first. In a chemistry with formulas the food follows, and in the open one the
    boundary species. Inputs in `held` change only when they are dosed.
    """

    chemistry: Chemistry
    ports: tuple[str, ...]
    outputs: tuple[str, ...]
    held: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        needed = (
            len(self.ports) + 1 if self.chemistry.has_formulas else len(self.required) - len(self.boundary)
        )
        if needed > self.chemistry.max_species:
            raise StentorError(
                f"max_species: this task needs at least {needed}, got {self.chemistry.max_species}"
            )

    @cached_property
    def kept(self) -> dict[Sides, float | None]:
        """The reactions that must stay, by species id, each with its rate where that must stay too."""
        keep = self.chemistry.keep
        return {
            self.canonical(parse_equation(text)): None if rate == "free" else rate
            for text, rate in keep.items()
        }

    @cached_property
    def boundary(self) -> tuple[str, ...]:
        count = 0 if self.chemistry.has_formulas else self.chemistry.boundary_species
        names = (f"B{number}" for number in range(1, count + len(self.ports) + 1))
        return tuple(name for name in names if name not in self.ports)[:count]

    @cached_property
    def required(self) -> tuple[str, ...]:
        """The species that every genome of the open chemistry has."""
        in_kept = (name for reaction in self.kept for members in reaction for name in members)
        return tuple(dict.fromkeys((*self.ports, *self.boundary, *self.chemistry.initial, *in_kept)))

    @property
    def roles(self) -> int:
        """How many leading species a genome may not lose."""
        return len(self.ports) + 1 if self.chemistry.has_formulas else len(self.required)

    def canonical(self, reaction: Sides) -> Sides:
        """One spelling for each reaction. A reversible one has no direction of its own."""
        left, right = tuple(sorted(reaction[0])), tuple(sorted(reaction[1]))
        return (right, left) if self.chemistry.has_formulas and right < left else (left, right)

    def sides_of(self, reaction: Reaction) -> Sides:
        return self.canonical((molecules(reaction.reactants), molecules(reaction.products)))

    @cached_property
    def never_made(self) -> frozenset[str]:
        """The ids of the inputs that only a dose may raise."""
        return frozenset(() if self.chemistry.make_inputs else self.ports).difference(self.outputs, self.held)

    def permits(self, reaction: Sides) -> bool:
        """A reversible reaction that would make an input is permitted, and runs only the other way."""
        if reaction[0] == reaction[1]:
            return False
        if not self.chemistry.has_formulas and any(
            reaction[1].count(name) > reaction[0].count(name) for name in self.never_made
        ):
            return False
        forbid = self.chemistry.forbid
        return not forbid or not kinds_of(reaction, self.chemistry.has_formulas).intersection(forbid)
