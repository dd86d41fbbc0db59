"""Where a network keeps its memory, from experiments on it.

A long-term memory carries the learnt response: move its level from a trained network into an untrained
one, and the response moves too. A short-term memory carries one stimulus across the gap to the other:
erase it within the gap, and the pairing leaves no mark.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stentor.assays.mechanism import LEAST_SHARE, shares_carried, transplants
from stentor.engine.evaluator import Evaluator
from stentor.engine.simulator import Simulator
from stentor.engine.trajectory import trajectories
from stentor.explanation.analyses.manipulations import TOLERANCE, manipulations, skill_lost
from stentor.explanation.analyses.roles import Pulse, Roles, given, pulses_of, roles_of
from stentor.model.network import Network
from stentor.support.arrays import Floats
from stentor.tasks.batch import flatten
from stentor.tasks.series import Series, Targets
from stentor.tasks.task import Task

LONG_TERM, SHORT_TERM = "long-term memory", "short-term memory"

_WINDOWS_TO_SETTLE = 3
_LEAST_RESPONSE = 0.1
_RESTS = np.concatenate(([0.0], np.geomspace(0.05, 1500, 90)))
"""In response windows."""


@dataclass(frozen=True, eq=False)
class Memory:
    """`evidence` has a row for each species, and `manipulations` one for each push on a species."""

    long_term: tuple[str, ...]
    short_term: tuple[str, ...]
    evidence: pd.DataFrame
    manipulations: pd.DataFrame

    def unnamed(self) -> Memory:
        return Memory((), (), self.evidence.assign(role=""), self.manipulations)


@dataclass(frozen=True)
class _Bench:
    """Short experiments that begin from given states, each a row of concentrations."""

    network: Network
    roles: Roles
    simulator: Simulator

    def run(self, states: Sequence[Floats] | Floats, dosed: Pulse | None, times: Floats) -> Floats:
        ids = self.network.ids
        experiment = given(Series("", times[-1]), [dosed] if dosed else [])
        settable = [(place, name) for place, name in enumerate(ids) if name not in self.network.assignments]
        series = [
            replace(experiment, start={name: max(state[place], 0.0) for place, name in settable})
            for state in states
        ]
        return trajectories(self.simulator.readings, ids, series, times)

    def after(self, states: Sequence[Floats] | Floats, dosed: Pulse | None, time: float) -> Floats:
        return self.run(states, dosed, np.array([time]))[:, :, 0]

    def response(self, states: Floats) -> Floats:
        times = self.roles.window * np.arange(1, 21) / 20
        return self.run(states, self.roles.cue, times)[:, self.network.index(self.roles.output)].mean(axis=1)


def _trained_states(bench: _Bench) -> tuple[Floats, Floats]:
    """The mean state at the probe, or a little after the last dose, where a response is wanted and where it is not."""
    network, roles = bench.network, bench.roles
    read = []
    for series, _ in roles.lives:
        last = pulses_of(series)[-1]
        end = (
            series.probe.time
            if series.probe
            else last.time + (last.width or 0) + _WINDOWS_TO_SETTLE * roles.window
        )
        read.append(replace(series, targets=dict.fromkeys(network.ids, Targets(end)), probe=None))
    wanted = np.array([any(each.is_high for each in answers) for _, answers in roles.lives])
    states = bench.simulator.readings(flatten(read)).reshape(len(read), -1)
    return states[wanted].mean(axis=0), states[~wanted].mean(axis=0)


def _half_lives(bench: _Bench, first: Floats, second: Floats) -> Floats:
    """How long each species takes, at rest, to lose half the difference between two states for good."""
    difference = np.abs(np.subtract(*bench.run([first, second], None, bench.roles.window * _RESTS)))
    lasting = difference > difference[:, :1] / 2
    last = len(_RESTS) - 1 - np.argmax(lasting[:, ::-1], axis=1)
    return np.where(
        difference[:, 0] > 1e-9 * bench.roles.level,
        bench.roles.window * np.append(_RESTS[1:], np.inf)[last],
        np.nan,
    )


def find_memory(network: Network, task: Task, evaluator: Evaluator) -> Memory:
    """For a task of conditioning. Other tasks get the manipulations alone."""
    pushes = manipulations(network, task, evaluator)
    evidence = pd.DataFrame({"species": network.ids})
    if (roles := roles_of(task)) is None:
        return Memory((), (), evidence, pushes)
    bench = _Bench(network, roles, evaluator.at(TOLERANCE).simulator(network))
    quiet = _WINDOWS_TO_SETTLE * roles.window
    trained, untrained = _trained_states(bench)
    carried = (
        sum(
            shares_carried(bench.response(transplants(*pair)), _LEAST_RESPONSE * roles.level)
            for pair in ((trained, untrained), (untrained, trained))
        )
        / 2
    )
    evidence["response_carried"] = carried
    evidence["half_life"] = _half_lives(bench, trained, untrained)
    worst = pushes.groupby("species").skill_or_error.min().reindex(network.ids).to_numpy()
    evidence["skill_lost_when_pushed"] = skill_lost(pushes.skill_or_error[0], worst)
    skill = max(0, pushes.skill_or_error[0])
    matters = ~(evidence.skill_lost_when_pushed < 0.3 * skill)
    long_term = (
        matters & (evidence.half_life > quiet) & (carried >= min(LEAST_SHARE, max(0.1, np.max(carried))))
    )
    evidence["trace_carried"], evidence["trace_half_life"] = 0.0, np.nan
    if long_term.any():
        store = int(evidence.response_carried.where(long_term).idxmax())
        midway = (trained + untrained) / 2
        least = 0.01 * abs(trained[store] - untrained[store])
        for first, second in ((roles.cue, roles.reinforcer), (roles.reinforcer, roles.cue)):
            primed, idle = (
                bench.after([midway], dosed, roles.gap or roles.window)[0] for dosed in (first, None)
            )
            states = transplants(primed, idle)
            mark = (bench.after(states, second, quiet) - bench.after(states, None, quiet))[:, store]
            if (shares := shares_carried(mark, least))[~long_term].max(initial=0) >= LEAST_SHARE:
                evidence["trace_carried"] = shares
                evidence["trace_half_life"] = _half_lives(bench, primed, idle)
                break
    # A trace may be used so fast that more decay takes only part of it.
    matters_at_all = ~(evidence.skill_lost_when_pushed < 0.1 * skill)
    short_term = matters_at_all & ~long_term & (evidence.trace_carried >= LEAST_SHARE)
    evidence["role"] = np.select([long_term, short_term], [LONG_TERM, SHORT_TERM], "")
    return Memory(tuple(evidence.species[long_term]), tuple(evidence.species[short_term]), evidence, pushes)
