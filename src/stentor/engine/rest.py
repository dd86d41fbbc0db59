"""The state that a model comes to when it is left alone."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from stentor.engine.newton import SteadyStates
from stentor.engine.simulator import OfNetwork, Simulator
from stentor.engine.trajectory import trajectories
from stentor.errors import StentorError
from stentor.support.arrays import Floats
from stentor.tasks.series import Series

DECADES = 10.0 ** np.arange(-9, 13)
_RUNAWAY = 1e4
"""Times the highest initial level."""
_LATEST_SURPRISE = 1e8
"""Calm is no proof of rest where events, a clock or a ruled parameter may yet act, so we look this far."""


class RestlessError(StentorError):
    """The model has no resting state. Up to `horizon` it can be solved, and has not run away."""

    def __init__(self, reason: str, horizon: float = 0.0) -> None:
        super().__init__(f"no resting state: {reason}")
        self.horizon = horizon


class OscillationError(RestlessError):
    """It swings on for ever, as seen in `species` up to `horizon`."""

    def __init__(self, species: str, horizon: float) -> None:
        super().__init__(f"{species} oscillates", horizon)
        self.species = species


class Rest(NamedTuple):
    """`wait` is how long it takes to get there, and 0 where a network can start there."""

    levels: dict[str, float]
    wait: float


def waste_of(simulator: Simulator) -> set[str]:
    """The species that act on nothing, and so may pile up while all else rests."""
    if not isinstance(simulator, OfNetwork):
        return set()
    network = simulator.network
    ruled = [*network.rate_rules.values(), *network.assignments.keys() & network.ids]
    reacting = [name for each in network.reactions for name in each.reads]
    return set(network.ids).difference(network.behind([*ruled, *reacting]))


def rest_of(simulator: Simulator, ignored: Collection[str] = ()) -> Rest:
    """Looks ten times further each time, so that no unit of time is assumed, and solves for it once it is near."""
    ids = [each.id for each in simulator.species]
    network = simulator.network if isinstance(simulator, OfNetwork) else None
    names = list(dict.fromkeys([*ids, *(network.rate_rules if network else ())]))
    if not names:
        raise RestlessError("the model has nothing that could rest")
    is_set_by_species = network is not None and network.is_set_by_species
    steady_states = None
    if network and is_set_by_species and network.assignments.keys().isdisjoint(ids):
        steady_states = SteadyStates(network, ignored)

    def resting(levels: Floats, wait: float) -> Rest:
        is_negative = levels < -1e-6 * scales
        rounded = np.where(is_negative, levels, np.maximum(levels, 0))
        can_start_there = is_set_by_species and not is_negative.any()
        return Rest(dict(zip(names, rounded.tolist(), strict=True)), 0.0 if can_start_there else wait)

    watched = np.array([name not in ignored for name in names])
    peak = np.abs([each.initial for each in simulator.species] + [0.0] * (len(names) - len(ids)))
    before = np.zeros(len(names))
    swung = np.zeros(len(names), bool)
    calm_since = np.inf
    runaway = _RUNAWAY * peak.max() or np.inf
    orderly_until, last = 0.0, peak
    for horizon in DECADES.tolist():
        times = np.linspace(horizon / 10, horizon, 97)
        levels = trajectories(simulator.readings, names, [Series("", horizon)], times)[0]
        if np.isnan(levels[watched]).any():  # Only a simulator of limited patience gives this.
            if calm_since < horizon / 100:
                return resting(last, calm_since)
            if (swinging := swung & (before > 1e-3)).any():
                raise OscillationError(names[int(swinging.argmax())], horizon / 10)
            raise RestlessError(f"it blows up or cannot be solved before time {horizon:g}", orderly_until)
        last = levels[:, -1]
        peak = np.maximum(peak, np.abs(levels).max(axis=1))
        scales = np.maximum(peak, 1e-9 * peak.max() + 1e-300)
        orderly_until = horizon if peak[watched].max(initial=0) <= runaway else orderly_until
        drift = np.ptp(levels[:, 48:], axis=1) / scales * watched
        if steady_states and (steady := steady_states.near(levels[:, -1], scales)) is not None:
            return resting(steady, horizon)
        has_moved = (np.ptp(levels, axis=1) > 1e-3 * scales)[watched].any()
        is_calm = (drift < 1e-6).all()
        calm_since = (horizon if has_moved else min(calm_since, horizon)) if is_calm else np.inf
        # A small drift that is still growing is a slow process that has only begun.
        is_fading = before.any() and (drift <= before).all()
        is_over = is_fading or (horizon >= 1e6 and (drift < 1e-7).all())
        if is_calm and is_over and (is_set_by_species or horizon >= _LATEST_SURPRISE):
            return resting(levels[:, -1], calm_since)
        swings = np.abs(np.diff(levels)).sum(axis=1) > 8 * np.ptp(levels, axis=1)
        if (lasting := swings & swung & (drift > 1e-3) & (drift > 0.8 * before)).any():
            raise OscillationError(names[int(lasting.argmax())], horizon)
        before, swung = drift, swings
    raise RestlessError(f"{names[int(before.argmax())]} keeps changing", orderly_until)
