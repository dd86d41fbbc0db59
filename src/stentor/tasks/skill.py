"""Skill: where an error lies between that of the blind guess, at 0, and that of the ideal observer, at 1."""

from typing import Any, NamedTuple

from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch, SampleColumns


class Baselines(NamedTuple):
    """The errors of the two guesses. `size` is that of an output of nothing, to tell a gap from rounding."""

    blind: float
    ideal: float
    size: float

    @classmethod
    def of(cls, samples: SampleColumns, weight: Floats, target: Floats | None = None) -> Baselines:
        wanted = samples.target if target is None else target
        return cls(*(float(weight @ (guess - wanted) ** 2) for guess in (samples.blind, samples.ideal, 0.0)))

    @classmethod
    def steady(cls, samples: SampleColumns, weight: Floats) -> Baselines:
        """For errors taken from the ideal observer's output. They give the usual skill on average, with less noise."""
        return cls.of(samples, weight, samples.ideal)

    @property
    def gap(self) -> float:
        return self.blind - self.ideal

    @property
    def has_skill(self) -> bool:
        return self.gap > 1e-20 * self.size

    def skill(self, error: Any) -> Any:
        """Of one error, or of an array of them."""
        return (self.blind - error) / self.gap


def hard_case_baselines(batch: Batch, usual: Batch | None = None) -> Baselines:
    """Targets that hardly spread take those of the usual protocols. With no spread, a quarter of their size serves."""
    own = Baselines.steady(batch.samples, batch.samples.weight)
    if usual is not None and own.gap < (of_usual := hard_case_baselines(usual)).gap / 4:
        return of_usual
    return own if own.has_skill else own._replace(blind=(own.size or batch.typical_level**2) / 16)


def steady_skill(batch: Batch, readings: Floats, usual: Batch | None = None) -> Floats:
    """From samples × networks."""
    misses = batch.observed(readings).astype(float) - batch.samples.ideal[:, None]
    return hard_case_baselines(batch, usual).skill(batch.samples.weight @ misses**2)
