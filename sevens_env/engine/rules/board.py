"""The shape of the board: each suit has two arms, which grow from its 7 down and up."""

import numpy as np

from sevens_env.backend import count, rule, some, where
from sevens_env.cards import NUM_CARDS, SUITS, Cards, card_of, card_set, of_ranks, rank_of, suit_of
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.state import Flags

ARMS = np.array(
    [
        [card_of(suit, 7 + way * far) for far in range(1, 7)]
        for suit in range(len(SUITS))
        for way in (-1, 1)
    ]
)
"""[8, 6] a full deck's ids, from the 7 outward. Arm ``2 * suit`` runs down, and the next up."""

ARM_OF = np.array([2 * suit_of(card) + (rank_of(card) > 7) for card in range(NUM_CARDS)])
"""Each card's arm. A 7 counts with its lower arm."""

ARM_CARDS = np.array([card_set(arm) for arm in ARMS])
_ACES, _KINGS = of_ranks([1]), of_ranks([13])

BEYOND = np.zeros(NUM_CARDS, np.int64)
"""For each card, those of a full deck that are further out on its arm, or on both arms of a 7."""
for _arm, _cards in enumerate(ARMS):
    for _depth, _card in enumerate([card_of(_arm // 2, 7), *_cards]):
        BEYOND[_card] |= card_set(_cards[_depth:])


@rule
def outward(rules: Flags, cards: Cards) -> Cards:
    """The cards one step further along their arm."""
    return ((cards << 1) & rules.above_seven) | ((cards >> 1) & rules.below_seven)


@rule
def reach(rules: Flags, cards: Cards, through: Cards) -> Cards:
    """These cards, and the unbroken runs of `through` that lead outward from them."""
    up, down = through & rules.above_seven, through & rules.below_seven
    for stride in (1, 2, 4):
        cards = cards | ((cards << stride) & up) | ((cards >> stride) & down)
        up, down = up & (up << stride), down & (down >> stride)
    return cards


@rule
def next_to(rules: Flags, runs: Cards) -> Cards:
    """The cards that would extend these runs, each of which holds its 7."""
    if rules.wrap:
        up = ((runs & ~_KINGS) << 1) | ((runs & _KINGS) >> 12)
        down = ((runs & ~_ACES) >> 1) | ((runs & _ACES) << 12)
        return (up | down) & ~runs
    return outward(rules, runs) & ~runs


@rule
def joined_to_sevens(rules: Flags, cards: Cards) -> Cards:
    """Those of the cards that lie in an unbroken run with their 7."""
    runs = reach(rules, rules.sevens & cards, cards)
    while rules.wrap and some((next_to(rules, runs) & cards) != 0):
        runs = runs | (next_to(rules, runs) & cards)
    return runs


@rule
def playable_on(rules: Flags, table: Cards) -> Cards:
    """The missing 7s, and the cards next to each run that holds one."""
    return (rules.sevens & ~table) | next_to(rules, joined_to_sevens(rules, table))


@rule
def playable_without_gaps(rules: Flags, table: Cards) -> Cards:
    """`playable_on`, sooner, for a table on which no hand has been laid."""
    return (rules.sevens & ~table) | next_to(rules, table)


@rule
def next_on_arm(rules: Flags, cards: Cards, table: Cards) -> Cards:
    """The first card further out than each of these that is not on the table."""
    return outward(rules, reach(rules, cards, table)) & ~table


@rule
def opens_on_arm(rules: Flags, card: Cards, own: Cards, table: Cards) -> int:
    """How many cards lie beyond this one before the first of the player's `own` cards."""
    return count(reach(rules, card, ~own) & ~card & ~table)


@rule
def beyond(rules: Flags, card: Cards) -> Cards:
    """The cards further out on a card's arm or arms."""
    further: Cards = BEYOND[where(card != 0, lowest_index(card), NUM_CARDS - 1)]
    return further & rules.cards
