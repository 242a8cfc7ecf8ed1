"""Choosing, testing and counting, on one integer or on an array of them."""

from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import types
from numpy.typing import NDArray

from sevens_env.backend.compiling import fused

Array: TypeAlias = NDArray[Any]
Number = TypeVar("Number", int, float)


def as_field(values: Array) -> int:
    """An array with an entry for each game, typed as the integer that a rule takes it for."""
    return cast(int, values)


def where(condition: int, if_true: Number, if_false: Number) -> Number:
    """`if_true` in the games where the condition holds, and `if_false` in the others."""
    gap = np.subtract(if_true, if_false, dtype=np.result_type(if_true, if_false, np.int64))
    if gap.dtype.kind == "f":
        return cast(Number, np.where(condition, if_true, if_false)[()])
    # np.where branches on each element, which is several times slower on unpredictable data.
    return cast(Number, if_false + gap * np.asarray(condition, np.bool_))


def some(condition: int) -> bool:
    """Whether the condition holds in any game."""
    return bool(np.count_nonzero(condition))


def total(condition: int) -> int:
    """In how many games the condition holds."""
    return int(np.count_nonzero(condition))


def count(cards: int) -> int:
    """How many bits are set."""
    return cast(int, np.bitwise_count(unsigned(cards)).astype(np.int64))


def unsigned(value: int) -> Any:
    """The same bits as an unsigned integer, whose arithmetic wraps around."""
    return np.asarray(value, np.int64).view(np.uint64)


def signed(value: Any) -> int:
    """The same bits as a signed integer."""
    return cast(int, value.view(np.int64))


def _number_type(condition: Any, *choices: Any) -> Any:
    return types.float64 if any(isinstance(c, types.Float) for c in choices) else types.int64


@fused(where, _number_type)
def _emit_where(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    wanted = (types.boolean, signature.return_type, signature.return_type)
    casts = zip(arguments, signature.args, wanted, strict=True)
    return builder.select(*(context.cast(builder, *conversion) for conversion in casts))


@fused(some, types.boolean)
@fused(unsigned, types.uint64)
@fused(signed, types.int64)
def _emit_cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], signature.return_type)


@fused(total, types.int64)
def _emit_total(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    holds = context.cast(builder, arguments[0], signature.args[0], types.boolean)
    return context.cast(builder, holds, types.boolean, types.int64)


@fused(count, types.int64)
def _emit_count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(_emit_cast(context, builder, signature, arguments))
