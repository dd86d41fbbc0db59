"""How far a candidate's readings are from what a batch wants."""

import numpy as np

from stentor.arrays import Floats
from stentor.chemistry.rules import Chemistry, Rules
from stentor.chemistry.tunable import Tunable
from stentor.engine.accurate import Accurate
from stentor.engine.fast import Adaptive
from stentor.errors import SolverError
from stentor.tasks.batch import Batch
from stentor.tasks.task import Purpose, Task


def rules_for(task: Task, chemistry: Chemistry) -> Rules:
    return Rules(chemistry, task.ports, task.outputs, task.batch(8, Purpose.TRAINING).held)


class Loss:
    """Squared distance from the ideal observer's output, scaled so that it estimates 1 − skill.

    In expectation that differs from the error by a constant, but it has none of the noise of guessing a
    0/1 target from too little evidence, so far fewer protocols pin it down.
    """

    def __init__(self, task: Task, batch: Batch, tolerance: float, patience: float = 1.0) -> None:
        self.task, self.batch = task, batch
        samples = batch.samples
        gap = float(samples.weight @ (samples.blind - samples.ideal) ** 2)
        typical = float(samples.weight @ samples.ideal**2)
        self.estimates_skill = task.objective is None and gap > 1e-20 * typical
        self._ideal = samples.ideal[:, None].astype(np.float32)
        self._scale = np.sqrt(samples.weight / (gap if self.estimates_skill else typical or 1))[:, None].astype(np.float32)
        self._engine = Adaptive(batch, tolerance, typical**0.5 or 1.0, patience)

    def of_readings(self, readings: Floats) -> Floats:
        """From samples × variants to residuals × variants."""
        if self.task.objective:
            return self.task.objective(self.batch, readings)
        return (readings - self._ideal) * self._scale

    def residuals(self, candidate: Tunable, constants: Floats) -> Floats | None:
        readings = self._engine.readings(candidate.wiring, constants)
        if readings is None or not np.abs(readings).max() < 1e15:
            return None
        residuals = self.of_readings(readings)
        return residuals if np.abs(residuals).max() < 1e15 else None

    def __call__(self, candidate: Tunable) -> float:
        """One evaluation. Infinite where the candidate cannot be solved."""
        residuals = self.residuals(candidate, candidate.constants(candidate.values)[:, None])
        return np.inf if residuals is None else float(np.square(residuals, dtype=float).sum())

    def accurately(self, candidate: Tunable) -> float:
        try:
            readings = Accurate(candidate.network(), 1e-5).readings(self.batch)
        except SolverError:
            return np.inf
        return float(np.nan_to_num(np.square(self.of_readings(readings[:, None])).sum(), nan=np.inf))
