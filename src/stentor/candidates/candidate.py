"""What fitting and pruning need of a network, whether it was evolved or given."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from stentor.engine.switches import Switches
from stentor.engine.wiring import Wiring
from stentor.model.network import Network
from stentor.support.arrays import Floats, Ints


class Knobs(NamedTuple):
    """The values that can matter, and their limits.

    A fit moves log(value + offset), so it can reach zero. An offset that is not a number marks a value
    that is a logarithm already.
    """

    places: Ints
    lower: Floats
    upper: Floats
    offset: Floats

    def encode(self, values: Floats) -> Floats:
        return np.where(np.isnan(self.offset), values, np.log(values + self.offset))

    def decode(self, coordinates: Floats) -> Floats:
        """For coordinates × variants."""
        offset = self.offset[:, None]
        values = np.where(np.isnan(offset), coordinates, np.exp(coordinates) - offset)
        return np.clip(values, self.lower[:, None], self.upper[:, None])


class Candidate(Protocol):
    @property
    def values(self) -> Floats: ...

    @property
    def knobs(self) -> Knobs: ...

    @property
    def wiring(self) -> Wiring: ...

    @property
    def switches(self) -> Switches: ...

    @property
    def size(self) -> int: ...

    @property
    def removable(self) -> list[int]:
        """Positions among the network's conversions."""

    def constants(self, values: Floats) -> Floats:
        """The wiring's constants for one vector of values, or for values × variants."""

    def with_values(self, values: Floats) -> Self: ...

    def without(self, reaction: int) -> Self: ...

    def network(self) -> Network: ...
