"""A model that is ready to be trained and probed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from stentor.assays.delivery import BOLUS, Delivery, deliveries_of, for_a_while
from stentor.assays.design import Design
from stentor.assays.starting import Start, start_of
from stentor.engine.evaluator import Evaluator, Noise
from stentor.engine.simulator import Simulator
from stentor.errors import StentorError, unknown
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network
from stentor.support.arrays import Flags, Floats, Ints

ROUGH, CAREFUL, FINE = 1e-3, 1e-4, 1e-6
"""Tolerances: for a first glance, for a verdict, and for counts that turn on differences of 1%."""

_FINEST = 1e-8
_PHASES = 8
_MOST_EVENTS = 2e7


@dataclass(frozen=True, eq=False)
class Subject:
    """Its variables are known by their places in `names`. Each experiment is made `runs` times.

    A shuffled copy has its original's scales as its `least_scales`, so that it is dosed no more gently.
    """

    start: Start
    design: Design
    evaluator: Evaluator
    deliveries: dict[str, Delivery]
    runs: int = 1
    loosest: float = ROUGH
    is_null: bool = False
    least_scales: Floats | float = 0.0
    _simulators: dict[float, Simulator] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Network | ForeignModel, design: Design, evaluator: Evaluator) -> Self:
        simulator = evaluator.simulator(model)
        for name in design.named:
            if name not in simulator.variables:
                raise unknown("species", name, simulator.variables)
            if name != design.output and name in simulator.assigned:
                raise StentorError(
                    f"{name} is set by a rule, so it cannot be dosed; dose what the rule reads"
                )
        start = start_of(model, evaluator, design.start)
        if start.last_event is not None:
            simulator = evaluator.simulator(start.model)
        deliveries = deliveries_of(simulator, start.levels)
        if design.delivery:
            deliveries = dict.fromkeys(deliveries, Delivery(design.delivery))
        elif design.width:
            timed = for_a_while(start.is_steady)
            deliveries |= {name: timed for name, each in deliveries.items() if each.kind == BOLUS}
        # An oscillator takes steps even while nothing is done to it.
        patience = 9.0 if start.cycle else 1.0
        return cls(start, design, replace(evaluator, patience=patience), deliveries)

    def with_noise(self) -> Self:
        noise = Noise(float(self.design.molecules or 0), self.design.seed, _MOST_EVENTS)
        return replace(self, evaluator=self.evaluator.by(noise), runs=self.design.runs, _simulators={})

    def most_exactly(self) -> Self:
        return replace(self, loosest=_FINEST, _simulators={})

    def simulator(self, tolerance: float) -> Simulator:
        tolerance = min(tolerance, self.loosest)
        if not isinstance(self.start.model, Network):
            tolerance = FINE  # libroadrunner would compile the model anew for each.
        if tolerance not in self._simulators:
            self._simulators[tolerance] = self.evaluator.at(tolerance).simulator(self.start.model)
        return self._simulators[tolerance]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.start.levels)

    @cached_property
    def levels(self) -> Floats:
        return np.array(list(self.start.levels.values()))

    @cached_property
    def donors(self) -> Ints:
        """What each one's pulses are taken from, or else itself."""
        donors = {name: each.donor for name, each in self.deliveries.items()}
        return np.array([self.names.index(donors.get(name) or name) for name in self.names])

    @cached_property
    def is_inert(self) -> Flags:
        """Whether nothing in the model changes it."""
        names, changes = self.simulator(FINE).changes()
        return ~np.isin(self.names, np.array(names)[changes.any(axis=1)])

    @cached_property
    def _present(self) -> Floats:
        """The sizes of the species that are there at all, among the outputs and what acts on them.

        Constants, such as ATP, count only if nothing else is there. A model with none has only its own unit to go by.
        """
        sizes = np.array(list(self.start.sizes.values()))
        matters = (self.reaches | np.eye(len(sizes), dtype=bool))[:, self.outputs].any(axis=1)
        matters &= np.isin(self.names, list(self.deliveries)) & (sizes > 0)
        for among in (matters & ~self.is_inert, matters):
            if among.any():
                return sizes[among & (sizes > 1e-6 * sizes[among].max())]
        return np.ones(1)

    @cached_property
    def scales(self) -> Floats:
        """Each one's own size, or the model's median if that is higher."""
        own = np.maximum(list(self.start.sizes.values()), np.median(self._present))
        return np.maximum(own, self.least_scales)

    @cached_property
    def least_level(self) -> float:
        return min(float(self._present.min()), self.design.dose or np.inf)

    @property
    def least_response(self) -> float:
        """Anything smaller is no answer, whatever share of the output it is."""
        return 1e-4 * self.least_level

    @property
    def is_plain(self) -> bool:
        """Whether one run from a steady state tells all."""
        return self.start.is_steady and self.runs == 1

    @property
    def is_costly(self) -> bool:
        """Whether each experiment takes many times as long as it would from a steady state on our own engine."""
        return bool(self.start.cycle) or not isinstance(self.start.model, Network)

    @property
    def phases(self) -> Floats:
        """An oscillator is probed after each of these further delays."""
        return self.start.cycle * np.arange(_PHASES) / _PHASES if self.start.cycle else np.zeros(1)

    @cached_property
    def reaches(self) -> Flags:
        """Whether each one can change each other one, as causes × effects."""
        model = self.start.model
        upstream = model.upstream_of if isinstance(model, Network) else self.simulator(FINE).acting_on
        causes = [set(upstream([name])) - {name} for name in self.names]
        return np.array([[name in each for each in causes] for name in self.names], bool)

    @cached_property
    def evokes(self) -> Flags:
        """Pulses × outputs. In a screen, the species that a pulse is taken from is no answer to it."""
        is_donor = self.donors[:, None] == np.arange(len(self.names))
        return self.reaches if self.design.output else self.reaches & ~is_donor

    @cached_property
    def outputs(self) -> list[int]:
        """The one that is named, or else every species and whatever else has a rate rule."""
        if self.design.output is not None:
            return [self.names.index(self.design.output)]
        species = {each.id for each in self.simulator(FINE).species}
        return [
            place
            for place, name in enumerate(self.names)
            if (name in species or name in self.deliveries) and name not in self.design.named
            if self.reaches[:, place].any()
        ]
