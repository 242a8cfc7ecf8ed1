"""The reverse of observing: the part of a game that an observation shows."""

import numpy as np

from sevens_env.backend import Cells, read_cards, read_cell, rule, where
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.observation.layout import ABSENT, Offsets
from sevens_env.engine.observation.schema import OBSERVATION
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.state import Flags, Game, Player, player_at, seat_after, word_at

_FIELDS = Game.fields + Player.fields
_FIRST_OF_PLAYER, _PLAYER_WORDS = len(Game.fields), len(Player.fields)
# A row for each part that restores a field.
_SLOT, _CELLS, _EACH_SEAT, _WORD, _BIT = range(5)
_RESTORING = np.array(
    [
        (slot, p.width, p.each_seat, _FIELDS.index(p.restores), p.bit)
        for slot, p in enumerate(OBSERVATION)
        if p.restores
    ]
)


@rule
def read_observation(rules: Flags, at: Offsets, seen: Cells, observer: int, game: Game) -> None:
    """Write what the observer sees into a blank game. The cards hidden from it are left out."""
    mover, in_play = -1, 0
    for distance in range(rules.players):
        seat = seat_after(rules, observer, distance)
        for part in range(len(_RESTORING)):
            start = word_at(at, _RESTORING[part, _SLOT]).value
            if start != ABSENT and (_RESTORING[part, _EACH_SEAT] or not distance):
                cells, word = _RESTORING[part, _CELLS], _RESTORING[part, _WORD]
                if word >= _FIRST_OF_PLAYER:
                    word = word + _PLAYER_WORDS * seat
                value = read_value(seen, start + cells * distance, cells)
                word_at(game, word).value |= value << _RESTORING[part, _BIT]
        mover = where(read_cell(seen, at.turn + distance) != 0, seat, mover)
        has_cards = read_cell(seen, at.hand_size + distance) > 0
        in_play = in_play | where(has_cards & (player_at(game, seat).place == 0), 1 << seat, 0)
    game.playable = playable_on(rules, game.table)
    game.seat, game.in_play = where(mover < 0, observer, mover), in_play


@rule
def read_value(seen: Cells, at: int, cells: int) -> int:
    """A set of cards, or else a word with a byte for each cell."""
    if cells == NUM_CARDS:
        return read_cards(seen, at)
    value = read_cell(seen, at)
    for cell in range(1, cells):
        value = value | (read_cell(seen, at + cell) << (8 * cell))
    return value
