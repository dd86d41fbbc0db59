"""One experiment on one network: what goes in, when, and what should come out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Doses:
    """One amount for all the times, or one for each."""

    times: ArrayLike
    amounts: ArrayLike


@dataclass(frozen=True)
class Targets:
    """What a species should read at these times. A reading comes before a dose at the same time.

    `ideal` and `blind` are the outputs of the best observer with and without memory. They default to
    the target itself and to the best constant.
    """

    times: ArrayLike
    values: ArrayLike | None = None
    weights: ArrayLike = 1.0
    ideal: ArrayLike | None = None
    blind: ArrayLike | None = None

    @property
    def shown(self) -> bool:
        """False for bare readings, which an objective judges in its own way."""
        return self.values is not None


@dataclass(frozen=True)
class Series:
    """Boluses add to what is there. A species with `levels` is held at each until the next.

    `start` overrides the network's initial concentrations.
    """

    condition: str
    duration: float
    boluses: Mapping[str, Doses] = field(default_factory=dict)
    levels: Mapping[str, Doses] = field(default_factory=dict)
    targets: Mapping[str, Targets] = field(default_factory=dict)
    start: Mapping[str, float] = field(default_factory=dict)


Protocol: TypeAlias = Sequence[Series]
"""One series for each condition, drawn together so that they match."""
