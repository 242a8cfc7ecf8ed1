"""Deals that the caller supplies: checking them, storing them, and reading them back."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sevens_env.backend import Array, as_field
from sevens_env.cards import NUM_CARDS, Cards, card, card_names, card_set, cards_in
from sevens_env.engine.description import Description
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.rules.dealing import cards_to_play, top_of_stock
from sevens_env.engine.state import Game, game_at, player_at, write_byte

Deal: TypeAlias = Mapping[str, Any]
"""``{"hands": [[card, …], …], "stock": [card, …]}``, with cards by id or by name."""


class CheckedDeal(NamedTuple):
    """A deal that is known to be right for its rules."""

    hands: list[Cards]
    stock: list[int]


def card_list(cards: Any, what: str) -> list[int]:
    """The ids in a list or set of cards, a string of names, or a row of `Engine.hands`.

    `what` names the cards in an error.
    """
    if isinstance(cards, str):
        cards = cards.replace(",", " ").split()
    elif isinstance(cards, np.ndarray):
        is_row = cards.dtype == np.bool_ and cards.shape in ((NUM_CARDS,), (NUM_CARDS + 1,))
        cards = (np.flatnonzero(cards) if is_row else cards).tolist()
    if not isinstance(cards, list | tuple | range | Set):
        raise ValueError(f"{what} must be a list of cards, not {cards!r:.60}.")
    return [card(name) for name in cards]


def stock_list(cards: Any) -> list[int]:
    """The ids of a stock, the next to be drawn first."""
    if isinstance(cards, Set) or (isinstance(cards, np.ndarray) and cards.dtype == np.bool_):
        raise ValueError("The stock is drawn in order, so it must be a list of cards, not a set.")
    return card_list(cards, "The stock")


def check_each_card_once(cards: Sequence[int], deck: Cards, what: str) -> None:
    """Refuse, by name, cards that are repeated, that are not in the deck, or that are missing."""
    present = card_set(cards)
    faults = {
        "repeats": sorted(card for card, times in Counter(cards).items() if times > 1),
        "must not hold": cards_in(present & ~deck),
        "lacks": cards_in(deck & ~present),
    }
    if found := [f"{fault} {card_names(ids)}" for fault, ids in faults.items() if ids]:
        raise ValueError(f"{what} must hold each card of its deck once, but {'; '.join(found)}.")


def check_deal(deal: Deal, described: Description) -> CheckedDeal:
    """Read a deal, or say what is wrong with it."""
    rules, flags, what = described.rules, described.flags, f"A deal of {described.rules.game}"
    keys = ["hands", "stock"] if rules.hand_size else ["hands"]
    if not isinstance(deal, Mapping) or not set(keys) <= set(deal) <= {"hands", "stock"}:
        found = list(deal) if isinstance(deal, Mapping) else deal
        raise ValueError(f"{what} is a dict with the keys {keys}, not {found!r:.80}.")
    given = deal["hands"]
    if isinstance(given, np.ndarray) and given.ndim:
        given = list(given)
    if not isinstance(given, list | tuple) or len(given) != rules.players:
        number = len(given) if isinstance(given, list | tuple) else given
        raise ValueError(f"{what} at this table needs {rules.players} hands, not {number!r:.60}.")
    hands = [card_list(hand, f"The hand of seat {seat}") for seat, hand in enumerate(given)]
    stock = stock_list(deal.get("stock", []))
    if stock and not rules.hand_size:
        raise ValueError(f"{what} has no stock: every card is dealt.")
    check_each_card_once(
        [card for cards in (*hands, stock) for card in cards], described.deck, what
    )

    for seat, hand in enumerate(hands):
        if rules.hand_size and len(hand) != rules.hand_size:
            raise ValueError(
                f"{what} has hands of {rules.hand_size} cards, but seat {seat} has {len(hand)}."
            )
        if not cards_to_play(flags, card_set(hand)):
            raise ValueError(
                f"The hand of seat {seat} is empty, but for any Joker and any 7s that start on the"
                " table, so its game would be over before the first move."
            )
    if not playable_on(flags, described.opening_table) & ~card_set(stock):
        raise ValueError("Nobody holds a playable card, so the game is over before the first move.")
    return CheckedDeal([card_set(hand) for hand in hands], stock)


def store_deals(
    described: Description, rows: Array, indices: Array, deals: Sequence[CheckedDeal]
) -> None:
    """Write the hands as dealt, and the stock's order, into these games."""
    game = game_at(rows, indices)
    for seat, hands in enumerate(np.array([deal.hands for deal in deals]).T):
        player_at(game, seat).dealt = hands
    store_stock_order(described, game, np.array([deal.stock for deal in deals], np.int64).T)


def store_stock_order(described: Description, game: Game, stock: Any) -> None:
    """Fix the order of a stock, given from the card that is drawn next."""
    for height, card_id in enumerate(stock[::-1]):
        write_byte(game, described.flags.stock_order_at, height, card_id + 1)


def stock_orders(described: Description, game: Game, stock: Array) -> list[list[int]]:
    """For each game, the order in which these cards, as many in each, would be drawn."""
    drawn = []
    while stock.any():
        drawn.append(top_of_stock(described.flags, game, as_field(stock)))
        stock = stock & ~(1 << drawn[-1])
    orders: list[list[int]] = np.reshape(drawn, (-1, len(stock))).T.tolist()
    return orders


def _card_lists(sets: Array) -> list[list[list[int]]]:
    """`cards_in` for each of [N, players] sets, several times sooner."""
    octets = np.ascontiguousarray(sets, "<i8").view(np.uint8)
    ids = (np.flatnonzero(np.unpackbits(octets, bitorder="little").view(np.bool_)) & 63).tolist()
    ends, players = np.bitwise_count(sets).cumsum().tolist(), sets.shape[1]
    lists = [ids[start:end] for start, end in pairwise([0, *ends])]
    return [lists[first : first + players] for first in range(0, len(lists), players)]


def read_deals(described: Description, rows: Array, indices: Array) -> list[dict[str, Any]]:
    """The deals with which these games began."""
    game = game_at(rows, indices)
    if not np.all(game.has_deal):
        raise ValueError("This game began at a position, so it has no deal.")
    hands = np.array([player_at(game, seat).dealt for seat in range(described.rules.players)])
    deals: list[dict[str, Any]] = [{"hands": piles} for piles in _card_lists(hands.T)]
    if described.rules.hand_size and deals:
        stock = described.deck & ~np.bitwise_or.reduce(hands)
        for deal, order in zip(deals, stock_orders(described, game, stock), strict=True):
            deal["stock"] = order
    return deals
