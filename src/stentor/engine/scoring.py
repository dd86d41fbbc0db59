"""Error and skill, from any simulator's readings."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from stentor.engine.exam import verdict_of
from stentor.engine.simulator import Simulator
from stentor.errors import StentorError
from stentor.support.arrays import Flags, Floats
from stentor.tasks.batch import Batch, SampleColumns
from stentor.tasks.skill import Baselines
from stentor.tasks.task import Purpose, Task
from stentor.tasks.verdict import Verdict

REPORTING_PROTOCOLS = 500


@dataclass(frozen=True)
class Score:
    """Skill is (blind − error) / (blind − ideal), unclipped, and None where the task has no such limits.

    `interval` is the skill's 95% interval over the draw of protocols; a fixed protocol has none.
    `verdict` is that of the task's test, where it has one and the test was run.
    """

    error: float
    skill: float | None = None
    interval: tuple[float, float] | None = None
    blind: float | None = None
    ideal: float | None = None
    protocols: int = 1
    parts: dict[str, Score] = field(default_factory=dict)
    skill_measured_against: str = ""
    verdict: Verdict | None = None

    @property
    def measure(self) -> str:
        return "error" if self.skill is None else "skill"

    @property
    def skill_or_error(self) -> float:
        return self.error if self.skill is None else self.skill

    @property
    def in_full(self) -> str:
        where = f"{self.protocols:,} unseen protocols" if self.protocols > 1 else "one protocol"
        said = [f"{self}, on {where}", *(f"{name}: {part}" for name, part in self.parts.items())]
        if self.skill is not None:
            said.append(f"In skill, {self.skill_measured_against}.")
        if self.verdict:
            said.append(f"Test {self.verdict}")
        return "\n".join(said)

    def __str__(self) -> str:
        skill = "" if self.skill is None else f", skill {self.skill:.3f}"
        interval = (
            f" (95% interval {self.interval[0]:.3f} to {self.interval[1]:.3f})" if self.interval else ""
        )
        return f"error {self.error:.4g}{skill}{interval}"


@lru_cache(maxsize=2)
def reporting_batch(task: Task, protocols: int = REPORTING_PROTOCOLS, seed: int = 0) -> Batch:
    return task.batch(protocols, Purpose.REPORTING, seed)


def score(simulator: Simulator, task: Task, batch: Batch | None = None) -> Score:
    batch = batch or reporting_batch(task)
    ids = simulator.variables
    if missing := [port for port in task.ports if port not in ids]:
        raise StentorError(
            f"task '{task.name}' needs species with the ids {', '.join(missing)}; the model has none"
        )
    return score_readings(simulator.readings(batch), task, batch)


def reported_score(
    simulator: Simulator, task: Task, protocols: int = REPORTING_PROTOCOLS, seed: int = 0
) -> Score:
    """With the verdict of the task's test."""
    scored = score(simulator, task, reporting_batch(task, protocols, seed))
    return replace(scored, verdict=verdict_of(simulator, task, seed))


def score_readings(readings: Floats, task: Task, batch: Batch) -> Score:
    draws = max(1, int(batch.protocol.max()) + 1)
    if task.objective:
        return Score(float(np.square(task.objective(batch, readings[:, None])).sum()), protocols=draws)
    observed = batch.observed(readings)
    part = batch.part[batch.samples.series]
    parts, influences = [], []
    for number, each in enumerate(task.parts):
        of_part, influence = _pooled(observed, batch, part == number)
        if each.objective:
            of_part = score_readings(readings[part == number], each, batch.only(number)[0])
        parts.append(of_part)
        influences.append(influence)
    whole = _pooled(observed, batch, part >= 0)[0]
    if parts and not task.pools_parts:
        whole = _mean_of(parts, influences, draws)
    names = [each.name for each in task.parts]
    distinct = [
        name if names.count(name) == 1 else f"{name} {number}" for number, name in enumerate(names, 1)
    ]
    return replace(
        whole, parts=dict(zip(distinct, parts, strict=True)), skill_measured_against=task.yardstick
    )


def _interval(skill: float, influence: Floats) -> tuple[float, float] | None:
    if len(influence) < 2:
        return None
    margin = 1.96 * float(influence.std(ddof=1)) * len(influence) ** 0.5
    return skill - margin, skill + margin


def _mean_of(parts: list[Score], influences: list[Floats], draws: int) -> Score:
    """Each part counts against its own baseline, so that one with large numbers cannot drown another."""

    def mean(name: str) -> float | None:
        values = [getattr(each, name) for each in parts]
        return None if None in values else float(np.mean(values))

    skill = mean("skill")
    drawn = [each for each in influences if len(each)]
    interval = _interval(skill, np.sum(drawn, axis=0) / len(parts)) if skill is not None and drawn else None
    return Score(
        float(np.mean([each.error for each in parts])), skill, interval, mean("blind"), mean("ideal"), draws
    )


def _pooled(readings: Floats, batch: Batch, chosen: Flags) -> tuple[Score, Floats]:
    """Also gives each protocol's influence on the skill."""
    samples = SampleColumns._make(column[chosen] for column in batch.samples)
    weight = samples.weight / samples.weight.sum()
    protocol = batch.protocol[samples.series] + 1
    errors, blinds, ideals = (
        np.bincount(protocol, weight * (guess - samples.target) ** 2)
        for guess in (readings[chosen], samples.blind, samples.ideal)
    )
    error = float(errors.sum())
    limits = Baselines.of(samples, weight)
    draws = max(1, len(errors) - 1)
    if not limits.has_skill:
        return Score(error, None, None, limits.blind, limits.ideal, draws), np.empty(0)
    skill = limits.skill(error)
    # The delta method for a ratio, with protocols as the independent units.
    influence = ((blinds - errors) - skill * (blinds - ideals))[1:] / limits.gap
    return Score(error, skill, _interval(skill, influence), limits.blind, limits.ideal, draws), influence
