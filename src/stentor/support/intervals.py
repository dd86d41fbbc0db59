"""Estimates with 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from stentor.support.arrays import Floats
from stentor.support.estimate import Estimate

_CONFIDENCE = 0.95


def _known(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, float)
    return numbers[~np.isnan(numbers)]


def mean(values: ArrayLike) -> Estimate:
    """Student's interval. Blanks are left out."""
    known = _known(values)
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else np.nan)
    centre = float(known.mean())
    if not np.ptp(known):
        return Estimate(centre, centre, centre)
    low, high = stats.t.interval(_CONFIDENCE, len(known) - 1, centre, known.std(ddof=1) / len(known) ** 0.5)
    return Estimate(centre, float(low), float(high))


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Of two independent means, with Welch's interval."""
    test = stats.ttest_ind(_known(first), _known(second), equal_var=False)
    return Estimate(
        mean(first).value - mean(second).value, *map(float, test.confidence_interval(_CONFIDENCE))
    )


def share(successes: int, total: int) -> Estimate:
    """Wilson's interval."""
    if not total:
        return Estimate(np.nan)
    interval = stats.binomtest(int(successes), int(total)).proportion_ci(_CONFIDENCE, method="wilson")
    return Estimate(successes / total, *map(float, interval))


def median(values: ArrayLike) -> Estimate:
    """From order statistics, so infinite values, which stand for unfinished runs, count in full."""
    ordered = np.sort(np.asarray(values, float))
    if not len(ordered):
        return Estimate(np.nan)
    middle = float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    return Estimate(middle, *map(float, stats.quantile_test(ordered).confidence_interval(_CONFIDENCE)))
