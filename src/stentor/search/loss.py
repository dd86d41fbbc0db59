"""How far a candidate's readings are from what a batch wants."""

from collections.abc import Sequence
from copy import copy
from typing import Protocol, Self

import numpy as np

from stentor.candidates.candidate import Candidate
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import FINE_TOLERANCE, LANES, Effort
from stentor.errors import SolverError
from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch
from stentor.tasks.skill import Baselines
from stentor.tasks.task import Task

_COST_OF_OWN_CLOCKS = 2.0
"""A pass with a series in each lane takes about as long as this many series with a variant in each."""


class Extra(Protocol):
    batch: Batch

    def residuals(self, candidate: Candidate, constants: Floats) -> Floats | None:
        """From constants × variants to more residuals × variants, or None where they cannot be solved."""


def stops_in(batch: Batch) -> int:
    return len(batch.samples.time) + len(batch.doses.time)


def rate_errors(spread: float, draws: int, rng: np.random.Generator) -> Floats | None:
    """Log-normal factors in opposite pairs, which cancels most of the noise of having so few."""
    half = spread * rng.standard_normal((1024, draws // 2))
    return np.exp(np.hstack((half, -half))) if spread else None


def tolerance_for(task: Task, usual: float) -> float:
    """Tolerances are set for long windows, in which errors average out.

    Single points need more, and a search would learn the solver's errors on a protocol that never changes.
    """
    if task.has_even_windows:
        return usual
    return 0.3 * usual if task.is_random else min(usual, FINE_TOLERANCE)


def _units_of_error(task: Task, batch: Batch) -> tuple[Floats, bool]:
    """For each sample, the error that is to count as 1, and whether that makes the loss 1 − skill."""
    samples = batch.samples
    apart = bool(task.parts) and not task.pools_parts
    group = batch.part[samples.series] if apart else np.zeros(len(samples.time), int)
    groups = [Baselines.steady(samples, samples.weight * (group == each)) for each in range(group.max() + 1)]
    units = [
        len(groups) * (each.gap if each.has_skill else each.size) or batch.typical_level**2 for each in groups
    ]
    return np.array(units)[group], all(each.has_skill for each in groups) and not task.has_objective


class Loss:
    """Squared distance from the ideal observer's output, scaled so that it estimates 1 − skill.

    In expectation that differs from the error by a constant, but it has none of the noise of guessing a
    0/1 target from too little evidence.

    With `errors` (constants × draws) it is the mean over those factors on the rates, at one evaluation each.
    """

    def __init__(
        self,
        task: Task,
        batch: Batch,
        evaluator: Evaluator,
        effort: Effort,
        errors: Floats | None = None,
    ) -> None:
        self.task, self.batch, self._errors = task, batch, errors
        self.draws = 1 if errors is None else errors.shape[1]
        samples = batch.samples
        units, self.estimates_skill = _units_of_error(task, batch)
        self._scored = slice(None) if samples.weight.all() else np.flatnonzero(samples.weight)
        self._ideal = samples.ideal[:, None].astype(np.float32)
        self._scale = np.sqrt(samples.weight / units)[:, None].astype(np.float32)
        self.tolerance = tolerance_for(task, effort.tolerance)
        self._extras = tuple[Extra, ...]()
        typical = float(samples.weight @ samples.ideal**2) ** 0.5
        self._engine = evaluator.for_variants(
            batch, effort._replace(tolerance=self.tolerance), typical or 1.0
        )
        self._referee = evaluator.at(1e-5)

    @property
    def stops(self) -> int:
        return stops_in(self.batch)

    @property
    def cost_of_derivatives(self) -> float:
        """About how many lone variants take as long as one pass with a variant in each lane."""
        batches = [self.batch, *(each.batch for each in self._extras)]
        stops = [stops_in(each) for each in batches]
        if self.draws > 1:
            return self.draws * stops[0] / sum(stops)
        side_by_side = [max(1, min(LANES, len(each.series)) / _COST_OF_OWN_CLOCKS) for each in batches]
        return sum(stops) / sum(each / lanes for each, lanes in zip(stops, side_by_side, strict=True))

    def with_extras(self, extras: Sequence[Extra]) -> Self:
        more = copy(self)
        more._extras = (*self._extras, *extras)
        return more

    def of_readings(self, readings: Floats) -> Floats:
        """From samples × variants to residuals × variants."""
        task = self.task
        with np.errstate(all="ignore"):  # Wild candidates are expected, and are turned away afterwards.
            if task.objective:
                return task.objective(self.batch, readings)
            misses = (self.batch.observed(readings) - self._ideal) * self._scale
            if not task.has_objective:
                return misses[self._scored]
            rows = []
            for number, part in enumerate(task.parts):
                own, chosen = self.batch.only(number)
                objective = part.objective
                rows.append(
                    objective(own, readings[chosen]) / len(task.parts) ** 0.5 if objective else misses[chosen]
                )
            return np.vstack(rows)

    def residuals(self, candidate: Candidate, values: Floats) -> Floats | None:
        """From values × variants to residuals × variants, or None where any variant cannot be solved."""
        constants = candidate.constants(values)
        own = self._own_residuals(candidate, constants)
        if own is None or not self._extras:
            return own
        rows = [own]
        for extra in self._extras:
            more = extra.residuals(candidate, constants)
            if more is None or not np.abs(more).max() < 1e15:
                return None
            rows.append(more)
        return np.vstack(rows)

    def _own_residuals(self, candidate: Candidate, constants: Floats) -> Floats | None:
        if self._errors is None:
            return self._solve(candidate, constants)
        rates = len(constants) - len(candidate.wiring.keys)
        variants = constants.shape[1]
        constants = np.tile(constants, self.draws)
        # Where there are laws, the fitted values are the ones that are inexact.
        inexact = np.arange(rates)[-len(candidate.wiring.tape.fitted) :]
        constants[inexact] *= np.repeat(self._errors[inexact % len(self._errors)], variants, axis=1)
        # A lone variant's draws share one pass. Otherwise each draw's variants must, to share their steps.
        passes = [
            self._solve(candidate, each) for each in np.hsplit(constants, 1 if variants == 1 else self.draws)
        ]
        solved = [each for each in passes if each is not None]
        if len(solved) < len(passes):
            return None
        by_draw = solved[0].T if variants == 1 else np.vstack(solved)
        return by_draw.reshape(-1, variants) / self.draws**0.5

    def _solve(self, candidate: Candidate, constants: Floats) -> Floats | None:
        readings = self._engine.readings(candidate.wiring, constants, candidate.switches)
        if readings is None or not np.abs(readings).max() < 1e15:
            return None
        residuals = self.of_readings(readings)
        return residuals if np.abs(residuals).max() < 1e15 else None

    def __call__(self, candidate: Candidate) -> float:
        """Infinite where the candidate cannot be solved."""
        residuals = self.residuals(candidate, candidate.values[:, None])
        return np.inf if residuals is None else float(np.square(residuals, dtype=float).sum())

    def accurately(self, candidate: Candidate) -> float:
        try:
            readings = self._referee.readings(candidate.network(), self.batch)
        except SolverError:
            return np.inf
        residuals = self.of_readings(readings[:, None])
        return float(np.square(residuals).sum()) if np.abs(residuals).max() < 1e15 else np.inf
