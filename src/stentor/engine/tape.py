"""Formulas as a list of simple operations on rows, which the one compiled kernel runs for any model."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from stentor.engine.lanes import (
    Pointer,
    Rows,
    choose,
    inlined,
    is_below,
    lanes_below,
    larger,
    magnitude,
    numbers,
    smaller,
)
from stentor.engine.powers import LARGEST, LARGEST_EXPONENT, SMALLEST, exponential, logarithm
from stentor.support.arrays import Floats, Ints

ADD, SUBTRACT, MULTIPLY, DIVIDE, LESS, CHOOSE = range(6)
POWER, EXP, LN, FLOOR, SIN, COS, TANH, ARCSIN, ARCTAN, FACTORIAL = range(6, 16)


class Tape(NamedTuple):
    """Operation i is four numbers, its code and its operands' rows, and fills the i-th row after the scrap row.

    The operations up to `end_of_laws` give the fluxes, those up to `end_of_derivatives` their derivatives, and the
    rest what is only read. Rows of `values` follow. Those at the places in `fitted` come with the constants instead.
    Each three numbers in `derivatives` are a row, a state's row, and the row of the one's derivative by the other.
    """

    operations: Ints
    values: Floats
    fitted: Ints
    derivatives: Ints
    end_of_laws: int
    end_of_derivatives: int


def empty_tape(dtype: type) -> Tape:
    none = np.zeros(0, np.uint32)
    return Tape(none, np.zeros(0, dtype), none, none, 0, 0)


@inlined
def has_conditions(tape: Tape) -> bool:
    found = False
    for number in range(tape.end_of_laws):
        found |= tape.operations[4 * number] == LESS or tape.operations[4 * number] == FLOOR
    return found


@inlined
def _function(code: int, a: float, b: float) -> float:
    if code == POWER:
        # A level that a step has taken a hair below zero must not spoil a Hill law.
        return 0.0 if a < 0 < b and b != np.floor(b) else math.pow(a, b)
    if code == EXP:
        return math.exp(a)
    if code == LN:
        return math.log(a)
    if code == FLOOR:
        return float(np.floor(a))
    if code == SIN:
        return math.sin(a)
    if code == COS:
        return math.cos(a)
    if code == TANH:
        return math.tanh(a)
    if code == ARCSIN:
        return math.asin(a)
    if code == ARCTAN:
        return math.atan(a)
    return math.gamma(a + 1)


@inlined
def _smooth(code: int, x: Rows, a: int, b: int, row: int) -> int:
    """A power, an exponential or a logarithm. Gives a bit for each lane in which it is right."""
    exponent, is_right = x[a], -1
    if code != EXP:
        exponent = logarithm(smaller(larger(x[a], SMALLEST), LARGEST))
        is_right = lanes_below(0.0 * exponent + SMALLEST, x[a]) & lanes_below(x[a], LARGEST)
    if code == LN:
        x[row] = exponent
        return is_right
    if code == POWER:
        exponent = exponent * x[b]
    x[row] = exponential(larger(smaller(exponent, LARGEST_EXPONENT), -LARGEST_EXPONENT))
    return is_right & lanes_below(magnitude(exponent), LARGEST_EXPONENT)


@njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
def play(operations: Pointer, first: int, last: int, x: Rows, first_row: int, lanes: int) -> None:
    """It is not inlined, so that networks of mass action pay nothing for it."""
    for number in range(first, last):
        at, row = 4 * number, first_row + number
        code = operations[at]
        a = operations[at + 1]
        b = operations[at + 2]
        if code == MULTIPLY:
            x[row] = x[a] * x[b]
        elif code == ADD:
            x[row] = x[a] + x[b]
        elif code == DIVIDE:
            x[row] = x[a] / x[b]
        elif code == SUBTRACT:
            x[row] = x[a] - x[b]
        elif code == LESS:
            x[row] = is_below(x[a], x[b])
        elif code == CHOOSE:
            x[row] = choose(x[operations[at + 3]], x[a], x[b])
        else:
            left = (1 << lanes) - 1
            if code <= LN and lanes > 1:
                left &= ~_smooth(code, x, a, b, row)
            while left:
                lane = trailing_zeros(left)
                left &= left - 1
                numbers(x, row)[lane] = _function(code, numbers(x, a)[lane], numbers(x, b)[lane])
