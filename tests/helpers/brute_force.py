"""Two-player bieqi by exhaustive search, straight from the rules, with nothing of the solver's."""

import functools

import numba
import numpy as np

PASS = 52
# Each arm's cards, from the 7 outward.
ARMS = [[13 * suit + 6 + way * far for far in range(1, 7)] for suit in range(4) for way in (-1, 1)]
NEARER = {card: arm[at - 1] if at else None for arm in ARMS for at, card in enumerate(arm)}


def legal_actions(mine, theirs):
    return [c for c in mine if NEARER[c] not in mine and NEARER[c] not in theirs] + [PASS]


def action_result(mine, theirs, pass_run, action):
    if action != PASS:
        return 1 if len(mine) == 1 else -search(theirs, mine - {action}, 0)
    if pass_run == 3:
        return (len(mine) < len(theirs)) - (len(mine) > len(theirs))
    return -search(theirs, mine, pass_run + 1)


@functools.cache
def search(mine, theirs, pass_run):
    """The mover's result. The hands are frozensets, and every other card is on the table."""
    best = -1
    for action in legal_actions(mine, theirs):
        best = max(best, action_result(mine, theirs, pass_run, action))
        if best == 1:
            break
    return best


@numba.njit
def whole_deal(holders):
    """The mover's result in every position of a deal in which `holders[arm, depth]` has each card.

    It is indexed by [position, seat, pass run]. A position is a number in base 7, with a digit
    for the cards that are left on each arm, so a play always leads to a lower one.
    """
    results = np.zeros((7**8, 2, 4), np.int8)
    left, sizes, best_play = np.zeros(8, np.int64), np.zeros(2, np.int64), np.zeros(2, np.int64)
    for position in range(1, 7**8):
        arm = 0
        while left[arm] == 6:
            for depth in range(6):
                sizes[holders[arm, depth]] -= 1
            left[arm] = 0
            arm += 1
        left[arm] += 1
        sizes[holders[arm, 6 - left[arm]]] += 1

        best_play[0] = best_play[1] = -1
        digit = 1
        for arm in range(8):
            if left[arm]:
                seat = holders[arm, 6 - left[arm]]
                result = 1 if sizes[seat] == 1 else -results[position - digit, 1 - seat, 0]
                best_play[seat] = max(best_play[seat], result)
            digit *= 7
        for run in range(3, -1, -1):
            for seat in range(2):
                if run == 3:
                    passed = np.sign(sizes[1 - seat] - sizes[seat])
                else:
                    passed = -results[position, 1 - seat, run + 1]
                results[position, seat, run] = max(best_play[seat], passed)
    return results
