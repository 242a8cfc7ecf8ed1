"""The rules that write a section of the schema, put together from its declarations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.backend import (
    Array,
    Cells,
    rule,
    some,
    where,
    write_bytes,
    write_cards,
    write_cell,
)
from sevens_env.cards import Cards
from sevens_env.engine.observation import schema
from sevens_env.engine.observation.schema import Form, Look, Sheet
from sevens_env.engine.observation.sections import over_parts
from sevens_env.engine.rules.board import ARMS
from sevens_env.engine.rules.dealing import top_of_stock

_NUM_ARMS = len(ARMS)


@rule
def _write_number(it: Look, out: Cells, at: int, number: int) -> None:
    write_cell(out, at, number)


@rule
def _write_cards(it: Look, out: Cells, at: int, cards: Cards) -> None:
    write_cards(out, at, cards)


@rule
def _write_by_arm(it: Look, out: Cells, at: int, word: int) -> None:
    for arm in range(_NUM_ARMS):
        write_cell(out, at + arm, (word >> (8 * arm)) & 255)


@rule
def _write_by_card(it: Look, out: Cells, at: int, cards_and_run: tuple[Cards, int]) -> None:
    write_bytes(out, at, cards_and_run[0], it.game, cards_and_run[1])


@rule
def _write_stock(it: Look, out: Cells, at: int, stock: Cards) -> None:
    write_cards(out, at, stock & 0)
    depth = 1
    while some(stock != 0):
        card = top_of_stock(it.rules, it.game, stock)
        # A game whose stock has run out rewrites the 0 of ♠7, which is never in a stock.
        write_cell(out, at + where(stock != 0, card, 6), where(stock != 0, depth, 0))
        stock, depth = stock & ~(1 << card), depth + 1


_WRITERS: dict[Form, Callable[[Look, Cells, int, Any], None]] = {
    Form.NUMBER: _write_number,
    Form.CARDS: _write_cards,
    Form.BY_ARM: _write_by_arm,
    Form.BY_CARD: _write_by_card,
    Form.STOCK: _write_stock,
}


write_observation, write_history, write_hidden_cards = (
    over_parts({part: (part.value, _WRITERS[part.form]) for part in section})
    for section in (schema.OBSERVATION, schema.HISTORY, schema.HIDDEN)
)


def score_cells(sheet: Sheet) -> Array:
    """[N, players, cells]: the match's parts, for each seat as the observer."""
    size, seats = sheet.totals.shape
    from_each_seat, cells = (np.arange(seats)[:, None] + np.arange(seats)) % seats, []
    for part in schema.MATCH_SCORES:
        value, digits = part.value(sheet), np.empty((size, seats, seats, part.width), np.int8)
        value = value[:, from_each_seat] if part.each_seat else value[:, None, None]
        for place in range(part.width - 1, 0, -1):
            value, digits[..., place] = divmod(value, 100)
        digits[..., 0] = np.minimum(value, schema.LARGEST_CELL)
        cells.append(digits.reshape(size, seats, -1) if part.each_seat else digits[:, :, 0])
    return np.concatenate(cells, axis=2)
