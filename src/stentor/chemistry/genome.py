"""A genome, the network that it expresses, and its form as plain data."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.chemistry.draft import Draft
from stentor.chemistry.protocol import Chemistry
from stentor.chemistry.structure import Structure
from stentor.engine.wiring import Wiring
from stentor.model.network import Network
from stentor.model.parts import Reaction, Species, side
from stentor.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Genome:
    structure: Structure
    values: Floats

    @classmethod
    def of(cls, draft: Draft) -> Self:
        """With every value brought within its range."""
        structure = Structure(draft.chemistry, tuple(draft.species), tuple(draft.rates))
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
    def size(self) -> int:
        return len(self.structure.reactions)

    @property
    def removable(self) -> list[int]:
        return [place for place in range(self.size) if place not in self.structure.pinned]

    def constants(self, values: Floats) -> Floats:
        return self.structure.live_expression(values)

    def with_values(self, values: Floats) -> Self:
        return type(self)(self.structure, values)

    def without(self, reaction: int) -> "Genome":
        draft = self.draft()
        del draft.rates[self.structure.reactions[reaction]]
        draft.drop_idle_species()
        return Genome.of(draft)

    def trimmed(self) -> "Genome":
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
        first_rate = 4 * len(structure.species)
        species = dict(zip(structure.species, self.values[:first_rate].reshape(-1, 4).tolist(), strict=True))
        return Draft(
            structure.chemistry,
            species,
            dict(zip(structure.reactions, self.values[first_rate:].tolist(), strict=True)),
        )

    def network(self) -> Network:
        """Each reaction is written in its favoured direction."""
        structure, chemistry = self.structure, self.chemistry
        ids, count = structure.ids, self.size
        constants = structure.expression(range(len(ids)), range(count))(self.values)
        decays, inflows, initials = constants[2 * count :].reshape(3, -1).tolist()
        species = tuple(
            Species(name, initial, chemistry.name_of(label), place in structure.clamped)
            for place, ((label, name), initial) in enumerate(zip(ids.items(), initials, strict=True))
        )
        reactions = []
        for place, members in enumerate(structure.reactions):
            left, right = (side(*map(ids.__getitem__, each)) for each in members)
            forward = float(constants[place])
            reverse = float(constants[count + place])
            if reverse > forward:
                left, right, forward, reverse = right, left, reverse, forward
            reactions.append(Reaction(f"R{place + 1}", left, right, forward, reverse))
        names = list(ids.values())
        reactions += [
            Reaction(f"inflow_{n}", (), side(n), k) for n, k in zip(names, inflows, strict=True) if k
        ]
        reactions += [Reaction(f"decay_{n}", side(n), (), k) for n, k in zip(names, decays, strict=True) if k]
        return Network(species, tuple(reactions), genome=json.dumps(chemistry.to_data() | self.to_data()))

    def to_data(self) -> dict[str, Any]:
        structure = self.structure
        return {
            "species": structure.species,
            "reactions": structure.reactions,
            "values": self.values.tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], chemistry: Chemistry) -> Self:
        reactions = tuple((tuple(left), tuple(right)) for left, right in data["reactions"])
        return cls(Structure(chemistry, tuple(data["species"]), reactions), np.array(data["values"], float))
