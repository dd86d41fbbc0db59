"""A genome, the network that it expresses, and its form as plain data."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.chemistry.rules import Chemistry, Rules, Sides
from stentor.chemistry.structure import Structure
from stentor.engine.wiring import Wiring
from stentor.model.network import Network
from stentor.model.parts import Reaction, Species, side
from stentor.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Genome:
    structure: Structure
    values: Floats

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
        return draft.genome()

    def trimmed(self) -> "Genome":
        """Without the reactions that cannot reach an output, which leaves the outputs as they were."""
        structure = self.structure
        needed = {*structure.live[1], *structure.pinned}
        draft = self.draft()
        draft.rates = {
            each: rate for place, (each, rate) in enumerate(draft.rates.items()) if place in needed
        }
        if structure.rules.boundary:
            self._discard_waste(draft)
        draft.drop_idle_species()
        unchanged = tuple(draft.rates) == structure.reactions and len(draft.species) == len(structure.species)
        return self if unchanged else draft.genome()

    def _discard_waste(self, draft: "Draft") -> None:
        """A product that does nothing would pile up for ever, so it goes to a boundary species instead."""
        structure, rules = self.structure, self.structure.rules
        waste = {
            label
            for place, label in enumerate(structure.species)
            if place >= rules.roles and place not in structure.live[0]
        }
        for left, right in list(draft.rates):
            tidied = (left, tuple(sorted(rules.boundary[0] if label in waste else label for label in right)))
            if tidied not in draft.rates and rules.permits(tidied):
                draft.rates[tidied] = draft.rates.pop((left, right))

    def draft(self) -> "Draft":
        structure = self.structure
        first_rate = 4 * len(structure.species)
        species = dict(zip(structure.species, self.values[:first_rate].reshape(-1, 4).tolist(), strict=True))
        return Draft(
            structure.rules,
            species,
            dict(zip(structure.reactions, self.values[first_rate:].tolist(), strict=True)),
        )

    def network(self) -> Network:
        """Each reaction is written in its favoured direction."""
        structure, rules = self.structure, self.structure.rules
        ids, count = structure.ids, self.size
        constants = structure.expression(range(len(ids)), range(count))(self.values)
        decays, inflows, initials = constants[2 * count :].reshape(3, -1).tolist()
        species = tuple(
            Species(name, initial, label if rules.chemistry.has_formulas else "", place in structure.clamped)
            for place, ((label, name), initial) in enumerate(zip(ids.items(), initials, strict=True))
        )
        reactions = []
        for place, members in enumerate(structure.reactions):
            left, right = (side(*map(ids.__getitem__, each)) for each in members)
            forward, reverse = float(constants[place]), float(constants[count + place])
            if reverse > forward:
                left, right, forward, reverse = right, left, reverse, forward
            reactions.append(Reaction(f"R{place + 1}", left, right, forward, reverse))
        names = list(ids.values())
        reactions += [
            Reaction(f"inflow_{n}", (), side(n), k) for n, k in zip(names, inflows, strict=True) if k
        ]
        reactions += [Reaction(f"decay_{n}", side(n), (), k) for n, k in zip(names, decays, strict=True) if k]
        return Network(
            species, tuple(reactions), genome=json.dumps({**rules_to_data(rules), **self.to_data()})
        )

    def to_data(self) -> dict[str, Any]:
        structure = self.structure
        return {
            "species": structure.species,
            "reactions": structure.reactions,
            "values": self.values.tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], rules: Rules) -> Self:
        reactions = tuple((tuple(left), tuple(right)) for left, right in data["reactions"])
        return cls(Structure(rules, tuple(data["species"]), reactions), np.array(data["values"], float))


@dataclass
class Draft:
    """A genome while it is being edited. The order of `species` gives them their roles."""

    rules: Rules
    species: dict[str, list[float]]
    rates: dict[Sides, float]

    def drop_idle_species(self) -> None:
        busy = {label for reaction in self.rates for members in reaction for label in members}
        listed = enumerate(self.species.items())
        self.species = {
            label: values for place, (label, values) in listed if place < self.rules.roles or label in busy
        }

    @property
    def values(self) -> Floats:
        return np.array(
            [value for values in self.species.values() for value in values] + [*self.rates.values()]
        )

    def genome(self) -> Genome:
        """With every value brought within its range."""
        structure = Structure(self.rules, tuple(self.species), tuple(self.rates))
        lower, upper = structure.limits
        return Genome(structure, np.minimum(np.maximum(self.values, lower), upper))


def rules_to_data(rules: Rules) -> dict[str, Any]:
    chemistry = rules.chemistry.model_dump(mode="json")
    return {
        "chemistry": chemistry,
        "ports": rules.ports,
        "outputs": rules.outputs,
        "held": sorted(rules.held),
    }


def rules_from_data(data: dict[str, Any]) -> Rules:
    return Rules(
        Chemistry(**data["chemistry"]), tuple(data["ports"]), tuple(data["outputs"]), frozenset(data["held"])
    )
