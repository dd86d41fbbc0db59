"""How far a candidate's readings are from what a batch wants."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, Self, TypeAlias

import numpy as np

from stentor.candidates.candidate import Candidate
from stentor.chemistry.given import tunable
from stentor.chemistry.rules import Chemistry, Rules
from stentor.engine.accurate import Accurate
from stentor.engine.fast import FINE_TOLERANCE, Adaptive
from stentor.engine.wiring import Wiring
from stentor.errors import SolverError
from stentor.model.network import Network
from stentor.support.arrays import Floats
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.batch import Batch
from stentor.tasks.task import Task

Extra: TypeAlias = Callable[[Wiring, Floats], Floats | None]
"""From constants × variants to more residuals × variants, or None where they cannot be solved."""


def rules_for(task: Task, chemistry: Chemistry) -> Rules:
    return Rules(chemistry, task.ports, task.outputs, task.example.held)


def chemistry_for(task: Task, chosen: Mapping[str, Any]) -> Chemistry:
    """The user's choices, then the task's, then, in the open chemistry, ranges that follow the task's scales."""
    given = {**task.chemistry, **chosen}
    if given["kind"] != task.chemistry["kind"]:
        # Ranges describe the task's own kind of chemistry. Its other constraints hold in any.
        given = {
            name: value
            for name, value in given.items()
            if name in chosen or name not in ("rates", "max_initial")
        }
    if given["kind"] == "open":
        level = task.example.typical_level
        rates = (0.1 / task.duration * min(1, 1 / level), 1000 / task.duration * max(1, 1 / level))
        given = {"rates": rates, "max_initial": 5 * level} | given
    return Chemistry(**given)


def candidate_for(network: Network, task: Task, keep: Mapping[str, Any] | None = None) -> Candidate:
    """What the task or the caller wants kept is kept."""
    kept = {**task.chemistry.get("keep", {}), **(keep or {})}
    return tunable(
        network,
        rules_for(
            task, Chemistry(kind="open", boundary_species=0, max_species=200, max_reactions=1000, keep=kept)
        ),
    )


def rate_errors(spread: float, draws: int, rng: np.random.Generator) -> Floats | None:
    """Log-normal factors in opposite pairs, which cancels most of the noise of having so few."""
    half = spread * rng.standard_normal((1024, draws // 2))
    return np.exp(np.hstack((half, -half))) if spread else None


def tolerance_for(task: Task, usual: float) -> float:
    """Tolerances are set for long windows, in which errors average out.

    Single points need more, and a search would learn the solver's errors on a protocol that never changes.
    """
    if task.smooth:
        return usual
    return 0.3 * usual if task.is_random else min(usual, FINE_TOLERANCE)


def _units_of_error(task: Task, batch: Batch) -> tuple[Floats, bool]:
    """For each sample, the error that is to count as 1, and whether that makes the loss 1 − skill."""
    samples, has_skill = batch.samples, not task.has_objective
    apart = bool(task.parts) and not task.pools_parts
    group = batch.part[samples.series] if apart else np.zeros(len(samples.time), int)
    gap, size = (
        np.bincount(group, samples.weight * each**2)
        for each in (samples.blind - samples.ideal, samples.ideal)
    )
    has_gap = gap > 1e-20 * size
    units = np.where(has_gap, gap * len(gap), np.where(size > 0, size * len(gap), batch.typical_level**2))
    return units[group], has_skill and bool(has_gap.all())


class Loss:
    """Squared distance from the ideal observer's output, scaled so that it estimates 1 − skill.

    In expectation that differs from the error by a constant, but it has none of the noise of guessing a
    0/1 target from too little evidence, so far fewer protocols pin it down.

    With `errors` (constants × draws) it is the mean over those factors on the rates, at one evaluation each.
    With more than the usual `patience`, a stiff candidate gets implicit steps.
    A candidate in which any level passes the `ceiling` counts as one that cannot be solved.
    """

    def __init__(
        self,
        task: Task,
        batch: Batch,
        tolerance: float,
        patience: float = 1.0,
        errors: Floats | None = None,
        ceiling: float = np.inf,
    ) -> None:
        self.task, self.batch, self._errors = task, batch, errors
        self.draws = 1 if errors is None else errors.shape[1]
        samples = batch.samples
        units, self.estimates_skill = _units_of_error(task, batch)
        self._scored = slice(None) if samples.weight.all() else np.flatnonzero(samples.weight)
        self._ideal = samples.ideal[:, None].astype(np.float32)
        self._scale = np.sqrt(samples.weight / units)[:, None].astype(np.float32)
        self.tolerance, self._extras = tolerance_for(task, tolerance), tuple[Extra, ...]()
        typical = float(samples.weight @ samples.ideal**2) ** 0.5
        self._engine = Adaptive(
            batch, self.tolerance, typical or 1.0, patience, ceiling, turns_implicit=patience > 1
        )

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
            more = extra(candidate.wiring, constants)
            if more is None or not np.abs(more).max() < 1e15:
                return None
            rows.append(more)
        return np.vstack(rows)

    def _own_residuals(self, candidate: Candidate, constants: Floats) -> Floats | None:
        if self._errors is None:
            return self._solve(candidate, constants)
        rates, variants = len(constants) - len(candidate.wiring.keys), constants.shape[1]
        constants = np.tile(constants, self.draws)
        # Where there are laws, the fitted values are the ones that are inexact.
        inexact = np.arange(rates)[-len(candidate.wiring.tape.fitted) :]
        constants[inexact] *= np.repeat(self._errors[inexact % len(self._errors)], variants, axis=1)
        # A lone variant's draws share one pass. Otherwise each draw's variants must, to share their steps.
        passes = [
            self._solve(candidate, each) for each in np.hsplit(constants, 1 if variants == 1 else self.draws)
        ]
        solved = [each for each in passes if each is not None]
        return (
            np.vstack(solved).reshape(-1, variants) / self.draws**0.5 if len(solved) == len(passes) else None
        )

    def _solve(self, candidate: Candidate, constants: Floats) -> Floats | None:
        readings = self._engine.readings(candidate.wiring, constants)
        if readings is None or not np.abs(readings).max() < 1e15:
            return None
        residuals = self.of_readings(readings)
        return residuals if np.abs(residuals).max() < 1e15 else None

    def __call__(self, candidate: Candidate) -> float:
        """Infinite where the candidate cannot be solved."""
        residuals = self.residuals(candidate, candidate.values[:, None])
        return np.inf if residuals is None else float(np.square(residuals, dtype=float).sum())

    def accurately(self, candidate: Candidate, workers: Workers = SERIAL) -> float:
        try:
            readings = Accurate(candidate.network(), 1e-5, workers).readings(self.batch)
        except SolverError:
            return np.inf
        residuals = self.of_readings(readings[:, None])
        return float(np.square(residuals).sum()) if np.abs(residuals).max() < 1e15 else np.inf
