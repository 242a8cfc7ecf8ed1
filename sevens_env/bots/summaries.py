"""An observation as a summary, which has the same cells at every table of its game.

A summary is float32: each arm's code, each arm's marks, and then numbers from -1 to 1. Other seats
appear only by role (the next, the previous, the chief rival) and as a mean, each through the same
facts. So one network serves any number of players. Bot files depend on every cell: a change here
needs a new `SUMMARY_VERSION`.
"""

import functools

import numpy as np

from sevens_env.backend import (
    CAN_COMPILE,
    Array,
    Cells,
    Kernel,
    cells_at,
    count,
    read_cards,
    rule,
    where,
)
from sevens_env.backend.lanes import LANES, copy_floats, lanes, put_lanes, scratch, spread
from sevens_env.bots.arm_codes import (
    DISCARDED,
    MINE,
    NUM_ARMS,
    ON_TABLE,
    arm_code,
    pips_count,
)
from sevens_env.bots.readers import Reader, run_costly
from sevens_env.cards import NUM_CARDS, Cards
from sevens_env.engine.bitsets import pips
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
_MOST_CELLS, _MOST_FACTS = 512, 2 * LANES
# Uncompiled, a summary takes a millisecond, so a larger batch is compiled even with `jit=False`.
_MOST_IN_PYTHON = 64
# Where passing is a choice, a seat that declined a card is this much less likely to hold it.
_BLUFF = 0.3


class Summariser(Reader):
    """Turns one table's observations into summaries."""

    def __init__(self, rules: Rules) -> None:
        table = describe(rules).words, layout(rules).words, *arm_code(rules), _options(rules)
        blank = np.zeros((1, layout(rules).size), np.int64)
        size = summarise.numpy(0, 1, *table, blank, np.empty((1, _MOST_CELLS)))
        super().__init__(rules, NUM_MARKS, size, table)

    def _write(self, observations: Array, out: Array) -> None:
        if CAN_COMPILE and (may_compile.get() or len(out) > _MOST_IN_PYTHON):
            run_costly(summarise, len(out), *self.table, observations, out)
        else:
            summarise.numpy(0, len(out), *self.table, observations.astype(np.int64), out)


summariser = functools.cache(Summariser)


def _options(rules: Rules) -> Array:
    """What a network is told of the table. Passes and hands show in the seats' own facts."""
    told = [rules.players > count for count in rules.preset.player_counts[:-1]]
    # Between two players both rewards pay the same.
    told += [rules.reward == "win" and rules.players > 2, pips_count(rules)]
    told += [bool(rules.must_play), rules.joker == "anytime", rules.tiebreak == "none"]
    return np.array(told, np.float32)


@rule
def _put(out: Array, cell: int, value: float) -> int:
    """Write a value, clipped at -1 and 1, and return the next cell."""
    out[cell] = max(-1.0, min(1.0, value))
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
def _put_seat(rules: Flags, at: Offsets, seen: Array, seat: int, out: Array, cell: int) -> int:
    """Write one seat's facts, which are the same for every other seat."""
    size = seen[at.hand_size + seat]
    more = size - seen[at.hand_size]
    cell = _put(out, cell, size / 12 - 1)
    cell = _put(out, cell, size / 3 - 1.5)
    cell = _put(out, cell, size <= 1)
    cell = _put(out, cell, size <= 2)
    if seat:
        standing = _standing(rules, at, seen, seat) - _standing(rules, at, seen, 0)
        cell = _put(out, cell, standing > 0)
        cell = _put(out, cell, standing < 0)
        cell = _put(out, cell, more / 2)
        cell = _put(out, cell, more / 6)
    if seat and at.stock_size != ABSENT:
        ahead = seen[at.played + seat] - seen[at.played]
        cell = _put(out, cell, ahead / 2)
        cell = _put(out, cell, ahead / 8)
    if rules.pass_limit != UNLIMITED:
        left = rules.pass_limit - seen[at.passes + seat]
        for few in range(3):
            cell = _put(out, cell, left <= few)
        cell = _put(out, cell, left / 3.5 - 1)
    if at.passes != ABSENT:
        cell = _put(out, cell, seen[at.passes + seat] / 3 - 1)
        cell = _put(out, cell, seen[at.last_passed + seat])
    if at.last_special != ABSENT:
        cell = _put(out, cell, seen[at.last_special + seat])
    if at.joker != ABSENT:
        cell = _put(out, cell, seen[at.joker + seat])
    if at.discarded != ABSENT:
        cell = _put(out, cell, seen[at.discarded + seat])
        cell = _put(out, cell, seen[at.discarded + seat] / 3 - 1)
    return cell


@rule
def _put_progress(
    rules: Flags, at: Offsets, seen: Array, cells: Cells, others: int, out: Array, cell: int
) -> int:
    """Write how far the game has come, and what is at stake."""
    hand, playable = read_cards(cells, at.hand), read_cards(cells, at.playable)
    own_moves, other_moves = count(playable & hand), count(playable & ~hand)
    cell = _put(out, cell, own_moves / 3 - 1)
    cell = _put(out, cell, own_moves <= 1)
    cell = _put(out, cell, other_moves / 4 - 1)
    cell = _put(out, cell, other_moves == 0)
    if not rules.opening_table:
        cell = _put(out, cell, pips(hand) / 50 - 1)
    if rules.discards:
        discarded = pips(read_cards(cells, at.discards))
        cell = _put(out, cell, discarded / 5 - 1)
        cell = _put(out, cell, discarded / 20 - 1)
    if rules.ranking == Ranking.GOING_OUT:
        finished, last_is_taken = 0, False
        for seat in range(1, rules.players):
            place = seen[at.place + seat]
            last_is_taken |= place == rules.players
            finished += 0 < place < rules.players and seen[at.passes + seat] <= rules.pass_limit
        cell = _put(out, cell, finished)
        cell = _put(out, cell, last_is_taken)
        cell = _put(out, cell, 2 * finished / rules.players)
        cell = _put(out, cell, others / 3 - 1.3)
        cell = _put(out, cell, others <= 1)
        cell = _put(out, cell, others <= 2)
    if at.joker_seen != ABSENT:
        cell = _put(out, cell, seen[at.joker_seen])
    if rules.stall_limit:
        left = rules.stall_limit - seen[at.pass_run]
        for few in (1, 2, rules.players, rules.players + 1):
            cell = _put(out, cell, left <= few)
        cell = _put(out, cell, left / rules.players - 1)
    if at.stock_size != ABSENT:
        for many in (1, 4, 20):
            cell = _put(out, cell, seen[at.stock_size] / many - 1)
    return cell


