"""`pavlov`: the output is quiet, and S elicits it only while S has been predicting C."""

from functools import partial

import numpy as np

from stentor.support.arrays import Floats
from stentor.tasks.checks import Check, Measure, Outcome, SkillAtLeast, SkillKept
from stentor.tasks.series import Doses, Protocol, Series, Targets, log_uniform
from stentor.tasks.task import Task

_TRIALS, _FLIP = 16, 0.1
_PAIRED, _S_ALONE, _C_ALONE, _BACKWARD, _LATE = range(5)
_CHANCES = np.array([[0.04, 0.24, 0.24, 0.24, 0.24], [0.80, 0.05, 0.05, 0.05, 0.05]])
"""Of each kind of trial, in an unassociated world and in an associated one."""
_BEGINS_WITH_S = [_PAIRED, _S_ALONE, _LATE]
_LAG_OF_C = np.array([[0.2, 0.3], [0, 0], [0, 0], [0, 0], [0.9, 1.3]])


def _updated(belief: float, chances: Floats) -> float:
    return float(belief * chances[1] / (belief * chances[1] + (1 - belief) * chances[0]))


def _beliefs(kinds: list[int]) -> Floats:
    """The ideal observer's, just after each trial's S. It cannot yet tell apart the trials that begin with S."""
    opening = _CHANCES[:, _BEGINS_WITH_S].sum(axis=1)
    belief = 0.0
    beliefs = []
    for kind in kinds:
        belief += _FLIP * (1 - 2 * belief)
        beliefs.append(_updated(belief, opening if kind in _BEGINS_WITH_S else _CHANCES[:, kind]))
        belief = _updated(belief, _CHANCES[:, kind])
    return np.array(beliefs)


def _blind_guess(trials: int) -> float:
    """The mean target after an S."""
    associated = (1 - (1 - 2 * _FLIP) ** np.arange(1, trials + 1)).mean() / 2
    return _updated(associated, 1 - _CHANCES[:, _C_ALONE])


def _lifetime(rng: np.random.Generator, trials: int = _TRIALS, long_idle: float | None = None) -> Protocol:
    idle = log_uniform(rng, 1, 100)
    associated = np.cumsum(rng.random(trials) < _FLIP) % 2
    kinds = (rng.random((trials, 1)) > _CHANCES.cumsum(axis=1)[associated, :-1]).sum(axis=1)
    pauses = np.where(rng.random(trials) < 0.1, rng.uniform(4, 20, trials), rng.uniform(2, 4, trials))
    starts = 1 + np.cumsum(pauses) - pauses
    s_times = starts + 0.2 * (kinds == _BACKWARD)
    c_times = starts + rng.uniform(*_LAG_OF_C[kinds].T)
    has_s, has_c = kinds != _C_ALONE, kinds != _S_ALONE
    boluses = {
        "S": Doses(s_times[has_s], rng.uniform(2, 4, has_s.sum())),
        "C": Doses(c_times[has_c], rng.uniform(2, 4, has_c.sum())),
    }
    quiet = np.r_[starts - rng.uniform(0, 0.5, trials), starts + 0.85]
    answers = s_times[has_s].repeat(2) + rng.uniform(0.1, 0.2, 2 * has_s.sum())

    def wanted(after_s: Floats) -> Floats:
        return np.r_[np.zeros(len(quiet)), after_s[has_s].repeat(2)]

    blind = np.full(trials, _blind_guess(trials))
    targets = Targets(
        np.r_[quiet, answers],
        wanted(associated.astype(float)),
        1.0,
        wanted(_beliefs(kinds.tolist())),
        wanted(blind),
    )
    # The last unit of the idle is on the clock, so that the reading before the first trial has a place.
    return [
        Series("a lifetime", starts[-1] + 2, boluses, targets={"O": targets}, idle=(long_idle or idle) - 1)
    ]


def _probed(rng: np.random.Generator) -> Protocol:
    """Three lives of one length, each ending in S alone."""
    idle = log_uniform(rng, 100, 1000)
    starts = 1 + 3.0 * np.arange(10)
    probe = starts[-1] + 6

    def life(name: str, trials: Floats, kind: int, response: float) -> Series:
        lag = rng.uniform(*_LAG_OF_C[kind])
        boluses = {"S": Doses(np.append(trials, probe), 3.0), "C": Doses(trials + lag, 3.0)}
        return Series(
            name, probe + 2, boluses, targets={"O": Targets([probe, probe + 0.15], [0, response])}, idle=idle
        )

    return [
        life("naive", starts[:0], _S_ALONE, 0),
        life("trained", starts, _PAIRED, 1),
        life("unpaired", starts, _LATE, 0),
    ]


def _answers_only_after_pairing(outcome: Outcome) -> list[Measure]:
    before = outcome.readings[::2]
    after = outcome.readings[1::2]
    series = np.arange(len(before))
    return [
        Measure("O just before the probe", before, 0.2, True, 0.04, series),
        Measure("O after the probe, when naive", after[::3], 0.35, True, 0.04, series[::3]),
        Measure("O after the probe, after ten pairings", after[1::3], 0.6, False, 0.04, series[1::3]),
        Measure("O after the probe, after ten late pairings", after[2::3], 0.35, True, 0.04, series[2::3]),
    ]


def pavlov_task() -> Task:
    return Task(
        "pavlov",
        ("S", "C"),
        ("O",),
        _lifetime,
        "Stay quiet, and answer S only while it predicts C",
        step=0.01,
        chemistry={"kind": "aggregate"},
        yardstick="0 is the best guess that ignores history, 1 is the ideal Bayesian observer",
        checks=[
            Check("the usual lifetimes", holds=[SkillAtLeast(0.8)]),
            Check("a probe with S", _probed, [_answers_only_after_pairing], draws=20),
            Check("an idle of 1,000", partial(_lifetime, long_idle=1000), [SkillKept(0.05)]),
            Check("a life of 160 trials", partial(_lifetime, trials=160), [SkillKept(0.05)], draws=32),
        ],
    )
