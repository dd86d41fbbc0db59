"""The step of a least-squares fit whose values have bounds."""

import numpy as np
from numba import njit

from stentor.support.arrays import Floats, Ints

_MOST_SOLVES = 8


@njit(error_model="numpy", fastmath=True, no_cpython_wrapper=True)
def _solve_in_place(system: Floats, right: Floats, size: int) -> None:
    """By Cholesky's method. A call to LAPACK would cost more than this takes, and is slow to compile."""
    for i in range(size):
        for j in range(i + 1):
            left = system[i, j]
            for k in range(j):
                left -= system[i, k] * system[j, k]
            system[i, j] = left / system[j, j] if j < i else np.sqrt(max(left, 1e-300))
        for k in range(i):
            right[i] -= system[i, k] * right[k]
        right[i] /= system[i, i]
    for i in range(size - 1, -1, -1):
        right[i] /= system[i, i]
        for k in range(i):
            right[k] -= system[i, k] * right[i]


@njit(cache=True, nogil=True, error_model="numpy")
def bounded_step(curvature: Floats, damping: Floats, gradient: Floats, least: Floats, most: Floats) -> Floats:
    """Newton's step, with each of its parts between `least` and `most`.

    A part that would pass its bound is held there, and the others are solved for again. Merely cutting it short
    would leave the others making up for a move that never happens.
    """
    count = len(gradient)
    step, right, system = np.empty(count), np.empty(count), np.empty((count, count))
    is_free = np.empty(count, np.bool_)
    for i in range(count):
        step[i] = min(max(0.0, least[i]), most[i])
        is_free[i] = least[i] < step[i] - 1e-9 if gradient[i] > 0 else most[i] > step[i] + 1e-9
    free: Ints = np.empty(count, np.int64)
    for _ in range(_MOST_SOLVES):
        size = 0
        for i in range(count):
            if is_free[i]:
                free[size] = i
                size += 1
                step[i] = 0.0
        for row in range(size):
            i = free[row]
            right[row] = -gradient[i]
            for j in range(count):
                right[row] -= curvature[i, j] * step[j]
            for column in range(row + 1):
                system[row, column] = curvature[i, free[column]]
            system[row, row] += damping[i]
        _solve_in_place(system, right, size)
        is_within = True
        for row in range(size):
            i = free[row]
            step[i] = min(max(right[row], least[i]), most[i])
            if step[i] != right[row]:
                is_free[i] = is_within = False
        if is_within:
            break
    return step
