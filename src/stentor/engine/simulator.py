"""The one interface of every simulator whose figures a user may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stentor.model.network import Network
from stentor.model.parts import Species
from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch


class Simulator(Protocol):
    """All that scoring and assays need of a model."""

    @property
    def species(self) -> Sequence[Species]: ...

    @property
    def variables(self) -> Sequence[str]:
        """All that can be read over time."""

    @property
    def assigned(self) -> Collection[str]:
        """What a rule sets, and so no dose can change."""

    def readings(self, batch: Batch) -> Floats:
        """One concentration for each of the batch's samples. Raises `SolverError` where there is none."""

    def recorded(self, batch: Batch) -> Floats:
        """As `simulate` gives them: with gaps where a rule has no value, and as counts where there are molecules."""

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        """The outputs, and the species that can change them."""

    def changes(self) -> tuple[list[str], Floats]:
        """The species that can change, and how each reaction or rate rule changes their concentrations."""


@dataclass(frozen=True)
class OfNetwork:
    """What any simulator of a Network says about it."""

    network: Network

    @property
    def species(self) -> Sequence[Species]:
        return self.network.species

    @property
    def variables(self) -> Sequence[str]:
        return self.network.variables

    @property
    def assigned(self) -> Collection[str]:
        return self.network.assignments.keys()

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        return self.network.acting_on(outputs)

    def changes(self) -> tuple[list[str], Floats]:
        network = self.network
        names = [name for name in network.variables if name in network.reacting or name in network.rate_rules]
        rows = {name: row for row, name in enumerate(names)}
        running = [each for each in network.reactions if each.forward or each.reverse or each.law is not None]
        changes = np.zeros((len(names), len(running)))
        for column, reaction in enumerate(running):
            for name, change in reaction.changes:
                if name in network.reacting:
                    changes[rows[name], column] = change / network[name].volume
        return names, np.hstack((changes, np.diag([name in network.rate_rules for name in names])))


def smallest_level(species: Sequence[Species], batch: Batch, inflows: Sequence[float] = ()) -> float:
    """The smallest concentration that seems to matter, so that tolerances follow the model's units."""
    if batch.least_level is not None:
        return batch.least_level
    levels = np.concatenate(([each.initial for each in species], batch.doses.amount))
    if not levels.any():
        levels = 1e-3 * batch.end * np.array(inflows)
    return float(max(levels[levels > 0].min(), 1e-9 * levels.max())) if levels.any() else 1.0
