"""A SIMD vector type for Numba. LLVM lowers it to whatever registers the processor has.

`Lanes` is one value for each of 32 simulations, or 16 in double precision. `Rows` is a pointer to such
vectors, indexed like an array. Arithmetic between lanes and a plain number broadcasts the number.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from stentor.arrays import Floats

Lanes: TypeAlias = Any
Rows: TypeAlias = Any
Pointer: TypeAlias = Any
Used: TypeAlias = tuple[bool, ...]
"""A tuple with one entry for each lane in use. Its length is part of its type, so kernels specialise on it."""

ROW_BYTES = 128
INLINE = {"forceinline": True, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined = njit(**INLINE)

_INT = ir.IntType(32)


def lanes_per_row(dtype: type) -> int:
    return ROW_BYTES // np.dtype(dtype).itemsize


def empty_rows(count: int, dtype: type) -> Floats:
    """Rows that start on a cache line, so that no vector straddles two."""
    raw = np.empty((count + 1) * ROW_BYTES, np.uint8)
    start = -raw.ctypes.data % ROW_BYTES
    return raw[start : start + count * ROW_BYTES].view(dtype).reshape(count, lanes_per_row(dtype))


class LanesType(types.Type):
    """Held as `parts` vectors of one `width`, because LLVM takes a vector of 24 apart into single numbers."""

    def __init__(self, dtype: Any, used: int) -> None:
        self.dtype, self.width = dtype, used & -used
        self.parts = used // self.width
        super().__init__(f"Lanes({dtype}, {used})")


class RowsType(types.Type):
    def __init__(self, lanes: LanesType) -> None:
        self.lanes = lanes
        super().__init__(f"Rows({lanes})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        vector = ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.width)
        super().__init__(manager, kind, ir.ArrayType(vector, kind.parts))


@register_model(RowsType)
class _RowsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: RowsType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.lanes.dtype).get_value_type().as_pointer())


def _array_data(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.make_array(signature.args[0])(context, builder, arguments[0]).data


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """Indexing through a pointer skips reference counts and the test for negative indices."""
    return types.CPointer(array.dtype)(array), _array_data


@intrinsic
def as_rows(_: Any, array: Any, used: Any) -> Any:
    """A flat array gives plain numbers instead, which then broadcast."""
    kind = types.CPointer(array.dtype) if array.ndim == 1 else RowsType(LanesType(array.dtype, used.count))
    return kind(array, used), _array_data


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    stride = ROW_BYTES * 8 // signature.args[0].lanes.dtype.bitwidth
    return builder.gep(arguments[0], [builder.mul(row, row.type(stride))], inbounds=True)


@intrinsic
def from_row(_: Any, rows: Any, row: Any) -> Any:
    return rows(rows, row), _row_address


@intrinsic
def numbers(_: Any, rows: Any, row: Any) -> Any:
    """One row as a pointer to plain numbers, to reach single lanes."""
    return types.CPointer(rows.lanes.dtype)(rows, row), _row_address


def _vectors(context: Any, builder: Any, value: Any, kind: Any, lanes: LanesType) -> list[Any]:
    if isinstance(kind, LanesType):
        return [builder.extract_value(value, part) for part in range(lanes.parts)]
    empty = ir.Constant(context.get_value_type(lanes).element, ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, lanes.dtype), _INT(0))
    return [
        builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, lanes.width), None))
    ] * lanes.parts


def _vector_addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    lanes = signature.args[0].lanes
    first = builder.bitcast(
        _row_address(context, builder, signature, arguments),
        context.get_value_type(lanes).element.as_pointer(),
    )
    return [builder.gep(first, [_INT(part)], inbounds=True) for part in range(lanes.parts)]


@intrinsic
def _load(_: Any, rows: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _vector_addresses(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])

    return rows.lanes(rows, row), emit


@intrinsic
def _store(_: Any, rows: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors = _vectors(context, builder, arguments[2], value, rows.lanes)
        for vector, address in zip(
            vectors, _vector_addresses(context, builder, signature, arguments), strict=True
        ):
            builder.store(vector, address, align=4)

    return types.void(rows, row, value), emit


@overload(operator.getitem, jit_options=INLINE, strict=False)
def _get_row(rows: Any, row: Any) -> Any:
    return (lambda rows, row: _load(rows, row)) if isinstance(rows, RowsType) else None


@overload(operator.setitem, jit_options=INLINE, strict=False)
def _set_row(rows: Any, row: Any, value: Any) -> Any:
    return (lambda rows, row, value: _store(rows, row, value)) if isinstance(rows, RowsType) else None


def _lanewise(build: Callable[[Any, Any, Any], Any], result: Any = None, join: Any = None) -> Any:
    """An operation on two vectors, either of which may be a plain number. `join` reduces its parts to one `result`."""

    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, LanesType) else right

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            operands = [_vectors(context, builder, value, kind, lanes) for value, kind in pairs]
            parts = [build(builder, *vectors) for vectors in zip(*operands, strict=True)]
            return reduce(partial(join, builder), parts) if join else cgutils.pack_array(builder, parts)

        return (result or lanes)(left, right), emit

    return operation


def _define(instruction: str, *operators: Any) -> None:
    # "contract" lets a multiplication and an addition fuse. Nothing is reordered.
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))

    def choose(left: Any, right: Any) -> Any:
        involved = isinstance(left, LanesType) or isinstance(right, LanesType)
        return (lambda left, right: operation(left, right)) if involved else None

    for each in operators:
        overload(each, jit_options=INLINE, strict=False)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)


def _any(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(mask.type.count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _greatest(builder: Any, values: Any, if_not_a_number: Any) -> Any:
    element = values.type.element
    name = f"llvm.vector.reduce.fmax.v{values.type.count}{element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(element, [values.type]), name)
    known = builder.select(builder.fcmp_ordered("ord", values, values), values, if_not_a_number)
    result = builder.call(function, [known], fastmath=("nnan",))
    return result if element == ir.DoubleType() else builder.fpext(result, ir.DoubleType())


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


larger = _lanewise(_larger)
smaller = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
zero_below = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a.type(None), a))
any_below = _lanewise(
    lambda builder, a, b: _any(builder, builder.fcmp_ordered("<", a, b)), types.boolean, ir.IRBuilder.or_
)
any_differs = _lanewise(
    lambda builder, a, b: _any(builder, builder.fcmp_unordered("!=", a, b)), types.boolean, ir.IRBuilder.or_
)
greatest = _lanewise(_greatest, types.float64, _larger)
"""The largest lane. The second argument stands in for any lane that is not a number."""


@inlined
def magnitude(values: Lanes) -> Lanes:
    return larger(values, 0.0 - values)
