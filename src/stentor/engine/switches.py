"""The times at which a model's own conditions on time switch, as in a pulse written with `piecewise`.

A solver at rest takes long steps, and would pass over a pulse without seeing it. So it is made to stop at each switch.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from stentor.model.formula import TIME, Formula, evaluate, names_in, parts_of, substituted
from stentor.model.network import Network
from stentor.model.parameters import formulas_of
from stentor.support.arrays import Floats

_GRID = 2**16
SWITCH_MARGIN = 1e-12
"""The solver stops this share of the time before a switch, and goes on from as far after it."""


def _assigned_by_time(network: Network) -> dict[str, Formula]:
    known = {TIME, *network.constants}
    assigned = {}
    for name, formula in network.assignments.items():
        if name not in known and names_in(formula) <= known:
            known.add(name)
            assigned[name] = formula
    return assigned


def conditions_on_time(network: Network) -> set[Formula]:
    """The comparisons and roundings that time alone decides."""
    if not network.reads_time:
        return set()
    of_time = {TIME, *_assigned_by_time(network)}
    return {
        part
        for formula in formulas_of(network.laws, network.rules)
        for part in parts_of(formula)
        if isinstance(part, tuple) and part[0] in ("<", "<=", "floor")
        if (changing := names_in(part).difference(network.constants)) and changing <= of_time
    }


def _switches_of(condition: Formula, rules: tuple[tuple[str, Formula], ...], until: float) -> list[float]:
    """For a condition that reads only time and these rules."""

    def state_at(times: Floats) -> Floats:
        values: dict[Any, Any] = {TIME: times}
        for name, formula in rules:
            values[name] = evaluate(formula, values)
        return np.broadcast_to(np.nan_to_num(evaluate(condition, values)), times.shape)

    grid = np.linspace(0, until, _GRID + 1)
    states = state_at(grid)
    places = np.flatnonzero(np.diff(states))
    early, late, before = grid[places], grid[places + 1], states[places, None]
    # Each round cuts the interval in 32, since a round costs much the same however many times it tries.
    for _ in range(8 if len(places) else 0):
        times = np.linspace(early, late, 33, axis=1)
        first = np.maximum(1, (state_at(times) != before).argmax(axis=1))
        early, late = times[np.arange(len(first)), first - 1], times[np.arange(len(first)), first]
    return [*(early * (1 - SWITCH_MARGIN)).tolist(), *(late * (1 + SWITCH_MARGIN)).tolist()]


def switching_times(network: Network, until: float) -> tuple[float, ...]:
    if not (conditions := conditions_on_time(network)):
        return ()
    assigned = {
        name: substituted(each, network.constants) for name, each in _assigned_by_time(network).items()
    }
    switches = set()
    for condition in conditions:
        needed = network.behind([condition])
        rules = tuple((name, formula) for name, formula in assigned.items() if name in needed)
        switches.update(_switches_of(substituted(condition, network.constants), rules, until))
    return tuple(sorted(switches))


type Switches = Callable[[float], tuple[float, ...]]
"""A model's switching times, up to any time."""


def never_switches(until: float) -> tuple[float, ...]:
    return ()


def changes_smoothly_with_time(network: Network, formulas: Iterable[Formula]) -> bool:
    """Whether any of these reads time other than through a switch."""
    conditions = conditions_on_time(network)
    smooth: set[Formula] = {TIME}

    def is_smooth(part: Formula) -> bool:
        if part in smooth or part in conditions:
            return part in smooth
        return isinstance(part, tuple) and any(map(is_smooth, part[1:]))

    for name, formula in network.assignments.items():
        if is_smooth(formula):
            smooth.add(name)
    return any(map(is_smooth, formulas))
