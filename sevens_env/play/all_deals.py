"""Every deal that the engine can make. They are all equally likely.

Dealing may start at any seat, and each start allows the same number of deals. A deal that would
be over at once is dealt again, which leaves the others as likely as each other.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import cards_in
from sevens_env.engine.description import describe
from sevens_env.engine.positions.deals import Deal, check_deal
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.rules.dealing import cards_to_play, share_of
from sevens_env.rules import Rules

Sizes = tuple[int, ...]


class AllDeals:
    """The deals, as a choice of a pile for each of `cards` in turn.

    A pile is a seat's hand or, numbered after the seats, the stock. The stock has no order:
    each draw from it is a chance of its own.
    """

    def __init__(self, rules: Rules) -> None:
        self._described = described = describe(rules)
        flags, deck, seats = described.flags, described.deck, range(rules.players)
        # Whether a deal stands depends only on how many of these each pile gets, so they go first.
        deciding = deck & ~int(cards_to_play(flags, deck))
        if rules.hand_size:
            deciding = deck & int(playable_on(flags, described.opening_table))
        self.cards, self._deciding = cards_in(deciding) + cards_in(deck ^ deciding), deciding
        shares = {tuple(int(share_of(flags, first, seat)) for seat in seats) for first in seats}
        self._patterns = [(*hands, len(self.cards) - sum(hands)) for hands in sorted(shares)]
        self._piles = range(rules.players + 1)
        self._ways = functools.lru_cache(1 << 16)(self._count_ways)

    @property
    def count(self) -> int:
        """How many there are."""
        return sum(self._ways(pattern, self._sizes([])) for pattern in self._patterns)

    def chances(self, piles: Sequence[int]) -> list[tuple[int, float]]:
        """Where the next card can go, and how likely that is, after the first went to these."""
        sizes, patterns = self._sizes(piles), self._patterns_left(piles)
        ways = [
            sum(self._ways(pattern, _with_one_more(sizes, pile)) for pattern in patterns)
            for pile in self._piles
        ]
        return [(pile, number / sum(ways)) for pile, number in enumerate(ways) if number]

    def has(self, piles: Sequence[int]) -> bool:
        """Whether the engine can make the deal that sends each card to these piles."""
        return self._sizes(piles) in self._patterns_left(piles)

    def _patterns_left(self, piles: Sequence[int]) -> list[Sizes]:
        """The sizes of piles with which a deal that begins like this can stand."""
        deciding = self._sizes(piles[: self._deciding.bit_count()])
        return [pattern for pattern in self._patterns if self._ways(pattern, deciding)]

    def deal(self, piles: Sequence[int]) -> Deal:
        """The deal that sends each card to these piles, as `Engine.reset` takes it."""
        placed = list(zip(self.cards, piles, strict=True))
        *hands, stock = (sorted(card for card, at in placed if at == pile) for pile in self._piles)
        return {"hands": hands, "stock": stock}

    def piles(self, deal: Deal) -> list[int]:
        """The reverse of `deal`."""
        seats = {card: seat for seat, hand in enumerate(deal["hands"]) for card in hand}
        return [seats.get(card, self._piles[-1]) for card in self.cards]

    def hands(self) -> Array:
        """[count, players] the hands of every deal, as sets of cards."""
        return np.concatenate([self._hands_of(pattern) for pattern in self._patterns])

    def _hands_of(self, pattern: Sizes) -> Array:
        # The deals so far, grouped by the sizes of their piles.
        groups = {self._sizes([]): [np.zeros((1, len(pattern)), np.int64)]}
        for card in self.cards:
            before, groups = groups, {}
            for sizes, parts in before.items():
                deals = np.concatenate(parts)
                for pile in self._piles:
                    if self._ways(pattern, more := _with_one_more(sizes, pile)):
                        groups.setdefault(more, []).append(dealt := deals.copy())
                        dealt[:, pile] |= 1 << card
        return np.concatenate(groups[pattern])[:, :-1]

    def _sizes(self, piles: Sequence[int]) -> Sizes:
        return tuple(map(piles.count, self._piles))

    def _count_ways(self, pattern: Sizes, sizes: Sizes) -> int:
        """In how many ways piles of these sizes can be filled up to the pattern's.

        Past the deciding cards, it is taken that the deal stands.
        """
        room, deciding = np.subtract(pattern, sizes).tolist(), self._deciding.bit_count()
        if min(room) < 0:
            return 0
        if sum(sizes) < deciding:
            return sum(self._ways(pattern, _with_one_more(sizes, pile)) for pile in self._piles)
        if sum(sizes) == deciding:
            one_way = np.concatenate([np.repeat(self._piles, part) for part in (sizes, room)])
            try:
                check_deal(self.deal(one_way.tolist()), self._described)
            except ValueError:
                return 0
        return math.factorial(sum(room)) // math.prod(map(math.factorial, room))


def _with_one_more(sizes: Sizes, pile: int) -> Sizes:
    return (*sizes[:pile], sizes[pile] + 1, *sizes[pile + 1 :])


@functools.lru_cache(64)
def all_deals(rules: Rules) -> AllDeals:
    """The deals of these rules."""
    return AllDeals(rules)
