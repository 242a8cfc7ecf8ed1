"""Arithmetic on 16 floats at once, inside a kernel. Numba would do such short loops one by one.

Fused, none of this checks an array's length.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from sevens_env.backend.compiling import fused, rule
from sevens_env.backend.values import Array

LANES = 16
_CACHE_LINE = 64


def in_lanes(values: Array) -> Array:
    """A float32 copy that starts on a cache line, with zeros that fill its rows to whole lanes."""
    rows, width = values.shape
    whole = -(-width // LANES) * LANES
    memory = np.zeros(rows * whole + LANES, np.float32)
    first = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    padded = memory[first : first - LANES].reshape(rows, whole)
    padded[:, :width] = values
    return padded


def scratch(rows: int, width: int, dtype: Any) -> Array:
    """A matrix of zeros. Fused, it lies on the stack, so make it before any loop."""
    return np.zeros((rows, width), dtype)


def lanes(floats: Array, at: int) -> Array:
    """The float32s of a row from this one on, which add and multiply as one."""
    return floats[at : at + LANES].copy()


def put_lanes(floats: Array, at: int, values: Array) -> None:
    """Write `lanes`."""
    floats[at : at + LANES] = values


def spread(value: float) -> Array:
    """One value in every lane."""
    return np.full(LANES, value, np.float32)


def at_least(values: Array, least: Array) -> Array:
    """The larger in each lane."""
    return np.asarray(np.maximum(values, least))


def sum_of(values: Array) -> float:
    """The lanes, added up."""
    return float(values.sum())


@rule
def copy_floats(source: Array, out: Array, size: int) -> None:
    """``out[:size] = source[:size]``."""
    if size < LANES:
        for at in range(size):
            out[at] = source[at]
        return
    for at in range(0, size - LANES, LANES):
        put_lanes(out, at, lanes(source, at))
    put_lanes(out, size - LANES, lanes(source, size - LANES))


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES = _Lanes()
_FLOAT, _WORD = ir.FloatType(), ir.IntType(64)
_VECTOR = ir.VectorType(_FLOAT, LANES)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _Lanes, _Lanes)(
        lambda context, builder, _, both: getattr(builder, instruction)(*both, flags=["contract"])
    )


_define(operator.add, "fadd")
_define(operator.mul, "fmul")


@fused(scratch, lambda rows, width, dtype: types.Array(dtype.dtype, 2, "C"))
def _emit_scratch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, shape = signature.return_type, arguments[:2]
    item, items = context.get_data_type(kind.dtype), builder.mul(*shape)
    memory, size = builder.alloca(item, items), _WORD(context.get_abi_sizeof(item))
    memory.align, strides = _CACHE_LINE, [builder.mul(shape[1], size), size]
    cgutils.memset(builder, memory, builder.mul(items, size), 0)
    matrix = context.make_array(kind)(context, builder)
    context.populate_array(
        matrix, data=memory, shape=shape, strides=strides, itemsize=size, meminfo=None
    )
    return matrix._getvalue()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    floats = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(floats.data, [arguments[1]]), _VECTOR.as_pointer())


@fused(lanes, _LANES)
def _emit_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments), align=4)


@fused(put_lanes, types.none)
def _emit_put_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
    return context.get_dummy_value()


@fused(spread, _LANES)
def _emit_spread(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, arguments[0], signature.args[0], types.float32)
    first = builder.insert_element(_VECTOR(None), value, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@fused(at_least, _LANES)
def _emit_at_least(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values, least = arguments
    return builder.select(builder.fcmp_ordered("<", values, least), least, values)


@fused(sum_of, types.float32)
def _emit_sum_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (values,), half = arguments, LANES
    while half := half // 2:
        picks = ir.VectorType(ir.IntType(32), half)
        halves = (picks([*range(first, first + half)]) for first in (0, half))
        values = builder.fadd(*(builder.shuffle_vector(values, values, pick) for pick in halves))
    return builder.extract_element(values, _WORD(0))
