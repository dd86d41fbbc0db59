"""Exponentials, logarithms and powers of all lanes at once, to within a few roundings.

They are for ordinary numbers only. The tape then mends any other lanes, one at a time.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from stentor.engine.lanes import Lanes, emitter, inlined

LARGEST_EXPONENT = 85.0
"""Single precision holds its exponential too."""
SMALLEST, LARGEST = math.exp(-LARGEST_EXPONENT), math.exp(LARGEST_EXPONENT)

_LN2_HIGH, _LN2_LOW = 0.693359375, -2.121944400546905827679e-4
"""The first has so few digits that a whole multiple of it is exact."""
_EXP_TERMS = np.array([1 / math.factorial(power) for power in range(12, -1, -1)])
_LN_TERMS = np.array([2 / power for power in range(19, 0, -2)])


def _layout(values: Any) -> tuple[Any, int, int]:
    """The whole numbers that are as wide, the bits of a fraction, and what is added to an exponent."""
    bits, fraction, bias = (64, 52, 1023) if values.type.element == ir.DoubleType() else (32, 23, 127)
    return ir.VectorType(ir.IntType(bits), values.type.count), fraction, bias


def _each(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * kind.count)


def _build_two_to_the(builder: Any, whole: Any) -> Any:
    words, fraction, bias = _layout(whole)
    # Added to so large a number, a whole one lands in the lowest bits.
    low_bits = builder.bitcast(builder.fadd(whole, _each(whole.type, 2.0**fraction + bias)), words)
    return builder.bitcast(builder.shl(low_bits, _each(words, fraction)), whole.type)


def _build_exponent_of(builder: Any, values: Any) -> Any:
    words, fraction, bias = _layout(values)
    field = builder.lshr(builder.bitcast(values, words), _each(words, fraction))
    large = builder.bitcast(_each(values.type, 2.0**fraction), words)
    return builder.fsub(
        builder.bitcast(builder.or_(field, large), values.type), _each(values.type, 2.0**fraction + bias)
    )


def _build_rounded(builder: Any, values: Any) -> Any:
    large = _each(values.type, 1.5 * 2.0 ** _layout(values)[1])
    return builder.fsub(builder.fadd(values, large), large)


def _of_lanes(build: Any) -> Any:
    return intrinsic(lambda _, lanes: (lanes(lanes), emitter(build)))


_two_to_the, _exponent_of, _rounded = map(_of_lanes, (_build_two_to_the, _build_exponent_of, _build_rounded))


@inlined
def _polynomial(terms: np.ndarray, x: Lanes) -> Lanes:
    total = terms[0] * x + terms[1]
    for place in range(2, len(terms)):
        total = total * x + terms[place]
    return total


@inlined
def exponential(x: Lanes) -> Lanes:
    doublings = _rounded(x * (1 / math.log(2)))
    return _polynomial(_EXP_TERMS, x - doublings * _LN2_HIGH - doublings * _LN2_LOW) * _two_to_the(doublings)


@inlined
def logarithm(x: Lanes) -> Lanes:
    doublings = _exponent_of(x * math.sqrt(2))
    near_one = x * _two_to_the(0.0 - doublings)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    return doublings * _LN2_HIGH + (doublings * _LN2_LOW + ratio * _polynomial(_LN_TERMS, ratio * ratio))
