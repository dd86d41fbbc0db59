"""A genome while it is being edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stentor.candidates.constraints import Sides
from stentor.support.arrays import Floats

if TYPE_CHECKING:
    from stentor.chemistry.protocol import Chemistry

POTENTIAL, INITIAL, DECAY, INFLOW = range(4)
"""A species' parameters, in the order that genomes store them."""


MOST_POTENTIAL, MOST_DECAY, MOST_INFLOW = 7.5, 10.0, 5.0


@dataclass
class Draft:
    """The order of `species` gives them their roles. `extras` are any values that the chemistry adds."""

    chemistry: Chemistry
    species: dict[str, list[float]]
    rates: dict[Sides, float]
    extras: Sequence[float] = ()

    def drop_idle_species(self) -> None:
        busy = {label for reaction in self.rates for members in reaction for label in members}
        listed = enumerate(self.species.items())
        self.species = {
            label: values
            for place, (label, values) in listed
            if place < self.chemistry.roles or label in busy
        }

    def swap_places(self, first: int, second: int) -> None:
        order = list(self.species.items())
        order[first], order[second] = order[second], order[first]
        self.species = dict(order)

    @property
    def values(self) -> Floats:
        of_species = [value for values in self.species.values() for value in values]
        return np.array([*of_species, *self.extras, *self.rates.values()])
