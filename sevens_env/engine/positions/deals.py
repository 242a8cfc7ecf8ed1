"""Deals that the caller supplies: checking them, storing them, and reading them back."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import NUM_CARDS, THE_JOKER, Cards, card, card_names, card_set, cards_in
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.rules.dealing import BITS_PER_ORDER_CARD, CARDS_PER_ORDER_WORD, top_of_stock
from sevens_env.engine.state import game_at, player_at
from sevens_env.rules import Rules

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


def check_deal(deal: Deal, rules: Rules) -> CheckedDeal:
    """Read a deal, or say what is wrong with it."""
    preset, what = rules.preset, f"A deal of {rules.game}"
    keys = ["hands", "stock"] if preset.hand_size else ["hands"]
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
    if stock and not preset.hand_size:
        raise ValueError(f"{what} has no stock: every card is dealt.")
    check_each_card_once([card for cards in (*hands, stock) for card in cards], preset.deck, what)

    for seat, hand in enumerate(hands):
        if preset.hand_size and len(hand) != preset.hand_size:
            raise ValueError(
                f"{what} has hands of {preset.hand_size} cards, but seat {seat} has {len(hand)}."
            )
        if not card_set(hand) & ~preset.opening_table & ~THE_JOKER:
            raise ValueError(
                f"The hand of seat {seat} is empty, but for any Joker and any 7s that start on the"
                " table, so its game would be over before the first move."
            )
    if not playable_on(preset.opening_table) & ~card_set(stock):
        raise ValueError("Nobody holds a playable card, so the game is over before the first move.")
    return CheckedDeal([card_set(hand) for hand in hands], stock)


def store_deals(rows: Array, indices: Array, deals: Sequence[CheckedDeal]) -> None:
    """Write the hands as dealt, and the stock's order, into these games."""
    game = game_at(rows, indices)
    for seat, hands in enumerate(np.array([deal.hands for deal in deals]).T):
        player_at(game, seat).dealt = hands
    game.order_0, game.order_1, game.order_2 = np.array([order_words(d.stock) for d in deals]).T


def order_words(stock: Sequence[int]) -> list[int]:
    """A stock's order as `top_of_stock` reads it: from the bottom up, each id plus 1."""
    words = [0, 0, 0]
    for depth, card_id in enumerate(reversed(stock)):
        word, place = divmod(depth, CARDS_PER_ORDER_WORD)
        words[word] |= (card_id + 1) << (BITS_PER_ORDER_CARD * place)
    return words


def read_deals(rows: Array, indices: Array, rules: Rules) -> list[dict[str, Any]]:
    """The deals with which these games began."""
    game = game_at(rows, indices)
    hands = np.array([player_at(game, seat).dealt for seat in range(rules.players)])
    if not hands.all():
        raise ValueError("This game began at a position, so it has no deal.")
    deals: list[dict[str, Any]] = [{"hands": list(map(cards_in, row))} for row in hands.T.tolist()]
    stock, drawn = rules.preset.deck & ~np.bitwise_or.reduce(hands), []
    while stock.any():
        drawn.append(top_of_stock(game, stock))
        stock = stock & ~(1 << drawn[-1])
    for deal, order in zip(deals, np.transpose(drawn).tolist(), strict=False):
        deal["stock"] = order
    return deals
