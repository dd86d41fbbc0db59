"""A genome, the network that it expresses, and its form as plain data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.chemistry.draft import Draft
from stentor.chemistry.protocol import Chemistry
from stentor.chemistry.structure import Structure
from stentor.engine.switches import Switches
from stentor.engine.wiring import Wiring
from stentor.model.network import Network
from stentor.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Genome:
    structure: Structure
    values: Floats

    @classmethod
    def of(cls, draft: Draft) -> Self:
        """With every value brought within its range."""
        structure = draft.chemistry.structure(tuple(draft.species), tuple(draft.rates))
        lower, upper = structure.limits
        return cls(structure, np.minimum(np.maximum(draft.values, lower), upper))

    @property
    def chemistry(self) -> Chemistry:
        return self.structure.chemistry

    @property
    def knobs(self) -> Knobs:
        return self.structure.knobs

    @property
    def wiring(self) -> Wiring:
        return self.structure.wiring

    @property
    def switches(self) -> Switches:
        return self.structure.switches

    @property
    def size(self) -> int:
        return len(self.structure.reactions)

    @property
    def removable(self) -> list[int]:
        return [place for place in range(self.size) if place not in self.structure.pinned]

    def constants(self, values: Floats) -> Floats:
        return self.structure.constants(values)

    def with_values(self, values: Floats) -> Self:
        return type(self)(self.structure, values)

    def without(self, reaction: int) -> Genome:
        draft = self.draft()
        del draft.rates[self.structure.reactions[reaction]]
        draft.drop_idle_species()
        return Genome.of(draft)

    def trimmed(self) -> Genome:
        """Without the reactions that cannot reach an output, which leaves the outputs as they were."""
        structure = self.structure
        needed = {*structure.live[1], *structure.pinned}
        draft = self.draft()
        draft.rates = {
            each: rate for place, (each, rate) in enumerate(draft.rates.items()) if place in needed
        }
        if structure.chemistry.boundary:
            self._discard_waste(draft)
        draft.drop_idle_species()
        unchanged = tuple(draft.rates) == structure.reactions and len(draft.species) == len(structure.species)
        return self if unchanged else Genome.of(draft)

    def _discard_waste(self, draft: Draft) -> None:
        """A product that does nothing would pile up for ever, so it goes to a boundary species instead."""
        structure, chemistry = self.structure, self.chemistry
        waste = {
            label
            for place, label in enumerate(structure.species)
            if place >= chemistry.roles and place not in structure.live[0]
        }
        for left, right in list(draft.rates):
            tidied = (
                left,
                tuple(sorted(chemistry.boundary[0] if label in waste else label for label in right)),
            )
            if tidied not in draft.rates and chemistry.permits(tidied):
                draft.rates[tidied] = draft.rates.pop((left, right))

    def draft(self) -> Draft:
        structure = self.structure
        values = self.values
        first_extra, first_rate = 4 * len(structure.species), structure.first_rate
        return Draft(
            self.chemistry,
            dict(zip(structure.species, values[:first_extra].reshape(-1, 4).tolist(), strict=True)),
            dict(zip(structure.reactions, values[first_rate:].tolist(), strict=True)),
            values[first_extra:first_rate].tolist(),
        )

    def network(self) -> Network:
        return self.structure.network(self.values)

    def to_data(self) -> dict[str, Any]:
        return self.structure.to_data(self.values)

    @classmethod
    def from_data(cls, data: dict[str, Any], chemistry: Chemistry) -> Self:
        reactions = tuple((tuple(left), tuple(right)) for left, right in data["reactions"])
        return cls(chemistry.structure(tuple(data["species"]), reactions), np.array(data["values"], float))
