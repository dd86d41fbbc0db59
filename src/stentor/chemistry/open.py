"""Any one-way reaction with one or two species a side. Nothing need be conserved, and a label is the species' id."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import count, islice
from random import Random

from stentor.candidates.constraints import Sides
from stentor.chemistry.draft import Draft
from stentor.chemistry.protocol import Chemistry, Scales
from stentor.model.network import Network
from stentor.model.parts import Step, molecules

_DOUBLING, _REPEATING, _TWO_PRODUCTS = 0.3, 0.3, 0.35
"""Uniform draws would almost never give catalysis, so it is favoured by these chances."""
_DECAYING = 0.15
"""Nor would they often give plain decay, which the other chemistries have for nothing."""
_TRIES = 40
_ROOM_TO_ADD = 12


def _left_after(step: Step) -> dict[str, float]:
    """What a step's factors become."""
    after = {name: float(step.factors.count(name)) for name in step.factors}
    for name, change in step.changes:
        after[name] = after.get(name, 0.0) + change
    return after


def is_plain(network: Network) -> bool:
    """Whether a list of equations and rates says all that there is to say about it."""
    if network.laws or network.rules or network.shares_parameters:
        return False
    if any(each.volume != 1 for each in network.species) or any(each.quantum for each in network.reactions):
        return False
    return all(left >= 0 and left % 1 == 0 for step in network.steps for left in _left_after(step).values())


class Open(Chemistry):
    """The boundary species follow the ports."""

    # Any reaction is possible, so small gains are always to be had, and networks would swell.
    cost_of_a_reaction = 0.02
    can_recruit = True

    @classmethod
    def ranges_for(cls, scales: Scales) -> dict[str, object]:
        level, duration = scales
        rates = (0.1 / duration * min(1, 1 / level), 1000 / duration * max(1, 1 / level))
        return {"rates": rates, "max_initial": 5 * level}

    @property
    def _reserved(self) -> Collection[str]:
        """Names that no new species may take."""
        return self.ports

    @cached_property
    def boundary(self) -> tuple[str, ...]:
        wanted = self.settings.boundary_species
        names = (f"B{number}" for number in count(1))
        return tuple(islice((name for name in names if name not in self._reserved), wanted))

    def _named(self) -> Iterable[str]:
        in_kept = (name for reaction in self.kept for members in reaction for name in members)
        return (*self.ports, *self.boundary, *self.settings.initial, *in_kept)

    @cached_property
    def _required(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._named()))

    @property
    def roles(self) -> int:
        return len(self._required)

    def first_labels(self, rng: Random) -> Sequence[str]:
        return self._required

    def ruled_ids(self) -> Sequence[str]:
        return [name for name in self._required if name not in self.boundary]

    def brisk_rate(self, reaction: Sides) -> float:
        """The top of the range, scaled so that reactions of either order are equally fast at a typical level."""
        level = self.settings.max_initial / 5 or 1.0
        return self.rate_range[1] * min(1.0, level) * level ** (1 - min(2, max(1, len(reaction[0]))))

    def runaway_level(self, highest_given: float) -> float:
        """Exponential growth is a fine clock for one protocol, and a lineage that leans on it never recovers."""
        return 200.0 * max(highest_given, self.settings.max_initial, *self.settings.initial.values())

    def _new_label(self, draft: Draft) -> str | None:
        if len(draft.species) - len(self.boundary) >= self.settings.max_species:
            return None
        names = (f"X{number}" for number in count(1))
        return next(name for name in names if name not in draft.species and name not in self._reserved)

    def draw_reaction(self, draft: Draft, rng: Random, among: Sequence[str]) -> Sides:
        labels = self.wiring_rules.usable(list(draft.species))
        if self.boundary and rng.random() < _DECAYING:
            return (rng.choice(labels),), self.boundary[:1]
        left = rng.choices(labels, k=rng.randint(1, 2))
        if rng.random() < _DOUBLING:
            return tuple(left), (left[0], left[0])
        products = 2 if rng.random() < _TWO_PRODUCTS else 1
        if newcomer := self._new_label(draft):
            labels.append(newcomer)
        right = [rng.choice(left if rng.random() < _REPEATING else labels) for _ in range(products)]
        return tuple(left), tuple(right)

    def recruit(self, draft: Draft, rng: Random) -> bool:
        newcomer = self._new_label(draft)
        present = self.wiring_rules.usable(list(draft.species))
        if newcomer is None or len(draft.rates) + 3 > self.settings.max_reactions:
            return False
        for _ in range(_TRIES):
            partner = rng.choice(present)
            catalyst = [each for each in (newcomer, partner) if rng.random() < 0.4][:1]
            reaction = self.adapted(((newcomer, partner), (*catalyst, rng.choice(present))))
            involves_partner = partner in catalyst or partner not in reaction[1]
            if self.permits(reaction) and involves_partner:
                draft.species[newcomer] = [0.0] * 4
                draft.rates[reaction] = self.lively_rate(reaction, rng, gentle=False)
                if self.boundary and rng.random() < 0.5:
                    decay = ((newcomer,), self.boundary[:1])
                    draft.rates[decay] = self.lively_rate(decay, rng, gentle=rng.random() < 0.5)
                return True
        return False

    def room_for(self, network: Network) -> dict[str, object]:
        settings = self.settings
        # The reactions of any other stay outside the genome.
        steps, species_to_add = (network.steps, 0) if is_plain(network) else ((), _ROOM_TO_ADD)
        rates = [*self.rate_range, *(step.rate for step in steps)]
        return {
            "rates": (min(rates), max(rates)),
            "max_initial": max(settings.max_initial, 0.0, *(each.initial for each in network.species)),
            "max_species": max(settings.max_species, len(network.species) + species_to_add),
            "max_reactions": max(settings.max_reactions, len(steps)),
            "initial": {each.id: each.initial for each in network.species if each.boundary}
            | settings.initial,
        }

    def draft_of(self, network: Network, evolved: Draft | None) -> Draft:
        species = {name: [0.0, 1.0, 0.0, 0.0] for name in self._required}
        species |= {each.id: [0.0, each.initial, 0.0, 0.0] for each in network.species}
        rates: dict[Sides, float] = {}
        for step in network.steps:
            if step.changes:
                sides = (step.factors, molecules(tuple(_left_after(step).items())))
                rates[sides] = rates.get(sides, 0.0) + step.rate
        return Draft(self, species, rates)
