"""The motifs of the paper's Figure 11, the census of mechanisms, and connection density."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

import pandas as pd

from stentor.model.network import Network
from stentor.model.parts import molecules

_PORTS = ("S", "C", "O")
_LEAST_SHARE = 0.01
"""A direction counts if its rate constant is at least this share of the other's."""

MOTIFS = {
    "two memories": "S + LTM → O + STM, then C + STM → LTM",
    "restored memory": "S + memory → O, with C restoring the memory",
    "lingering stimulus": "S + C → memory, where S lingers and C does not",
}


class Motif(NamedTuple):
    name: str
    species: dict[str, str]
    reactions: tuple[str, ...]


class _Arrow(NamedTuple):
    reaction: str
    consumes: tuple[str, ...]
    makes: tuple[str, ...]


def _arrows(network: Network) -> Iterator[_Arrow]:
    for each in network.conversions:
        left, right = molecules(each.reactants), molecules(each.products)
        if each.law is not None:
            yield _Arrow(each.id, left, right)
        if each.law_is_reversible:
            yield _Arrow(each.id, right, left)
        for rate, other, sides in (
            (each.forward, each.reverse, (left, right)),
            (each.reverse, each.forward, (right, left)),
        ):
            if rate and rate >= _LEAST_SHARE * other:
                yield _Arrow(each.id, *sides)


def _partner(arrow: _Arrow, species: str) -> str | None:
    """What `species` reacts with, where the arrow consumes it and one other."""
    if len(arrow.consumes) != 2 or arrow.consumes.count(species) != 1:
        return None
    return arrow.consumes[1 - arrow.consumes.index(species)]


def find_motifs(network: Network, stimulus: str = "S", control: str = "C", output: str = "O") -> list[Motif]:
    """By structure and decay rates alone, so prune first: an idle reaction can complete a motif."""
    ports = {stimulus, control, output}
    network.require_readable(ports)
    arrows = list(_arrows(network))
    motifs = []
    for reading in arrows:
        memory = _partner(reading, stimulus)
        if memory is None or memory in ports or output not in reading.makes or memory in reading.makes:
            continue
        for writing in arrows:
            if control not in writing.consumes or memory not in writing.makes or memory in writing.consumes:
                continue
            trace = _partner(writing, control)
            used = (reading.reaction, writing.reaction)
            if trace in reading.makes and trace not in ports:
                motifs.append(Motif("two memories", {"LTM": memory, "STM": str(trace)}, used))
            elif reading.makes == (output,) and stimulus not in writing.consumes:
                motifs.append(Motif("restored memory", {"memory": memory}, used))
    decay = {
        name: sum(each.forward for each in network.reactions if each.is_decay and name in each.species)
        for name in (stimulus, control)
    }
    for writing in arrows:
        if _partner(writing, stimulus) == control and 2 * decay[stimulus] < decay[control]:
            for memory in dict.fromkeys(name for name in writing.makes if name not in ports):
                if any(memory in each.consumes and output in each.makes for each in arrows):
                    motifs.append(Motif("lingering stimulus", {"memory": memory}, (writing.reaction,)))
    return motifs


def has_output_as_trace(network: Network, stimulus: str = "S", control: str = "C", output: str = "O") -> bool:
    """The two-memory motif with the output as its short-term memory: S + LTM → O, then C + O → LTM."""
    arrows = list(_arrows(network))
    read = {_partner(each, stimulus) for each in arrows if output in each.makes} - {stimulus, control, output}
    return any(_partner(each, control) == output and read.intersection(each.makes) for each in arrows)


def fingerprint(network: Network, ports: Iterable[str] = _PORTS) -> str:
    """Equal for networks that differ only in their rates and in the names of species other than the ports.

    It refines each species' colour from its reactions' colours (Weisfeiler–Leman).
    """

    def digest(value: object) -> str:
        return sha256(repr(value).encode()).hexdigest()[:12]

    reactions = [
        (molecules(each.reactants), molecules(each.products), bool(each.reverse))
        for each in network.conversions
    ]
    colour = {name: name if name in ports else "" for name in network.ids}
    coloured: list[str] = []
    for _ in range(len(reactions) + 1):
        sides = [
            [sorted(colour[name] for name in members) for members in reaction[:2]] for reaction in reactions
        ]
        coloured = [
            digest(sorted(pair) if reaction[2] else pair)
            for pair, reaction in zip(sides, reactions, strict=True)
        ]
        seen: dict[str, list[object]] = {name: [] for name in colour}
        for reaction, pair, whole in zip(reactions, sides, coloured, strict=True):
            for members, own in zip(reaction[:2], pair, strict=True):
                for name in members:
                    seen[name].append((whole, own))
        colour = {name: digest((colour[name], sorted(map(repr, seen[name])))) for name in colour}
    return digest(sorted(coloured))


def census(cores: Iterable[Network]) -> pd.DataFrame:
    """One row for each distinct mechanism among pruned networks, the commonest first."""
    groups: dict[str, list[Network]] = {}
    for core in cores:
        groups.setdefault(fingerprint(core), []).append(core)
    rows = [
        {
            "networks": len(group),
            "reactions": len(group[0].conversions),
            "motifs": ", ".join(
                sorted({m.name for core in group if {*_PORTS} <= {*core.ids} for m in find_motifs(core)})
            ),
            "example": "; ".join(each.equation() for each in group[0].conversions),
        }
        for group in sorted(groups.values(), key=lambda group: (-len(group), len(group[0].conversions)))
    ]
    return pd.DataFrame(rows, columns=["networks", "reactions", "motifs", "example"])


def density_of(reactions: Iterable[Iterable[str]]) -> float:
    degrees = Counter(name for members in reactions for name in set(members))
    return degrees.total() / len(degrees) if degrees else 0.0


def connection_density(network: Network) -> float:
    """The mean number of reactions that a species takes part in, among species that take part in any."""
    return density_of(each.species for each in network.conversions)
