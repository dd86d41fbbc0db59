"""A network on a task, with its score and its core."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from stentor.engine.evaluator import Evaluator
from stentor.engine.scoring import Score, reported_score
from stentor.model.network import Network
from stentor.search.prune import Pruned, Pruning, prune_greedily
from stentor.tasks.task import Task


class SearchRecord(NamedTuple):
    """Of the search that found a network."""

    front: pd.DataFrame
    history: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Specimen:
    """Each part is computed when it is first asked for, on this many `cores`."""

    network: Network
    task: Task
    evaluator: Evaluator
    cores: int | None = None
    pruning: Pruning = field(default_factory=Pruning)

    def _scored(self, network: Network) -> Score:
        with self.evaluator.on(self.cores) as evaluator:
            return reported_score(evaluator.simulator(network), self.task)

    @cached_property
    def score(self) -> Score:
        return self._scored(self.network)

    @cached_property
    def pruned(self) -> Pruned:
        with self.evaluator.on(self.cores) as evaluator:
            return prune_greedily(self.network, self.task, self.pruning, evaluator)

    @property
    def core(self) -> Network:
        return self.pruned.core

    @cached_property
    def core_score(self) -> Score:
        return self.score if self.core is self.network else self._scored(self.core)

    @property
    def has_scored_its_core(self) -> bool:
        return "core_score" in vars(self)
