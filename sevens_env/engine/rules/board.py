"""The shape of the table: each suit has two arms, which grow from its 7 to its A and its K."""

import numpy as np

from sevens_env.backend import count, rule
from sevens_env.cards import (
    ABOVE_SEVEN,
    BELOW_SEVEN,
    NUM_CARDS,
    SEVENS,
    Cards,
    card_set,
    rank_of,
    suit_of,
)

ARMS = np.array(
    [[13 * suit + 6 + way * far for far in range(1, 7)] for suit in range(4) for way in (-1, 1)]
)
"""[8, 6] card ids, from the 7 outward. Arm ``2 * suit`` runs down, and the next one up."""

ARM_OF = np.array([2 * suit_of(card) + (rank_of(card) > 7) for card in range(NUM_CARDS)])
"""Each card's arm. A 7 counts with its lower arm."""

ARM_CARDS = np.array([card_set(arm) for arm in ARMS])


@rule
def outward(cards: Cards) -> Cards:
    """The cards one step further from their 7."""
    return ((cards << 1) & ABOVE_SEVEN) | ((cards >> 1) & BELOW_SEVEN)


@rule
def reach(cards: Cards, through: Cards) -> Cards:
    """These cards, and the unbroken runs of `through` that lead outward from them."""
    up, down = through & ABOVE_SEVEN, through & BELOW_SEVEN
    for stride in (1, 2, 4):
        cards = cards | ((cards << stride) & up) | ((cards >> stride) & down)
        up, down = up & (up << stride), down & (down >> stride)
    return cards


@rule
def next_beyond(cards: Cards, table: Cards) -> Cards:
    """The first card beyond each of these that is not on the table."""
    return outward(reach(cards, table)) & ~table


@rule
def playable_on(table: Cards) -> Cards:
    """The missing 7s, and the next card of each arm that is connected to its 7."""
    return (SEVENS & ~table) | next_beyond(SEVENS & table, table)


@rule
def playable_without_gaps(table: Cards) -> Cards:
    """`playable_on`, sooner, for a table on which no hand has been laid."""
    return (SEVENS | outward(table)) & ~table


@rule
def opens(card: Cards, own: Cards, table: Cards) -> int:
    """How many cards lie beyond this one before the first of the player's `own` cards."""
    return count(reach(card, ~own) & ~card & ~table)


BEYOND = np.array([reach(1 << card, -1) & ~(1 << card) for card in range(NUM_CARDS)])
"""For each card, every card further out on its arm, or on both arms of a 7."""
