"""The kernel on an NVIDIA GPU: a warp takes a family of series, and each of its 32 threads is a lane.

The laws, the steppers and the walk are the processor's own functions, compiled again. Only the operations on lanes,
which there are vector instructions, are written here anew.
"""

import math
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda import types
from numba.cuda.extending import intrinsic
from numba.extending import is_jitted

from stentor.engine import clocks
from stentor.engine.clocks import MEMORY
from stentor.engine.kernel import Scratch, follow
from stentor.engine.kinetics import lay_out

WARP = 32
MOST_ROWS = 1024
"""A thread's rows are set aside when the kernel is compiled."""
_EVERY_THREAD = 0xFFFFFFFF
_ZERO, _ONE = np.float32(0), np.float32(1)

_device = cuda.jit(device=True, forceinline=True)


@intrinsic
def _pointer(_: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return context.make_array(array)(context, builder, given[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def _from_row(_: Any, rows: Any, row: Any) -> Any:
    return rows(rows, types.int64), lambda context, builder, signature, given: builder.gep(
        given[0], given[1:]
    )


def _greatest(value: float, if_not_a_number: float) -> float:
    greatest = np.float32(value if value == value else if_not_a_number)
    for distance in (16, 8, 4, 2, 1):
        greatest = max(greatest, cuda.shfl_xor_sync(_EVERY_THREAD, greatest, distance))
    return greatest


def _unused(*_: Any) -> None:
    """For kicks and for readings between steps, which stay on the processor."""


_ON_LANES: dict[str, Callable[..., Any]] = {
    "pointer": lambda array: _pointer(array),
    "as_rows": lambda array, used: _pointer(array),
    "first_lane": lambda rows: rows,
    "from_row": lambda rows, row: _from_row(rows, row),
    "numbers": lambda rows, row: _from_row(rows, row),
    "larger": lambda a, b: a if a > b else b,
    "smaller": lambda a, b: a if a < b else b,
    "zero_below": lambda a, b: _ZERO if a < b else a,
    "is_below": lambda a, b: _ONE if a < b else _ZERO,
    "choose": lambda mask, if_set, otherwise: if_set if mask > 0 else otherwise,
    "lanes_below": lambda a, b: int(a < b),
    "any_below": lambda a, b: cuda.any_sync(_EVERY_THREAD, a < b),
    "greatest": _greatest,
    "trailing_zeros": lambda bits: np.int64(cuda.ffs(bits)) - 1,
    "rough_log2": lambda value: math.log2(np.float32(value)),
    "rough_exp2": lambda value: np.float32(2) ** np.float32(value),
    "logarithm": lambda value: math.log(value),
    "exponential": lambda value: math.exp(value),
    "_kick_lane": _unused,
    "read_in_passing": _unused,
}


@cache
def _in_place_of(name: str) -> Any:
    return _device(_ON_LANES[name])


@cache
def _ported(function: FunctionType) -> Any:
    """With all that it calls, and with its numbers in single precision, as they are beside lanes."""
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if name in _ON_LANES:
            names[name] = _in_place_of(name)
        elif name == "advance":
            names[name] = _ported(clocks.advance_adaptively)
        elif is_jitted(names.get(name)):
            names[name] = _ported(names[name].py_func)
    numbers = tuple(np.float32(each) if type(each) is float else each for each in function.__code__.co_consts)
    return _device(FunctionType(function.__code__.replace(co_consts=numbers), names, function.__name__))


_lay_out, _follow = _ported(lay_out.py_func), _ported(follow.py_func)


@cuda.jit
def walk_families(
    method: Any,
    wiring: Any,
    sparsity: Any,
    constants: Any,
    timeline: Any,
    families: Any,
    allowance: Any,
    generality: Any,
    readings: Any,
    statuses: Any,
    halt: Any,
) -> None:
    """`constants` has a column for each lane. Family f is the tracks from `families[f]` on."""
    family, lane = divmod(cuda.grid(1), WARP)
    if family >= len(statuses):
        return
    rows = cuda.local.array(MOST_ROWS, np.float32)
    count = len(constants)
    for row in range(count):
        rows[row] = constants[row, lane]
    system = _lay_out(
        wiring, sparsity, rows[:count], timeline.holds, rows[count:], (True,), len(generality) > 0
    )
    scratch = Scratch(
        cuda.local.array(MEMORY, np.float64),
        rows,
        cuda.local.array(1, np.int64),
        cuda.local.array(1, np.float64),
        cuda.local.array(1, np.float64),
    )
    tracks = families[family], families[family + 1]
    statuses[family], _ = _follow(
        method, system, wiring, 0, timeline, tracks, allowance, scratch, generality, readings[lane:], halt
    )
