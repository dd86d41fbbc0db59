"""Making a user's network tunable: through its genome if it has one, and as it stands otherwise."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from stentor.candidates.by_parameters import ByParameters
from stentor.candidates.candidate import WIDEST_CHANGE, Candidate, Knobs
from stentor.chemistry.genome import Draft, Genome, rules_from_data
from stentor.chemistry.rules import Chemistry, Rules, Sides
from stentor.engine.network_tables import Tables, tables_of
from stentor.engine.wiring import Wiring
from stentor.errors import StentorError, UnsupportedModelError
from stentor.model.network import Network
from stentor.model.parts import Reaction, molecules
from stentor.support.arrays import Floats


def genome_of(network: Network) -> Genome | None:
    """The network's genome, unless it has none or has been edited since."""
    try:
        data = json.loads(network.genome)
        genome = Genome.from_data(data, rules_from_data(data))
        expressed = genome.network()
    except (ValueError, KeyError, TypeError, IndexError, StentorError):
        return None

    def outline(each: Network) -> tuple[object, list[float]]:
        rates = [rate for reaction in each.reactions for rate in (reaction.forward, reaction.reverse)]
        return (each.species, [replace(reaction, forward=0, reverse=0) for reaction in each.reactions]), rates

    (shape, rates), (own_shape, own_rates) = outline(expressed), outline(network)
    # Processors differ in the last digit of exp.
    return genome if shape == own_shape and np.allclose(rates, own_rates, rtol=1e-12, atol=0) else None


def starting_genome(network: Network, rules: Rules) -> Genome:
    """The network as a genome under these rules, with the same dynamics."""
    chemistry = rules.chemistry
    if not network.is_mass_action:
        raise UnsupportedModelError(
            "a search can start only from mass action, and this model has other laws or rules"
        )
    for port in rules.ports:
        network.index(port)
    if chemistry.has_formulas:
        own = genome_of(network)
        if (
            own is None
            or own.structure.rules.chemistry.kind != chemistry.kind
            or own.structure.rules.ports != rules.ports
        ):
            raise StentorError(
                f"the model has no genome of the {chemistry.kind} chemistry; use the open chemistry"
            )
        draft = replace(own.draft(), rules=rules)
    else:
        draft = _open_draft(network, rules)
    genome = draft.genome()
    if not genome.structure.is_allowed or not all(map(rules.permits, draft.rates)):
        raise StentorError(
            "the starting model breaks the chemistry's limits on size, forbid or keep; widen them"
        )
    lower, upper = genome.structure.limits
    if (~np.isclose(genome.values, draft.values, atol=0) & (lower < upper)).any():
        raise StentorError(
            "the starting model has values outside the chemistry's ranges; widen rates or max_initial"
        )
    return genome


def room_for(network: Network, chemistry: Chemistry, inputs: Sequence[str]) -> dict[str, Any]:
    """The least change to an open chemistry that admits this network as it is."""
    made = {name for step in network.steps for name, change in step.changes if change > 0}
    made.update(each.id for each in network.species if each.initial)
    rates = [*chemistry.rate_range, *(step.rate for step in network.steps)]
    return {
        "make_inputs": chemistry.make_inputs or not made.isdisjoint(inputs),
        "rates": (min(rates), max(rates)),
        "max_initial": max(chemistry.max_initial, *(each.initial for each in network.species)),
        "max_species": max(chemistry.max_species, len(network.species)),
        "max_reactions": max(chemistry.max_reactions, len(network.steps)),
        "initial": {each.id: each.initial for each in network.species if each.boundary} | chemistry.initial,
    }


def _open_draft(network: Network, rules: Rules) -> Draft:
    species = {name: [0.0, 1.0, 0.0, 0.0] for name in rules.required}
    species |= {each.id: [0.0, each.initial, 0.0, 0.0] for each in network.species}
    rates: dict[Sides, float] = {}
    if any(each.volume != 1 for each in network.species):
        raise StentorError("cannot evolve from a model with volumes other than 1; refine it instead")
    for reaction in network.reactions:
        for step in reaction.steps:
            after = {name: float(step.factors.count(name)) for name in step.factors}
            for name, change in step.changes:
                after[name] = after.get(name, 0.0) + change
            if step.rate and (reaction.quantum or any(count < 0 or count % 1 for count in after.values())):
                raise StentorError(
                    f"cannot evolve from reaction {reaction.id}, whose law is not "
                    "its stoichiometry; refine the model instead"
                )
            if step.rate and step.changes:
                sides = (step.factors, molecules(tuple(after.items())))
                rates[sides] = rates.get(sides, 0.0) + step.rate
    return Draft(rules, species, rates)


