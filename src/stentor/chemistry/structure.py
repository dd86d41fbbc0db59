"""A genome's discrete half, its species and reactions, with all that follows from them alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stentor.candidates.candidate import Knobs
from stentor.candidates.constraints import Sides
from stentor.chemistry.draft import DECAY, INFLOW, INITIAL, MOST_DECAY, MOST_INFLOW, MOST_POTENTIAL, POTENTIAL
from stentor.engine.switches import Switches, never_switches
from stentor.engine.wiring import Flux, Wiring, wire
from stentor.model.network import Network
from stentor.model.parts import Reaction, Species, side
from stentor.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from stentor.chemistry.protocol import Chemistry


class Expression(NamedTuple):
    """How a genome's values become the engine's constants.

    Each constant is one value, or zero. A step that runs uphill in potential by Δ is slowed by exp(−Δ),
    which gives detailed balance round every cycle.
    """

    source: Ints
    present: Floats
    downhill: Floats

    def __call__(self, values: Floats) -> Floats:
        constants = (values[self.source].T * self.present).T
        constants[: len(self.downhill)] *= np.exp(np.minimum(self.downhill @ values, 0))
        return constants


@dataclass(frozen=True, eq=False)
class Structure:
    """Its values are four for each species (potential, initial, decay, inflow), then each reaction's rate."""

    chemistry: Chemistry
    species: tuple[str, ...]
    reactions: tuple[Sides, ...]

    @property
    def first_rate(self) -> int:
        return 4 * len(self.species)

    @property
    def switches(self) -> Switches:
        return never_switches

    def constants(self, values: Floats) -> Floats:
        return self.live_expression(values)

    @cached_property
    def ids(self) -> dict[str, str]:
        """Each label's id in the network."""
        return dict(zip(self.species, self.chemistry.ids_of(self.species), strict=True))

    @cached_property
    def pinned(self) -> dict[int, float | None]:
        """The reactions that must stay, by position, each with its rate where that must stay too."""
        if not self.chemistry.kept:
            return {}
        by_id = [
            self.chemistry.canonical(
                (tuple(map(self.ids.__getitem__, left)), tuple(map(self.ids.__getitem__, right)))
            )
            for left, right in self.reactions
        ]
        return {
            place: self.chemistry.kept[each]
            for place, each in enumerate(by_id)
            if each in self.chemistry.kept
        }

    @property
    def is_allowed(self) -> bool:
        settings = self.chemistry.settings
        return (
            len(self.species) - len(self.chemistry.boundary) <= settings.max_species
            and len(self.reactions) <= settings.max_reactions
            and len(self.pinned) == len(self.chemistry.kept)
        )

    @cached_property
    def clamped(self) -> set[int]:
        fixed = self.chemistry.held.union(self.chemistry.boundary)
        return {place for place, name in enumerate(self.ids.values()) if name in fixed}

    @cached_property
    def _fluxes(self) -> list[Flux]:
        place = {label: number for number, label in enumerate(self.species)}
        fluxes = []
        for reactants, products in self.reactions:
            left = tuple([place[each] for each in reactants])
            right = tuple([place[each] for each in products])
            changes = [(each, right.count(each) - left.count(each)) for each in dict.fromkeys(left + right)]
            changes = [(each, change) for each, change in changes if change and each not in self.clamped]
            fluxes.append(Flux(left, right if self.chemistry.is_reversible else (), changes))
        return fluxes

    @cached_property
    def live(self) -> tuple[list[int], list[int]]:
        """The species and the reactions that can reach an output."""
        species = set(self.chemistry.read_places)
        reactions: set[int] = set()
        known = -1
        while known < len(species):
            known = len(species)
            for number, flux in enumerate(self._fluxes):
                if number not in reactions and any(each in species for each, _ in flux.changes):
                    reactions.add(number)
                    species.update(flux.forward, flux.reverse)
        return sorted(species), sorted(reactions)

    @cached_property
    def wiring(self) -> Wiring:
        species, reactions = self.live
        row = {place: number for number, place in enumerate(species)}
        fluxes = [
            Flux(
                tuple([row[each] for each in flux.forward]),
                tuple([row[each] for each in flux.reverse]),
                [(row[each], change) for each, change in flux.changes if each in row],
            )
            for flux in map(self._fluxes.__getitem__, reactions)
        ]
        ids = list(self.ids.values())
        ports = [row.get(place) for place in range(len(self.chemistry.ports))]
        return wire([ids[place] for place in species], fluxes, ports, np.float32)

    @cached_property
    def live_expression(self) -> Expression:
        return self.expression(*self.live)

    def expression(self, species: Sequence[int], reactions: Sequence[int]) -> Expression:
        settings = self.chemistry.settings
        first_rate = 4 * len(self.species)
        reversible = self.chemistry.is_reversible
        count = len(reactions)
        source = [first_rate + each for each in reactions] * 2
        source += [4 * each * (not settings.dilution) + DECAY for each in species]
        source += [4 * each + which for which in (INFLOW, INITIAL) for each in species]
        changes = [self._fluxes[each].changes for each in reactions]
        never_made = {
            place for place, name in enumerate(self.ids.values()) if name in self.chemistry.never_made
        }
        present = [not any(each in never_made and by > 0 for each, by in own) for own in changes]
        present += [
            reversible and not any(each in never_made and by < 0 for each, by in own) for own in changes
        ]
        present += [self.chemistry.has_decay and each not in self.clamped for each in species]
        present += [each == self.chemistry.food for each in species] + [True] * len(species)
        downhill = np.zeros((2 * count, first_rate + len(self.reactions)))
        for row, flux in enumerate(map(self._fluxes.__getitem__, reactions if reversible else ())):
            for each in {*flux.forward, *flux.reverse}:
                downhill[row, 4 * each + POTENTIAL] = flux.forward.count(each) - flux.reverse.count(each)
        downhill[count:] = -downhill[:count]
        return Expression(np.array(source, int), np.array(present, float), downhill)

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """The allowed range of every value. One that must stay as given has a range of no width."""
        settings = self.chemistry.settings
        count = len(self.species)
        least_decay, most_decay = settings.dilution or (0.0, MOST_DECAY)
        slowest, fastest = self.chemistry.rate_range
        lower = np.array([0.0, 0.0, least_decay, 0.0] * count + [slowest] * len(self.reactions))
        upper = np.array(
            [MOST_POTENTIAL, settings.max_initial, most_decay, MOST_INFLOW] * count
            + [fastest] * len(self.reactions)
        )
        given = {4 * count + place: rate for place, rate in self.pinned.items() if rate is not None}
        for place, name in enumerate(self.ids.values()):
            if name in settings.initial or name in self.chemistry.held or name in self.chemistry.never_made:
                given[4 * place + INITIAL] = settings.initial.get(name, 0.0)
        for place, value in given.items():
            lower[place] = upper[place] = value
        return lower, upper

    @cached_property
    def knobs(self) -> Knobs:
        expression = self.live_expression
        lower, upper = self.limits
        matters = np.abs(expression.downhill).sum(axis=0) > 0
        matters[expression.source[expression.present > 0]] = True
        index = np.flatnonzero(matters & (lower < upper))
        of_species = index < 4 * len(self.species)
        brisk = np.r_[
            upper[: 4 * len(self.species)], [self.chemistry.brisk_rate(each) for each in self.reactions]
        ]
        offset = brisk[index] * np.where(of_species, 3e-3, 1e-4)
        offset[of_species & (index % 4 == POTENTIAL)] = np.nan
        return Knobs(index, lower[index], upper[index], offset)

    def to_data(self, values: Floats) -> dict[str, Any]:
        return {"species": self.species, "reactions": self.reactions, "values": values.tolist()}

    def network(self, values: Floats) -> Network:
        """Each reaction is written in its favoured direction."""
        ids = self.ids
        count = len(self.reactions)
        constants = self.expression(range(len(ids)), range(count))(values)
        decays, inflows, initials = constants[2 * count :].reshape(3, -1).tolist()
        species = tuple(
            Species(name, initial, self.chemistry.name_of(label), place in self.clamped)
            for place, ((label, name), initial) in enumerate(zip(ids.items(), initials, strict=True))
        )
        reactions = []
        for place, members in enumerate(self.reactions):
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
        return Network(
            species, tuple(reactions), genome=json.dumps(self.chemistry.to_data() | self.to_data(values))
        )
