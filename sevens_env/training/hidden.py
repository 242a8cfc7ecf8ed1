"""What only the critic reads: every seat's arms, and how every seat really stands."""

import numpy as np

from sevens_env.backend import Array, Kernel
from sevens_env.bots.arm_codes import DISCARDED, MINE, ON_TABLE, PIPS, arm_code, pips_count
from sevens_env.bots.readers import run_costly
from sevens_env.cards import NUM_CARDS, SEVENS
from sevens_env.engine.batch import Engine
from sevens_env.engine.description import describe
from sevens_env.engine.observation.layout import ABSENT, layout, offsets_at
from sevens_env.engine.state import UNLIMITED, flags_at

FACTS = 6
"""For each seat. The first is whether it holds the Joker."""


def hidden(games: Engine, states: Array, seats: int) -> tuple[Array, Array]:
    """[N, 8, seats] arm codes and [N, FACTS * seats] facts, for the movers' privileged states.

    Seats count from the mover. Those beyond the table's have code 0 and no facts.
    """
    rules, code = games.rules, arm_code(games.rules)
    codes = np.zeros((len(states), len(code.arms), seats), np.int32)
    facts = np.zeros((len(states), FACTS, seats), np.float32)
    costs = PIPS / 7 if pips_count(rules) else np.ones(NUM_CARDS)
    table = describe(rules).words, layout(rules, True).words, *code, costs
    run_costly(_read, len(states), *table, states, codes, facts)
    return codes, facts.reshape(len(states), -1)


@Kernel
def _read(
    start: int,
    stop: int,
    flags: Array,
    offsets: Array,
    arms: Array,
    base: int,
    first_codes: Array,
    costs: Array,
    states: Array,
    codes: Array,
    facts: Array,
) -> None:
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in range(start, stop):
        state = states[i]
        for arm in range(len(arms)):
            weight, shared, dead, waits = 1, first_codes[arm], False, 0
            for card in arms[arm]:
                if state[at.table + card]:
                    shared += ON_TABLE * weight
                    weight *= base
                    continue
                # Both arms of a suit begin with a 7 that is still in a hand.
                cost = costs[card] / (2 if SEVENS >> card & 1 else 1)
                for seat in range(rules.players):
                    cell = NUM_CARDS * seat + card
                    if state[at.all_hands + cell]:
                        codes[i, arm, seat] += MINE * weight
                        facts[i, 3 if dead else 1, seat] += cost / (2 if dead else 5)
                        facts[i, 2, seat] += 0 if dead else cost * waits / 12
                    elif rules.discards and state[at.all_discards + cell]:
                        shared, dead = shared + DISCARDED * weight, True
                        facts[i, 3, seat] += cost / 2
                weight, waits = weight * base, waits + 1
            for seat in range(rules.players):
                codes[i, arm, seat] += shared
        for seat in range(rules.players):
            place = state[at.place + seat]
            if at.true_joker != ABSENT:
                facts[i, 0, seat] = state[at.true_joker + seat]
            if rules.pass_limit != UNLIMITED:
                left = rules.pass_limit - state[at.passes + seat]
                facts[i, 3, seat] = 0 if place else 2 / (1 + left)
                facts[i, 4, seat] = 2 - 4 * (place - 1) / (rules.players - 1) if place else 0
            elif rules.discards:
                facts[i, 4, seat] = facts[i, 3, seat] == 0
            else:
                facts[i, 3, seat] = (state[at.played + seat] - state[at.played]) / 2
                facts[i, 4, seat] = (state[at.hand_size + seat] - state[at.hand_size]) / 2
            facts[i, 5, seat] = place == 0
