"""What a rule bot goes by, read either from a game or from an observation."""

from typing import NamedTuple

from sevens_env.backend import Cells, count, read_cards, read_cell, rule
from sevens_env.cards import JOKER, Cards
from sevens_env.engine.observation.layout import ABSENT, Offsets
from sevens_env.engine.rules.legal import Moves, legal_moves, read_mask
from sevens_env.engine.rules.scoring import hand_penalty
from sevens_env.engine.state import Flags, Game, player_at


class Knowledge(NamedTuple):
    """The mover's knowledge, as far as rule bots use it. Nothing in it is hidden from the mover."""

    moves: Moves
    hand: Cards
    discards: Cards
    table: Cards
    passes_left: int
    leading: int  # where passing can end the game: whether it would then be first, alone


@rule
def known_in_game(rules: Flags, game: Game) -> Knowledge:
    """The mover's knowledge, without the cost of writing an observation."""
    own, ahead_of = player_at(game, game.seat), 0
    if rules.stall_limit:
        standing = hand_penalty(rules, count(own.hand), own.played)
        for seat in range(rules.players):
            other = player_at(game, seat)
            ahead_of = ahead_of + (standing < hand_penalty(rules, count(other.hand), other.played))
    return Knowledge(
        legal_moves(rules, game),
        own.hand,
        own.discards if rules.discards else 0,
        game.table,
        rules.pass_limit - own.passes,
        ahead_of == rules.players - 1,
    )


@rule
def known_in_observation(rules: Flags, at: Offsets, seen: Cells, mask: Cells) -> Knowledge:
    """The same knowledge, from the mover's observation and mask."""
    ahead_of = 0
    if rules.stall_limit:
        standing = seen_penalty(rules, at, seen, 0)
        for distance in range(1, rules.players):
            ahead_of = ahead_of + (standing < seen_penalty(rules, at, seen, distance))
    joker = read_cell(seen, at.joker) << JOKER if at.joker != ABSENT else 0
    return Knowledge(
        read_mask(rules, mask),
        read_cards(seen, at.hand) | joker,
        read_cards(seen, at.discards) if at.discards != ABSENT else 0,
        read_cards(seen, at.table),
        rules.pass_limit - (read_cell(seen, at.passes) if at.passes != ABSENT else 0),
        ahead_of == rules.players - 1,
    )


@rule
def seen_penalty(rules: Flags, at: Offsets, seen: Cells, distance: int) -> int:
    """How a seat would stand if the game ended now."""
    size, played = read_cell(seen, at.hand_size + distance), read_cell(seen, at.played + distance)
    return hand_penalty(rules, size, played)
