"""Dealing the cards that a seat cannot see, uniformly over all that fits its observation.

They lie in piles of known sizes: the other hands, the others' discards and the stock. A forced
pass or discard bars the cards that were then playable from a pile. A card stays playable until it
is played, so of any two piles' barred cards, one set contains the other. Dealing the most
restricted pile first therefore leaves each later pile the same number of choices, whatever was
dealt before, and every placement is equally likely. A placement that breaks one of the few other
conditions (see `fits`) is dealt again, which keeps the rest equally likely.
"""

from sevens_env.backend import (
    Array,
    Cells,
    Kernel,
    cells_at,
    count,
    each,
    only,
    read_cell,
    rule,
    some,
    total,
    where,
)
from sevens_env.cards import NUM_CARDS, THE_JOKER, Cards
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.chance import HANDS, REDEAL, branch, random_subset
from sevens_env.engine.observation.layout import ABSENT, Offsets, offsets_at
from sevens_env.engine.rules.board import ARM_OF
from sevens_env.engine.rules.scoring import penalty
from sevens_env.engine.state import Flags, Game, Player, flags_at, game_at, player_at, seat_after
from sevens_env.presets import Ranking

MOST_TRIES = 1 << 18
"""After this many deals that do not fit, an observation counts as impossible."""
MOST_TRIES_AT_PLACES = 1 << 12
"""After this many, a finished game's places need no longer follow from its hidden pips."""
_MOST_PLAYABLE = 8


@rule
def barred_from_hand(rules: Flags, game: Game, player: Player) -> Cards:
    """The playable cards that a player has shown it does not hold."""
    shown = player.stuck_on | player.declined if rules.must_play else player.stuck_on
    return shown & game.playable


@rule
def declined_early(game: Game, player: Player, discards: int) -> Cards:
    """The playable cards that a player declined before it had made more than these discards."""
    cards = player.declined & game.playable
    early = cards & 0
    while some(cards != 0):
        card = cards & -cards
        before = (player.discards_before >> (8 * ARM_OF[lowest_index(card) % NUM_CARDS])) & 255
        early, cards = early | where(before <= discards, card, 0), cards ^ card
    return early


@rule
def discards_fit(game: Game, player: Player) -> int:
    """Whether, in some order, each of a player's discards came before it declined that card."""
    suspects = player.discards & player.declined & game.playable
    fit: int = suspects >= 0
    discards = 0
    while some(discards < count(suspects)):
        fit = fit & (count(suspects & declined_early(game, player, discards)) <= discards)
        discards += 1
    return fit


@rule
def ran_dry(rules: Flags, game: Game, own: Player, stock_size: int) -> int:
    """Whether the game ended because every playable card was in the stock."""
    ended = (game.in_play == 0) & (game.forfeited == 0) & (game.pass_run < rules.stall_limit)
    return ended & ((own.hand & game.playable) == 0) & (count(game.playable) <= stock_size)


@rule
def clear_unseen(rules: Flags, at: Offsets, seen: Cells, observer: int, game: Game) -> Cards:
    """Leave the other seats only the cards that they are known to hold, and return the rest."""
    own = player_at(game, observer)
    unseen = (rules.cards | rules.deck) & ~(game.table | own.hand | own.discards)
    lead = where(game.table == 0, rules.opener & unseen, 0)
    for distance in range(1, rules.players):
        seat = seat_after(rules, observer, distance)
        known = where(seat == game.seat, lead, 0)
        if rules.joker:
            known = known | (THE_JOKER * read_cell(seen, at.joker + distance))
        player = player_at(game, seat)
        player.hand, player.discards = known, 0
        unseen = unseen & ~known
    return unseen


