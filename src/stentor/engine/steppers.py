"""Ways to move a system through time. All lanes take the same steps."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import overload

from stentor.engine.kinetics import System, fill_fluxes, fill_jacobian, slope
from stentor.engine.lanes import (
    INLINE,
    Lanes,
    Pointer,
    any_below,
    any_differs,
    greatest,
    inlined,
    larger,
    magnitude,
    smaller,
    zero_below,
)

SOLVED, BELOW_ZERO, OUT_OF_STEPS, DIVERGED, PAUSED = range(5)

MEMORY = 7
NEXT_STEP, STEP_AFTER_DOSE, JUST_DOSED, STEPS_LEFT, LAST_ERROR, DONE, TURN = range(MEMORY)
"""What an adaptive stepper remembers from one stop to the next, then how far it is and the steps left in its turn."""

MOST_SPECIES_TO_LEAP = 40
"""Implicit steps are dense, so beyond this they cost more than they save."""


class Euler(NamedTuple):
    """Fixed steps, clamped at zero. A concentration that steps under `floor` ends the simulation."""

    step: float
    floor: float


class RungeKutta(NamedTuple):
    """An explicit embedded pair whose last stage is the next step's first.

    Row s of `tableau` leads to stage s + 1, and the last row weighs the error. Values under `negligible`
    become zero, since subnormal numbers stall some processors. If `clamped`, so do negative ones, which
    at a loose tolerance would otherwise run away. If it `leaps`, it crosses long quiet spells by implicit steps,
    for which the workspace needs species² spare rows.
    """

    relative: float
    absolute: float
    negligible: float
    clamped: bool
    order: float
    tableau: Any
    leaps: bool


class Rosenbrock(NamedTuple):
    """RODAS (Hairer & Wanner 1996), for stiff systems."""

    relative: float
    absolute: float
    negligible: float = 0.0
    clamped: bool = False
    order: float = 4.0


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


def _by_method(implementations: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """A function that compiles to the implementation for its first argument's class."""

    def dispatcher(method: Any, system: System, span: float, memory: Pointer) -> Any:
        raise NotImplementedError("only compiled code calls this")

    @overload(dispatcher, jit_options=INLINE, strict=False)
    def choose(method: Any, system: Any, span: Any, memory: Any) -> Any:
        return implementations[method.instance_class]

    return dispatcher


def _advance_by_euler(method: Euler, system: System, span: float, memory: Pointer) -> int:
    count = 1 if span < 1.000001 * method.step else math.ceil(span / method.step - 1e-6)
    h = span if count == 1 else span / count
    x = system.state
    lowest = x[system.species]
    for _ in range(count):
        fill_fluxes(system, x)
        for i in range(system.species):
            moved = x[i] + h * slope(system, x, i)
            lowest = smaller(lowest, moved)
            x[i] = zero_below(moved, 1e-15)
    return BELOW_ZERO if any_below(lowest, method.floor) else SOLVED


@inlined
def _squared_error(method: RungeKutta, system: System, i: int, error: Lanes) -> Lanes:
    scaled = error / (method.absolute + method.relative * larger(magnitude(system.state[i]), system.trial[i]))
    return scaled * scaled


def _attempt_explicit(method: RungeKutta, system: System, h: float, memory: Pointer) -> float:
    x, trial, k, n = system.state, system.trial, system.slopes, system.species
    weights, last = method.tableau, len(method.tableau) - 1
    if memory[JUST_DOSED]:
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
        k[last * n + i] = newest
        total = weights[last][last] * newest
        for earlier in range(last):
            total += weights[last][earlier] * k[earlier * n + i]
        error += _squared_error(method, system, i, h * total)
    size = greatest(error, math.inf)
    if size <= 1:
        for i in range(n):
            k[i] = k[last * n + i]
    return size


def _attempt_implicit(method: Any, system: System, h: float, memory: Pointer) -> float:
    x, trial, k, lu, n = system.state, system.trial, system.slopes, system.spare, system.species
    fill_jacobian(system, lu)
    for i in range(n):
        lu[i * n + i] = lu[i * n + i] - 1 / (h * _RODAS_GAMMA)
    # Lanes cannot pivot apart. A poor pivot shows as a large error, and a shorter step mends it.
    for pivot in range(n):
        lu[pivot * n + pivot] = 1.0 / lu[pivot * n + pivot]
        for i in range(pivot + 1, n):
            if any_differs(lu[i * n + pivot], 0.0):
                factor = lu[i * n + pivot] * lu[pivot * n + pivot]
                lu[i * n + pivot] = factor
                for j in range(pivot + 1, n):
                    lu[i * n + j] = lu[i * n + j] - factor * lu[pivot * n + j]
    for i in range(n):
        trial[i] = x[i]
    for stage in range(6):
        at = stage * n
        fill_fluxes(system, trial)
        for i in range(n):
            total = 0.0 - slope(system, trial, i)
            for earlier in range(stage):
                total -= _RODAS_C[stage, earlier] / h * k[earlier * n + i]
            for j in range(i):
                total -= lu[i * n + j] * k[at + j]
            k[at + i] = total
        for i in range(n - 1, -1, -1):
            total = k[at + i]
            for j in range(i + 1, n):
                total -= lu[i * n + j] * k[at + j]
            k[at + i] = total * lu[i * n + i]
            total = x[i]
            for earlier in range(stage + 1):
                total += _RODAS_A[stage, earlier] * k[earlier * n + i]
            trial[i] = total
    error = 0.0 * x[n]
    for i in range(n):
        error += _squared_error(method, system, i, k[5 * n + i])
    return greatest(error, math.inf)


