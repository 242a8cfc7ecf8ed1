"""Which hidden cards the others' latest moves suggest, supposing that a network made them.

The rules prove little: a player who passes at will may hold anything. Yet most such passes are
forced, and a search that ignores this overrules a network that has learned it.
"""

import numpy as np

from sevens_env.backend import Array, Kernel, count, each, only, rule, some, where
from sevens_env.bots.network import NetworkAgent
from sevens_env.cards import PASS, SPECIAL
from sevens_env.engine.batch import Engine
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.chance import any_card, branch
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.rules.legal import PASSING
from sevens_env.engine.rules.step import USED_SPECIAL
from sevens_env.engine.state import Flags, Game, flags_at, game_at, player_at

_SURPRISE = 0.03
"""The least weight of a move, since the others need not play as the network does."""
_KEPT = -1


def plausibility(deals: Engine, network: NetworkAgent) -> Array:
    """[N] the chance that the network makes the others' last moves, where seat 0 is to move."""
    earlier, weights = deals.take(np.arange(len(deals))), np.ones(len(deals))
    actions = np.empty(len(deals), np.int64)
    for seat in reversed(range(1, deals.rules.players)):
        earlier.run(_take_back, seat, actions)
        masks = earlier.masks()
        chose = np.flatnonzero((actions != _KEPT) & (masks.sum(axis=1) > 1))
        if len(chose):
            chances = network.probabilities(earlier.observe()[chose], masks[chose])
            weights[chose] *= np.maximum(chances[np.arange(len(chose)), actions[chose]], _SURPRISE)
    return weights


@rule
def take_back(rules: Flags, game: Game, seat: int) -> int:
    """Undo a seat's last play, pass or discard, as nearly as can be told, and return it."""
    player, bits = player_at(game, seat), branch(game.key, -seat)
    card, passed = player.last_move & rules.cards, player.last_move == PASSING
    discard = where(player.last_move == USED_SPECIAL, any_card(player.discards, bits), 0)
    if rules.hand_size:
        drew = (card != 0) & (count(player.hand) == rules.hand_size)
        drawn = where(drew, any_card(player.hand, bits), 0)
        player.hand, game.stock = player.hand & ~drawn, game.stock | drawn
    player.hand |= card | discard
    player.discards &= ~discard
    player.played -= card != 0
    player.passes -= passed
    player.declined &= ~where(card == 0, game.playable, 0)
    player.last_move = 0
    game.table &= ~card
    game.playable, game.seat = playable_on(rules, game.table), seat
    game.pass_run = where(game.pass_run > 0, game.pass_run - 1, 0)
    return where(passed, PASS, lowest_index(card | discard) + SPECIAL * (discard != 0))


@Kernel
def _take_back(start: int, stop: int, flags: Array, rows: Array, seat: int, out: Array) -> None:
    rules = flags_at(flags, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        move = player_at(game, seat).last_move
        # A Joker move changed two hands, and a seat that is out may have moved long ago.
        undone = (move != 0) & (move <= USED_SPECIAL) & ((game.in_play >> seat) & 1 != 0)
        out[i] = _KEPT
        if some(undone):
            out[i] = take_back(rules, only(game, undone), seat)