@rule
def deal_unseen(rules: Flags, at: Offsets, seen: Cells, observer: int, game: Game) -> int:
    """Deal the piles, the most restricted first. Return whether each got its number of cards."""
    pool, key = clear_unseen(rules, at, seen, observer, game), branch(game.key, HANDS)
    stock_size = read_cell(seen, at.stock_size) if at.stock_size != ABSENT else 0
    in_stock = where(ran_dry(rules, game, player_at(game, observer), stock_size), game.playable, 0)
    filled: int = pool >= 0
    level = (pool & 0) + _MOST_PLAYABLE
    while some(level >= 0):
        next_level = -1
        for pile in range(2, 2 * rules.players, 2 - rules.discards):
            distance, is_discards = pile >> 1, pile & 1
            player = player_at(game, seat_after(rules, observer, distance))
            if is_discards:
                barred = declined_early(game, player, 0)
                size = read_cell(seen, at.discarded + distance)
            else:
                barred = barred_from_hand(rules, game, player) | in_stock
                size = read_cell(seen, at.hand_size + distance) - count(player.hand)
            bars = count(barred)
            next_level = where((bars < level) & (bars > next_level), bars, next_level)
            if some(bars == level):
                allowed, size = pool & ~barred, where(bars == level, size, 0)
                filled = filled & (size >= 0) & (size <= count(allowed))
                cards = random_subset(allowed, where(filled, size, 0), branch(key, pile))
                player.discards |= cards * is_discards
                player.hand |= cards * (1 - is_discards)
                pool = pool & ~cards
        level = next_level
    game.stock = pool
    return filled & (count(pool) == stock_size)


@rule
def fits(rules: Flags, observer: int, game: Game) -> int:
    """Whether the cards as dealt meet the conditions that dealing does not see to."""
    fit: int = game.table >= 0
    if rules.hand_size:
        dry = ran_dry(rules, game, player_at(game, observer), count(game.stock))
        fit = dry | ((game.playable & ~game.stock) != 0) | (game.stock == 0)
    for seat in range(rules.players * (rules.joker | rules.discards)):
        player = player_at(game, seat)
        if rules.discards:
            fit = fit & discards_fit(game, player)
        else:
            # Whoever is left with only the Joker goes out with it, in the open.
            fit = fit & ((player.hand != THE_JOKER) | (game.joker_seen != 0))
    return fit


@rule
def places_fit(rules: Flags, game: Game) -> int:
    """Whether the places of a game that was ranked by pips follow from the cards as dealt."""
    unranked = (game.in_play != 0) | (game.forfeited != 0)
    fit: int = game.table >= 0
    by_pips = rules.ranking == Ranking.PIPS_LEFT or rules.ranking == Ranking.PIPS_DISCARDED
    if by_pips and some(unranked == 0):
        for seat in range(rules.players):
            own, place = player_at(game, seat), 1
            for other in range(rules.players):
                place = place + (penalty(rules, player_at(game, other)) < penalty(rules, own))
            fit = fit & (own.place == place)
    return unranked | fit


@rule
def deal_until_it_fits(rules: Flags, at: Offsets, seen: Cells, observer: int, game: Game) -> int:
    """Deal the unseen cards from the game's key. Return in how many games nothing fits."""
    tries = 0
    while True:
        impossible = total(deal_unseen(rules, at, seen, observer, game) == 0)
        fit = fits(rules, observer, game)
        if tries < MOST_TRIES_AT_PLACES:
            fit = fit & places_fit(rules, game)
        again, tries = fit == 0, tries + 1
        if impossible or tries == MOST_TRIES or not some(again):
            return impossible or total(again)
        game, seen, observer = only(game, again), only(seen, again), only(observer, again)
        game.key = branch(game.key, REDEAL)


@Kernel
def deal_hidden_cards(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    offsets: Array,
    observations: Array,
    observers: Array,
    streams: Array,
) -> int:
    """Complete rows that `kernels.read` filled. Stop, and return 1, if one is impossible."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        game.stream, game.deals = streams[i], 1
        game.key = branch(game.stream, 0)
        if deal_until_it_fits(rules, at, cells_at(observations, i), observers[i], game):
            return 1
    return 0
