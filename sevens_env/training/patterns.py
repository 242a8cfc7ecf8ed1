"""An arm as one seat sees it: what is left of it, read from its open end.

There are few such patterns, and they mean the same in every suit. The networks look each arm up
by its pattern, which is how they use the game's symmetry.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.arm_codes import DISCARDED, MINE, ON_TABLE, PIPS, UNSEEN, arm_code, pips_count
from sevens_env.engine.description import describe
from sevens_env.rules import Rules


class Patterns(NamedTuple):
    """The patterns of one game."""

    of_code: Array
    """Each code's pattern."""
    features: Array
    """[patterns, K] facts about each pattern, so that what is learned of one carries over."""


@functools.cache
def patterns(rules: Rules) -> Patterns:
    """Every pattern that an arm can show under these rules."""
    arms, base, _ = arm_code(rules)
    length, ways = arms.shape[1], 1 + pips_count(rules)

    # With two open ends it matters where each card lies, so nothing is left out.
    whole = bool(describe(rules).second_end)

    ids: dict[tuple[int, tuple[int, ...]], int] = {}
    of_code = [
        ids.setdefault((way, digits[::-1] if whole else _still_open(digits[::-1])), len(ids))
        for way in range(ways)
        for digits in itertools.product(range(base), repeat=length)
    ]
    rows = []
    for way, digits in ids:
        left = _still_open(digits)
        rows.append(_shape(left, length))
        if ways > 1:
            rows[-1] += _pips(left, PIPS[arms[way]].tolist())
        if whole:
            rows[-1] += _shape(left[::-1], length) + [digit == MINE for digit in digits]
    features = np.array(rows)
    features = features[:, features.std(axis=0) > 0]
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    return Patterns(np.array(of_code), features.astype(np.float32))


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
