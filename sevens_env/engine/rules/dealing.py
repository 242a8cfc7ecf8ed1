"""Dealing, the stock, and the position before the first move."""

from sevens_env.backend import count, only, rule, some, where
from sevens_env.cards import NUM_CARDS, Cards
from sevens_env.engine.bitsets import nth_index
from sevens_env.engine.chance import (
    FIRST_DEALT,
    HANDS,
    REDEAL,
    STOCK,
    below,
    branch,
    random_subset,
)
from sevens_env.engine.rules.board import playable_without_gaps
from sevens_env.engine.state import Flags, Game, player_at, read_byte, word_at


@rule
def next_deal(rules: Flags, game: Game, given: bool) -> None:
    """Start the row's next deal: a random one, unless the hands were given."""
    game.key = branch(game.stream, game.deals)
    game.deals += 1
    if not given:
        deal_at_random(rules, game)
    begin(rules, game)


@rule
def deal_at_random(rules: Flags, game: Game) -> None:
    """Deal from the game's key, again and again until the game is not over for anyone."""
    if rules.stock_order_at:
        for word in range(-(-NUM_CARDS // 8)):
            word_at(game, rules.stock_order_at + word).value = 0
    openings = playable_without_gaps(rules, rules.opening_table)
    not_for_play = count(rules.deck ^ cards_to_play(rules, rules.deck))
    a_hand_may_be_empty = count(rules.deck) // rules.players <= not_for_play
    while True:
        stuck = (openings & ~deal_hands(rules, game)) == 0
        for seat in range(rules.players * a_hand_may_be_empty):
            stuck = stuck | (cards_to_play(rules, player_at(game, seat).dealt) == 0)
        if not some(stuck):
            return
        game = only(game, stuck)
        game.key = branch(game.key, REDEAL)


@rule
def cards_to_play(rules: Flags, dealt: Cards) -> Cards:
    """A hand as dealt, less the Joker and any 7s that start on the table."""
    return dealt & rules.cards & ~rules.opening_table


@rule
def share_of(rules: Flags, first: int, seat: int) -> int:
    """How many cards a seat is dealt, when dealing starts at the seat `first`."""
    dealt = rules.hand_size * rules.players if rules.hand_size else count(rules.deck)
    gets_a_spare = (seat - first + rules.players * (seat < first)) < dealt % rules.players
    return dealt // rules.players + gets_a_spare


@rule
def deal_hands(rules: Flags, game: Game) -> Cards:
    """Give each seat its share, and return the cards that are left for the stock."""
    first = below(branch(game.key, FIRST_DEALT), rules.players)
    key = branch(game.key, HANDS)
    left = rules.deck
    for seat in range(rules.players):
        hand = left
        if rules.hand_size or seat < rules.players - 1:
            hand = random_subset(left, share_of(rules, first, seat), branch(key, seat))
        player_at(game, seat).dealt = hand
        left = left & ~hand
    return left


@rule
def begin(rules: Flags, game: Game) -> None:
    """Set up the position before the first move, from the hands as dealt."""
    game.table = rules.opening_table
    game.playable = playable_without_gaps(rules, rules.opening_table)
    game.in_play = (1 << rules.players) - 1
    game.pass_run = game.moves = game.choice_key = game.laid = game.joker_seen = game.forfeited = 0
    first, stock = 0, rules.deck
    for seat in range(rules.players):
        player = player_at(game, seat)
        dealt = player.dealt
        player.hand = dealt & ~rules.opening_table
        player.declined = player.last_move = player.passes = player.played = player.place = 0
        player.discards = player.discards_before = player.stuck_on = 0
        first = where((dealt & rules.opener) != 0, seat, first)
        stock = stock & ~dealt
        if rules.drawn_by_at:
            word_at(game, rules.drawn_by_at + seat).value = 0
    game.seat = game.first = first
    game.stock, game.has_deal, game.card_turns = stock, 1, 0


@rule
def top_of_stock(rules: Flags, game: Game, stock: Cards) -> int:
    """The card that is drawn next when `stock` is what remains, which must not be nothing.

    A random stock is never shuffled: each card is picked when it is needed, from the deal's key.
    """
    size = count(stock)
    picked = nth_index(stock, below(branch(game.key, STOCK + size), size))
    given = read_byte(game, rules.stock_order_at, size - (size > 0))
    return where(given != 0, given - 1, picked)
