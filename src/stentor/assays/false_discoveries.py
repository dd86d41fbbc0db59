"""False discovery rates for a collection, by counting how many shuffled copies do as well as its models."""

import numpy as np
from scipy import stats

from stentor.support.arrays import Floats


def null_shares(strengths: Floats, nulls: Floats) -> Floats:
    """For each strength, the share of the null models that are at least as strong."""
    return np.asarray(1 - np.searchsorted(np.sort(nulls), strengths) / len(nulls))


def false_discovery_rates(strengths: Floats, nulls: Floats) -> Floats:
    """Each hit's q-value: the least rate of any list of the strongest hits that has it. A strength of 0 is no hit.

    One null is added to each count, so that a handful of them cannot promise a rate of zero.
    """
    rates = np.full(len(strengths), np.nan)
    if len(nulls):
        hits = np.flatnonzero(strengths > 0)
        chances = (1 + len(nulls) * null_shares(strengths[hits], nulls)) / (1 + len(nulls))
        rates[hits] = stats.false_discovery_control(np.append(chances, np.ones(len(strengths) - len(hits))))[
            : len(hits)
        ]
    return rates
