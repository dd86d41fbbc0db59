"""How many stimuli a model takes to habituate and how long to recover, measured as Eckert et al. 2024 do.

What never comes is infinite, and what the solver could not find out is not a number.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stentor.assays.experiments import Life, Reading, experiments, moments
from stentor.assays.habituation import FALL, pulse_train
from stentor.assays.responses import measured
from stentor.assays.setups import Setup, Setups, changed
from stentor.assays.subject import FINE, Subject
from stentor.support.arrays import Floats

MOST_STIMULI = 100
SETTLED, RECOVERED = 0.01, 0.95
RESTS = np.concatenate(([0.0], np.geomspace(0.5, 2**17, 37)))
"""In periods, after the last period of training."""
_MOMENTS = moments(120)


def _summit(traces: Floats, within: Floats) -> Floats:
    """The top of a parabola through the highest reading and its neighbours, since a count turns on 0.01%."""
    within, distinct = np.unique(within, return_index=True)
    traces = traces[..., distinct]
    around = np.clip(traces.argmax(axis=-1), 1, len(within) - 2)[..., None] + np.arange(-1, 2)
    (early, middle, late), (left, top, right) = (
        np.moveaxis(each, -1, 0) for each in (within[around], np.take_along_axis(traces, around, axis=-1))
    )
    rising, falling = (top - left) / (middle - early), (right - top) / (late - middle)
    bend = (falling - rising) / (late - early)
    slope = rising + bend * (middle - early)
    is_rounded = (rising > 0) & (falling < 0)
    return np.where(is_rounded, top - slope**2 / (4 * bend), traces.max(axis=-1))


def _peaks(subject: Subject, setups: Setups, output: int, lives_of: Callable[[Setup], list[Life]]) -> Floats:
    """Setups × the windows of all lives, as departures from rest."""

    def digest(readings: Floats, within: Floats) -> list[Floats]:
        departures = readings[:, 0] - subject.levels[output]
        by_peak = subject.design.measure == "peak"
        peaks = (
            _summit(np.abs(departures[..., 0]), within)
            if by_peak
            else np.abs(measured(departures, within, False))
        )
        return [peaks.reshape(len(peaks), -1)]

    return experiments(subject, setups, lives_of, Reading([output], _MOMENTS, FINE), digest)[0]


def bout(subject: Subject, setups: Setups, output: int, is_second: bool = False) -> Floats:
    """The peaks of a long train. A second bout comes after each setup's trials and its rest."""

    def lives(setup: Setup) -> list[Life]:
        earlier = setup["trials"] if is_second else 0
        onsets = earlier + setup["rest"] * is_second + pulse_train(MOST_STIMULI)["S"]
        return [Life({"S": np.concatenate((pulse_train(earlier)["S"], onsets))}, onsets)]

    return _peaks(subject, setups if is_second else changed(setups, trials=0, rest=0), output, lives)


def _failed(peaks: Floats) -> Floats:
    """Zero, or not a number for a bout that could not be solved."""
    return np.where(np.isfinite(peaks).all(axis=1), 0.0, np.nan)


def stimuli_to_settle(peaks: Floats) -> Floats:
    """The number of the first peak from which none falls by 1% more. It is infinite if that never comes."""
    is_falling = (peaks[:, 1:] < (1 - SETTLED) * peaks[:, :-1]) & (
        peaks[:, :-1] > SETTLED * peaks.max(axis=1)[:, None]
    )
    count = np.where(is_falling, np.arange(2, peaks.shape[1] + 1), 1).max(axis=1)
    return np.where(count < peaks.shape[1], count, np.inf) + _failed(peaks)


def stimuli_to_habituate(peaks: Floats) -> Floats:
    return np.where(
        peaks[:, -1] <= (1 - FALL) * peaks.max(axis=1), stimuli_to_settle(peaks), np.inf
    ) + _failed(peaks)


def recovery_curve(subject: Subject, setups: Setups, output: int) -> Floats:
    """The peak after each setup's trials and each of `RESTS`."""

    def lives(setup: Setup) -> list[Life]:
        training = pulse_train(setup["trials"])["S"]
        times = setup["trials"] + 1 + RESTS
        forks = [0.0, *times[:-1]]
        return [
            Life({"S": np.append(training, time)}, [time], fork)
            for time, fork in zip(times, forks, strict=True)
        ]

    return _peaks(subject, setups, output, lives)


def rest_to_recover(shares: Floats) -> Floats:
    """In periods, from curves that are shares of the first peak. It is infinite if they never get there."""
    rests = np.where(np.isfinite(shares).all(axis=1), np.inf, np.nan)
    for row, curve in enumerate(shares):
        if (reached := np.flatnonzero(curve >= RECOVERED)).size:
            around = slice(max(0, reached[0] - 1), reached[0] + 1)
            rests[row] = np.expm1(np.interp(RECOVERED, curve[around], np.log1p(RESTS[around])))
    return rests


class Bouts(NamedTuple):
    """For each setup. `stimuli` is infinite where it does not habituate, and `recovery` is in the model's time."""

    setups: Setups
    peaks: Floats
    stimuli: Floats
    regained: Floats
    recovery: Floats


def bouts_of(subject: Subject, setups: Setups, output: int) -> Bouts:
    """Recovery is timed from a training that stops as soon as the peaks settle."""
    peaks = bout(subject, setups, output)
    stimuli = stimuli_to_habituate(peaks)
    settles = np.isfinite(stimuli)
    trained = changed(setups, trials=np.where(settles, stimuli, MOST_STIMULI))
    regained = np.full((len(setups), len(RESTS)), np.nan)
    if settles.any():
        regained[settles] = recovery_curve(subject, trained[settles], output) / peaks[settles, :1]
    return Bouts(trained, peaks, stimuli, regained, rest_to_recover(regained) * setups["period"])
