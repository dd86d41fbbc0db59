"""Where a network keeps its memory, from experiments on it.

A long-term memory carries the learnt response: move its level from a trained network into an untrained
one, and the response moves too. A short-term memory carries one stimulus across the gap to the other:
erase it within the gap, and the pairing leaves no mark.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stentor.analysis.manipulations import TOLERANCE, manipulations
from stentor.arrays import Floats
from stentor.engine.accurate import Accurate
from stentor.engine.trajectory import trajectories
from stentor.network import Network
from stentor.tasks.batch import flatten
from stentor.tasks.learning import GAP, STEP
from stentor.tasks.series import Doses, Series, Targets
from stentor.tasks.task import Purpose, Task
from stentor.workers import SERIAL, Workers

LONG_TERM, SHORT_TERM = "long-term memory", "short-term memory"

_GAP, _QUIET = GAP * STEP, 0.6
_LEAST_RESPONSE, _LEAST_SHARE = 0.1, 0.25
_RESTS = np.concatenate(([0.0], np.geomspace(0.01, 300, 90)))


@dataclass(frozen=True, eq=False)
class Memory:
    """`evidence` has a row for each species, and `manipulations` one for each push on a species."""

    long_term: tuple[str, ...]
    short_term: tuple[str, ...]
    evidence: pd.DataFrame
    manipulations: pd.DataFrame


@dataclass(frozen=True)
class _Bench:
    """Short experiments that begin from given states, each a row of concentrations."""

    network: Network
    bolus: float

    def run(self, states: Sequence[Floats] | Floats, dosed: str | None, times: Floats) -> Floats:
        ids, boluses = self.network.ids, {dosed: Doses(0.0, self.bolus)} if dosed else {}
        series = [
            Series("", times[-1], boluses, start=dict(zip(ids, np.maximum(state, 0), strict=True)))
            for state in states
        ]
        return trajectories(Accurate(self.network, TOLERANCE).readings, ids, series, times)

    def after(self, states: Sequence[Floats] | Floats, dosed: str | None, time: float) -> Floats:
        return self.run(states, dosed, np.array([time]))[:, :, 0]

    def response(self, states: Floats) -> Floats:
        return self.run(states, "S", STEP * np.arange(1, GAP + 1))[:, self.network.index("O")].mean(axis=1)


def _trained_states(network: Network, task: Task) -> tuple[Floats, Floats]:
    """The mean state a little after the last dose, where a response is wanted and where it is not."""
    series = [each for each in task.batch(8, Purpose.ANALYSIS).series if np.size(each.targets["O"].times)]
    wanted = np.array([np.asarray(each.targets["O"].values).any() for each in series])
    ends = [
        max(np.max(doses.times, initial=0.0) for doses in each.boluses.values()) + _QUIET for each in series
    ]
    read = [
        replace(each, targets=dict.fromkeys(network.ids, Targets(end)))
        for each, end in zip(series, ends, strict=True)
    ]
    states = Accurate(network, TOLERANCE).readings(flatten(read)).reshape(len(series), -1)
    return states[wanted].mean(axis=0), states[~wanted].mean(axis=0)


def _transplants(host: Floats, donor: Floats) -> Floats:
    """The host, the donor, then the host with each one species taken from the donor."""
    return np.vstack((host, donor, np.where(np.eye(len(host), dtype=bool), donor, host)))


def _shares(outcomes: Floats, least: float) -> Floats:
    whole = outcomes[1] - outcomes[0]
    return (outcomes[2:] - outcomes[0]) / whole if abs(whole) > least else np.zeros(len(outcomes) - 2)


def _half_lives(bench: _Bench, first: Floats, second: Floats) -> Floats:
    """How long each species takes, at rest, to lose half the difference between two states for good."""
    difference = np.abs(np.subtract(*bench.run([first, second], None, _RESTS)))
    lasting = difference > difference[:, :1] / 2
    last = len(_RESTS) - 1 - np.argmax(lasting[:, ::-1], axis=1)
    return np.where(difference[:, 0] > 1e-9, np.append(_RESTS[1:], np.inf)[last], np.nan)


def find_memory(network: Network, task: Task, workers: Workers = SERIAL) -> Memory:
    """For a task with the inputs S and C and the output O. Other tasks get the manipulations alone."""
    pushes = manipulations(network, task, workers)
    evidence = pd.DataFrame({"species": network.ids})
    if not task.conditioning:
        return Memory((), (), evidence, pushes)
    bench = _Bench(network, float(task.batch(8, Purpose.ANALYSIS).doses.amount.max()))
    trained, untrained = _trained_states(network, task)
    carried = (
        sum(
            _shares(bench.response(_transplants(*pair)), _LEAST_RESPONSE)
            for pair in ((trained, untrained), (untrained, trained))
        )
        / 2
    )
    evidence["response_carried"] = carried
    evidence["half_life"] = _half_lives(bench, trained, untrained)
    worst = pushes.groupby("species").standing.min().reindex(network.ids).to_numpy()
    evidence["skill_lost_when_pushed"] = pushes.standing[0] - worst
    matters = ~(evidence.skill_lost_when_pushed < 0.3 * abs(pushes.standing[0]))
    long_term = (
        matters & (evidence.half_life > _QUIET) & (carried >= min(_LEAST_SHARE, max(0.1, np.max(carried))))
    )
    evidence["trace_carried"], evidence["trace_half_life"] = 0.0, np.nan
    if long_term.any():
        store = int(evidence.response_carried.where(long_term).idxmax())
        midway, least = (trained + untrained) / 2, 0.01 * abs(trained[store] - untrained[store])
        for first, second in (("S", "C"), ("C", "S")):
            primed, idle = (bench.after([midway], dosed, _GAP)[0] for dosed in (first, None))
            states = _transplants(primed, idle)
            mark = (bench.after(states, second, _QUIET) - bench.after(states, None, _QUIET))[:, store]
            if (shares := _shares(mark, least))[~long_term].max(initial=0) >= _LEAST_SHARE:
                evidence["trace_carried"], evidence["trace_half_life"] = (
                    shares,
                    _half_lives(bench, primed, idle),
                )
                break
    short_term = matters & ~long_term & (evidence.trace_carried >= _LEAST_SHARE)
    evidence["role"] = np.select([long_term, short_term], [LONG_TERM, SHORT_TERM], "")
    return Memory(tuple(evidence.species[long_term]), tuple(evidence.species[short_term]), evidence, pushes)
