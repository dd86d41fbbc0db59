"""A network as other tools want it: ids that are legal in SBML and Antimony, and one-way steps of mass action."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stentor.formats.mass_action import REVERSE
from stentor.model.formula import Formula, apply
from stentor.model.network import Network
from stentor.model.notation import written
from stentor.model.parts import Reaction, Side

_RESERVED = frozenset(
    """__main abs acos acosh acot acoth acsc acsch after and arccos arccosh arccot arccoth arccsc arccsch arcsec
    arcsech arcsin arcsinh arctan arctanh area asec asech asin asinh at atan atanh avogadro bernoulli binomial cauchy
    ceil ceiling chisquare compartment const constraint cos cosh cot coth csc csch delay delete deletion divide dna end
    eq equals event exp exponential exponentiale ext extent factorial false floor formula function gamma gene geq gt
    has identity implies import in inf infinity is lambda laplace length leq ln log log10 lognormal lt max maximize min
    minimize minus model module nan neq normal not notanumber notes operator or part pi piecewise plus poisson pow
    power quotient rateof rayleigh reaction rem root sec sech sin sinh species sqr sqrt substance substanceonly tan
    tanh time time_unit times true undef uniform unit var volume xor""".split()  # noqa: SIM905
)


class Constant(NamedTuple):
    """A value that had no name. `order` is the number of concentrations that a rate multiplies, or None for a level."""

    id: str
    value: float
    order: int | None


class Written(NamedTuple):
    """A reaction in the file's ids. `name` is its own id where that had to change."""

    id: str
    name: str
    reactants: Side
    products: Side
    modifiers: list[str]
    law: str
    is_reversible: bool


def _per_volume(formula: Formula, volume: float) -> Formula:
    if isinstance(formula, tuple) and formula[0] == "*" and volume in formula[1:]:
        place = formula.index(volume)
        return apply("*", *formula[1:place], *formula[place + 1 :])
    return apply("/", formula, volume)


class Spelling:
    """A safe, distinct id for everything in a network. Species and parameters choose first, so theirs change least."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._taken = set[str]()
        names = dict.fromkeys((*network.ids, *(each.id for each in network.parameters), *network.assignments))
        self.symbols = {
            name: self._claim(name) for name in sorted(names, key=lambda name: _legal(name) != name)
        }
        self.volumes = {each.compartment: each.volume for each in network.species}
        self.compartments = {name: self._claim(name) for name in self.volumes}
        self.constants: list[Constant] = []
        self.reactions = [each for reaction in network.reactions for each in self._steps(reaction)]
        self.model = self._claim(network.name)
        self.names = {
            each.id: printable(each.name or (each.id if self.symbols[each.id] != each.id else ""))
            for each in network.species
        }

    def text(self, formula: Formula) -> str:
        return written(formula, self.symbols)

    def _claim(self, wanted: str) -> str:
        name = _legal(wanted)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _constant(self, wanted: str, value: float, order: int | None) -> str:
        name = self._claim(wanted)
        self.constants.append(Constant(name, float(value), order))
        # Under a key that no id of the user's can be.
        self.symbols[f"\0{name}"] = name
        return f"\0{name}"

    def _steps(self, reaction: Reaction) -> Iterator[Written]:
        def spelt(members: Side) -> Side:
            return tuple((self.symbols[name], count) for name, count in members)

        first = self._claim(reaction.id)
        # A stochastic simulator needs each direction apart, since their difference has none of their noise.
        for number, step in enumerate(reaction.one_way(REVERSE)):
            name = self._claim(first + REVERSE) if number else first
            others = step.reads.intersection(self._network.ids).difference(
                dict(step.reactants + step.products)
            )
            yield Written(
                name,
                "" if name == step.id else printable(step.id),
                spelt(step.reactants),
                spelt(step.products),
                sorted(self.symbols[each] for each in others),
                self._mass_action(step, name) if step.law is None else self.text(step.law),
                step.law_is_reversible,
            )

    def _mass_action(self, step: Reaction, name: str) -> str:
        """As volume × constant × concentrations, which is the form in which COPASI knows it."""
        factors = step.steps[0].factors
        members = [*factors, *dict(step.reactants + step.products)]
        home = self._network[members[0]] if members else None
        volume = home.volume if home else 1.0
        if step.forward_formula is None:
            constant: Formula = self._constant(f"k_{name}", step.forward / volume, len(factors))
        else:
            constant = _per_volume(step.forward_formula, volume)
        quantum = self._constant(f"q_{name}", step.quantum, None) if step.quantum else 0.0
        law = step.flux(constant, 0.0, quantum)
        if home is None:
            return self.text(law)
        self.symbols["\0"] = self.compartments[home.compartment]
        return self.text(apply("*", "\0", law))


def _legal(name: str) -> str:
    cleaned = re.sub(r"\W", "_", name, flags=re.ASCII)
    if not cleaned or cleaned[0].isdigit():
        return f"_{cleaned}"
    return f"{cleaned}_" if cleaned.lower() in _RESERVED else cleaned


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
