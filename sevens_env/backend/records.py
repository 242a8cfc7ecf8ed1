"""Named fields over the rows of an int64 matrix.

Fused, a record is a pointer into one row. In NumPy it is a selection of rows, whose fields are
read as copies and written through, so that the two behave alike.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sevens_env.backend.compiling import fused
from sevens_env.backend.values import Array

R = TypeVar("R", bound="Record")
Value = TypeVar("Value")

CACHE_LINE = 64
# In a matrix that is smaller, asking for rows ahead of time costs more than it saves.
CACHE_BYTES, _ROWS_AHEAD = 8 << 20, 8


class Record:
    """Subclass it and annotate the fields, or name them in ``fields=``. Each is a 64-bit word."""

    fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, fields: Sequence[str] = ()) -> None:
        cls.fields = tuple(fields or inspect.get_annotations(cls))
        for offset, name in enumerate(cls.fields):
            setattr(cls, name, _field(offset))

    def __init__(self, words: Array, rows: Any, first: Any = 0) -> None:
        self._words, self._rows, self._first = words, rows, first
        self._index, self._columns = rows, words.T
        if isinstance(first, np.ndarray):
            # The record starts at another word in each row: index the matrix as one flat array.
            row_step, self._word_step = (stride // words.itemsize for stride in words.strides)
            self._index = first * self._word_step
            self._index += self._row_numbers() if row_step == 1 else self._row_numbers() * row_step
            self._columns = words.ravel("K")

    def _row_numbers(self) -> Any:
        rows = self._rows
        return _counting(len(self._words))[rows] if isinstance(rows, slice) else rows

    def _column(self, offset: int) -> Array:
        if isinstance(self._first, np.ndarray):
            return self._columns[offset * self._word_step :]
        return cast(Array, self._columns[self._first + offset])


@functools.lru_cache(4)
def _counting(size: int) -> Array:
    return np.arange(size)


def _field(offset: int) -> property:
    def read(record: Record) -> Any:
        column, index = record._column(offset), record._index
        return column[index].copy() if isinstance(index, slice) else column[index]

    def write(record: Record, value: Any) -> None:
        record._column(offset)[record._index] = value

    return property(read, write)


def only(value: Value, condition: int) -> Value:
    """A record or a value, in just those games where the condition holds.

    Use it under ``if some(condition):``, which is what skips the other games when fused.
    """
    if np.count_nonzero(condition) == np.size(condition) or np.isscalar(value):
        return value
    chosen = np.flatnonzero(condition)
    if isinstance(value, Record):
        first = value._first[chosen] if isinstance(value._first, np.ndarray) else value._first
        return cast(Value, type(value)(value._words, value._row_numbers()[chosen], first))
    return cast(Value, cast(Array, value)[chosen])


@fused(only, lambda value, condition: value)
def _emit_only(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]


def bytes_of(record: Record, first_word: int, size: int) -> Array:
    """[..., size] the bytes of a record's rows from this word on. It is for NumPy alone."""
    words = record._words[record._rows, first_word : first_word - (-size // 8)]
    return np.ascontiguousarray(words, "<i8").view(np.int8)[..., :size]


def row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the address of ``matrix[row]`` as a pointer to bytes."""
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    rows, width = (builder.extract_value(sizes, 0) for sizes in (matrix.shape, matrix.strides))
    first = builder.bitcast(matrix.data, _byte_pointer(context))
    row = builder.gep(first, [builder.mul(arguments[1], width)])
    outgrows_cache = builder.icmp_signed(">", builder.mul(rows, width), width.type(CACHE_BYTES))
    with builder.if_then(outgrows_cache, likely=False):
        _prefetch(builder, builder.gep(row, [builder.mul(width, width.type(_ROWS_AHEAD))]), width)
    return row


def _prefetch(builder: Any, first: Any, size: Any) -> None:
    """Ask for bytes that a loop will soon reach. It is a hint, so any address is safe."""
    to_write, for_long, as_data = map(ir.IntType(32), (1, 3, 1))
    kind = ir.FunctionType(ir.VoidType(), [first.type, *[to_write.type] * 3])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, size.type(0), size, size.type(CACHE_LINE)) as (at, _):
        builder.call(hint, [builder.gep(first, [at]), to_write, for_long, as_data])


def _byte_pointer(context: Any) -> Any:
    return context.get_value_type(types.voidptr)


def _numba_type(kind: type[Record]) -> Any:
    return numba.from_dtype(np.dtype([(name, np.int64) for name in kind.fields], align=True))


def row_reader(kind: type[R]) -> Callable[[Array, Any], R]:
    """Make the primitive ``read(matrix, row)``, which gives the record at the start of a row."""

    def read(matrix: Array, row: Any) -> R:
        return kind(matrix, row)

    @fused(read, lambda matrix, row: _numba_type(kind) if matrix.layout == "C" else None)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = row_pointer(context, builder, signature, arguments)
        return builder.bitcast(pointer, context.get_value_type(signature.return_type))

    return read


def part_reader(kind: type[R], first: int) -> Callable[[Record, int], R]:
    """Make ``read(record, index)``, for records that lie end to end from word `first` of a row."""
    width = len(kind.fields)

    def read(record: Record, index: int) -> R:
        return kind(record._words, record._rows, first + index * width)

    @fused(read, _numba_type(kind))
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        record, index = arguments
        offset = builder.add(builder.mul(index, index.type(8 * width)), index.type(8 * first))
        pointer = builder.gep(builder.bitcast(record, _byte_pointer(context)), [offset])
        return builder.bitcast(pointer, context.get_value_type(signature.return_type))

    return read
