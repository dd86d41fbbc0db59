"""Estimates with 95% intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtrit


class Estimate(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan

    def __str__(self) -> str:
        value, low, high = (number(each) for each in self)
        return value if np.isnan(self.low) or self.low == np.inf else f"{value} ({low} to {high})"


def number(value: float) -> str:
    if not np.isfinite(value):
        return "none" if np.isnan(value) else "not reached"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def mean(values: ArrayLike) -> Estimate:
    """Student's interval. Blanks are left out."""
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else np.nan)
    centre, margin = (
        float(known.mean()),
        float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / len(known) ** 0.5),
    )
    return Estimate(centre, centre - margin, centre + margin)


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Of two independent means. Adding their squared margins is a little wider than Welch's interval."""
    a, b = mean(first), mean(second)
    margin = float(np.hypot(a.high - a.value, b.high - b.value))
    return Estimate(a.value - b.value, a.value - b.value - margin, a.value - b.value + margin)


def share(successes: int, total: int) -> Estimate:
    """Wilson's interval."""
    if not total:
        return Estimate(np.nan)
    z2 = 1.96**2
    centre = (successes + z2 / 2) / (total + z2)
    margin = (z2 * (successes * (total - successes) / total + z2 / 4)) ** 0.5 / (total + z2)
    return Estimate(successes / total, max(0.0, centre - margin), min(1.0, centre + margin))


def median(values: ArrayLike) -> Estimate:
    """From order statistics, so infinite values, which stand for unfinished runs, count in full."""
    ordered = np.sort(np.asarray(values, float))
    if not len(ordered):
        return Estimate(np.nan)
    middle = float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    rank = int(np.searchsorted(bdtr(np.arange(len(ordered)), len(ordered), 0.5), 0.025, side="right"))
    return Estimate(middle, float(ordered[rank - 1]), float(ordered[-rank])) if rank else Estimate(middle)
