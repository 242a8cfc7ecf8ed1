"""An arm as one seat sees it: what is left of it, read from its open end.

There are few such patterns, and they mean the same in every suit. The networks look each arm up
by its pattern, which is how they use the game's symmetry.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import SEVENS, cards_in, rank_of
from sevens_env.engine.rules.board import ARMS
from sevens_env.presets import Ranking
from sevens_env.rules import Rules

# What a card can be to a seat. An arm's code has one of these as a digit for each card.
UNSEEN, MINE, ON_TABLE, DISCARDED = range(4)


class Patterns(NamedTuple):
    """The patterns of one game."""

    arms: Array
    """[8, length] card ids, outward. A 7 that is played from the hand begins both its arms."""
    base: int
    """An arm's code is the sum of ``base ** depth * digit``, plus its entry of `offsets`."""
    offsets: Array
    """[8] They set the upper arms apart where pips count, and are 0 elsewhere."""
    of_code: Array
    """Each code's pattern."""
    features: Array
    """[patterns, K] facts about each pattern, so that what is learned of one carries over."""


@functools.cache
def patterns(rules: Rules) -> Patterns:
    """Every pattern that an arm can show under these rules."""
    arms = ARMS
    if not rules.preset.sevens_start_down:
        arms = np.column_stack([np.repeat(cards_in(SEVENS), 2), ARMS])
    length, base = arms.shape[1], DISCARDED + rules.preset.discards
    ways = 2 if rules.ranking in (Ranking.PIPS_LEFT, Ranking.PIPS_DISCARDED) else 1

    ids: dict[tuple[int, tuple[int, ...]], int] = {}
    of_code = [
        ids.setdefault((way, _still_open(digits[::-1])), len(ids))
        for way in range(ways)
        for digits in itertools.product(range(base), repeat=length)
    ]
    ranks = [[rank_of(card) for card in arm] for arm in arms[:2]]
    features = np.array(
        [_shape(left, length) + (_pips(left, ranks[way]) if ways > 1 else []) for way, left in ids]
    )
    features = features[:, features.std(axis=0) > 0]
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    offsets = np.arange(len(arms)) % ways * base**length
    return Patterns(arms, base, offsets, np.array(of_code), features.astype(np.float32))


def _still_open(digits: tuple[int, ...]) -> tuple[int, ...]:
    """The cards that are not on the table. Beyond a discard, only the seat's own matter."""
    left = [digit for digit in digits if digit != ON_TABLE]
    dead = _run(left, UNSEEN, MINE) + 1
    return (*left[:dead], *(MINE if digit == MINE else UNSEEN for digit in left[dead:]))


def _run(cards: list[int] | tuple[int, ...], *kinds: int) -> int:
    """How many cards in a row, from the first, are of these kinds."""
    return sum(1 for _ in itertools.takewhile(kinds.__contains__, cards))


def _shape(left: tuple[int, ...], length: int) -> list[float]:
    live = left[: _run(left, UNSEEN, MINE)]
    trailing = _run(live[::-1], UNSEEN)
    own_run = _run(live, MINE)
    padded = [*live, *[ON_TABLE] * (length - len(live))]
    return [
        *(digit == kind for kind in (MINE, UNSEEN) for digit in padded),
        live.count(MINE),
        live.count(UNSEEN),
        left.count(MINE) - live.count(MINE),  # own cards that are dead
        _run(live, UNSEEN) * (MINE in live),  # the wait for its first card
        live.count(UNSEEN) - trailing,  # the wait for its last card
        trailing,
        own_run,
        _run(live[1:], UNSEEN) * (own_run > 0),  # what its card would open
        live[own_run:].count(UNSEEN) * (own_run > 0),  # what it blocks
        MINE in live[own_run:],
        len(left) == length,
    ]


def _pips(left: tuple[int, ...], ranks: list[int]) -> list[float]:
    digits = np.array([*[ON_TABLE] * (len(ranks) - len(left)), *left])
    live = np.cumsum(digits == DISCARDED) == 0
    own, unseen = (np.array(ranks) * (digits == kind) for kind in (MINE, UNSEEN))
    # What a discard at each depth would kill, of the seat's own pips and of others'.
    killed = [np.cumsum((pips * live)[::-1])[::-1] for pips in (own, unseen)]
    return [ranks[-1], (own * ~live).sum(), *own, *killed[0] * (own > 0), *killed[1] * (own > 0)]
