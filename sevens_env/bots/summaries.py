"""An observation as a summary, which has the same cells at every table of its game.

A summary is float32: each arm's code, each arm's marks, and then numbers from -1 to 1. Other seats
appear only by role (the next, the previous, the chief rival) and as a mean, each through the same
facts. So one network serves any number of players. Bot files depend on every cell: a change here
needs a new `SUMMARY_VERSION`.
"""

import functools

import numpy as np

from sevens_env.backend import Array, Kernel, rule
from sevens_env.bots.arm_codes import (
    DISCARDED,
    MINE,
    NUM_ARMS,
    ON_TABLE,
    PIPS,
    arm_code,
    pips_count,
)
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.description import describe
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.layout import ABSENT, Offsets, layout, offsets_at
from sevens_env.engine.rules.board import ARM_OF
from sevens_env.engine.state import UNLIMITED, Flags, flags_at
from sevens_env.presets import Ranking
from sevens_env.rules import Rules

SUMMARY_VERSION = 0
NUM_MARKS = 16
FIRST_NUMBER = NUM_ARMS * (1 + NUM_MARKS)
_MOST_CELLS = 512
# Uncompiled, a summary takes a millisecond, so a larger batch is compiled even with `jit=False`.
_MOST_IN_PYTHON = 64
# Where passing is a choice, a seat that declined a card is this much less likely to hold it.
_BLUFF = 0.3


class Summariser:
    """Turns one table's observations into summaries."""

    def __init__(self, rules: Rules) -> None:
        self._table = describe(rules).words, layout(rules).words, *arm_code(rules), _options(rules)
        self._width = layout(rules).size
        blank = np.zeros((1, self._width), np.int64)
        self.size: int = _summarise.numpy(0, 1, *self._table, blank, np.empty((1, _MOST_CELLS)))

    def __call__(self, observations: Array) -> Array:
        """[N, size] for the movers' [N, F] int8 observations."""
        seen = np.ascontiguousarray(observations, np.int8)
        if seen.shape[1:] != (self._width,):
            raise ValueError(f"Observations must have shape (N, {self._width}), not {seen.shape}.")
        out = np.empty((len(seen), self.size), np.float32)
        if may_compile.get() or len(seen) > _MOST_IN_PYTHON:
            _summarise.fused(0, len(out), *self._table, seen, out)
        else:
            _summarise.numpy(0, len(out), *self._table, seen.astype(np.int64), out)
        return out


summariser = functools.cache(Summariser)


def _options(rules: Rules) -> Array:
    """What a network is told of the table. Passes and hands show in the seats' own facts."""
    told = [rules.players > count for count in rules.preset.player_counts[:-1]]
    # Between two players both rewards pay the same.
    told += [rules.reward == "win" and rules.players > 2, pips_count(rules)]
    told += [bool(rules.must_play), rules.joker == "anytime", rules.tiebreak == "none"]
    return np.array(told, np.float32)


@rule
def _add(out: Array, cell: int, value: float, weight: float = 1.0) -> int:
    """Add a value, clipped at -1 and 1, to a cell, and return the next cell."""
    out[cell] += weight * max(-1.0, min(1.0, value))
    return cell + 1


@rule
def _standing(rules: Flags, at: Offsets, seen: Array, seat: int) -> int:
    """Lower for a seat that looks to be ahead."""
    if rules.discards:
        return int(seen[at.discarded + seat])
    played = seen[at.played + seat] if rules.ranking == Ranking.CARDS_LEFT_THEN_PLAYED else 0
    return int(64 * seen[at.hand_size + seat] - played)


@rule
def _roles(rules: Flags, at: Offsets, seen: Array) -> tuple[int, int, int, int]:
    """The next seat in play, the previous, the Joker's holder or else the leader, and how many."""
    following, previous, rival, others, best = 0, 0, 0, 0, UNLIMITED
    for seat in range(1, rules.players):
        if seen[at.place + seat] == 0:
            following, previous, others = following or seat, seat, others + 1
            standing = _standing(rules, at, seen, seat)
            if at.joker != ABSENT and seen[at.joker + seat]:
                standing = -1
            if standing < best:
                rival, best = seat, standing
    return following, previous, rival, max(others, 1)


