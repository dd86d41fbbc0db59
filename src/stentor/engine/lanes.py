"""A SIMD vector type for Numba. LLVM lowers it to whatever registers the processor has.

`Lanes` is one value for each of 32 simulations, or 16 in double precision. `Rows` is a pointer to such
vectors, indexed like an array. Arithmetic between lanes and a plain number broadcasts the number.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from stentor.support.arrays import Floats

type Lanes = Any
type Rows = Any
type Pointer = Any
type Used = tuple[bool, ...]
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
        self.dtype = dtype
        self.width = used & -used
        self.parts = used // self.width
        super().__init__(f"Lanes({dtype}, {used})")


class RowsType(types.Type):
    """`stride` is how many numbers lie between one row and the next."""

    def __init__(self, lanes: LanesType, stride: int) -> None:
        self.lanes, self.stride = lanes, stride
        super().__init__(f"Rows({lanes}, {stride})")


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
    """A flat array gives plain numbers instead, which then broadcast. Rows of one lane are one number wide."""
    if array.ndim == 1:
        return types.CPointer(array.dtype)(array, used), _array_data
    stride = 1 if used.count == 1 else ROW_BYTES * 8 // array.dtype.bitwidth
    return RowsType(LanesType(array.dtype, used.count), stride)(array, used), _array_data


@intrinsic
def first_lane(_: Any, rows: Any) -> Any:
    """The same rows, one lane wide."""
    narrow = RowsType(LanesType(rows.lanes.dtype, 1), rows.stride)
    return narrow(rows), lambda context, builder, signature, given: given[0]


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(arguments[0], [builder.mul(row, row.type(signature.args[0].stride))], inbounds=True)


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


# Operators are typed and lowered directly. As overloads, each use with new types would be compiled on its own.
@type_callable(operator.getitem)
def _type_of_row(_: Any) -> Any:
    return lambda rows, row: rows.lanes if isinstance(rows, RowsType) else None


@lower_builtin(operator.getitem, RowsType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    addresses = _vector_addresses(context, builder, signature, arguments)
    return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])


@type_callable(operator.setitem)
def _type_of_storing(_: Any) -> Any:
    return lambda rows, row, value: types.none if isinstance(rows, RowsType) else None


@lower_builtin(operator.setitem, RowsType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vectors = _vectors(context, builder, arguments[2], signature.args[2], signature.args[0].lanes)
    for vector, address in zip(
        vectors, _vector_addresses(context, builder, signature, arguments), strict=True
    ):
        builder.store(vector, address, align=4)
    return context.get_dummy_value()


def _lanes_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, LanesType)), None)


def emitter(build: Callable[..., Any], join: Any = None) -> Any:
    """Applies `build` to each part of the operands, any of which may be a plain number. `join` reduces the parts."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _lanes_among(*signature.args)
        pairs = zip(arguments, signature.args, strict=True)
        operands = [_vectors(context, builder, value, kind, lanes) for value, kind in pairs]
        parts = [build(builder, *vectors) for vectors in zip(*operands, strict=True)]
        return reduce(partial(join, builder), parts) if join else cgutils.pack_array(builder, parts)

    return emit


def _lanewise(build: Callable[[Any, Any, Any], Any], result: Any = None, join: Any = None) -> Any:
    """An operation on two vectors, which gives a vector or else one `result`."""

    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        return (result or _lanes_among(left, right))(left, right), emitter(build, join)

    return operation


def _define(instruction: str, *operators: Any) -> None:
    # "contract" lets a multiplication and an addition fuse. Nothing is reordered.
    emit = emitter(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))
    for each in operators:
        type_callable(each)(lambda _: lambda left, right: _lanes_among(left, right))
        lower_builtin(each, LanesType, types.Any)(emit)
        lower_builtin(each, types.Number, LanesType)(emit)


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
greatest = _lanewise(_greatest, types.float64, _larger)
"""The largest lane. The second argument stands in for any lane that is not a number."""
is_below = _lanewise(
    lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), _all(a.type, 1.0), a.type(None))
)
"""1 in each lane where it is so, and 0 elsewhere."""


def _all(vector: Any, value: float) -> Any:
    return ir.Constant(vector, [value] * vector.count)


def _blend(builder: Any, mask: Any, if_set: Any, otherwise: Any) -> Any:
    zero = mask.type(None)
    is_set = builder.fcmp_ordered(">", mask, zero)
    # LLVM would turn one plain select into a masked store, which is very slow on AMD processors.
    return builder.fadd(builder.select(is_set, if_set, zero), builder.select(is_set, zero, otherwise))


@intrinsic
def choose(_: Any, mask: Any, if_set: Any, otherwise: Any) -> Any:
    """Lane by lane, by whether the mask is above zero."""
    return mask(mask, if_set, otherwise), emitter(_blend)


@intrinsic
def lanes_below(_: Any, left: Any, right: Any) -> Any:
    """An integer with a bit for each lane where it is so."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        bits = word(0)
        for part, pair in enumerate(
            zip(
                *(
                    _vectors(context, builder, *each, left)
                    for each in zip(arguments, (left, right), strict=True)
                ),
                strict=True,
            )
        ):
            own = builder.bitcast(builder.fcmp_ordered("<", *pair), ir.IntType(left.width))
            bits = builder.or_(bits, builder.shl(builder.zext(own, word), word(part * left.width)))
        return bits

    return types.int64(left, right), emit


def _through_single_bits(to_bits: bool) -> Any:
    """The bits of a single-precision number, read as an integer, are nearly linear in its logarithm."""

    def build(builder: Any, values: Any) -> Any:
        singles, words = (ir.VectorType(kind, values.type.count) for kind in (ir.FloatType(), _INT))
        narrow = values if values.type == singles else builder.fptrunc(values, singles)
        if to_bits:
            exponents = builder.fmul(
                builder.sitofp(builder.bitcast(narrow, words), singles), _all(singles, 2.0**-23)
            )
            result = builder.fsub(exponents, _all(singles, 126.96))
        else:
            exponents = builder.fmul(builder.fadd(narrow, _all(singles, 127.0)), _all(singles, 2.0**23))
            result = builder.bitcast(builder.fptosi(exponents, words), singles)
        return result if values.type == singles else builder.fpext(result, values.type)

    @intrinsic
    def operation(_: Any, lanes: Any) -> Any:
        return lanes(lanes), emitter(build)

    return operation


rough_log2 = _through_single_bits(True)
rough_exp2 = _through_single_bits(False)
"""Good to about 6%, which is enough for choosing a step."""


@inlined
def magnitude(values: Lanes) -> Lanes:
    return larger(values, 0.0 - values)
