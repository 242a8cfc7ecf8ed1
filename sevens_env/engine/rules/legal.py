"""Which moves are legal."""

from typing import NamedTuple

from sevens_env.backend import (
    Cells,
    read_cards,
    read_cell,
    rule,
    some,
    where,
    write_cards,
    write_cell,
)
from sevens_env.cards import PASS, SPECIAL, THE_JOKER, Cards
from sevens_env.engine.rules.board import next_on_arm
from sevens_env.engine.state import Flags, Game, player_at

PASSING = 1 << PASS


class Moves(NamedTuple):
    """A set of actions."""

    plain: int  # the cards to play, and PASSING
    special: Cards  # the cards to play with the Joker, or to discard


@rule
def legal_moves(rules: Flags, game: Game) -> Moves:
    """What the mover may do. A finished game allows only the pass."""
    live = game.in_play != 0
    hand = where(live, player_at(game, game.seat).hand, 0)
    plays = hand & game.playable
    if rules.opener and not rules.opening_table:
        plays = where(game.table == 0, plays & rules.opener, plays)
    stuck = plays == 0

    if rules.discards:
        return Moves(where(live, plays, PASSING), where(stuck, hand, 0))
    plain = where(stuck, PASSING, plays) if rules.must_play else plays | PASSING
    if rules.joker:
        return Moves(plain, joker_moves(rules, game, hand, stuck))
    return Moves(plain, hand & 0)


@rule
def joker_moves(rules: Flags, game: Game, hand: Cards, stuck: int) -> Cards:
    """The cards in the hand that the Joker would make playable by filling one gap."""
    allowed: int = (hand & THE_JOKER) != 0
    if rules.joker_when_stuck:
        allowed = allowed & stuck
    if not some(allowed):
        return hand & 0
    gaps = game.playable & ~hand
    return where(allowed, next_on_arm(rules, gaps, game.table) & hand, 0)


@rule
def allows(moves: Moves, action: int) -> int:
    """Whether the action, which may be any integer, is one of these moves."""
    plain = (action >= 0) & (action < SPECIAL)
    special = (action >= SPECIAL) & (action < SPECIAL + PASS)
    members = where(plain, moves.plain, 0) | where(special, moves.special, 0)
    return ((members >> (where(plain, action, action - SPECIAL) & 63)) & 1) != 0


@rule
def write_mask(rules: Flags, moves: Moves, mask: Cells) -> None:
    """Write one cell for each action."""
    write_cards(mask, 0, moves.plain)
    write_cell(mask, PASS, moves.plain >> PASS)
    if rules.actions > SPECIAL:
        write_cards(mask, SPECIAL, moves.special)


@rule
def read_mask(rules: Flags, mask: Cells) -> Moves:
    """The moves that a mask allows."""
    plain = read_cards(mask, 0) | where(read_cell(mask, PASS) != 0, PASSING, 0)
    return Moves(plain, read_cards(mask, SPECIAL) if rules.actions > SPECIAL else plain & 0)
