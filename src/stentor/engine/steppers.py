"""Ways to take one step through time."""

from typing import Any, NamedTuple

import numpy as np

from stentor.engine.jacobian import factorise, solve
from stentor.engine.kinetics import MOST_STAGES, System, fill_fluxes, slope
from stentor.engine.lanes import Lanes, from_row, inlined, larger, magnitude, smaller, zero_below


class Euler(NamedTuple):
    """Fixed steps. What is `negligible` becomes zero, and a concentration under `floor` ends the simulation."""

    step: float
    floor: float
    negligible: float


class RungeKutta(NamedTuple):
    """An explicit embedded pair whose last stage is the next step's first.

    Row s of `tableau` leads to stage s + 1, and the last row weighs the error. Values under `negligible`
    become zero, since subnormal numbers stall some processors. If `clamped`, so do negative ones, which
    at a loose tolerance would otherwise run away. If it `leaps`, it crosses long quiet spells by implicit steps,
    and if it `is_stiff` it takes no others. They need a `Sparsity`, and its spare rows.
    A level over the `ceiling` at a stop counts as a divergence.
    """

    relative: float
    absolute: float
    negligible: float
    clamped: bool
    order: float
    tableau: Any
    leaps: bool
    is_stiff: bool = False
    ceiling: float = np.inf


def _square(*rows: list[float]) -> Any:
    return np.array([row + [0.0] * (len(rows) - len(row)) for row in rows])


STABILISED = _square([1 / 7.5], [0, 1 / 2], [0, 0, 1], [0.2, 0, -0.4, 0.2])
"""Second order, with the third stage spent on stability: it reaches twice as far as a third-order method."""

DORMAND_PRINCE = _square(
    [1 / 5],
    [3 / 40, 9 / 40],
    [44 / 45, -56 / 15, 32 / 9],
    [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
    [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
    [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
    [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
)
IMPLICIT_ORDER = 4.0
_RODAS_GAMMA = 0.25
_RODAS_LATE = [1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950]
_RODAS_A = _square(
    [1.544],
    [0.9466785280815826, 0.2557011698983284],
    [3.314825187068521, 2.896124015972201, 0.9986419139977817],
    _RODAS_LATE,
    [*_RODAS_LATE, 1.0],
    [*_RODAS_LATE, 1.0, 1.0],
)
_RODAS_C = _square(
    [],
    [-5.6688],
    [-2.430093356833875, -0.2063599157091915],
    [-0.1073529058151375, -9.594562251023355, -20.47028614809616],
    [7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160],
    [8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054],
)


@inlined
def take_euler_steps(method: Euler, system: System, h: float, count: int) -> Lanes:
    """Gives the lowest level reached, before it was clamped."""
    x = system.state
    lowest = x[system.species]
    for _ in range(count):
        fill_fluxes(system, x)
        for i in range(system.species):
            moved = x[i] + h * slope(system, x, i)
            lowest = smaller(lowest, moved)
            x[i] = zero_below(moved, method.negligible)
    return lowest


@inlined
def squared_error(method: RungeKutta, system: System, i: int, error: Lanes) -> Lanes:
    absolute = (
        1e30 * method.negligible if system.has_self_made and system.is_self_made[i] else method.absolute
    )
    scaled = error / (absolute + method.relative * larger(magnitude(system.state[i]), system.trial[i]))
    return scaled * scaled


@inlined
def attempt_explicit(method: RungeKutta, system: System, h: Lanes, slopes_are_stale: bool) -> Lanes:
    """Leaves the proposed state in `trial`, and gives each lane's squared error over its tolerance."""
    x, trial, k, n = system.state, system.trial, system.slopes, system.species
    weights = method.tableau
    last = len(method.tableau) - 1
    if slopes_are_stale:
        fill_fluxes(system, x)
        for i in range(n):
            k[i] = slope(system, x, i)
    for i in range(n):
        trial[i] = x[i] + h * weights[0][0] * k[i]
    for stage in range(1, last):
        fill_fluxes(system, trial)
        for i in range(n):
            newest = slope(system, trial, i)
            k[stage * n + i] = newest
            total = weights[stage][stage] * newest
            for earlier in range(stage):
                total += weights[stage][earlier] * k[earlier * n + i]
            trial[i] = x[i] + h * total
    fill_fluxes(system, trial)
    error = 0.0 * x[n]
    for i in range(n):
        newest = slope(system, trial, i)
        k[(MOST_STAGES - 1) * n + i] = newest  # The next step's first, if this one is accepted.
        total = weights[last][last] * newest
        for earlier in range(last):
            total += weights[last][earlier] * k[earlier * n + i]
        error += squared_error(method, system, i, h * total)
    return error


@inlined
def attempt_implicit(method: RungeKutta, system: System, h: Lanes) -> Lanes:
    """The same by RODAS (Hairer & Wanner 1996), for stiff systems."""
    per_time = 1.0 / h
    x, trial, k, n = system.state, system.trial, system.slopes, system.species
    factors = factorise(system, per_time * (1 / _RODAS_GAMMA))
    for i in range(n):
        trial[i] = x[i]
    for stage in range(6):
        at = stage * n
        fill_fluxes(system, trial)
        for i in range(n):
            total = 0.0 - slope(system, trial, i)
            for earlier in range(stage):
                total -= _RODAS_C[stage, earlier] * per_time * k[earlier * n + i]
            k[at + i] = total
        solve(system, factors, from_row(k, at))
        for i in range(n):
            total = x[i]
            for earlier in range(stage + 1):
                total += _RODAS_A[stage, earlier] * k[earlier * n + i]
            trial[i] = total
    error = 0.0 * x[n]
    for i in range(n):
        error += squared_error(method, system, i, k[5 * n + i])
    return error
