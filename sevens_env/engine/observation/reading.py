"""The reverse of observing: the part of a game that an observation shows."""

from sevens_env.backend import Cells, read_cards, read_cell, rule, where
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.observation.layout import Offsets
from sevens_env.engine.observation.schema import OBSERVATION, Declaration, Look
from sevens_env.engine.observation.sections import Steps, over_parts
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.state import Flags, Game, Player, player_at, seat_after, word_at


@rule
def _restore(it: Look, seen: Cells, at: int, target: tuple[int, int, int]) -> None:
    """Add a set of cards, or else a byte for each cell, to a word of the row."""
    word, bit, cells = target
    if cells == NUM_CARDS:
        value = read_cards(seen, at)
    else:
        value = read_cell(seen, at)
        for cell in range(1, cells):
            value = value | (read_cell(seen, at + cell) << (8 * cell))
    word_at(it.game, word).value |= value << bit


def _steps(part: Declaration) -> Steps:
    word, bit, cells = (Game.fields + Player.fields).index(part.restores), part.bit, part.width
    words_a_seat = len(Player.fields) * (part.restores in Player.fields)
    return lambda it: (word + words_a_seat * it.seat, bit, cells), _restore


_restore_fields = over_parts({part: _steps(part) for part in OBSERVATION if part.restores})


@rule
def read_observation(rules: Flags, at: Offsets, seen: Cells, observer: int, game: Game) -> None:
    """Write what the observer sees into a blank game. The cards hidden from it are left out."""
    _restore_fields(rules, at, game, observer, seen)
    mover, in_play = -1, 0
    for distance in range(rules.players):
        seat = seat_after(rules, observer, distance)
        mover = where(read_cell(seen, at.turn + distance) != 0, seat, mover)
        has_cards = read_cell(seen, at.hand_size + distance) > 0
        in_play = in_play | where(has_cards & (player_at(game, seat).place == 0), 1 << seat, 0)
    game.playable = playable_on(rules, game.table)
    game.seat, game.in_play = where(mover < 0, observer, mover), in_play
