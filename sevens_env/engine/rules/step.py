"""One move, in any game."""

import numpy as np

from sevens_env.backend import count, only, rule, some, where
from sevens_env.cards import NUM_CARDS, PASS, SPECIAL, THE_JOKER, Cards
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.rules.board import ARM_CARDS, ARM_OF, playable_on, playable_without_gaps
from sevens_env.engine.rules.dealing import top_of_stock
from sevens_env.engine.rules.history import note_action, note_draw
from sevens_env.engine.rules.legal import PASSING
from sevens_env.engine.rules.scoring import go_out, place_last_player, rank_by_penalty
from sevens_env.engine.state import Flags, Game, Player, player_at
from sevens_env.presets import Ranking

USED_SPECIAL = 1 << SPECIAL
"""In `Player.last_move`: the move used the Joker, or was a discard."""

_CARD_OF_ACTION = np.array([0 if a == PASS else 1 << (a % SPECIAL) for a in range(SPECIAL + PASS)])


@rule
def step(rules: Flags, game: Game, action: int) -> None:
    """Make a legal move in a game that is not over."""
    mover = player_at(game, game.seat)
    card = _CARD_OF_ACTION[action]
    passing, special = action == PASS, action > PASS
    if rules.log_at:
        note_action(rules, game, action, leaving_hands(rules, game, mover, action))

    if rules.discards and some(special):
        discard(only(game, special), only(mover, special), only(card, special))
        card = where(special, 0, card)
    if rules.joker and some(special):
        exchange_joker(rules, only(game, special), only(action, special) - SPECIAL)

    play(game, mover, card)
    mover.last_move = card | where(passing, PASSING, 0) | where(special, USED_SPECIAL, 0)
    mover.declined |= where(card == 0, game.playable, 0)
    mover.passes += passing
    game.pass_run = where(passing, game.pass_run + 1, 0)
    game.moves += 1
    if rules.hand_size:
        draw(rules, game, mover, card != 0)

    if rules.ranking == Ranking.GOING_OUT:
        remove_those_out(rules, game, mover)
        game.playable = playable_on(rules, game.table)
    else:
        game.playable = playable_without_gaps(rules, game.table)
        end_if_over(rules, game, mover)
    game.seat = next_seat(game.in_play, game.seat)


@rule
def leaving_hands(rules: Flags, game: Game, mover: Player, action: int) -> Cards:
    """The cards that a move is about to take from the hands, bar the Joker."""
    cards: Cards = _CARD_OF_ACTION[action]
    if rules.joker:
        cards = cards | where(action > PASS, gap_before(game, action % SPECIAL % PASS), 0)
    eliminated = (action == PASS) & (mover.passes == rules.pass_limit)
    return cards | where(eliminated, mover.hand & rules.cards, 0)


@rule
def gap_before(game: Game, card_id: int) -> Cards:
    """The card that the Joker stands in for, when this one is played with it."""
    gap: Cards = game.playable & ARM_CARDS[ARM_OF[card_id]]
    return gap


@rule
def play(game: Game, player: Player, card: Cards) -> None:
    """Move a card, if there is one, from the hand to the table."""
    player.hand &= ~card
    player.played += card != 0
    game.table |= card


@rule
def draw(rules: Flags, game: Game, player: Player, has_played: int) -> None:
    """After playing a card, draw one while the stock lasts."""
    stock = game.stock
    drawn = where(has_played, stock & (1 << top_of_stock(rules, game, stock)), 0)
    player.hand |= drawn
    game.stock = stock & ~drawn
    if rules.log_at and some(drawn != 0):
        note_draw(rules, only(game, drawn != 0), only(drawn, drawn != 0))


@rule
def discard(game: Game, player: Player, card: Cards) -> None:
    """Put a card face down."""
    # This proves that a playable card, if it is among the player's discards, is an earlier one.
    unproved = game.playable & ~player.declined
    while some(unproved != 0):
        byte = 8 * ARM_OF[lowest_index(unproved) % NUM_CARDS]
        noted = (player.discards_before & ~(255 << byte)) | (count(player.discards) << byte)
        player.discards_before = where(unproved != 0, noted, player.discards_before)
        unproved = unproved & (unproved - 1)
    player.hand &= ~card
    player.discards |= card


@rule
def exchange_joker(rules: Flags, game: Game, card_id: int) -> None:
    """The holder of the gap before this card puts it on the table and takes the Joker."""
    mover = player_at(game, game.seat)
    mover.hand &= ~THE_JOKER
    if rules.joker_when_stuck:
        mover.stuck_on |= game.playable
    game.joker_seen = 1
    gap = gap_before(game, card_id)
    for seat in range(rules.players):
        player = player_at(game, seat)
        given_up = player.hand & gap
        play(game, player, given_up)
        player.hand |= where(given_up != 0, THE_JOKER, 0)
        left_with_it = player.hand == THE_JOKER
        if some(left_with_it):
            go_out(rules, only(game, left_with_it), seat)


@rule
def remove_those_out(rules: Flags, game: Game, mover: Player) -> None:
    """The mover leaves with no cards, with only the Joker, or with one pass too many."""
    out = ((mover.hand & ~THE_JOKER) == 0) | (mover.passes > rules.pass_limit)
    if some(out):
        go_out(rules, only(game, out), only(game, out).seat)
    alone = count(game.in_play) == 1
    if some(alone):
        place_last_player(rules, only(game, alone))


@rule
def end_if_over(rules: Flags, game: Game, mover: Player) -> None:
    """End a game that is ranked by a penalty, if its time has come."""
    over = mover.hand == 0
    if rules.discards:
        game.in_play &= ~where(over, 1 << game.seat, 0)
        over = game.in_play == 0
    if rules.stall_limit:
        nobody_can_play = (game.playable & ~game.stock) == 0
        over = over | nobody_can_play | (game.pass_run >= rules.stall_limit)
    if some(over):
        rank_by_penalty(rules, only(game, over))


@rule
def next_seat(in_play: int, seat: int) -> int:
    """The next higher seat in play, wrapping around. After the last move the seat stays."""
    later = in_play & (-2 << seat)
    return where(in_play != 0, lowest_index(where(later != 0, later, in_play)), seat)