@rule
def _add_seat(
    rules: Flags, at: Offsets, seen: Array, seat: int, out: Array, cell: int, weight: float
) -> int:
    """Add one seat's facts, which are the same for every seat."""
    size = seen[at.hand_size + seat]
    more = size - seen[at.hand_size]
    cell = _add(out, cell, size / 12 - 1, weight)
    cell = _add(out, cell, size / 3 - 1.5, weight)
    cell = _add(out, cell, size <= 1, weight)
    cell = _add(out, cell, size <= 2, weight)
    if seat:
        standing = _standing(rules, at, seen, seat) - _standing(rules, at, seen, 0)
        cell = _add(out, cell, standing > 0, weight)
        cell = _add(out, cell, standing < 0, weight)
        cell = _add(out, cell, more / 2, weight)
        cell = _add(out, cell, more / 6, weight)
    if seat and at.stock_size != ABSENT:
        ahead = seen[at.played + seat] - seen[at.played]
        cell = _add(out, cell, ahead / 2, weight)
        cell = _add(out, cell, ahead / 8, weight)
    if rules.pass_limit != UNLIMITED:
        left = rules.pass_limit - seen[at.passes + seat]
        for few in range(3):
            cell = _add(out, cell, left <= few, weight)
        cell = _add(out, cell, left / 3.5 - 1, weight)
    if at.passes != ABSENT:
        cell = _add(out, cell, seen[at.passes + seat] / 3 - 1, weight)
        cell = _add(out, cell, seen[at.last_passed + seat], weight)
    if at.last_special != ABSENT:
        cell = _add(out, cell, seen[at.last_special + seat], weight)
    if at.joker != ABSENT:
        cell = _add(out, cell, seen[at.joker + seat], weight)
    if at.discarded != ABSENT:
        cell = _add(out, cell, seen[at.discarded + seat], weight)
        cell = _add(out, cell, seen[at.discarded + seat] / 3 - 1, weight)
    return cell


@rule
def _add_progress(
    rules: Flags, at: Offsets, seen: Array, others: int, out: Array, cell: int
) -> int:
    """Add how far the game has come, and what is at stake."""
    own_moves, other_moves, held, discarded = 0, 0, 0, 0
    for card in range(NUM_CARDS):
        mine, playable = seen[at.hand + card], seen[at.playable + card]
        own_moves, other_moves = own_moves + playable * mine, other_moves + playable * (1 - mine)
        held += PIPS[card] * mine
        if rules.discards:
            discarded += PIPS[card] * seen[at.discards + card]
    cell = _add(out, cell, own_moves / 3 - 1)
    cell = _add(out, cell, own_moves <= 1)
    cell = _add(out, cell, other_moves / 4 - 1)
    cell = _add(out, cell, other_moves == 0)
    if not rules.opening_table:
        cell = _add(out, cell, held / 50 - 1)
    if rules.discards:
        cell = _add(out, cell, discarded / 5 - 1)
        cell = _add(out, cell, discarded / 20 - 1)
    if rules.ranking == Ranking.GOING_OUT:
        finished, last_is_taken = 0, False
        for seat in range(1, rules.players):
            place = seen[at.place + seat]
            last_is_taken |= place == rules.players
            finished += 0 < place < rules.players and seen[at.passes + seat] <= rules.pass_limit
        cell = _add(out, cell, finished)
        cell = _add(out, cell, last_is_taken)
        cell = _add(out, cell, 2 * finished / rules.players)
        cell = _add(out, cell, others / 3 - 1.3)
        cell = _add(out, cell, others <= 1)
        cell = _add(out, cell, others <= 2)
    if at.joker_seen != ABSENT:
        cell = _add(out, cell, seen[at.joker_seen])
    if rules.stall_limit:
        left = rules.stall_limit - seen[at.pass_run]
        for few in (1, 2, rules.players, rules.players + 1):
            cell = _add(out, cell, left <= few)
        cell = _add(out, cell, left / rules.players - 1)
    if at.stock_size != ABSENT:
        for many in (1, 4, 20):
            cell = _add(out, cell, seen[at.stock_size] / many - 1)
    return cell


