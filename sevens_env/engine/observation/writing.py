"""The rules that write a section of the schema, put together from its declarations."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sevens_env.backend import (
    Array,
    Cells,
    part_writer,
    rule,
    some,
    where,
    write_bytes,
    write_cards,
    write_cell,
)
from sevens_env.cards import Cards
from sevens_env.engine.observation import schema
from sevens_env.engine.observation.layout import ABSENT, Offsets
from sevens_env.engine.observation.schema import Declaration, Form, Look, Sheet
from sevens_env.engine.rules.board import ARMS
from sevens_env.engine.rules.dealing import top_of_stock
from sevens_env.engine.state import Flags, Game, player_at, seat_after, word_at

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


@rule
def _locate(it: Look, at: Offsets, slot: int, width: int) -> int:
    """Where a part's entry for this seat starts."""
    start = word_at(at, slot).value
    return ABSENT if start == ABSENT else start + width * it.distance


def _writer(section: Sequence[Declaration]) -> Callable[[Flags, Offsets, Game, int, Cells], None]:
    def writer_of(each_seat: bool) -> Callable[[Look, Offsets, Cells], None]:
        parts = [
            ((Offsets.fields.index(p.name), p.width), rule(p.value), _WRITERS[p.form])
            for p in section
            if p.each_seat == each_seat
        ]
        return part_writer(_locate, parts)

    once, for_a_seat = writer_of(False), writer_of(True)

    @rule
    def write_section(rules: Flags, at: Offsets, game: Game, observer: int, out: Cells) -> None:
        once(Look(rules, game, observer, observer, player_at(game, observer), 0), at, out)
        for distance in range(rules.players):
            seat = seat_after(rules, observer, distance)
            for_a_seat(Look(rules, game, observer, seat, player_at(game, seat), distance), at, out)

    return write_section


write_observation = _writer(schema.OBSERVATION)
write_history = _writer(schema.HISTORY)
write_hidden_cards = _writer(schema.HIDDEN)


def score_cells(sheet: Sheet) -> Array:
    """[N, players, cells]: the match's parts, for each seat as the observer."""
    size, seats = sheet.totals.shape
    from_each_seat, cells = (np.arange(seats)[:, None] + np.arange(seats)) % seats, []
    for part in schema.MATCH_SCORES:
        digits = [part.value(sheet)]
        for _ in range(1, part.width):
            digits[:1] = divmod(digits[0], 100)
        shown = np.minimum(np.stack(digits, -1), schema.LARGEST_CELL).astype(np.int8)
        by_observer = (
            shown[:, from_each_seat] if part.each_seat else shown[:, None].repeat(seats, 1)
        )
        cells.append(by_observer.reshape(size, seats, -1))
    return np.concatenate(cells, axis=2)
