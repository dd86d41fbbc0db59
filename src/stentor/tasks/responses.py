"""The responses that a batch's probes elicit, from the readings of each probed series and of its twin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stentor.errors import StentorError
from stentor.support.arrays import Flags, Floats, Ints
from stentor.tasks.series import Probe, Series

WINDOW = np.array([0.03, 0.08, 0.16, 0.28, 0.42, 0.58, 0.78, 1.0])
"""When the output is read, as shares of a probe's window: closer at first, so that no flash is missed."""

_TRAPEZIA = (np.diff(WINDOW, prepend=0.0) + np.diff(WINDOW, append=1.0)) / 2


def _range_of(probe: Probe) -> tuple[float, float]:
    if probe.wanted is None:
        return -np.inf, np.inf
    low, high = np.broadcast_to(np.asarray(probe.wanted, float), 2)
    if not (low <= high and low < np.inf and high > -np.inf):
        raise StentorError(f"a probe wants {probe.wanted}; give a number, or the lowest and then the highest")
    if not probe.window > 0 or probe.measure not in ("peak", "mean"):
        raise StentorError("a probe needs a window above zero, and the measure 'peak' or 'mean'")
    return float(low), float(high)


@dataclass(frozen=True, eq=False)
class Responses:
    """For each probe: its series, the samples of its window and of its twin's, and the range that is wanted."""

    series: Ints
    probed: Ints
    twin: Ints
    by_peak: Flags
    low: Floats
    high: Floats

    @classmethod
    def of(cls, series: Sequence[Series], probed: Sequence[int], owners: Ints) -> Self:
        """A window's samples are the last of its series."""
        numbers = np.array(probed, int)
        probes = [probe for number in probed if (probe := series[number].probe)]
        window = np.searchsorted(owners, numbers, side="right")[:, None] + np.arange(-len(WINDOW), 0)
        low, high = np.reshape([_range_of(probe) for probe in probes], (-1, 2)).T
        by_peak = np.array([probe.measure == "peak" for probe in probes], bool)
        return cls(numbers, window, window + len(WINDOW), by_peak, low, high)

    def fill(self, target: Floats, ideal: Floats, blind: Floats, weight: Floats, part: Ints) -> None:
        """Sets the columns at each window's first sample. The blind guess is the best constant response."""
        heads = self.probed[:, 0]
        target[heads] = ideal[heads] = np.clip(0.0, self.low, self.high)
        constant = np.zeros(len(heads))
        for number in np.unique(part[self.series]):
            own = (part[self.series] == number) & (weight[heads] > 0)
            # Moving to the mean of the nearest wanted values descends the error, which is convex.
            for _ in range(50 if own.any() else 0):
                nearest = np.clip(constant, self.low, self.high)[own]
                constant[own] = nearest @ weight[heads][own] / weight[heads][own].sum()
        blind[heads] = target[heads] + constant - np.clip(constant, self.low, self.high)

    def elicited(self, readings: Floats) -> Floats:
        """From samples (× variants) to probes (× variants)."""
        difference = (readings[self.probed] - readings[self.twin]).T
        mean = np.moveaxis(difference, -2, -1) @ _TRAPEZIA
        return np.where(self.by_peak, difference.max(axis=-2), mean).T

    def scored(self, readings: Floats, target: Floats) -> Floats:
        """The readings, with each window's first replaced by its target plus how far the response is off."""
        if not len(self.series):
            return readings
        responses = self.elicited(readings).T
        heads = self.probed[:, 0]
        scored = readings.copy()
        scored[heads] = (target[heads] + responses - np.clip(responses, self.low, self.high)).T
        return scored
