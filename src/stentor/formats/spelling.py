"""Ids and rate laws as text that is legal in both SBML and Antimony."""

import re
from typing import NamedTuple

from stentor.network import Network, Reaction

_RESERVED = frozenset(
    """abs acos acosh acot acoth acsc acsch after and arccos arccosh arccot arccoth arccsc arccsch arcsec arcsech
    arcsin arcsinh arctan arctanh asec asech asin asinh at atan atanh avogadro bernoulli binomial cauchy ceil
    ceiling chisquare compartment const constraint cos cosh cot coth csc csch delay delete deletion divide dna end
    eq equals event exp exponential exponentiale ext factorial false floor formula function gamma gene geq gt has
    identity implies import in inf infinity is lambda laplace leq ln log log10 lognormal lt max maximize min
    minimize minus model module nan neq normal not notanumber notes operator or part pi piecewise plus poisson pow
    power quotient rateof rayleigh reaction rem root sec sech sin sinh species sqr sqrt substanceonly tan tanh time
    times true undef uniform unit var xor""".split()  # noqa: SIM905
)


class Constant(NamedTuple):
    """`order` is the number of concentrations that a rate multiplies, and None for a concentration."""

    id: str
    value: float
    order: int | None


class Spelling:
    """A safe, distinct id for everything in a network. Species choose first, so theirs change least."""

    def __init__(self, network: Network) -> None:
        self._taken: set[str] = set()
        legal_first = sorted(network.ids, key=lambda name: _legal(name) != name)
        self.species = {name: self._claim(name) for name in legal_first}
        self.volumes = {each.compartment: each.volume for each in network.species}
        self.compartments = {name: self._claim(name) for name in self.volumes}
        self.reactions = {each.id: self._claim(each.id) for each in network.reactions}
        self.model = self._claim(network.name)
        self.constants: list[Constant] = []
        self.laws = {each.id: self._law(each) for each in network.reactions}
        self.names = {
            each.id: printable(each.name or (each.id if self.species[each.id] != each.id else ""))
            for each in network.species
        }

    def _claim(self, wanted: str) -> str:
        name = _legal(wanted)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _constant(self, wanted: str, value: float, order: int | None) -> str:
        self.constants.append(Constant(self._claim(wanted), float(value), order))
        return self.constants[-1].id

    def _law(self, reaction: Reaction) -> str:
        name = self.reactions[reaction.id]
        quantum = self._constant(f"q_{name}", reaction.quantum, None) if reaction.quantum else ""
        terms = []
        for prefix, step in zip(("k", "kr"), reaction.steps[: 1 + bool(reaction.reverse)], strict=False):
            factors = [self._constant(f"{prefix}_{name}", step.rate, len(step.factors))]
            for place, species in enumerate(step.factors):
                less = f" - {quantum}" * step.factors[:place].count(species) if quantum else ""
                factors.append(f"({self.species[species]}{less})" if less else self.species[species])
            terms.append("*".join(factors))
        return " - ".join(terms)


def _legal(name: str) -> str:
    cleaned = re.sub(r"\W", "_", name, flags=re.ASCII)
    if not cleaned or cleaned[0].isdigit():
        return f"_{cleaned}"
    return f"{cleaned}_" if cleaned.lower() in _RESERVED else cleaned


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
