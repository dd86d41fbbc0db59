"""A value with its 95% interval."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan

    def __str__(self) -> str:
        value, low, high = (_shown(each) for each in self)
        return value if np.isnan(self.low) or self.low == np.inf else f"{value} ({low} to {high})"


def _shown(value: float) -> str:
    if not np.isfinite(value):
        return "none" if np.isnan(value) else "not reached"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