_attempt = _by_method({RungeKutta: _attempt_explicit, Rosenbrock: _attempt_implicit})
"""Leaves the proposed state in `trial`, and gives the worst lane's squared error over its tolerance."""


@inlined
def _take_turn(method: RungeKutta, system: System, span: float, memory: Pointer) -> int:
    """Steps on from `DONE`, to the span's end or the turn's."""
    if memory[JUST_DOSED]:
        memory[NEXT_STEP] = min(memory[NEXT_STEP], memory[STEP_AFTER_DOSE])
    done = memory[DONE]
    while True:
        arrives = 1.05 * memory[NEXT_STEP] >= span - done
        h = span - done if arrives else memory[NEXT_STEP]
        memory[STEPS_LEFT] -= 1
        if memory[STEPS_LEFT] < 0:
            return OUT_OF_STEPS
        if done + h == done:
            return DIVERGED
        error = _attempt(method, system, h, memory)
        log_error = 0.5 * math.log(error + 1e-12) / method.order
        if error > 1:
            memory[NEXT_STEP] = h * max(0.2, 0.9 * math.exp(-log_error))
            continue
        # Heeding the last error too (PI control) keeps a step at its limit of stability from overshooting.
        proposed = h * min(5.0, 0.95 * math.exp(0.3 * memory[LAST_ERROR] - 0.7 * log_error))
        memory[LAST_ERROR] = max(log_error, -1.0)
        # A step cut short by a stop says little about how long the next may be.
        memory[NEXT_STEP] = max(proposed, memory[NEXT_STEP]) if arrives and proposed > h else proposed
        if memory[JUST_DOSED]:
            memory[STEP_AFTER_DOSE], memory[JUST_DOSED] = memory[NEXT_STEP], 0.0
        for i in range(system.species):
            value = system.trial[i]
            system.state[i] = zero_below(value, method.negligible)
            if not method.clamped:
                system.state[i] = system.state[i] - zero_below(0.0 - value, method.negligible)
        done += h
        if arrives:
            return SOLVED
        memory[TURN] -= 1
        if memory[TURN] <= 0:
            memory[DONE] = done
            return PAUSED


@njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _take_implicit_turn(method: Any, system: System, span: float, memory: Pointer) -> int:
    """Not inlined, so that it is compiled once for all the explicit methods."""
    return int(_take_turn(method, system, span, memory))


def _advance_implicitly(method: Rosenbrock, system: System, span: float, memory: Pointer) -> int:
    memory[DONE], memory[TURN] = 0.0, math.inf
    return int(_take_implicit_turn(method, system, span, memory))


def _advance_explicitly(method: RungeKutta, system: System, span: float, memory: Pointer) -> int:
    """At rest, stability alone keeps explicit steps short, so implicit ones take turns wherever many are left."""
    memory[DONE], turn = 0.0, 16.0 if method.leaps else math.inf
    while True:
        memory[TURN] = turn
        status = _take_turn(method, system, span, memory)
        if status != PAUSED:
            return int(status)
        explicit_step, after_dose = memory[NEXT_STEP], memory[STEP_AFTER_DOSE]
        if span - memory[DONE] < 100 * explicit_step:
            continue
        implicit = Rosenbrock(method.relative, method.absolute, method.negligible, method.clamped, 4.0)
        memory[NEXT_STEP], began = 4 * explicit_step, 0.0
        status = PAUSED
        while status == PAUSED and (not began or memory[DONE] - began > 40 * explicit_step):
            memory[TURN], began = 8.0, memory[DONE]
            status = _take_implicit_turn(implicit, system, span, memory)
        # The explicit method must work out its first slopes anew, as it does after a dose.
        memory[NEXT_STEP], memory[STEP_AFTER_DOSE], memory[JUST_DOSED] = explicit_step, after_dose, 1.0
        if status != PAUSED:
            return int(status)
        turn *= 4  # They did not pay, as in an oscillation.


advance = _by_method(
    {Euler: _advance_by_euler, RungeKutta: _advance_explicitly, Rosenbrock: _advance_implicitly}
)
"""Moves the state on by a span of time, and gives `SOLVED` or the reason why not."""
