"""Two tasks as a user would write them, so that the search is measured on more than its own."""

import numpy as np

from stentor import Doses, Series, Targets, Task

_WINDOW = np.arange(1, 21) / 100


def _intervals(rng):
    pauses = np.where(rng.random(8) < 0.5, rng.uniform(0.6, 1.0, 8), rng.uniform(2.5, 4, 8))
    pulses = np.cumsum(pauses)
    wanted = Targets((pulses[1:, None] + _WINDOW + 0.05).ravel(), (pauses[1:] > 2).repeat(len(_WINDOW)))
    return [
        Series("a train", pulses[-1] + 1, {"S": Doses(pulses, rng.uniform(2, 4, 8))}, targets={"O": wanted})
    ]


def _majority(rng):
    pulses = 0.5 + np.arange(7) + rng.uniform(0, 0.3, 7)
    is_a = rng.random(7) < 0.5
    boluses = {"A": Doses(pulses[is_a], 2.0), "B": Doses(pulses[~is_a], 2.0)}
    return [
        Series("seven votes", 10, boluses, targets={"O": Targets(8 + 5 * _WINDOW, float(is_a.sum() > 3))})
    ]


FRESH = {
    "pause": Task(
        "pause", ("S",), ("O",), _intervals, "Answer a pulse only after a long pause", general_checks=()
    ),
    "majority": Task(
        "majority", ("A", "B"), ("O",), _majority, "Say if A came more often than B", general_checks=()
    ),
}
