"""The one place where a simulator is chosen. Whatever simulates is given an `Evaluator`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stentor.engine.accurate import Accurate
from stentor.engine.fast import Adaptive, Effort, FixedStep
from stentor.engine.simulator import Simulator
from stentor.engine.stochastic import MOST_EVENTS, Stochastic
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network
from stentor.support.arrays import Floats
from stentor.support.workers import SERIAL, Workers, threads
from stentor.tasks.batch import Batch

REPORTING_TOLERANCE = 1e-6

type Method = Callable[[Network, "Evaluator"], Simulator]


def _accurately(network: Network, evaluator: Evaluator) -> Simulator:
    return Accurate(
        network,
        evaluator.tolerance,
        evaluator.workers,
        evaluator.deadline,
        evaluator.drain,
        evaluator.patience,
    )


@dataclass(frozen=True)
class Noise:
    """The method of exact stochastic runs. `molecules` is their number in one unit of amount."""

    molecules: float
    seed: int = 0
    most_events: float = MOST_EVENTS

    def __call__(self, network: Network, evaluator: Evaluator) -> Simulator:
        return Stochastic(
            network, self.molecules, self.seed, evaluator.workers, self.most_events, evaluator.deadline
        )


@dataclass(frozen=True)
class Evaluator:
    """How to simulate, as plain data that can be sent to another process.

    `drain` is taken from every species that is able to regrow, in concentration per time, even below zero.
    With a `patience`, a series that takes over so many times modest work is no error, and reads as not a number.
    """

    method: Method = _accurately
    tolerance: float = REPORTING_TOLERANCE
    workers: Workers = SERIAL
    deadline: float = np.inf
    drain: float = 0.0
    patience: float | None = None

    def at(self, tolerance: float) -> Self:
        return replace(self, tolerance=tolerance)

    def by(self, method: Method) -> Self:
        return replace(self, method=method)

    @contextmanager
    def on(self, cores: int | None) -> Iterator[Self]:
        with threads(cores) as workers:
            yield replace(self, workers=workers)

    def map[Job, Done](self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        return self.workers.map(work, jobs)

    def simulator(self, model: Network | ForeignModel) -> Simulator:
        if isinstance(model, Network):
            return self.method(model, self)
        from stentor.engine.libroadrunner import RoadRunner

        return RoadRunner(
            model.sbml, self.tolerance, self.deadline, model.per_level, model.per_time, bool(self.patience)
        )

    def readings(self, network: Network, batch: Batch) -> Floats:
        return self.simulator(network).readings(batch)

    def for_variants(self, batch: Batch, effort: Effort, scale: float) -> Adaptive:
        """For searches and fits, which run many sets of values on one batch. `scale` is a level that matters."""
        return Adaptive(batch, effort, scale)

    def with_fixed_steps(self, batch: Batch, step: float, clamped: bool = False) -> FixedStep:
        """For the paper's method."""
        return FixedStep(batch, step, clamped)
