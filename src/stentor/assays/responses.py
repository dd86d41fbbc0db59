"""The response that a probe elicits in each group, and the one rule by which groups are compared."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stentor.assays.experiments import Life, Reading, experiments
from stentor.assays.setups import Setup, Setups
from stentor.assays.subject import Subject
from stentor.support.arrays import Flags, Floats
from stentor.tasks.series import columns_of
from stentor.tasks.trials import Group, Schedule

OF_ITSELF, OF_THE_LEVEL = 0.25, 0.1
"""A response exceeds another if the difference is more than these shares."""

STANDARD_ERRORS = 1.96

type Groups = Callable[[float, int], Sequence[Group]]
"""From the gap, in periods, and the number of trials."""


class Arm(NamedTuple):
    """A group's pulses, and then its probe, in periods."""

    name: str
    pulses: dict[str, Floats]
    probe: str
    time: float


@lru_cache(maxsize=512)
def arms_of(groups: Groups, gap: float, trials: int, delay: float = 2.0) -> list[Arm]:
    schedule = Schedule("O", dose=1.0, period=1.0, window=1.0, delay=delay, quiet=False)
    arms = []
    for series in schedule.protocol(groups(gap, trials), np.random.default_rng(0)):
        assert series.probe
        pulses = {role: columns_of(doses)[0] for role, doses in series.boluses.items()}
        arms.append(Arm(series.condition, pulses, next(iter(series.probe.boluses)), series.probe.time))
    return arms


def _parting(pulses: Mapping[str, Floats], others: Mapping[str, Floats]) -> float:
    """When the first pulse comes that only one of two lives has."""
    if pulses is others:
        return np.inf
    own, other = (Counter((time, role) for role in each for time in each[role]) for each in (pulses, others))
    return min((time for time, _ in (own - other) + (other - own)), default=np.inf)


def probed_lives(arms: Sequence[Arm], delays: Floats) -> list[Life]:
    """Each arm with its probe and then without, after each delay. What lives share is lived once."""
    lives: list[Life] = []
    for arm in arms:
        for time in arm.time + delays:
            probed = arm.pulses | {arm.probe: np.append(arm.pulses.get(arm.probe, ()), time)}
            parting = min(time, _parting(arm.pulses, lives[-1].pulses)) if lives else 0.0
            # The life before can share only what it lived itself.
            fork = parting if lives and lives[-1].fork <= parting else 0.0
            lives += [Life(probed, [time], fork), Life(arm.pulses, [time], time)]
    return lives


class Responses(NamedTuple):
    """Each is setups × arms × outputs. `level` is the output's own during the probe.

    `error` is the standard error over stochastic runs, or over an oscillator's phases. `departure` is counted from
    the first arm's twin, where `size` is counted from each arm's own. `other_side` is the peak in the other direction.
    """

    size: Floats
    error: Floats
    level: Floats
    departure: Floats
    other_side: Floats

    def facing(self, direction: Floats | float) -> Responses:
        """With each peak taken in this direction.

        A response may swing up and then down. Which swing is the larger must not decide a comparison.
        """
        sign = np.expand_dims(direction, -2 if np.ndim(direction) else 0)
        turns = sign * self.other_side > sign * self.size
        return self._replace(
            size=np.where(turns, self.other_side, self.size),
            other_side=np.where(turns, self.size, self.other_side),
        )

    def of(self, arms: int | slice | Sequence[int]) -> Responses:
        return Responses(*(each[:, arms] for each in self))


def measured(traces: Floats, within: Floats, by_peak: bool) -> Floats:
    """From … × moments × outputs to … × outputs: the value furthest from zero, or the mean over the window."""
    if by_peak:
        highest, lowest = traces.max(axis=-2), traces.min(axis=-2)
        return np.where(highest > -lowest, highest, lowest)
    return np.asarray(np.trapezoid(traces, within, axis=-2))


