"""Fitting a model through its own named parameters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.candidates.constraints import Constraints
from stentor.candidates.given import GivenNetwork, knobs_on_factors
from stentor.engine.network_tables import Tables, tables_of
from stentor.engine.switches import conditions_on_time
from stentor.engine.wiring import Wiring
from stentor.model.formula import evaluate
from stentor.model.network import Network
from stentor.model.parameters import formulas_of
from stentor.model.parts import Reaction
from stentor.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class ByParameters(GivenNetwork):
    """There is a value for each parameter in `names`, so one that is shared stays shared."""

    names: tuple[str, ...]

    @classmethod
    def of(cls, network: Network, constraints: Constraints) -> Self:
        network = network.with_named_rates()
        kept = [each for each in network.reactions if constraints.fixes_rate_of(each, network)]
        # Variants share their stops, so what says when the model switches cannot move.
        fixed = network.behind([*formulas_of(kept, ()), *conditions_on_time(network)])
        names = tuple(name for name in network.adjustable if name not in fixed)
        return cls(network, constraints, np.zeros(len(names)), names)

    @cached_property
    def _tables(self) -> Tables:
        base = self.base
        follows = [
            name
            for name in base.assignments
            if name in base.constants and base.behind([name]) & {*self.names}
        ]
        as_laws = base.with_reactions(tuple(map(Reaction.as_law, base.reactions)))
        return tables_of(as_laws, self.constraints.ports, np.float32, {*self.names, *follows})

    @property
    def wiring(self) -> Wiring:
        return self._tables.wiring

    @property
    def states(self) -> list[Any]:
        """Their initial values are the last of the constants."""
        return self._tables.states

    @cached_property
    def knobs(self) -> Knobs:
        return knobs_on_factors(np.arange(len(self.names)))

    def _parameters(self, values: Floats) -> dict[str, Floats]:
        return {
            name: self.base.constants[name] * factor
            for name, factor in zip(self.names, np.exp(values), strict=True)
        }

    def constants(self, values: Floats) -> Floats:
        tables = self._tables
        known = self.base.constants | self._parameters(values)
        for name, formula in self.base.assignments.items():
            if name in known:
                known[name] = evaluate(formula, known)
        constants = np.multiply.outer(tables.constants, np.ones(values.shape[1:]))
        first = len(constants) - len(tables.states) - len(tables.fitted_formulas)
        for place, formula in enumerate(tables.fitted_formulas, first):
            constants[place] = evaluate(formula, known)
        return constants

    def network(self) -> Network:
        return self.base.with_parameters(
            {name: float(each) for name, each in self._parameters(self.values).items()}
        )
