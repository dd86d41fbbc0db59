"""What a designer may say about the networks that a search builds."""

import re
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from stentor.candidates.constraints import Sides, parse_equation
from stentor.support.settings import Settings

type ReactionKind = Literal["autocatalysis", "catalysis", "dimerisation", "bimolecular"]
Level = Annotated[float, Field(ge=0, le=1e15)]
_TERM = r"\s*([1-9]\s*)?[^\W\d]\w*\s*"


def kinds_of(reaction: Sides, reversible: bool) -> set[ReactionKind]:
    left, right = map(Counter, reaction)
    consumed = reaction if reversible else reaction[:1]
    tests: dict[ReactionKind, bool] = {
        "autocatalysis": any(
            left[name] < right[name] or (reversible and left[name] > right[name]) for name in left & right
        ),
        "catalysis": bool(left & right),
        "dimerisation": any(len(set(members)) < len(members) for members in consumed),
        "bimolecular": any(len(members) > 1 for members in consumed),
    }
    return {kind for kind, holds in tests.items() if holds}


class ChemistrySettings(Settings):
    """docs/tasks.md describes each setting. The chemistry that `kind` names may ignore some."""

    kind: str = "aggregate"
    alphabet: int = Field(2, ge=2, le=10)
    max_length: int = Field(4, ge=3, le=32)
    boundary_species: int = Field(1, ge=0, le=20)
    max_species: int = Field(24, ge=1, le=200)
    max_reactions: int = Field(200, ge=1, le=1000)
    rates: tuple[Level, Level] | None = None
    max_initial: Level = 5.0
    dilution: tuple[Level, Level] | None = None
    forbid: tuple[ReactionKind, ...] = ()
    make_inputs: bool = True
    initial: dict[str, Level] = Field(default_factory=dict)
    keep: dict[str, Level | Literal["free"]] = Field(default_factory=dict)
    unread: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    conserve: tuple[str, ...] = ()

    @field_validator("dilution", mode="before")
    @classmethod
    def _one_number_is_a_range(cls, value: object) -> object:
        return (value, value) if isinstance(value, int | float) else value

    @field_validator("forbid", "unread", "unchanged", "conserve", mode="before")
    @classmethod
    def _one_text_is_a_list(cls, value: object) -> object:
        return [each.strip() for each in value.split(",")] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, limits in (("rates", self.rates), ("dilution", self.dilution)):
            if limits and limits[0] > limits[1]:
                raise ValueError(f"{name}: give the lowest value first, got {list(limits)}")
        if self.rates and not self.rates[1]:
            raise ValueError("rates: the highest rate must be above zero")
        if len({parse_equation(equation) for equation in self.keep}) > self.max_reactions:
            raise ValueError("keep: there are more reactions to keep than max_reactions allows")
        if self.conserve and self.dilution:
            raise ValueError("conserve: dilution would drain the total; give one or the other")
        for total in self.conserve:
            if not re.fullmatch(rf"{_TERM}(\+{_TERM})*", total):
                raise ValueError(f"conserve: cannot read the total '{total}'; write it like 'A + 2 B'")
        return self
