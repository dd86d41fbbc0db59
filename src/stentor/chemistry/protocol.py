"""What a search needs of a chemistry: how to seed a network, how to change it, and what is permitted."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, ClassVar, NamedTuple

from stentor.candidates.constraints import Sides, kept_reactions
from stentor.chemistry.draft import MOST_POTENTIAL, Draft
from stentor.chemistry.settings import ChemistrySettings, kinds_of
from stentor.chemistry.structure import Structure
from stentor.chemistry.wiring_rules import WiringRules
from stentor.errors import StentorError
from stentor.model.network import Network


def draw_on_log_scale(low: float, high: float, rng: Random) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


class Scales(NamedTuple):
    """A task's typical concentration and its duration."""

    level: float
    duration: float


@dataclass(frozen=True, eq=False)
class Chemistry(ABC):
    """Its settings, applied to a task's inputs and outputs. Inputs in `held` change only when they are dosed.

    Within a genome a species goes by its *label*. The first labels are those of the `ports`.
    A new chemistry gives the abstract members, and may leave the others as they are.
    """

    settings: ChemistrySettings
    ports: tuple[str, ...]
    outputs: tuple[str, ...]
    held: frozenset[str] = frozenset()

    is_reversible: ClassVar[bool] = False
    """Whether each reaction also runs backward, in detailed balance."""
    usual_rates: ClassVar[tuple[float, float]] = (0.01, 100.0)
    first_reactions: ClassVar[tuple[int, int]] = (8, 12)
    """The fewest and the most that a founder draws."""
    cost_of_a_reaction: ClassVar[float] = 0.015
    """The share by which one more reaction must lower a lineage's loss."""
    can_recruit: ClassVar[bool] = False
    """Whether `recruit` ever adds a species."""

    def __post_init__(self) -> None:
        needed = self.roles - len(self.boundary)
        if needed > self.settings.max_species:
            raise StentorError(
                f"max_species: this task needs at least {needed}, got {self.settings.max_species}"
            )
        if self.wiring_rules:
            self.wiring_rules.require_possible(self.ruled_ids(), self.kept, self.outputs)
        for left, right in () if self.is_reversible else self.kept:
            if made := [name for name in sorted(self.never_made) if right.count(name) > left.count(name)]:
                raise StentorError(
                    f"a reaction that must stay makes the input {made[0]}; set make_inputs to true"
                )

    # Seeding a network.

    @classmethod
    def ranges_for(cls, scales: Scales) -> dict[str, object]:
        """Defaults for the settings that should follow a task's scales."""
        return {}

    @property
    @abstractmethod
    def roles(self) -> int:
        """How many leading species a genome may not lose."""

    @abstractmethod
    def first_labels(self, rng: Random) -> Sequence[str]:
        """One for each role."""

    def draft_of(self, network: Network, evolved: Draft | None) -> Draft:
        """A starting network, with the same dynamics. `evolved` is its own genome, if it has one."""
        if evolved is None or type(evolved.chemistry) is not type(self):
            raise StentorError(
                f"the model has no genome of the {self.settings.kind} chemistry; use the open chemistry"
            )
        return replace(evolved, chemistry=self)

    def room_for(self, network: Network) -> dict[str, object]:
        """The least change to the settings that admits such a network."""
        return {}

    def first_values(self, rng: Random) -> list[float]:
        """Potential, initial concentration, decay and inflow, from the paper's initial ranges."""
        return [rng.uniform(0, high) for high in (MOST_POTENTIAL, 0.4 * self.settings.max_initial, 1.0, 1.0)]

    def lively_rate(self, reaction: Sides, rng: Random, gentle: bool) -> float:
        """Fast enough to matter. A gentle one leaves a working network nearly as it was."""
        low, high = (5e-4, 1e-2) if gentle else (5e-3, 0.3)
        return self.brisk_rate(reaction) * draw_on_log_scale(low, high, rng)

    # Proposing changes.

    @abstractmethod
    def draw_reaction(self, draft: Draft, rng: Random, among: Sequence[str]) -> Sides | None:
        """It may bring in new labels. `among` are the species that were there before the draft's latest reactions."""

    def relabel(self, draft: Draft, rng: Random, chance: float | None = None) -> None:
        """Gives the same network other labels, under which other reactions are possible."""
        return

    def shuffle_roles(self, draft: Draft, rng: Random) -> None:
        return

    def recast_output(self, draft: Draft, rng: Random) -> None:
        """Gives the output's role, or a later one, to another species."""
        return

    def swap_roles(self, draft: Draft, rng: Random) -> bool:
        """Any two. Says whether that happened."""
        return False

    def recruit(self, draft: Draft, rng: Random) -> bool:
        """Adds a species that would act on the others, but that nothing makes yet. Says whether that happened."""
        return False

    # What a genome means, and what is permitted.

    def structure(self, species: tuple[str, ...], reactions: tuple[Sides, ...]) -> Structure:
        """What these reactions mean: mass action, unless a chemistry gives a structure of its own."""
        return Structure(self, species, reactions)

    @property
    def read_places(self) -> Iterable[int]:
        """The species whose levels matter, whatever reactions a genome has."""
        return map(self.ports.index, self.outputs)

    def ids_of(self, labels: Sequence[str]) -> Sequence[str]:
        return labels

    def name_of(self, label: str) -> str:
        return ""

    @property
    def boundary(self) -> tuple[str, ...]:
        """The labels of species that stay at their level, and are not inputs."""
        return ()

    @property
    def food(self) -> int | None:
        """The place of the species that flows in."""
        return None

    @property
    def has_decay(self) -> bool:
        """Whether every species decays, with no reaction to say so."""
        return bool(self.settings.dilution)

    @property
    def rate_range(self) -> tuple[float, float]:
        return self.settings.rates or self.usual_rates

    def brisk_rate(self, reaction: Sides) -> float:
        """About as fast as this reaction could usefully be."""
        return self.rate_range[1]

    def runaway_level(self, highest_given: float) -> float:
        """The level at which training may give up on a network, where nothing conserved bounds it."""
        return math.inf

    def canonical(self, reaction: Sides) -> Sides:
        """One spelling for each reaction. A reversible one has no direction of its own."""
        left, right = tuple(sorted(reaction[0])), tuple(sorted(reaction[1]))
        return (right, left) if self.is_reversible and right < left else (left, right)

    @cached_property
    def kept(self) -> dict[Sides, float | None]:
        """The reactions that must stay, by species id, each with its rate where that must stay too."""
        return {self.canonical(sides): rate for sides, rate in kept_reactions(self.settings.keep).items()}

    @cached_property
    def never_made(self) -> frozenset[str]:
        """The ids of the inputs that only a dose may raise."""
        return frozenset(() if self.settings.make_inputs else self.ports).difference(self.outputs, self.held)

    @cached_property
    def wiring_rules(self) -> WiringRules:
        return WiringRules.of(self.settings)

    def ruled_ids(self) -> Sequence[str]:
        """The species that a wiring rule may name."""
        raise StentorError(f"plants and wiring rules need the open chemistry, not {self.settings.kind}")

    def adapted(self, drawn: Sides) -> Sides:
        """A drawn reaction, bent toward the wiring rules and in its one spelling."""
        return self.canonical(self.wiring_rules.mended(drawn, self.boundary) if self.wiring_rules else drawn)

    def permits(self, reaction: Sides) -> bool:
        """A reversible reaction that would make an input is permitted, and runs only the other way."""
        left, right = reaction
        if left == right:
            return False
        if self.wiring_rules and reaction in self.kept:
            return True
        if self.wiring_rules and not self.wiring_rules.permit(reaction, self.boundary):
            return False
        if not self.is_reversible and any(right.count(name) > left.count(name) for name in self.never_made):
            return False
        forbidden = self.settings.forbid
        return not forbidden or kinds_of(reaction, self.is_reversible).isdisjoint(forbidden)

    def to_data(self) -> dict[str, Any]:
        return {
            "chemistry": self.settings.model_dump(mode="json"),
            "ports": self.ports,
            "outputs": self.outputs,
            "held": sorted(self.held),
        }
