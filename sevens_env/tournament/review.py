"""What can only be counted move by move: finished games are played again from their logs."""

from typing import NamedTuple

import numpy as np

from sevens_env.analysis.solver import duel_in, move_value, solvable, survey, value
from sevens_env.backend import Array, Kernel, each
from sevens_env.cards import DECK, PASS
from sevens_env.engine.batch import Engine
from sevens_env.engine.rules.legal import legal_moves
from sevens_env.engine.rules.step import step
from sevens_env.engine.state import flag_words, flags_at, game_at, row_width

_MOVES, _VOLUNTARY_PASSES, _MISTAKES, _GRAVITY, _GRAVEST_MOVE = range(5)
_WIDEST_MARGIN = 64


class Review(NamedTuple):
    """Each field is [N, players]."""

    moves: Array
    voluntary_passes: Array
    """Passes made while holding a card that could be played."""
    mistakes: Array
    """Moves that threw away a result. Without a solver there are none."""
    gravity: Array
    """Of the seat's worst mistake: by the results lost, then by the margin that it had. Else 0."""
    gravest_move: Array


# This only ever runs fused, one game at a time, so it may branch on the game's data.
@Kernel
def _review(
    start: int, stop: int, flags: Array, rows: Array, logs: Array, judged: bool, out: Array
) -> None:
    rules = flags_at(flags, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        result = value(duel_in(game)) if judged else 0
        while game.in_play:
            seat, action = game.seat, logs[i, game.moves] + 0  # from a byte to an int64
            out[i, seat, _MOVES] += 1
            if action == PASS and legal_moves(rules, game).plain & DECK:
                out[i, seat, _VOLUNTARY_PASSES] += 1
            if judged:
                duel = duel_in(game)
                left = move_value(duel, (1 << action) & DECK)
                if left < result:
                    out[i, seat, _MISTAKES] += 1
                    gravity = 2 * _WIDEST_MARGIN * (result - left) + survey(duel)[0]
                    if gravity > out[i, seat, _GRAVITY]:
                        out[i, seat, _GRAVITY], out[i, seat, _GRAVEST_MOVE] = gravity, game.moves
                result = -left
            step(rules, game, action)


def review(dealt: Engine, finished: Engine) -> Review:
    """Go through games that were played with ``history=True``, from their deals."""
    rules, width = dealt.rules, row_width(dealt.rules)
    logs = finished.rows[:, width:].astype("<i8", order="C").view(np.int8)
    rows = dealt.rows[:, :width].copy()
    out = np.zeros((len(dealt), rules.players, len(Review._fields)), np.int32)
    _review.fused(0, len(dealt), flag_words(rules), rows, logs, solvable(rules), out)
    return Review(*out.transpose(2, 0, 1))
