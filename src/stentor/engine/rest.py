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


class RestlessError(StentorError):
    """The model has no resting state."""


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
    can_start_anew = network is not None and network.is_set_by_species
    is_solvable = network is not None and can_start_anew and network.assignments.keys().isdisjoint(ids)
    steady_states = SteadyStates(network, ignored) if network and is_solvable and ids else None

    def resting(levels: Floats, wait: float) -> Rest:
        return Rest(
            dict(zip(ids, np.maximum(levels, 0).tolist(), strict=True)), 0 if can_start_anew else wait
        )

    watched = np.array([name not in ignored for name in ids])
    peak = np.array([each.initial for each in simulator.species])
    before = np.zeros(len(ids))
    swung = np.zeros(len(ids), bool)
    calm_since = np.inf
    for horizon in DECADES.tolist():
        times = np.linspace(horizon / 10, horizon, 97)
        levels = trajectories(simulator.readings, ids, [Series("", horizon)], times)[0]
        peak = np.maximum(peak, np.abs(levels).max(axis=1))
        scales = np.maximum(peak, 1e-9 * peak.max() + 1e-300)
        drift = np.ptp(levels[:, 48:], axis=1) / scales * watched
        if steady_states and (steady := steady_states.near(levels[:, -1], scales)) is not None:
            return resting(steady, horizon)
        calm_since = min(calm_since, horizon) if (drift < 1e-6).all() else np.inf
        # A small drift that is still growing is a slow process that has only begun.
        fading = before.any() and (drift <= before).all()
        if calm_since < np.inf and (fading or (horizon >= 1e6 and (drift < 1e-7).all())):
            return resting(levels[:, -1], calm_since)
        swings = (np.diff(np.sign(np.diff(levels)), axis=1) != 0).sum(axis=1) > 12
        if (lasting := swings & swung & (drift > 1e-3) & (drift > 0.8 * before)).any():
            raise RestlessError(f"no resting state: {ids[int(lasting.argmax())]} oscillates")
        before, swung = drift, swings
    raise RestlessError(f"no resting state: {ids[int(drift.argmax())]} keeps changing")
