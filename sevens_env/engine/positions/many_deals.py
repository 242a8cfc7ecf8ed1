"""Checking thousands of deals at once, as reading records does."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from sevens_env.backend import as_field
from sevens_env.cards import cards_in
from sevens_env.engine.description import Description
from sevens_env.engine.positions.deals import CheckedDeal, Deal, check_deal
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.rules.dealing import cards_to_play

# With fewer deals than this, NumPy's calls cost more than they save.
_MANY = 8


def check_deals(deals: Sequence[Deal], described: Description) -> list[CheckedDeal]:
    """`check_deal` for each. It alone reads other forms than lists of ids, and names a fault."""
    plain = _plainly_right(deals, described) if len(deals) >= _MANY else None
    return plain or [check_deal(deal, described) for deal in deals]


def _plainly_right(deals: Sequence[Deal], described: Description) -> list[CheckedDeal] | None:
    rules, flags, deck = described.rules, described.flags, cards_in(described.deck)
    keys = {"hands", "stock"} if rules.hand_size else {"hands"}
    piles = []  # each deal's hands, and then its stock
    for deal in deals:
        if type(deal) is not dict or deal.keys() != keys:
            return None
        if type(hands := deal["hands"]) is not list or len(hands) != rules.players:
            return None
        piles += hands
        piles.append(deal.get("stock", []))
    if set(map(type, piles)) != {list}:
        return None
    ids, sizes = list(chain.from_iterable(piles)), np.array(list(map(len, piles)))
    by_deal = sizes.reshape(len(deals), -1)
    if set(map(type, ids)) != {int} or (by_deal.sum(1) != len(deck)).any():
        return None
    if not by_deal[:, :-1].all() or (
        rules.hand_size and (by_deal[:, :-1] != rules.hand_size).any()
    ):
        return None
    try:
        cards = np.frombuffer(bytes(ids), np.uint8).astype(np.int64)
    except ValueError:
        return None
    if (np.sort(cards.reshape(len(deals), -1)) != deck).any():
        return None
    starts = (sizes.cumsum() - sizes).reshape(by_deal.shape)
    # The last stock may be empty, and `reduceat` wants something at its start.
    bits = np.append(1 << cards, 0)
    held = np.bitwise_or.reduceat(bits, starts.ravel()).reshape(by_deal.shape)[:, :-1]
    openings = playable_on(flags, described.opening_table) & np.bitwise_or.reduce(held, 1)
    if not (np.all(cards_to_play(flags, as_field(held))) and np.all(openings)):
        return None
    return list(map(CheckedDeal, held.tolist(), piles[rules.players :: rules.players + 1]))