@dataclass(frozen=True, eq=False)
class GivenNetwork:
    """A network with no genome. Its values are logarithms of factors on its rates.

    There is one for each reaction's speed and one for each species' potential, so a fit moves equilibria
    without breaking detailed balance. Initial concentrations stay as given.
    """

    base: Network
    rules: Rules
    values: Floats

    @classmethod
    def of(cls, network: Network, rules: Rules) -> Self:
        return cls(network, rules, np.zeros(len(network.conversions) + 3 * len(network.species)))

    @cached_property
    def _tables(self) -> Tables:
        return tables_of(self.base, self.rules.ports, np.float32)

    @cached_property
    def _effects(self) -> Floats:
        """The logarithm of each constant's factor is this matrix times the values."""
        count, species = len(self.base.conversions), len(self.base.species)
        effects = np.zeros((2 * count + 3 * species, len(self.values)))
        effects[: 2 * count, :count] = np.vstack([np.eye(count)] * 2)
        effects[2 * count : 2 * count + 2 * species, count : count + 2 * species] = np.eye(2 * species)
        for row, reaction in enumerate(self.base.conversions):
            for name, change in reaction.steps[0].changes if reaction.reverse else ():
                effects[[row, count + row], count + 2 * species + self.base.index(name)] = (
                    -change / 2,
                    change / 2,
                )
        return effects

    def _row(self, reaction: Reaction) -> int:
        count = len(self.base.conversions)
        if not (reaction.is_decay or reaction.is_inflow):
            return self.base.conversions.index(reaction)
        return (
            2 * count
            + reaction.is_inflow * len(self.base.species)
            + self.base.index(next(iter(reaction.species)))
        )

    @property
    def wiring(self) -> Wiring:
        return self._tables.wiring

    @cached_property
    def knobs(self) -> Knobs:
        free = self._effects[self._tables.constants > 0].any(axis=0)
        for reaction in self.base.reactions:
            if self.rules.kept.get(self.rules.sides_of(reaction)) is not None:
                free &= self._effects[self._row(reaction)] == 0
        widest = np.full(free.sum(), WIDEST_CHANGE)
        return Knobs(np.flatnonzero(free), -widest, widest, widest * np.nan)

    @property
    def size(self) -> int:
        return len(self.base.conversions)

    @property
    def removable(self) -> list[int]:
        sides = (self.rules.sides_of(reaction) for reaction in self.base.conversions)
        return [place for place, each in enumerate(sides) if each not in self.rules.kept]

    def constants(self, values: Floats) -> Floats:
        return (np.exp(self._effects @ values).T * self._tables.constants).T

    def with_values(self, values: Floats) -> Self:
        other = type(self)(self.base, self.rules, values)
        vars(other).update(_tables=self._tables, _effects=self._effects, knobs=self.knobs)
        return other

    def without(self, reaction: int) -> Self:
        network = self.network()
        return self.of(network.without(network.conversions[reaction], self.rules.ports), self.rules)

    def network(self) -> Network:
        factor, count = np.exp(self._effects @ self.values).tolist(), self.size
        return self.base.with_reactions(
            tuple(
                replace(
                    each,
                    forward=each.forward * factor[row],
                    reverse=each.reverse and each.reverse * factor[count + row],
                )
                for each, row in ((each, self._row(each)) for each in self.base.reactions)
            )
        )


def tunable(network: Network, rules: Rules) -> Candidate:
    """An evolved network keeps its own chemistry, ranges and constraints."""
    network.require_readable(rules.ports)
    if network.laws or network.rules:
        return ByParameters.of(network, rules)
    own = genome_of(network)
    if own is None or own.structure.rules.ports != rules.ports:
        return GivenNetwork.of(network, rules)
    chemistry = own.structure.rules.chemistry
    chemistry = chemistry.changed(keep={**chemistry.keep, **rules.chemistry.keep})
    return replace(
        own.draft(), rules=replace(rules, chemistry=chemistry, held=rules.held | own.structure.rules.held)
    ).genome()
