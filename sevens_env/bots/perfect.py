"""`PerfectAgent`: the solver as a player of two-player Bieqi Classic."""

import numpy as np

from sevens_env.analysis.solver import (
    SLOTS,
    Duel,
    action_of,
    after,
    card_in_slot,
    is_over,
    move_value,
    require_solvable,
    survey,
    value,
)
from sevens_env.backend import (
    Array,
    Kernel,
    cells_at,
    each,
    read_cards,
    read_cell,
    rule,
    some,
    where,
)
from sevens_env.bots.agent import checked_batch
from sevens_env.cards import PASS
from sevens_env.engine.chance import branch, random_keys
from sevens_env.engine.description import describe
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.layout import layout, offsets_at
from sevens_env.engine.state import Flags, flags_at
from sevens_env.rules import Rules

_WHOLE = 2520  # every number of replies, from 1 to 9, divides it


@rule
def room_to_go_wrong(rules: Flags, duel: Duel) -> int:
    """The share, out of `_WHOLE`, of the mover's legal moves that throw away their result."""
    result, moves, mistakes = value(duel), 0, 0
    for slot in range(SLOTS):
        card = card_in_slot(rules, duel, slot)
        legal = (card != 0) | (slot == SLOTS - 1)
        if some(legal):
            moves = moves + where(legal, 1, 0)
            mistakes = mistakes + where(legal & (move_value(duel, card) < result), 1, 0)
    return where(is_over(duel), 0, _WHOLE * mistakes // moves)


@rule
def best_action(rules: Flags, duel: Duel, bits: int) -> int:
    """Of the moves that keep the result, the one after which most replies are mistakes.

    Ties go to the better margin, then to a card over the pass, then to chance.
    """
    result, best, highest = value(duel), 0, -1
    for slot in range(SLOTS):
        card = card_in_slot(rules, duel, slot)
        legal = (card != 0) | (slot == SLOTS - 1)
        if not some(legal):
            continue
        keeps = legal & (move_value(duel, card) == result)
        if some(keeps):
            reply = after(duel, card)
            merit = 128 * room_to_go_wrong(rules, reply) + 64 - survey(reply)[0]
            merit = ((2 * merit + (card != 0)) << 32) + (branch(bits, slot) & 0xFFFFFFFF)
            better = keeps & (merit > highest)
            best, highest = where(better, card, best), where(better, merit, highest)
    return action_of(best)


@Kernel
def _act(
    start: int,
    stop: int,
    flags: Array,
    offsets: Array,
    observations: Array,
    bits_then_actions: Array,
) -> None:
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        seen = cells_at(observations, i)
        mine = read_cards(seen, at.hand)
        theirs = rules.cards & ~mine & ~read_cards(seen, at.table)
        duel = Duel(mine, theirs, read_cell(seen, at.pass_run))
        in_play = read_cell(seen, at.turn) != 0
        action = best_action(rules, duel, bits_then_actions[i]) if some(in_play) else PASS
        bits_then_actions[i] = where(in_play, action, PASS)


class PerfectAgent:
    """Never throws away a result, and leaves the opponent the most room to do so."""

    name = "perfect"

    def __init__(self, rules: Rules) -> None:
        require_solvable(rules, "The 'perfect' bot")
        self.rules, self._layout = rules, layout(rules)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] actions for a batch of observations and masks."""
        observations, masks = checked_batch(observations, masks, self.rules, self._layout)
        out = random_keys(rng, len(masks))
        _act.run(
            len(masks),
            describe(self.rules).words,
            self._layout.words,
            observations,
            out,
            jit=may_compile.get(),
        )
        return out

    def __repr__(self) -> str:
        return f"PerfectAgent({self.rules!r})"
