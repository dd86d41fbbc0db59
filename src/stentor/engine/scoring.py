"""Error and skill, from any simulator's readings."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from stentor.arrays import Flags, Floats
from stentor.engine.accurate import Accurate, Simulator
from stentor.errors import SolverError, StentorError
from stentor.network import Network
from stentor.tasks.batch import Batch
from stentor.tasks.task import Purpose, Task, Verdict
from stentor.workers import SERIAL, Workers

REPORTING_PROTOCOLS = 500
REPORTING_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Score:
    """Skill is (blind − error) / (blind − ideal), unclipped, and None where the task has no such limits.

    `interval` is the skill's 95% interval over the draw of protocols; a fixed protocol has none.
    """

    error: float
    skill: float | None = None
    interval: tuple[float, float] | None = None
    blind: float | None = None
    ideal: float | None = None
    protocols: int = 1
    parts: dict[str, "Score"] = field(default_factory=dict)
    skill_measured_against: str = ""

    @property
    def in_full(self) -> str:
        where = f"{self.protocols:,} unseen protocols" if self.interval else "one protocol"
        said = [f"{self}, on {where}", *(f"{name}: {part}" for name, part in self.parts.items())]
        return "\n".join(said + [f"In skill, {self.skill_measured_against}."] * (self.skill is not None))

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
    ids = [each.id for each in simulator.species]
    if missing := [port for port in task.ports if port not in ids]:
        raise StentorError(
            f"task '{task.name}' needs species with the ids {', '.join(missing)}; the model has none"
        )
    return score_readings(simulator.readings(batch), task, batch)


def reported_score(network: Network, task: Task, workers: Workers = SERIAL) -> Score:
    return score(Accurate(network, REPORTING_TOLERANCE, workers), task)


def verify(simulator: Simulator, task: Task) -> Verdict:
    if task.verify is None:
        return Verdict(True, "")
    try:
        return task.verify(simulator.readings, [each.id for each in simulator.species])
    except SolverError as error:
        return Verdict(False, str(error))


def score_readings(readings: Floats, task: Task, batch: Batch) -> Score:
    if task.objective:
        error = float(np.square(task.objective(batch, readings[:, None])).sum())
        return Score(error, protocols=max(1, int(batch.protocol.max()) + 1))
    part = batch.part[batch.samples.series]
    parts = {each.name: _pooled(readings, batch, part == number) for number, each in enumerate(task.parts)}
    return replace(_pooled(readings, batch, part >= 0), parts=parts, skill_measured_against=task.yardstick)


def _pooled(readings: Floats, batch: Batch, chosen: Flags) -> Score:
    samples = batch.samples
    weight = samples.weight[chosen] / samples.weight[chosen].sum()
    protocol = batch.protocol[samples.series[chosen]] + 1
    errors, blinds, ideals = (
        np.bincount(protocol, weight * (guess[chosen] - samples.target[chosen]) ** 2)
        for guess in (readings, samples.blind, samples.ideal)
    )
    error, blind, ideal = float(errors.sum()), float(blinds.sum()), float(ideals.sum())
    draws = len(errors) - 1
    if blind - ideal <= 1e-20 * float(weight @ samples.target[chosen] ** 2):
        return Score(error, None, None, blind, ideal, max(1, draws))
    skill = (blind - error) / (blind - ideal)
    interval = None
    if draws > 1:
        # The delta method for a ratio, with protocols as the independent units.
        influence = ((blinds - errors) - skill * (blinds - ideals))[1:] / (blind - ideal)
        margin = 1.96 * float(influence.std(ddof=1)) * draws**0.5
        interval = (skill - margin, skill + margin)
    return Score(error, skill, interval, blind, ideal, max(1, draws))
