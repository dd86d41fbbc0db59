"""A paper's claim, beside what we measure."""

from typing import NamedTuple

from stentor.support.estimate import Estimate

HOLDS = "holds"
FAILS = "does not hold"
UNCLEAR = "unclear"
MEASURED = "no claim to test"


class Claim(NamedTuple):
    claim: str
    paper: str
    ours: str
    verdict: str


def above(estimate: Estimate, bound: float) -> str:
    """The verdict on a claim that a value exceeds a bound: the whole interval must say so."""
    return HOLDS if estimate.low > bound else FAILS if estimate.high <= bound else UNCLEAR


def below(estimate: Estimate, bound: float) -> str:
    return HOLDS if estimate.high < bound else FAILS if estimate.low >= bound else UNCLEAR


def near(estimate: Estimate, value: float, margin: float) -> str:
    """Holds if the estimate is within the margin, and fails if its whole interval is outside it."""
    if abs(estimate.value - value) <= margin:
        return HOLDS
    return FAILS if estimate.low > value + margin or estimate.high < value - margin else UNCLEAR
