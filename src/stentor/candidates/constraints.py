"""What must stay when a network is fitted or pruned."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from stentor.model.network import Network
from stentor.model.parts import Reaction, molecules

type Members = tuple[str, ...]


type Sides = tuple[Members, Members]
"""A reaction as its two sorted sides, with one entry for each molecule."""


def parse_equation(text: str) -> Sides:
    """'2 A + B -> C' as (('A', 'A', 'B'), ('C',))."""
    halves = re.split(r"<->|<=>|->|=>|→|⇌", text)
    terms = [[term.strip() for term in half.split("+") if term.strip(" ∅")] for half in halves]
    matches = [[re.fullmatch(r"(?:([1-9])\s*)?(\S+)", term) for term in half] for half in terms]
    if len(halves) != 2 or not all(map(all, matches)):
        raise ValueError(f"cannot read the reaction '{text}'; write it like 'A + B -> 2 C'")
    left, right = (tuple(sorted(m[2] for m in half if m for _ in range(int(m[1] or 1)))) for half in matches)
    return left, right


def sides_of(reaction: Reaction) -> Sides:
    return molecules(reaction.reactants), molecules(reaction.products)


def spellings_of(reaction: Reaction, network: Network) -> set[Sides]:
    """As it is written, and each of its steps with all that its rate depends on as reactants."""
    steps = [each for each in reaction.steps if each.rate]
    in_full = {(each.factors, molecules(tuple(network.left_after(each).items()))) for each in steps}
    return {sides_of(reaction), *in_full}


def spellings_in(network: Network) -> set[Sides]:
    return set().union(*(spellings_of(each, network) for each in network.reactions))


class Constraints(NamedTuple):
    """`kept` holds the reactions that must stay, each with its rate where that must stay too."""

    ports: tuple[str, ...]
    kept: Mapping[Sides, float | None]

    def keeps(self, reaction: Reaction, network: Network) -> bool:
        return bool(self.kept) and not spellings_of(reaction, network).isdisjoint(self.kept)

    def fixes_rate_of(self, reaction: Reaction, network: Network) -> bool:
        spellings = spellings_of(reaction, network) if self.kept else ()
        return any(self.kept.get(each) is not None for each in spellings)


def kept_reactions(keep: Mapping[str, float | Literal["free"]]) -> dict[Sides, float | None]:
    return {parse_equation(text): None if rate == "free" else rate for text, rate in keep.items()}