@rule
def _room(rules: Flags, at: Offsets, seen: Array, seat: int, card: int) -> tuple[float, float]:
    """How many places a seat has for a playable card: in its hand, and among its discards."""
    cell, held = NUM_CARDS * seat + card, float(seen[at.hand_size + seat])
    declined = seen[at.declined + cell]
    held *= where(declined, 0.0 if rules.must_play else _BLUFF, 1.0)
    if at.stuck_on != ABSENT:
        held *= seen[at.stuck_on + cell] == 0
    if not rules.discards:
        return held, 0.0
    before = at.discards_before + NUM_ARMS * seat + ARM_OF[card]
    return held, float(seen[where(declined, before, at.discarded + seat)])


@rule
def _put_marks(
    rules: Flags,
    at: Offsets,
    seen: Array,
    cells: Cells,
    card: int,
    inner: Cards,
    roles: tuple[int, ...],
    out: Array,
) -> None:
    """Write who declined an arm's next card, who may hold it, and who played its `inner` cards."""
    unseen = not (seen[at.hand + card] | (rules.discards and seen[at.discards + card]))
    rooms = nowhere = float(seen[at.stock_size]) if at.stock_size != ABSENT else 0.0
    refusals, lasts, earlier, by_size, by_distance = 0, 0, 0, 0.0, 0.0
    for seat in range(1, rules.players):
        if seen[at.place + seat]:
            continue
        plane = NUM_CARDS * seat
        declined = seen[at.declined + plane + card]
        last = read_cards(cells, at.last_card + plane) & inner != 0
        held, discarded = _room(rules, at, seen, seat, card)
        rooms, nowhere = rooms + held + discarded, nowhere + discarded
        for role in range(3):
            if roles[role] == seat:
                out[1 + role], out[4 + role], out[10 + role] = declined, last, held
        refusals, lasts = refusals + declined, lasts + last
        earlier += read_cards(cells, at.declined + plane) & inner != 0
        by_size += held * 2 / (1 + seen[at.hand_size + seat])
        by_distance += held * seat
    out[0], out[8] = seen[at.declined + card], lasts
    out[7], out[9] = refusals / roles[3], earlier / roles[3]
    out[13], out[14], out[15] = by_size, by_distance / rules.players, nowhere
    to_chance = unseen * (rooms > 0) / (rooms + (rooms == 0))
    for mark in range(10, NUM_MARKS):
        out[mark] *= to_chance


@rule
def _put_others(
    rules: Flags, at: Offsets, seen: Array, roles: tuple[int, ...], facts: Array, out: Array
) -> int:
    """Write the facts of the three roles, and then the mean of the seats in play."""
    size = 0
    for seat in range(1, rules.players):
        size = _put_seat(rules, at, seen, seat, facts[seat], 0)
    for column in range(0, size, LANES):
        mean = spread(0)
        for seat in range(1, rules.players):
            mean = mean + lanes(facts[seat], column) * spread(
                (seen[at.place + seat] == 0) / roles[3]
            )
        put_lanes(facts[0], column, mean)
    for block, seat in enumerate((roles[0] or 1, roles[1] or 1, roles[2] or 1, 0)):
        copy_floats(facts[seat], out[block * size :], size)
    return 4 * size


@Kernel
def summarise(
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
    facts = scratch(rules.players, _MOST_FACTS, np.float32)
    for i in range(start, stop):
        seen, cells, out = observations[i], cells_at(observations, i), summaries[i]
        for cell in range(FIRST_NUMBER):
            out[cell] = 0
        roles = _roles(rules, at, seen)
        table, hand = read_cards(cells, at.table), read_cards(cells, at.hand)
        discards = read_cards(cells, at.discards) if rules.discards else 0
        for arm in range(NUM_ARMS):
            code, weight, laid, inner, unbroken = first_codes[arm], 1, 0, 0, 1
            for card in arms[arm]:
                digit = MINE * (hand >> card & 1) + ON_TABLE * (table >> card & 1)
                code += weight * (digit + DISCARDED * (discards >> card & 1))
                weight, unbroken = weight * base, unbroken & table >> card
                laid, inner = laid + unbroken, inner | unbroken << card
            out[arm] = code
            if laid < arms.shape[1]:
                marks = out[NUM_ARMS + NUM_MARKS * arm :]
                _put_marks(rules, at, seen, cells, arms[arm, laid], inner, roles, marks)
        cell = FIRST_NUMBER
        for option in range(len(options)):
            cell = _put(out, cell, options[option])
        cell = _put_progress(rules, at, seen, cells, roles[3], out, cell)
        cell = _put_seat(rules, at, seen, 0, out, cell)
        cell += _put_others(rules, at, seen, roles, facts, out[cell:])
    return cell
