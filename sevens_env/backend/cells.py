"""Writing and reading rows of int8 cells: observations and masks."""

from typing import Any, NewType, cast

import numpy as np
from llvmlite import ir
from numba import types

from sevens_env.backend.compiling import fused
from sevens_env.backend.records import CACHE_LINE, Record, bytes_of, row_pointer
from sevens_env.backend.values import Array

Cells = NewType("Cells", Array)
PLANE = 52
"""The cells that one set of cards takes."""
_ROWS_IN_CACHE = 512


def cells_at(matrix: Array, row: int) -> Cells:
    """One game's row of a C-ordered int8 matrix."""
    return Cells(matrix[row])


def _strips(strips: int, games: int, dtype: str) -> Array:
    """Zeros to be transposed. Strips a power of two apart would fight over one cache line."""
    per_line = CACHE_LINE // np.dtype(dtype).itemsize
    return np.zeros((strips, ((games // per_line + 1) | 1) * per_line), dtype)[:, :games]


class _Draft:
    """Rows held back as packed bits and columns. NumPy is slow at writing narrow strips."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self.words = _strips(rows.shape[1] // 64 + 2, len(rows), "<i8")
        self.counts: dict[int, int] = {}


def blank_cells(matrix: Array, row: int) -> Cells:
    """A row to write afresh and then `store`. Its single cells must follow its sets of cards."""
    return cast(Cells, _Draft(matrix[row]))


def store(cells: Cells) -> None:
    """Finish writing `blank_cells`."""
    draft = cast(_Draft, cells)
    first, end = min(draft.counts), max(draft.counts) + 1
    counts = _strips(end - first, len(draft.rows), "i1")
    for at, value in draft.counts.items():
        counts[at - first] = value
    for start in range(0, len(draft.rows), _ROWS_IN_CACHE):
        block = slice(start, start + _ROWS_IN_CACHE)
        octets = draft.words[: first // 64 + 1, block].T.copy().view(np.uint8)
        bits = np.unpackbits(octets, bitorder="little").view(np.int8).reshape(len(octets), -1)
        draft.rows[block, :first] = bits[:, :first]
        draft.rows[block, first:end] = counts[:, block].T


def write_cell(cells: Cells, at: int, value: int) -> None:
    """Write a count or a truth."""
    if isinstance(cells, _Draft):
        cells.counts[at] = value
    else:
        cells[np.arange(len(cells)) if np.ndim(at) else ..., at] = value


def read_cell(cells: Cells, at: int) -> int:
    """Read a count or a truth."""
    return cast(int, cells[..., at].astype(np.int64)[()])


def write_cards(cells: Cells, at: int, cards: int) -> None:
    """Write a set of cards as 52 cells of 0 or 1. The Joker is left out."""
    if isinstance(cells, _Draft):
        (word, shift), cards = divmod(int(at), 64), cards & ~(-1 << PLANE)
        cells.words[word] |= cards << shift
        if shift + PLANE > 64:
            cells.words[word + 1] |= cards >> (64 - shift)
        return
    octets = np.ascontiguousarray(cards, "<i8").view(np.uint8)
    bits = np.unpackbits(octets, bitorder="little").view(np.int8).reshape(*np.shape(cards), 64)
    cells[..., at : at + PLANE] = bits[..., :PLANE]


def write_bytes(cells: Cells, at: int, cards: int, record: Record, first_word: int) -> None:
    """Write 52 bytes of a record's row, one for each card, with 0 for all but these cards."""
    write_cards(cells, at, cards)
    cells[..., at : at + PLANE] *= bytes_of(record, first_word, PLANE)


def read_cards(cells: Cells, at: int) -> int:
    """Read 52 cells as a set of cards."""
    bits = np.zeros((*cells.shape[:-1], 64), np.int8)
    bits[..., :PLANE] = cells[..., at : at + PLANE]
    return cast(int, np.packbits(bits, bitorder="little").view("<i8").reshape(bits.shape[:-1])[()])


fused(cells_at, types.CPointer(types.int8))(row_pointer)
fused(blank_cells, types.CPointer(types.int8))(row_pointer)
fused(store, types.none)(lambda context, *_: context.get_dummy_value())

# Vector instructions turn 32 bits into 32 cells, or back, in a few cycles. Two overlapping
# halves cover the 52 cards without touching a cell outside them.
_BYTE, _HALF, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_LANES = ir.VectorType(_BYTE, 32)
_HALVES = (0, PLANE - 32)
_ZEROS = ir.Constant(_LANES, None)


def _address(builder: Any, arguments: Any, of: Any, further: int = 0) -> Any:
    cells, at = arguments[:2]
    return builder.bitcast(builder.gep(cells, [builder.add(at, _WORD(further))]), of.as_pointer())


@fused(write_cell, types.none)
def _emit_write_cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, arguments[2], signature.args[2], types.int8)
    builder.store(value, _address(builder, arguments, _BYTE))
    return context.get_dummy_value()


@fused(read_cell, types.int64)
def _emit_read_cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.sext(builder.load(_address(builder, arguments, _BYTE)), _WORD)


def _lanes_of(builder: Any, cards: Any, first: int) -> Any:
    """For each of 32 cards from `first` on, whether it is in the set."""
    octets, ids = builder.bitcast(cards, ir.VectorType(_BYTE, 8)), range(first, first + 32)
    octet_of_lane = ir.Constant(ir.VectorType(_HALF, 32), [card // 8 for card in ids])
    bit_of_lane = ir.Constant(_LANES, [1 << card % 8 for card in ids])
    spread = builder.and_(builder.shuffle_vector(octets, octets, octet_of_lane), bit_of_lane)
    return builder.icmp_unsigned("!=", spread, _ZEROS)


@fused(write_cards, types.none)
def _emit_write_cards(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    for first in _HALVES:
        cells = builder.zext(_lanes_of(builder, arguments[2], first), _LANES)
        builder.store(cells, _address(builder, arguments, _LANES, first), align=1)
    return context.get_dummy_value()


@fused(write_bytes, types.none)
def _emit_write_bytes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cards, record, first_word = arguments[2:]
    source = builder.bitcast(record, _BYTE.as_pointer()), builder.mul(first_word, _WORD(8))
    for first in _HALVES:
        stored = builder.load(_address(builder, source, _LANES, first), align=1)
        cells = builder.select(_lanes_of(builder, cards, first), stored, _ZEROS)
        builder.store(cells, _address(builder, arguments, _LANES, first), align=1)
    return context.get_dummy_value()


@fused(read_cards, types.int64)
def _emit_read_cards(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cards = _WORD(0)
    for first in _HALVES:
        cells = builder.load(_address(builder, arguments, _LANES, first), align=1)
        half = builder.bitcast(builder.icmp_unsigned("!=", cells, _ZEROS), _HALF)
        cards = builder.or_(cards, builder.shl(builder.zext(half, _WORD), _WORD(first)))
    return cards
