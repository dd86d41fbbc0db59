"""The state from which every experiment of an assay begins."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stentor.assays.outcome import UntestableError
from stentor.engine.evaluator import Evaluator
from stentor.engine.rest import OscillationError, RestlessError, rest_of, waste_of
from stentor.engine.simulator import Simulator
from stentor.engine.trajectory import trajectories
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network
from stentor.support.arrays import Floats
from stentor.tasks.series import Series

_TOLERANCE = 1e-7
_CYCLES_OF_LEAD = 10


class Start(NamedTuple):
    """`model` begins at these `levels`, or else comes to them after `lead`. `sizes` are the levels that are usual.

    An oscillator begins on its `cycle`, which takes that long. It is `steady` if nothing moves until it is dosed.
    Any other model that is `restless` begins at its initial levels, or at those that its `last_event` leaves.
    """

    model: Network | ForeignModel
    levels: dict[str, float]
    sizes: dict[str, float]
    lead: float = 0.0
    cycle: float = 0.0
    is_steady: bool = True
    restless: RestlessError | None = None
    last_event: float | None = None

    @property
    def longest_period(self) -> float:
        """So that the longest experiment ends before the model runs away."""
        return self.restless.horizon / 100 if self.restless else np.inf

    def as_a_copy_of(self, original: Start) -> Start:
        """A copy is made at rest, where the levels that the original began with may be long gone."""
        return self._replace(sizes=_sizes(self.sizes, original.sizes))


def starting_at(network: Network, levels: dict[str, float]) -> Network:
    species = tuple(
        replace(each, initial=levels[each.id] if each.id in network.rate_rules else max(0.0, levels[each.id]))
        if each.id not in network.assignments
        else each
        for each in network.species
    )
    parameters = tuple(
        replace(each, value=levels[each.id]) if each.id in network.rate_rules else each
        for each in network.parameters
    )
    return replace(network, species=species, parameters=parameters, genome="")


def _course(simulator: Simulator, times: Floats) -> dict[str, Floats]:
    names = simulator.variables
    return dict(zip(names, trajectories(simulator.recorded, names, [Series("", 0.0)], times)[0], strict=True))


def _levels_at(simulator: Simulator, time: float) -> dict[str, float]:
    return {name: float(each[0]) for name, each in _course(simulator, np.array([time])).items()}


def _sizes(*states: dict[str, float]) -> dict[str, float]:
    return {name: max(np.nan_to_num(abs(each[name]), posinf=0) for each in states) for name in states[0]}


def _on_its_cycle(model: Network | ForeignModel, simulator: Simulator, swings: OscillationError) -> Start:
    if not isinstance(model, Network):
        raise UntestableError(f"{swings}, and a model with events cannot be started on its cycle")
    times = swings.horizon * np.linspace(0.5, 1, 8001)
    course = _course(simulator, times)
    watched = course[swings.species]
    rises = times[1:][np.diff((watched > (watched.min() + watched.max()) / 2).astype(int)) > 0]
    if len(rises) < 3:
        raise UntestableError(f"{swings}, with no regular cycle")
    levels = {name: float(each[-1]) for name, each in course.items()}
    sizes = _sizes({name: float(np.abs(each).max()) for name, each in course.items()})
    cycle = float(np.diff(rises).mean())
    if model.reads_time:
        return Start(
            model,
            _levels_at(simulator, _CYCLES_OF_LEAD * cycle),
            sizes,
            _CYCLES_OF_LEAD * cycle,
            cycle,
            False,
        )
    return Start(starting_at(model, levels), levels, sizes, 0.0, cycle, False)


def start_of(model: Network | ForeignModel, evaluator: Evaluator, asked: str | None) -> Start:
    if isinstance(model, ForeignModel) and asked != "initial":
        from stentor.engine.timed_events import aftermath_of

        if aftermath := aftermath_of(model):
            return start_of(aftermath.network, evaluator, asked)._replace(last_event=aftermath.time)
    evaluator = replace(evaluator, patience=1.0)
    simulator = evaluator.at(_TOLERANCE).simulator(model)
    initial = _levels_at(simulator, 0.0)
    if asked == "initial":
        return Start(model, initial, _sizes(initial), is_steady=False)
    waste = waste_of(simulator)
    try:
        reached, wait = rest_of(simulator, waste)
    except OscillationError as swings:
        return _on_its_cycle(model, simulator, swings)
    except RestlessError as error:
        if asked == "rest" or not error.horizon:
            raise UntestableError(str(error)) from None
        return Start(model, initial, _sizes(initial), is_steady=False, restless=error)
    if isinstance(model, Network):
        if below := [name for name in model.reacting - waste if reached[name] < 0]:
            raise UntestableError(f"no resting state: {min(below)} would have to be below zero")
        if not model.reads_time:
            model, wait = starting_at(model, reached | {name: initial[name] for name in waste}), 0.0
            simulator = evaluator.at(_TOLERANCE).simulator(model)
    levels = _levels_at(simulator, wait)
    return Start(model, levels, _sizes(initial, levels), wait)
