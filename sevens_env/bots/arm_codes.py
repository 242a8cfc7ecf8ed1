"""An arm as one number, with a digit for what each of its cards is to a seat."""

import functools
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import NUM_CARDS, cards_in, rank_of, suit_of
from sevens_env.engine.description import describe
from sevens_env.engine.rules.board import ARMS
from sevens_env.presets import Ranking
from sevens_env.rules import Rules

UNSEEN, MINE, ON_TABLE, DISCARDED = range(4)
NUM_ARMS = len(ARMS)
PIPS = np.array([rank_of(card) for card in range(NUM_CARDS)])


class ArmCode(NamedTuple):
    """An arm's code is the sum of ``base ** depth * digit``, plus its entry of `offsets`."""

    arms: Array
    """[8, length] card ids, outward. A 7 that is played from the hand begins both its arms.

    A shorter arm begins with a card from outside the deck, as often as it takes."""
    base: int
    offsets: Array
    """[8] They put those cards on the table, and set the upper arms apart where pips count."""


def pips_count(rules: Rules) -> bool:
    """Whether a K costs more than an A, so that the two arms of a suit differ."""
    return rules.ranking in (Ranking.PIPS_LEFT, Ranking.PIPS_DISCARDED)


@functools.cache
def arm_code(rules: Rules) -> ArmCode:
    """How arms are numbered under these rules."""
    game = describe(rules)
    held = cards_in(game.sevens & ~game.opening_table)
    arms = [
        [seven for seven in held if suit_of(seven) == at // 2] + cards
        for at, cards in enumerate(game.arms)
    ]
    length, base = max(map(len, arms)), DISCARDED + rules.preset.discards
    absent = [card for card in range(NUM_CARDS) if not game.cards >> card & 1][:1]
    padded = np.array([absent * (length - len(arm)) + arm for arm in arms])
    gone = ON_TABLE * np.isin(padded, absent) @ base ** np.arange(length)
    return ArmCode(padded, base, gone + np.arange(NUM_ARMS) % 2 * pips_count(rules) * base**length)
