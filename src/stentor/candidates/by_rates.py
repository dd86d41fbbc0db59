"""Fitting a model of mass action through its rate constants."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.candidates.constraints import Constraints
from stentor.candidates.given import GivenNetwork, knobs_on_factors
from stentor.engine.network_tables import Tables, tables_of
from stentor.engine.wiring import Wiring
from stentor.model.network import Network
from stentor.model.parts import Reaction
from stentor.support.arrays import Floats


class ByRates(GivenNetwork):
    """There is a value for each reaction's speed and one for each species' potential.

    So a fit moves equilibria without breaking detailed balance. Initial concentrations stay as given.
    """

    @classmethod
    def of(cls, network: Network, constraints: Constraints) -> Self:
        return cls(network, constraints, np.zeros(len(network.conversions) + 3 * len(network.species)))

    @cached_property
    def _tables(self) -> Tables:
        return tables_of(self.base, self.constraints.ports, np.float32)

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
            if self.constraints.fixes_rate_of(reaction, self.base):
                free &= self._effects[self._row(reaction)] == 0
        return knobs_on_factors(np.flatnonzero(free))

    def constants(self, values: Floats) -> Floats:
        return (np.exp(self._effects @ values).T * self._tables.constants).T

    def network(self) -> Network:
        factor = np.exp(self._effects @ self.values).tolist()
        count = self.size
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
