"""Bounded Levenberg–Marquardt on a fixed structure, with a Jacobian from one pass of the engine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stentor.candidates.candidate import Candidate
from stentor.engine.fast import LANES
from stentor.search.loss import Loss
from stentor.support.arrays import Floats, Ints

_NUDGE = 4e-3
_LONGEST_STEP = 2.0


@dataclass
class Budget:
    """Counts a job's evaluations, and says when it must stop."""

    allowed: int = 2**62
    should_stop: Callable[[], bool] = lambda: False
    spent: int = 0
    unsolvable: int = 0

    def take(self, evaluations: int) -> bool:
        if self.spent + evaluations > self.allowed or self.should_stop():
            return False
        self.spent += evaluations
        return True


def scattered(start: Candidate, count: int, spread: float, rng: np.random.Generator) -> Floats:
    """Values × variants: the start itself, then random neighbours."""
    knobs = start.knobs
    values = np.repeat(start.values[:, None], count, axis=1)
    centre = knobs.encode(start.values[knobs.places])[:, None]
    values[knobs.places, 1:] = knobs.decode(centre + spread * rng.standard_normal((len(centre), count - 1)))
    return values


class Refinement[Fitted: Candidate]:
    """A fit that can be run a few steps at a time. `loss` is infinite until a step has been solved.

    A trial point's derivatives ride in the lanes beside it, so an accepted step costs one pass. Where the
    knobs outnumber the lanes, most steps move only those that promised the most at the last full Jacobian.
    """

    def __init__(self, start: Fitted, measure: Loss, budget: Budget) -> None:
        self._start, self._measure, self._budget = start, measure, budget
        self._knobs = knobs = start.knobs
        self._lower = knobs.encode(knobs.lower)
        self._upper = knobs.encode(knobs.upper)
        self._point = knobs.encode(start.values[knobs.places])
        self._moving: Ints = np.arange(len(self._point))
        self._damping, self._accepted = 0.03, 0
        self.loss = np.inf
        self.finished = True
        if solved := self._linearise(self._point, self._moving):
            self.loss, self._gradient, self._curvature = solved
            self.finished = not len(self._point)

    @property
    def best(self) -> Fitted:
        return (
            self._start.with_values(self._values(self._point[:, None])[:, 0])
            if self._accepted
            else self._start
        )

    @property
    def damping(self) -> float:
        """Relative to the loss, with a floor that keeps the equations solvable."""
        return float(self._damping * self.loss + 1e-10 * self._curvature.diagonal().max() + 1e-200)

    def run(self, steps: int, least_gain: float = 0.0) -> Refinement[Fitted]:
        """Stops early after two accepted steps in a row that each gain less than this share of the loss."""
        slow = 0
        for _ in range(steps):
            if self.finished or slow == 2:
                break
            before = self.loss
            self._try_step()
            if self.loss < before:
                slow = slow + 1 if self.loss > (1 - least_gain) * before else 0
        return self

    def _values(self, points: Floats) -> Floats:
        values = np.repeat(self._start.values[:, None], points.shape[1], axis=1)
        values[self._knobs.places] = self._knobs.decode(points)
        return values

    def _linearise(self, point: Floats, moving: Ints) -> tuple[float, Floats, Floats] | None:
        columns = []
        for first in range(0, max(1, len(moving)), LANES - 1):
            nudged = moving[first : first + LANES - 1]
            if not self._budget.take((len(nudged) + 1) * self._measure.draws):
                self.finished = True
                return None
            nudge = np.where(point[nudged] + _NUDGE > self._upper[nudged], -_NUDGE, _NUDGE)
            points = np.repeat(point[:, None], len(nudged) + 1, axis=1)
            points[nudged, np.arange(1, len(nudged) + 1)] += nudge
            residuals = self._measure.residuals(self._start, self._values(points))
            if residuals is None:
                self._budget.unsolvable += 1
                return None
            centre = residuals[:, 0].astype(float)
            if not first and centre @ centre >= self.loss:
                return None
            columns.append((residuals[:, 1:] - residuals[:, :1]) / nudge)
        jacobian = columns[0] if len(columns) == 1 else np.hstack(columns)
        self.jacobian = jacobian
        return float(centre @ centre), jacobian.T @ centre, jacobian.T @ jacobian

    def _try_step(self) -> None:
        moving, gradient = self._moving, self._gradient
        point = self._point[moving]
        lower = self._lower[moving]
        upper = self._upper[moving]
        free = ~(((point <= lower + 1e-9) & (gradient > 0)) | ((point >= upper - 1e-9) & (gradient < 0)))
        damping = self.damping
        system = self._curvature * np.outer(free, free) + damping * np.eye(len(moving))
        step = np.linalg.solve(system, -gradient * free)
        step = (
            np.clip(point + step * min(1, _LONGEST_STEP / (np.abs(step).max() + 1e-300)), lower, upper)
            - point
        )
        promised = -float(2 * gradient @ step + step @ self._curvature @ step)
        trial = self._point.copy()
        trial[moving] += step
        if self._accepted % 4 == 3:
            moving = np.arange(len(trial))
        elif len(moving) >= LANES:
            promise = np.abs(step) * np.sqrt(self._curvature.diagonal() + damping)
            moving = np.sort(moving[np.argsort(-promise)[: LANES - 1]])
        solved = self._linearise(trial, moving) if promised > 1e-7 * self.loss else None
        if solved is None:
            self._damping *= 5
            self.finished |= self._damping > 1e3
            return
        self._damping *= max(1 / 4, 1 - (2 * min(1, (self.loss - solved[0]) / promised) - 1) ** 3)
        self._point = trial
        self._moving = moving
        self._accepted = self._accepted + 1
        self.loss, self._gradient, self._curvature = solved
