"""The path within one step, so that a solver need not stop at every reading.

From y₀ to y₁ it is (1 − θ) y₀ + θ (y₁ + (1 − θ) (a + θ (b + (1 − θ) c))). `System.curve` holds y₁, a, b and c.
The weights are those of Hairer & Wanner for Dormand–Prince and for RODAS.
"""

import numpy as np

from stentor.engine.jacobian import factors_in, solve
from stentor.engine.kinetics import System, fill_fluxes, slope
from stentor.engine.lanes import Lanes, inlined
from stentor.engine.steppers import RungeKutta, squared_error

_EXPLICIT_C = np.array(
    [
        -12715105075 / 11282082432,
        0.0,
        87487479700 / 32700410799,
        -10690763975 / 1880347072,
        701980252875 / 199316789632,
        -1453857185 / 822651844,
        69997945 / 29380423,
    ]
)
_IMPLICIT_A = np.array(
    [10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662]
)
_IMPLICIT_B = np.array(
    [-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872]
)
_CHECKED_AT = 0.25


@inlined
def _weighted(system: System, weights: np.ndarray, i: int) -> Lanes:
    total = weights[0] * system.slopes[i]
    for stage in range(1, len(weights)):
        total += weights[stage] * system.slopes[stage * system.species + i]
    return total


@inlined
def draw_explicit(system: System, h: Lanes) -> None:
    curve, k, n = system.curve, system.slopes, system.species
    for i in range(n):
        change = system.trial[i] - system.state[i]
        curve[4 * i] = system.trial[i]
        curve[4 * i + 1] = a = h * k[i] - change
        curve[4 * i + 2] = change - h * k[6 * n + i] - a
        curve[4 * i + 3] = h * _weighted(system, _EXPLICIT_C, i)


@inlined
def draw_implicit(system: System) -> None:
    for i in range(system.species):
        system.curve[4 * i] = system.trial[i]
        system.curve[4 * i + 1] = _weighted(system, _IMPLICIT_A, i)
        system.curve[4 * i + 2] = _weighted(system, _IMPLICIT_B, i)
        system.curve[4 * i + 3] = 0.0


@inlined
def move_along(system: System, share: Lanes) -> None:
    """Puts into `trial` the state at this share of each lane's step."""
    curve, rest = system.curve, 1.0 - share
    for i in range(system.species):
        bend = curve[4 * i + 1] + share * (curve[4 * i + 2] + rest * curve[4 * i + 3])
        system.trial[i] = rest * system.state[i] + share * (curve[4 * i] + rest * bend)


@inlined
def move_to_end(system: System) -> None:
    for i in range(system.species):
        system.trial[i] = system.curve[4 * i]


@inlined
def error_of_implicit_curve(method: RungeKutta, system: System, h: Lanes) -> Lanes:
    """A stiff step can end rightly and be wrong on the way. So the curve's slope is held against the laws."""
    curve, gap, at = system.curve, system.slopes, _CHECKED_AT
    per_time = 1.0 / h
    move_along(system, 0.0 * h + at)
    fill_fluxes(system, system.trial)
    for i in range(system.species):
        bend = (1 - 2 * at) * curve[4 * i + 1] + at * (2 - 3 * at) * curve[4 * i + 2]
        gap[i] = (curve[4 * i] - system.state[i] + bend) * per_time - slope(system, system.trial, i)
    # The step's own factors turn a gap in the slope into one in the level.
    solve(system, factors_in(system), gap)
    error = 0.0 * h
    for i in range(system.species):
        error += squared_error(method, system, i, gap[i])
    return error
