"""What one test found."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from stentor.errors import SolverError, StentorError, TimeLimitError

WORDS = {True: "yes", False: "no", None: "untestable"}
NO_RESPONSE = "no response"


class UntestableError(StentorError):
    """The message is the reason."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """A verdict of None is untestable, and `detail` says why. `data` has a label or a number, then the response.

    `used` has the species and the protocol, and `figures` any other numbers that the test measured.
    """

    verdict: bool | None
    effect: float | None = None
    detail: str = ""
    data: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    used: dict[str, Any] = field(default_factory=dict, repr=False)
    figures: dict[str, Any] = field(default_factory=dict)

    def to_data(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "effect": self.effect,
            "detail": self.detail,
            "used": self.used,
        } | self.figures


UNFINISHED = Outcome(None, detail="not finished within the time limit")


def saying(outcome: Outcome, *details: str, **figures: object) -> Outcome:
    detail = "; ".join(filter(None, (*details, outcome.detail)))
    return replace(outcome, detail=detail, figures=outcome.figures | figures)


def finite(value: float) -> float | None:
    """JSON has no other numbers."""
    return float(value) if math.isfinite(value) else None


def attempt[Result](test: Callable[..., Result], *arguments: Any) -> Result | Outcome:
    """The test's result, or else an outcome that says why there is none."""
    try:
        return test(*arguments)
    except UntestableError as error:
        return Outcome(None, detail=str(error))
    except TimeLimitError:
        return UNFINISHED
    except SolverError as error:
        return Outcome(None, detail=f"solver failure: {error}")
