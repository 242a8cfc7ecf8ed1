"""Giving a resampled game a past: the open moves as they were, and the hidden ones made up.

The moves are taken back from the last to the first. Each card that another seat drew or discarded
is chosen anew on the way, evenly among those that it can have been.
"""

from sevens_env.backend import Array, Kernel, count, rule
from sevens_env.cards import PASS, SPECIAL, THE_JOKER, Cards
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.chance import PAST, any_card, branch
from sevens_env.engine.positions.resampling import declined_early
from sevens_env.engine.rules.history import ever_held
from sevens_env.engine.state import (
    Flags,
    Game,
    flags_at,
    game_at,
    player_at,
    read_byte,
    word_at,
    write_byte,
)


@rule
def holder_of(rules: Flags, game: Game, card: Cards) -> int:
    """The seat that holds this card, or held it last."""
    for seat in range(rules.players):
        if ever_held(rules, game, seat) & card:
            return seat
    return -1


@rule
def take_back_draw(rules: Flags, old: Game, new: Game, seat: int, own: bool, turn: int) -> None:
    """Put back the card that a seat drew on this card turn, if it drew one."""
    player, later_draws = player_at(new, seat), turns_with_a_draw(rules, old) - turn
    if later_draws < 0:
        return
    card = any_card(player.dealt, branch(new.key, PAST + turn))
    if own:
        card = word_at(old, rules.drawn_by_at + seat).value
        while read_byte(old, rules.drawn_on_at, lowest_index(card)) != turn:
            card &= card - 1
        card &= -card
    player.dealt &= ~card
    word_at(new, rules.drawn_by_at + seat).value |= card
    write_byte(new, rules.drawn_on_at, lowest_index(card), turn)
    write_byte(new, rules.stock_order_at, count(old.stock) + later_draws, lowest_index(card) + 1)


@rule
def turns_with_a_draw(rules: Flags, game: Game) -> int:
    """How many cards have been drawn, one on each of the first card turns."""
    drawn = 0
    for seat in range(rules.players):
        drawn += count(word_at(game, rules.drawn_by_at + seat).value)
    return drawn


@rule
def another_discard(new: Game, seat: int, turn: int) -> int:
    """The id of a card that can be the latest of a seat's discards not yet taken back."""
    player = player_at(new, seat)
    left = player.discards & ~player.dealt
    allowed = left & ~declined_early(new, player, count(left) - 1)
    return lowest_index(any_card(allowed, branch(new.key, PAST + turn)))


@rule
def take_back_moves(rules: Flags, old: Game, new: Game, observer: int) -> None:
    """Write the log. `Player.dealt` follows each hand back, from the present to the first move."""
    turn = old.card_turns
    for move in range(old.moves - 1, -1, -1):
        action = read_byte(old, rules.log_at, move)
        if action != PASS:
            card = action % SPECIAL
            seat = holder_of(rules, old, 1 << card)
            if rules.hand_size:
                take_back_draw(rules, old, new, seat, seat == observer, turn)
            if rules.discards and action > PASS and seat != observer:
                card = another_discard(new, seat, turn)
                action = SPECIAL + card
            player_at(new, seat).dealt |= 1 << card
            write_byte(new, rules.order_at, card, turn)
            turn -= 1
        write_byte(new, rules.log_at, move, action)


@rule
def deal_sevens(rules: Flags, old: Game, new: Game, observer: int) -> None:
    """Hand back the 7s that went to the table before the first move, keeping the deal even."""
    own = player_at(old, observer).dealt & rules.opening_table
    player_at(new, observer).dealt |= own
    player_at(new, old.first).dealt |= rules.opener
    sevens = rules.deck & rules.opening_table & ~own & ~rules.opener
    while sevens:
        fewest, seats = 64, 0
        for seat in range(rules.players):
            size = count(player_at(new, seat).dealt)
            if seat != observer and size <= fewest:
                fewest, seats = size, (seats if size == fewest else 0) | 1 << seat
        card = any_card(sevens, branch(new.key, -count(sevens)))
        chosen = any_card(seats, branch(new.key, -count(sevens)) >> 32)
        player_at(new, lowest_index(chosen)).dealt |= card
        sevens &= ~card


@Kernel.one_by_one
def retell(start: int, stop: int, flags: Array, rows: Array, old_rows: Array, seats: Array) -> None:
    """Give resampled games the history that these seats saw in the games that they came from."""
    rules = flags_at(flags, 0)
    for i in range(start, stop):
        old, new = game_at(old_rows, i), game_at(rows, i)
        new.moves, new.card_turns = old.moves, old.card_turns
        new.first, new.has_deal = old.first, old.has_deal
        for seat in range(rules.players):
            player_at(new, seat).dealt = player_at(new, seat).hand
        take_back_moves(rules, old, new, seats[i])
        for seat in range(rules.players):
            # Gaps and laid hands left in the open too, and so did a Joker that has been seen.
            player, shown = player_at(new, seat), old.table | THE_JOKER * old.joker_seen
            if not rules.hand_size:
                player.dealt = player.dealt & ~shown | ever_held(rules, old, seat) & shown
            cards = ever_held(rules, old, seat) & old.table
            while cards:
                for run in (rules.order_at, rules.passes_before_at):
                    card = lowest_index(cards)
                    write_byte(new, run, card, read_byte(old, run, card))
                cards &= cards - 1
        if old.has_deal and rules.deck & rules.opening_table:
            deal_sevens(rules, old, new, seats[i])
