"""What a seat sees, and what only a privileged critic may."""

from sevens_env.backend import (
    Cells,
    count,
    rule,
    some,
    where,
    write_cards,
    write_cell,
)
from sevens_env.cards import JOKER, NUM_CARDS, PASS, SPECIAL
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.observation.schema import ABSENT, MOST_PASSES_SHOWN, Offsets
from sevens_env.engine.rules.dealing import top_of_stock
from sevens_env.engine.state import Flags, Game, Player, player_at


@rule
def seat_after(rules: Flags, seat: int, distance: int) -> int:
    """The seat that lies `distance` seats further on, less than one lap."""
    ahead = seat + distance
    return where(ahead >= rules.players, ahead - rules.players, ahead)


@rule
def write_observation(rules: Flags, at: Offsets, game: Game, observer: int, out: Cells) -> None:
    """Write every cell of a seat's observation."""
    own = player_at(game, observer)
    write_cards(out, at.hand, own.hand)
    write_cards(out, at.table, game.table)
    write_cards(out, at.playable, game.playable)
    if at.laid != ABSENT:
        write_cards(out, at.laid, game.laid)
    if at.discards != ABSENT:
        write_cards(out, at.discards, own.discards)
    if at.joker_seen != ABSENT:
        write_cell(out, at.joker_seen, game.joker_seen)
    if at.pass_run != ABSENT:
        write_cell(out, at.pass_run, game.pass_run)
    if at.stock_size != ABSENT:
        write_cell(out, at.stock_size, count(game.stock))

    mover = where(game.in_play != 0, game.seat, -1)
    for distance in range(rules.players):
        seat = seat_after(rules, observer, distance)
        player = player_at(game, seat)
        write_cell(out, at.turn + distance, seat == mover)
        write_open_facts(at, player, distance, out)
        if at.joker != ABSENT:
            known = game.joker_seen | (distance == 0)
            write_cell(out, at.joker + distance, known & (player.hand >> JOKER))


@rule
def write_open_facts(at: Offsets, player: Player, distance: int, out: Cells) -> None:
    """Write what everyone knows about the player `distance` seats after the observer."""
    last_move, plane = player.last_move, NUM_CARDS * distance
    write_cards(out, at.last_card + plane, last_move)
    write_cards(out, at.declined + plane, player.declined)
    write_cell(out, at.hand_size + distance, count(player.hand))
    write_cell(out, at.played + distance, player.played)
    write_cell(out, at.place + distance, player.place)
    if at.passes != ABSENT:
        passes = player.passes
        shown = where(passes < MOST_PASSES_SHOWN, passes, MOST_PASSES_SHOWN)
        write_cell(out, at.passes + distance, shown)
        write_cell(out, at.last_passed + distance, (last_move >> PASS) & 1)
    if at.last_special != ABSENT:
        write_cell(out, at.last_special + distance, last_move >> SPECIAL)
    if at.stuck_on != ABSENT:
        write_cards(out, at.stuck_on + plane, player.stuck_on)
    if at.discarded != ABSENT:
        write_cell(out, at.discarded + distance, count(player.discards))
        before, first = player.discards_before, at.discards_before + 8 * distance
        for arm in range(8):
            write_cell(out, first + arm, (before >> (8 * arm)) & 255)


@rule
def write_hidden_cards(rules: Flags, at: Offsets, game: Game, observer: int, out: Cells) -> None:
    """Write the cells that the privileged state adds to the observation."""
    for distance in range(rules.players):
        player = player_at(game, seat_after(rules, observer, distance))
        write_cell(out, at.observer + distance, observer == distance)
        write_cards(out, at.all_hands + NUM_CARDS * distance, player.hand)
        if at.all_discards != ABSENT:
            write_cards(out, at.all_discards + NUM_CARDS * distance, player.discards)
        if at.true_joker != ABSENT:
            write_cell(out, at.true_joker + distance, player.hand >> JOKER)
    if at.stock_order != ABSENT:
        write_stock_order(at, game, out)


@rule
def write_stock_order(at: Offsets, game: Game, out: Cells) -> None:
    """For each card in the stock, 1 if it is drawn next, 2 if after that, and so on."""
    stock, depth = game.stock, 1
    write_cards(out, at.stock_order, stock & 0)
    while some(stock != 0):
        card = stock & (1 << top_of_stock(game, stock))
        # A game whose stock has run out rewrites the 0 of ♠7, which is never in a stock.
        cell = where(card != 0, lowest_index(card), 6)
        write_cell(out, at.stock_order + cell, where(card != 0, depth, 0))
        stock, depth = stock & ~card, depth + 1
