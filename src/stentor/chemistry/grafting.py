"""The open chemistry around a model with any kinetics: a search fits its parameters, and adds reactions to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Self

import numpy as np

from stentor.candidates.by_parameters import ByParameters
from stentor.candidates.candidate import Knobs
from stentor.candidates.constraints import Constraints, Sides, spellings_in
from stentor.chemistry.draft import INITIAL, Draft
from stentor.chemistry.open import Open
from stentor.chemistry.protocol import Chemistry
from stentor.chemistry.structure import Structure
from stentor.engine.switches import Switches
from stentor.engine.wiring import Wiring
from stentor.errors import StentorError
from stentor.model.network import Network
from stentor.model.parts import Reaction, Species, side
from stentor.support.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Grafting(Open):
    """A genome holds only what is added to the `host`. Its extras are the host's own values."""

    host: ByParameters

    @classmethod
    def around(cls, network: Network, chemistry: Chemistry) -> Self:
        if chemistry.settings.dilution:
            raise StentorError(
                "dilution cannot be added to a model with laws of its own; write it into the model"
            )
        host = ByParameters.of(network, Constraints(chemistry.ports, chemistry.kept))
        return cls(chemistry.settings, chemistry.ports, chemistry.outputs, chemistry.held, host=host)

    @cached_property
    def _reserved(self) -> set[str]:
        network = self.host.base
        return {*network.variables, *network.constants, *(each.id for each in network.reactions)}

    def _named(self) -> Iterable[str]:
        return (*super()._named(), *self.host.base.ids)

    @cached_property
    def kept(self) -> dict[Sides, float | None]:
        """The host's reactions all stay, so only others need keeping."""
        own = spellings_in(self.host.base)
        return {sides: rate for sides, rate in self.host.constraints.kept.items() if sides not in own}

    @cached_property
    def read_places(self) -> list[int]:
        known = self.host.base.variables
        return [place for place, name in enumerate(self._required) if name in known]

    def permits(self, reaction: Sides) -> bool:
        network = self.host.base
        is_ruled = any(name in network.assignments or name in network.rate_rules for name in chain(*reaction))
        return super().permits(reaction) and not is_ruled

    def structure(self, species: tuple[str, ...], reactions: tuple[Sides, ...]) -> Structure:
        return Graft(self, species, reactions)

    def draft_of(self, network: Network, evolved: Draft | None) -> Draft:
        levels = {each.id: each.initial for each in network.species} | self.settings.initial
        species = {
            name: [0.0, levels.get(name, float(name in self.boundary)), 0.0, 0.0] for name in self._required
        }
        slowest = self.rate_range[0]
        rates = {sides: slowest if rate is None else rate for sides, rate in self.kept.items()}
        return Draft(self, species, rates, self.host.values.tolist())


@dataclass(frozen=True, eq=False)
class Graft(Structure):
    """The host's values stand between those of the species and the rates."""

    chemistry: Grafting

    @property
    def first_rate(self) -> int:
        return 4 * len(self.species) + len(self.chemistry.host.values)

    @cached_property
    def _additions(self) -> Structure:
        """The same reactions with no host, and so with the usual order of values."""
        return Structure(self.chemistry, self.species, self.reactions)

    def _with_hosts(self, of_additions: Floats, of_host: Floats) -> Floats:
        return np.insert(of_additions, 4 * len(self.species), of_host)

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        host = self.chemistry.host
        lower, upper = (each.copy() for each in self._additions.limits)
        given = {each.id: each.initial for each in host.base.species} | self.chemistry.settings.initial
        for place in self.chemistry.read_places:
            lower[4 * place + INITIAL] = upper[4 * place + INITIAL] = given.get(self.species[place], 0.0)
        return self._with_hosts(lower, host.knobs.lower), self._with_hosts(upper, host.knobs.upper)

    @cached_property
    def knobs(self) -> Knobs:
        host, added = self.chemistry.host.knobs, self._additions.knobs
        first_extra = 4 * len(self.species)
        of_additions = added.places + len(host.places) * (added.places >= first_extra)
        places = np.concatenate((of_additions, host.places + first_extra))
        offset = np.concatenate((added.offset, host.offset))
        lower, upper = (each[places] for each in self.limits)
        free = lower < upper
        return Knobs(places[free], lower[free], upper[free], offset[free])

    def _grafted(self, host: Network, initials: Sequence[float], rates: Sequence[float]) -> Network:
        """What is added lives in the compartment of the first output."""
        output = self.chemistry.outputs[0]
        home = host[output] if output in host.ids else next(iter(host.species), Species(""))
        levels = dict(zip(self.species, initials, strict=True))
        species = [replace(each, initial=levels[each.id]) for each in host.species]
        species += [
            Species(name, levels[name], "", place in self.clamped, home.volume, home.compartment)
            for place, name in enumerate(self.species)
            if name not in host.variables
        ]
        taken = {*host.variables, *host.constants, *(each.id for each in host.reactions)}
        ids = (name for number in count(1) if (name := f"added{number}") not in taken)
        added = [
            Reaction(name, side(*left), side(*right), rate * home.volume)
            for name, (left, right), rate in zip(ids, self.reactions, rates, strict=False)
        ]
        return replace(host, species=tuple(species), reactions=(*host.reactions, *added), genome="")

    def network(self, values: Floats) -> Network:
        first_extra = 4 * len(self.species)
        host = self.chemistry.host.with_values(values[first_extra : self.first_rate]).network()
        return self._grafted(host, values[INITIAL:first_extra:4].tolist(), values[self.first_rate :].tolist())

    @cached_property
    def _at_unit_rates(self) -> ByParameters:
        """Its values are the host's, and then the logarithms of the added rates."""
        host = self.chemistry.host
        initials = self.limits[0][INITIAL : 4 * len(self.species) : 4].tolist()
        network = self._grafted(host.base, initials, [1.0] * len(self.reactions)).with_named_rates()
        names = (*host.names, *(each.id for each in network.parameters[len(host.base.parameters) :]))
        return ByParameters(network, host.constraints, np.zeros(len(names)), names)

    @cached_property
    def wiring(self) -> Wiring:
        return self._at_unit_rates.wiring

    @property
    def switches(self) -> Switches:
        return self.chemistry.host.switches

    def constants(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):  # A reaction that is being priced has a rate of zero.
            logarithms = np.log(values[self.first_rate :])
        whole = self._at_unit_rates
        constants = whole.constants(
            np.concatenate((values[4 * len(self.species) : self.first_rate], logarithms))
        )
        for row, name in enumerate(whole.states, -len(whole.states)):
            if name in self.species and name not in self.chemistry.host.base.variables:
                constants[row] = values[4 * self.species.index(name) + INITIAL]
        return constants
