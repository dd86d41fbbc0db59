"""Bounded Levenberg–Marquardt on a fixed structure, with a Jacobian from one pass of the engine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stentor.candidates.candidate import Candidate
from stentor.engine.fast import LANES
from stentor.search.bounded_step import bounded_step
from stentor.search.loss import Loss
from stentor.support.arrays import Floats, Ints

_NUDGE = 4e-3
_LONGEST_STEP = 2.0
_SCALING, _LEAST_INFLUENCE = 0.3, 1e-3
"""A knob is damped by this power of its influence, so a weak one can still move far. Levenberg has 0, Marquardt 1."""
_WORTH_REUSING = 3.0
"""Derivatives that cost as much as this many trial points are used for several."""
_TRIALS_A_JACOBIAN = 6
_STEPS_A_JACOBIAN = 3
"""Those trials go about as far as this many steps with new derivatives."""
_FULL_EVERY = 4
_NO_KNOBS = np.zeros(0, int)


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
    """A fit that can be run a few steps at a time. `loss` is infinite until a point has been solved.

    On a few series, a trial point's derivatives ride in the lanes beside it for nothing. On many, a lone point is
    far cheaper, since the series can then take the lanes. So several are tried, and each corrects the Jacobian by
    Broyden's rule. Where the knobs outnumber the lanes, three renewals in four are only of those with most `sway`.
    A fit that is given the `sway` of an earlier one begins so too.
    """

    def __init__(self, start: Fitted, measure: Loss, budget: Budget, sway: Floats | None = None) -> None:
        self._start, self.measure, self.budget = start, measure, budget
        self._knobs = knobs = start.knobs
        self._lower = knobs.encode(knobs.lower)
        self._upper = knobs.encode(knobs.upper)
        self._point = knobs.encode(start.values[knobs.places])
        self._reuses = measure.cost_of_derivatives >= _WORTH_REUSING
        self._damping = 0.06
        self._jacobians = 0 if sway is None else _FULL_EVERY - 1
        self._has_moved = self._is_stale = False
        self.sway = np.zeros(len(self._point)) if sway is None else sway.copy()
        self.loss = np.inf
        self.finished = not self._renew() or not len(self._point)

    @property
    def best(self) -> Fitted:
        if not self._has_moved:
            return self._start
        return self._start.with_values(self._values(self._point[:, None])[:, 0])

    @property
    def damping(self) -> float:
        """That of a knob of middling influence."""
        return self._damping * self.loss + self._least_damping

    def run(self, steps: int, least_gain: float = 0.0) -> Refinement[Fitted]:
        """Stops early after two accepted steps in a row that each gain less than this share of the loss."""
        slow, stride = 0, _STEPS_A_JACOBIAN if self._reuses else 1
        for _ in range(0, steps, stride):
            if self.finished or slow >= 2:
                break
            before = self.loss
            if self._reuses:
                self._try_several()
            else:
                self._try(self._due_for_renewal())
            if self.loss < before or self._reuses:
                slow = slow + stride if self.loss >= (1 - stride * least_gain) * before else 0
        return self

    def _values(self, points: Floats) -> Floats:
        values = np.repeat(self._start.values[:, None], points.shape[1], axis=1)
        values[self._knobs.places] = self._knobs.decode(points)
        return values

    def _due_for_renewal(self) -> Ints:
        if len(self._point) < LANES or self._jacobians % _FULL_EVERY == 0:
            return np.arange(len(self._point))
        return np.argsort(-self.sway)[: LANES - 1]

    def _solve(self, point: Floats, knobs: Ints, bar: float) -> tuple[Floats, Floats | None] | None:
        """The residuals and, if their loss is under the bar, their derivatives by these knobs."""
        columns = []
        for first in range(0, max(1, len(knobs)), LANES - 1):
            nudged = knobs[first : first + LANES - 1]
            if not self.budget.take((len(nudged) + 1) * self.measure.draws):
                self.finished = True
                return None
            points = np.repeat(point[:, None], len(nudged) + 1, axis=1)
            if len(nudged):
                nudge = np.where(point[nudged] + _NUDGE > self._upper[nudged], -_NUDGE, _NUDGE)
                points[nudged, np.arange(1, len(nudged) + 1)] += nudge
            residuals = self.measure.residuals(self._start, self._values(points))
            if residuals is None:
                self.budget.unsolvable += 1
                return None
            centre = residuals[:, 0].astype(float)
            if not len(nudged) or (not first and centre @ centre >= bar):
                return centre, None
            columns.append((residuals[:, 1:] - residuals[:, :1]) / nudge)
        return centre, columns[0] if len(columns) == 1 else np.hstack(columns)

    def _renew(self) -> bool:
        """The derivatives at the present point. Says whether they could be had."""
        knobs = self._due_for_renewal()
        if (solved := self._solve(self._point, knobs, np.inf)) is None:
            return False
        if self.loss == np.inf:
            self._residuals, self.loss = solved[0], float(solved[0] @ solved[0])
            self.jacobian = np.zeros((len(solved[0]), len(self._point)))
        self._take_derivatives(knobs, solved[1])
        return True

    def _take_derivatives(self, knobs: Ints, columns: Floats | None) -> None:
        if columns is not None:
            self.jacobian[:, knobs] = columns
            self._jacobians += 1
            self._is_stale = False
            self.sway *= 0.3
        self._curvature = self.jacobian.T @ self.jacobian
        # This keeps the equations solvable.
        self._least_damping = 1e-10 * float(self._curvature.diagonal().max(initial=0)) + 1e-200

    def _try_several(self) -> None:
        if self._is_stale:
            self.finished = not self._renew()
            self._damping = min(self._damping, 0.1)
        failures = 0
        for _ in range(_TRIALS_A_JACOBIAN):
            if self.finished or (failures >= 2 and self._is_stale):
                break
            failures = 0 if self._try(_NO_KNOBS) else failures + 1

    def rise_on_zeroing(self, knob: int) -> float:
        """The share by which the linear model expects the loss to rise, once the other values have adjusted."""
        return -self._proposal(knob)[1] / (self.loss + 1e-200)

    def try_zeroing(self, knob: int, allowed_rise: float) -> bool:
        """Holds a knob at zero from now on, if that raises the loss by no more than this share."""
        knobs, step = self._knobs, self._proposal(knob)[0]
        point = self._point + step
        point[knob] = np.log(knobs.offset[knob])  # The step only says how the others adjust.
        self._knobs = knobs._replace(lower=np.where(np.arange(len(point)) == knob, 0.0, knobs.lower))
        solved = self._solve(point, _NO_KNOBS, np.inf)
        if not (solved and solved[0] @ solved[0] <= (1 + allowed_rise) * self.loss):
            self._knobs = knobs
            return False
        self._lower[knob] = self._upper[knob] = point[knob]
        self._move_to(point, solved[0])
        return True

    def _move_to(self, point: Floats, residuals: Floats) -> None:
        self._point, self._residuals, self.loss = point, residuals, float(residuals @ residuals)
        self._has_moved, self._is_stale = True, self._reuses

    def _proposal(self, zeroed: int | None = None) -> tuple[Floats, float]:
        """A step, and the gain that the linear model promises for it."""
        point, gradient = self._point, self._residuals @ self.jacobian
        own = self._curvature.diagonal()
        influence = own / (self.loss + 1e-200) + _LEAST_INFLUENCE
        damping = self._damping * self.loss * influence**_SCALING + self._least_damping
        least = np.maximum(self._lower - point, -_LONGEST_STEP)
        most = np.minimum(self._upper - point, _LONGEST_STEP)
        if zeroed is not None:
            # A slow reaction's effect is linear in its rate, and by that measure zero lies this far away.
            least[zeroed] = most[zeroed] = self._knobs.offset[zeroed] * np.exp(-point[zeroed]) - 1
        step = bounded_step(self._curvature, damping, gradient, least, most)
        return step, -float(2 * gradient @ step + step @ self._curvature @ step)

    def _try(self, knobs: Ints) -> bool:
        """One step, with new derivatives by these knobs if it is accepted."""
        step, promised = self._proposal()
        self.sway += np.abs(step) * np.sqrt(self._curvature.diagonal() + self.damping)
        solved = self._solve(self._point + step, knobs, self.loss) if promised > 1e-7 * self.loss else None
        loss = float(solved[0] @ solved[0]) if solved else np.inf
        if solved and loss < (2 if self._reuses else 1) * self.loss:
            residuals, columns = solved
            if len(knobs) < len(step):
                surprise = residuals - self._residuals - self.jacobian @ step
                weights = step * (self._curvature.diagonal() + self.damping)
                self.jacobian += np.outer(surprise, weights / (weights @ step))
            self._take_derivatives(knobs, columns)
        if not (solved and loss < self.loss):
            self._damping *= 3 if self._reuses else 5
            self.finished |= self._damping > 1e3 and not self._is_stale
            return False
        self._damping *= max(1 / 4, 1 - (2 * min(1, (self.loss - loss) / promised) - 1) ** 3)
        self._move_to(self._point + step, solved[0])
        return True
