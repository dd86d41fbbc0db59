"""A user's own network as a candidate."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Self

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.candidates.constraints import Constraints
from stentor.engine.switches import Switches, switching_times
from stentor.model.network import Network
from stentor.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class GivenNetwork(ABC):
    """Its values are logarithms of factors on what `base` holds, so they start at zero."""

    base: Network
    constraints: Constraints
    values: Floats

    @classmethod
    @abstractmethod
    def of(cls, network: Network, constraints: Constraints) -> Self: ...

    @abstractmethod
    def network(self) -> Network: ...

    @cached_property
    def switches(self) -> Switches:
        return cache(partial(switching_times, self.base))

    @property
    def size(self) -> int:
        return len(self.base.conversions)

    @property
    def removable(self) -> list[int]:
        conversions = enumerate(self.base.conversions)
        return [place for place, each in conversions if not self.constraints.keeps(each, self.base)]

    def with_values(self, values: Floats) -> Self:
        other = copy(self)  # This keeps the cached tables, which do not depend on the values.
        object.__setattr__(other, "values", values)
        return other

    def without(self, reaction: int) -> Self:
        network = self.network()
        smaller = network.without(network.conversions[reaction], self.constraints.ports)
        return self.of(smaller, self.constraints)


WIDEST_CHANGE = np.log(1000.0)
"""How far a fit may move a value of a user's model, as a logarithm."""


def knobs_on_factors(places: Ints) -> Knobs:
    widest = np.full(len(places), WIDEST_CHANGE)
    return Knobs(places, -widest, widest, widest * np.nan)
