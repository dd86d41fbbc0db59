"""Habituation: responses that fall over a train of pulses, and come back with rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stentor.assays.experiments import Reading, experiments, moments
from stentor.assays.responses import (
    OF_THE_LEVEL,
    STANDARD_ERRORS,
    Arm,
    Evidence,
    measured,
    probed_lives,
    respond,
)
from stentor.assays.setups import Setup, Setups
from stentor.assays.subject import CAREFUL, ROUGH, Subject
from stentor.assays.survey import Behaviour
from stentor.support.arrays import Floats, Ints

FALL, RECOVERY = 0.3, 0.8
RESTS = 4.0 ** np.arange(1, 9)
_SHORT_RESTS = RESTS[:3]
"""In periods. A long rest costs little at a steady state, and a great deal with noise or on a cycle."""
_MOMENTS, _FEW_MOMENTS = moments(24), moments(9)


class Train(NamedTuple):
    """For some of a train's pulses, as setups × pulses × outputs, signed so that the first is positive.

    A peak is counted from the unstimulated level, and a rise from the level just before the pulse.
    A size is what the pulse adds, up or down, to a twin that misses it. It alone cannot fall in a linear model.
    """

    peaks: Floats
    rises: Floats
    sizes: Floats
    errors: Floats
    levels: Floats
    direction: Floats


def watched_pulses(trials: int) -> Ints:
    """Their numbers, from 1. They are closer at first, where responses change most."""
    return np.unique(np.geomspace(1, trials, min(trials, 12)).round().astype(int))


def pulse_train(count: int, first: int = 1) -> dict[str, Floats]:
    return {"S": first + np.arange(count, dtype=float)}


def _from_rest(subject: Subject, setups: Setups, numbers: Ints, reading: Reading) -> list[Floats]:
    by_peak, rest = subject.design.measure == "peak", subject.levels[reading.outputs]

    def digest(readings: Floats, within: Floats) -> list[Floats]:
        windows, twins = readings[:, 0, ::2, 0], readings[:, 0, 1::2, 0]
        sizes = np.abs(measured(windows - twins, within, by_peak))
        direction = np.sign(measured(windows[:, :1] - windows[:, :1, :1], within, by_peak))
        signed = direction[:, :, None] * (windows - rest)
        peaks = signed.max(axis=2) if by_peak else measured(signed, within, by_peak)
        levels = measured(np.abs(windows), within, by_peak)
        return [peaks, peaks - signed[:, :, 0], sizes, 0 * peaks, levels, direction[:, 0]]

    lives = probed_lives([Arm("", pulse_train(number - 1), "S", number) for number in numbers], np.zeros(1))
    return experiments(subject, setups, lambda _: lives, reading, digest)


def _by_probes(subject: Subject, setups: Setups, numbers: Ints, reading: Reading) -> list[Floats]:
    """Where the model moves by itself, the watched pulses all come at one time, so that drift is the same for all."""
    end = numbers[-1]
    arms = [Arm("", pulse_train(number - 1, end - number + 1), "S", end) for number in numbers]
    size, error, level, departure, _ = respond(subject, setups, lambda _: arms, reading)
    direction = np.sign(size[:, :1])
    return [direction * departure, np.abs(size), np.abs(size), error, level, direction[:, 0]]


def train_of(subject: Subject, setups: Setups, numbers: Ints, reading: Reading) -> Train:
    return Train(*(_from_rest if subject.is_plain else _by_probes)(subject, setups, numbers, reading))


def fall_in(values: Floats) -> Floats:
    """From the highest to the last, as a share."""
    highest = values.max(axis=1)
    return np.asarray(1 - values[:, -1] / np.where(highest == 0, np.inf, highest)) * (highest != 0)


def decrement_in(subject: Subject, train: Train) -> Evidence:
    first = train.rises[:, 0]
    responds = first > subject.least_response
    is_plain_to_see = responds & (first > OF_THE_LEVEL * train.levels[:, 0])
    falls = np.array([fall_in(each) for each in (train.peaks, train.rises, train.sizes)])
    fall: Floats = falls.min(axis=0) * is_plain_to_see
    error = np.hypot(train.errors[:, 0], train.errors[:, -1]) / np.maximum(train.rises.max(axis=1), 1e-300)
    doubt = STANDARD_ERRORS * error
    return Evidence(fall, error, fall - doubt >= FALL, fall + doubt < FALL, responds)


def careful_train(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Train:
    numbers = watched_pulses(setups["trials"][0])
    return train_of(subject, setups, numbers, Reading(outputs, _MOMENTS, CAREFUL))


def rests_for(subject: Subject, setup: Setup) -> Floats:
    """A setup may name the one rest that it is to have."""
    if setup["rest"]:
        return np.array([setup["rest"]])
    return RESTS if subject.is_plain else _SHORT_RESTS


def recovered(
    subject: Subject, setups: Setups, outputs: Sequence[int], train: Train
) -> tuple[Floats, Floats]:
    """The response after each rest as a share of the first, and its error, as setups × rests × outputs."""

    def arms(setup: Setup) -> list[Arm]:
        times = setup["trials"] + 1 + rests_for(subject, setup)
        # Where the model drifts, only a naive one of the same age can say what there is to come back to.
        trainings = [pulse_train(setup["trials"]), *([] if subject.start.is_steady else [{}])]
        return [Arm("", pulses, "S", time) for pulses in trainings for time in times]

    responses = respond(subject, setups, arms, Reading(outputs, _MOMENTS, CAREFUL))
    size, error, *_ = responses.facing(train.direction)
    size = train.direction[:, None] * size
    first, first_error = train.rises[:, :1], train.errors[:, :1]
    if not subject.start.is_steady:
        (size, first), (error, first_error) = np.split(size, 2, axis=1), np.split(error, 2, axis=1)
    first = np.where(first > subject.least_response, first, np.nan)
    return size / first, np.hypot(error, first_error) / first


def recovery_in(shares: Floats, errors: Floats, train: Train) -> Evidence:
    """What never fell below the mark must at least grow again."""
    best, error = np.fmax.reduce(shares, axis=1), errors.max(axis=1)
    needed = np.maximum(RECOVERY, 1.1 * train.rises[:, -1] / np.maximum(train.rises[:, 0], 1e-300))
    doubt = STANDARD_ERRORS * np.nan_to_num(error)
    return Evidence(best, error, best - doubt >= needed, best + doubt < needed, np.isfinite(best))


def _test(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Evidence:
    train = careful_train(subject, setups, outputs)
    decrement = decrement_in(subject, train)
    holds, fails = decrement.holds.copy(), decrement.fails.copy()
    if (falls := decrement.holds.any(axis=1)).any():
        own = Train(*(each[falls] for each in train))
        with np.errstate(all="ignore"):
            recovery = recovery_in(*recovered(subject, setups[falls], outputs, own), own)
        holds[falls] &= recovery.holds
        fails[falls] |= recovery.fails
    return decrement._replace(holds=holds, fails=fails)


def rough_train(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Train:
    numbers = np.array([1, 3, setups["trials"][0]])
    return train_of(subject, setups, numbers, Reading(outputs, _FEW_MOMENTS, ROUGH))


def _glance(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Evidence:
    return decrement_in(subject, rough_train(subject, setups, outputs))


HABITUATION = Behaviour("S", 32, _test, _glance, glance_trials=12, promising=48)