@rule
def _room(rules: Flags, at: Offsets, seen: Array, seat: int, card: int) -> tuple[float, float]:
    """How many places a seat has for a playable card: in its hand, and among its discards."""
    cell, held = NUM_CARDS * seat + card, float(seen[at.hand_size + seat])
    declined = seen[at.declined + cell]
    if declined:
        held *= 0.0 if rules.must_play else _BLUFF
    if at.stuck_on != ABSENT and seen[at.stuck_on + cell]:
        held = 0.0
    if not rules.discards:
        return held, 0.0
    before = at.discards_before + NUM_ARMS * seat + ARM_OF[card]
    return held, float(seen[before if declined else at.discarded + seat])


@rule
def _add_marks(
    rules: Flags, at: Offsets, seen: Array, arm: Array, roles: tuple[int, ...], out: Array
) -> None:
    """Add who declined an arm's next card, who may hold it, and who played there last."""
    depth = 0
    while depth < len(arm) - 1 and seen[at.table + arm[depth]]:
        depth += 1
    card, share = arm[depth], 1 / roles[3]
    if seen[at.table + card]:
        return
    unseen = not (seen[at.hand + card] or (rules.discards and seen[at.discards + card]))
    out[0] = seen[at.declined + card]
    rooms = nowhere = float(seen[at.stock_size]) if at.stock_size != ABSENT else 0.0
    for seat in range(1, rules.players):
        if seen[at.place + seat]:
            continue
        plane, last, earlier = NUM_CARDS * seat, 0, 0
        for inner in range(depth):
            last |= seen[at.last_card + plane + arm[inner]]
            earlier |= seen[at.declined + plane + arm[inner]]
        declined = seen[at.declined + plane + card]
        held, discarded = _room(rules, at, seen, seat, card)
        rooms, nowhere = rooms + held + discarded, nowhere + discarded
        for role in range(3):
            if roles[role] == seat:
                out[1 + role], out[4 + role], out[10 + role] = declined, last, held
        out[7] += share * declined
        out[8] += last
        out[9] += share * earlier
        out[13] += held * 2 / (1 + seen[at.hand_size + seat])
        out[14] += held * seat / rules.players
    out[15] = nowhere
    to_chance = 1 / rooms if unseen and rooms else 0.0
    for mark in range(10, NUM_MARKS):
        out[mark] *= to_chance


@Kernel
def _summarise(
    start: int,
    stop: int,
    flags: Array,
    offsets: Array,
    arms: Array,
    base: int,
    first_codes: Array,
    options: Array,
    observations: Array,
    summaries: Array,
) -> int:
    """One game at a time, in NumPy too. It returns the cells of a summary."""
    rules, at, cell = flags_at(flags, 0), offsets_at(offsets, 0), 0
    for i in range(start, stop):
        seen, out = observations[i], summaries[i]
        for cell in range(len(out)):
            out[cell] = 0
        roles = _roles(rules, at, seen)
        for arm in range(NUM_ARMS):
            code = 0
            for depth in range(arms.shape[1] - 1, -1, -1):
                card = arms[arm, depth]
                code = base * code + MINE * seen[at.hand + card] + ON_TABLE * seen[at.table + card]
                if rules.discards:
                    code += DISCARDED * seen[at.discards + card]
            out[arm] = first_codes[arm] + code
            _add_marks(rules, at, seen, arms[arm], roles, out[NUM_ARMS + NUM_MARKS * arm :])
        cell = FIRST_NUMBER
        for option in range(len(options)):
            cell = _add(out, cell, options[option])
        cell = _add_progress(rules, at, seen, roles[3], out, cell)
        # Each block of facts in turn: the observer's, the three roles', and the others' mean.
        for block in range(4 + rules.players - 1):
            seat = 0 if block == 0 else (roles[block - 1] or 1) if block < 4 else block - 3
            weight = 1.0 if block < 4 else (seen[at.place + seat] == 0) / roles[3]
            end = _add_seat(rules, at, seen, seat, out, cell, weight)
            cell = end if block < 4 or seat == rules.players - 1 else cell
    return cell
