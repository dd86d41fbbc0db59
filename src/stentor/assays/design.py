"""What a user may say about an assay."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from stentor.errors import StentorError
from stentor.support.settings import Seed, Settings, sorted_among

MOST_TRIALS = 1000
LONGEST = 1e15


class Design(Settings):
    """Species that are not named are screened for, and a dose or a time that is not given is searched over."""

    stimulus: str | None = None
    control: str | None = None
    output: str | None = None
    second: str | None = None
    dose: float | None = Field(None, gt=0)
    control_dose: float | None = Field(None, gt=0)
    period: float | None = Field(None, gt=0, le=LONGEST)
    gap: float | None = Field(None, ge=0, le=LONGEST)
    width: float | None = Field(None, gt=0, le=LONGEST)
    trials: int | None = Field(None, ge=2, le=MOST_TRIALS)
    measure: Literal["peak", "area"] = "peak"
    start: Literal["rest", "initial"] | None = None
    delivery: Literal["bolus", "hold", "clamp"] | None = None
    molecules: float | None = Field(None, gt=0)
    runs: int = Field(200, ge=10, le=100_000)
    nulls: int | None = Field(None, ge=0, le=10_000)
    seed: Seed = 0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.named)) < len(self.named):
            raise ValueError("the stimuli, the control and the output must be different species")
        if self.gap and self.period and self.gap >= self.period / 2:
            raise ValueError("the gap must be under half the period")
        if self.width and self.period and self.width >= self.period:
            raise ValueError("the width must be under the period")
        if self.width and self.delivery == "bolus":
            raise ValueError("a bolus has no width; leave it out, or choose hold or clamp")
        return self

    @property
    def named(self) -> list[str]:
        return [name for name in (self.stimulus, self.control, self.output, self.second) if name is not None]

    def name_of(self, role: str) -> str | None:
        return {"S": self.stimulus, "C": self.control, "B": self.second}[role]

    def dose_of(self, role: str) -> float | None:
        return (self.control_dose or self.dose) if role == "C" else self.dose


def design_of(keywords: Mapping[str, Any]) -> Design:
    (given,) = sorted_among(keywords, Design.model_fields)
    if "runs" in given and "molecules" not in given:
        raise StentorError("runs: these are stochastic runs, so give molecules too")
    return Design(**given)


def checked_limit(seconds: float) -> float:
    if not seconds > 0:
        raise StentorError(f"time_limit: give more than zero seconds, got {seconds}")
    return seconds