def _mean_and_error(samples: Floats, within: Floats, by_peak: bool) -> tuple[Floats, Floats]:
    """Over the first axis. It is the mean trace that has a peak, since each run's own would be mostly noise."""
    if len(samples) == 1:
        size = measured(samples[0], within, by_peak)
        return size, np.zeros_like(size)
    if by_peak:
        moment = np.abs(samples.mean(axis=0)).argmax(axis=-2)
        each = np.take_along_axis(samples, moment[None, ..., None, :], axis=-2)[..., 0, :]
    else:
        each = measured(samples, within, by_peak)
    return each.mean(axis=0), each.std(axis=0, ddof=1) / np.sqrt(len(each))


def respond(
    subject: Subject, setups: Setups, arms: Callable[[Setup], Sequence[Arm]], reading: Reading
) -> Responses:
    phases, by_peak = subject.phases, subject.design.measure == "peak"

    def digest(readings: Floats, within: Floats) -> Responses:
        count, runs = readings.shape[:2]
        lives = readings.reshape(count, runs, -1, len(phases), 2, *readings.shape[-2:])
        if len(phases) > 1 and runs == 1:
            # Phases are evenly spread, so the even and the odd ones differ by about the error of their mean.
            samples = np.stack([lives[:, 0, :, half::2].mean(axis=2) for half in (0, 1)])
        else:
            samples = np.moveaxis(lives.mean(axis=3) if len(phases) > 1 else lives[:, :, :, 0], 1, 0)
        mean = samples.mean(axis=0) if len(samples) > 1 else samples[0]
        size, error = _mean_and_error(samples[..., 0, :, :] - samples[..., 1, :, :], within, by_peak)
        level = measured(np.abs(mean), within, by_peak).max(axis=2)
        departure = measured(mean[:, :, 0] - mean[:, :1, 1], within, by_peak)
        if not by_peak:
            return Responses(size, error, level, departure, size)
        trace = mean[:, :, 0] - mean[:, :, 1]
        return Responses(
            size, error, level, departure, np.where(size > 0, trace.min(axis=-2), trace.max(axis=-2))
        )

    def lives_of(setup: Setup) -> list[Life]:
        return probed_lives(arms(setup), phases / setup["period"])

    return Responses(*experiments(subject, setups, lives_of, reading, digest))


def groups_respond(
    subject: Subject, setups: Setups, groups: Groups, reading: Reading, delay: float = 2.0
) -> Responses:
    return respond(subject, setups, lambda each: arms_of(groups, each["gap"], each["trials"], delay), reading)


class Evidence(NamedTuple):
    """Each is setups × outputs. With noise, a test may neither hold nor fail. A failed solve has no `effect`."""

    effect: Floats
    error: Floats
    holds: Flags
    fails: Flags
    responds: Flags

    def verdict(self, setup: int = 0, output: int = 0) -> bool | None:
        return True if self.holds[setup, output] else False if self.fails[setup, output] else None


def enough(stronger: Floats | float, level: Floats | float, share: float = OF_ITSELF) -> Floats:
    """The least difference that counts."""
    return np.asarray(np.maximum(share * np.abs(stronger), OF_THE_LEVEL * level))


def judged(subject: Subject, margin: Floats, error: Floats, needed: Floats, responses: Responses) -> Evidence:
    """The effect is the margin as a share of the output's level."""
    least = subject.least_response
    level = np.maximum(responses.level.max(axis=1), least)
    doubt, needed = STANDARD_ERRORS * error, np.maximum(needed, least)
    responds = np.abs(responses.size).max(axis=1) > least
    effect = np.where(responds, margin, 0 * margin) / level
    return Evidence(effect, error / level, margin - doubt > needed, margin + doubt <= needed, responds)


def exceeding(
    subject: Subject, responses: Responses, direction: Floats | float, share: float = OF_ITSELF
) -> Evidence:
    """Whether the first arm's response exceeds every other's, in that direction."""
    signed = responses.facing(direction).size * np.expand_dims(direction, -2 if np.ndim(direction) else 0)
    error = np.hypot(responses.error[:, 0], responses.error[:, 1:].max(axis=1))
    needed = enough(signed[:, 0], responses.level.max(axis=1), share)
    return judged(subject, signed[:, 0] - signed[:, 1:].max(axis=1), error, needed, responses)
