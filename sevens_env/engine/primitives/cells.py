"""Writing and reading rows of int8 cells: observations and masks."""

from typing import Any, NewType, cast

import numpy as np
from llvmlite import ir
from numba import types

from sevens_env.cards import NUM_CARDS, Cards
from sevens_env.engine.primitives.compiling import fused
from sevens_env.engine.primitives.records import row_pointer
from sevens_env.engine.primitives.values import Array

Cells = NewType("Cells", Array)


def cells_at(matrix: Array, row: int) -> Cells:
    """One game's row of a C-ordered int8 matrix."""
    return Cells(matrix[row])


def write_cell(cells: Cells, at: int, value: int) -> None:
    """Write a count or a truth."""
    cells[np.arange(len(cells)) if np.ndim(at) else slice(None), at] = value


def read_cell(cells: Cells, at: int) -> int:
    """Read a count or a truth."""
    return cast(int, cells[:, at].astype(np.int64))


def write_cards(cells: Cells, at: int, cards: Cards) -> None:
    """Write a set of cards as 52 cells of 0 or 1. The Joker is left out."""
    octets = np.asarray(cards, "<i8").reshape(-1).view(np.uint8)
    bits = np.unpackbits(octets, bitorder="little").view(np.int8).reshape(-1, 64)
    cells[:, at : at + NUM_CARDS] = bits[:, :NUM_CARDS]


def read_cards(cells: Cells, at: int) -> Cards:
    """Read 52 cells as a set of cards."""
    bits = np.zeros((len(cells), 64), np.int8)
    bits[:, :NUM_CARDS] = cells[:, at : at + NUM_CARDS]
    return cast(Cards, np.packbits(bits, bitorder="little").view("<i8"))


fused(cells_at, types.CPointer(types.int8))(row_pointer)

# Vector instructions turn 32 bits into 32 cells, or back, in a few cycles. Two overlapping
# halves cover the 52 cards without touching a cell outside them.
_BYTE, _HALF, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_LANES = ir.VectorType(_BYTE, 32)
_HALVES = (0, NUM_CARDS - 32)
_BYTE_OF_LANE = ir.Constant(ir.VectorType(_HALF, 32), [lane // 8 for lane in range(32)])
_BIT_OF_LANE = ir.Constant(_LANES, [1 << lane % 8 for lane in range(32)])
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


@fused(write_cards, types.none)
def _emit_write_cards(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    for first in _HALVES:
        half = builder.trunc(builder.lshr(arguments[2], _WORD(first)), _HALF)
        octets = builder.bitcast(half, ir.VectorType(_BYTE, 4))
        spread = builder.and_(builder.shuffle_vector(octets, octets, _BYTE_OF_LANE), _BIT_OF_LANE)
        cells = builder.zext(builder.icmp_unsigned("!=", spread, _ZEROS), _LANES)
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
