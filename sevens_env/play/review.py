"""What can only be counted move by move: finished games are played again from their logs."""

from typing import NamedTuple

import numpy as np

from sevens_env.analysis.mistakes import Mistake, gravity
from sevens_env.analysis.solver import Duel, duel_in, move_value, solvable, value
from sevens_env.backend import Array, Kernel
from sevens_env.cards import PASS
from sevens_env.engine.batch import Engine
from sevens_env.engine.description import describe
from sevens_env.engine.rules.dealing import begin
from sevens_env.engine.rules.legal import legal_moves
from sevens_env.engine.rules.step import step
from sevens_env.engine.state import flags_at, game_at

_MOVES, _VOLUNTARY_PASSES, _MISTAKES, _GRAVITY, _GRAVEST = range(5)
_FACTS_OF_A_MISTAKE = 7


class Review(NamedTuple):
    """Each count is [N, players]."""

    moves: Array
    voluntary_passes: Array
    """Passes made while holding a card that could be played."""
    mistakes: Array
    """Moves that threw away a result. Without a solver there are none."""
    gravity: Array
    """Of the seat's worst mistake, or else 0."""
    gravest: Array

    def worst_mistakes(self, seat: int, deals: range, most: int) -> list[Mistake]:
        """A seat's gravest mistakes, at most one a game. The games are of these deals."""
        (erred,) = self.gravity[:, seat].nonzero()
        found = []
        for index in erred[np.argsort(-self.gravity[erred, seat], kind="stable")[:most]].tolist():
            *duel, move, action, before, after = self.gravest[index, seat].tolist()
            found.append(Mistake(Duel(*duel), move, seat, action, before, after, deals[index]))
        return found


@Kernel.one_by_one
def _review(
    start: int, stop: int, flags: Array, rows: Array, logs: Array, judged: bool, out: Array
) -> None:
    rules = flags_at(flags, 0)
    for i in range(start, stop):
        game = game_at(rows, i)
        moves = game.moves
        begin(rules, game)
        result = value(duel_in(game)) if judged else 0
        for move in range(moves):
            counts, action = out[i, game.seat], int(logs[i, move]) + 0
            counts[_MOVES] += 1
            if action == PASS and legal_moves(rules, game).plain & rules.cards:
                counts[_VOLUNTARY_PASSES] += 1
            if judged:
                duel = duel_in(game)
                left = move_value(duel, (1 << action) & rules.cards)
                if left < result:
                    counts[_MISTAKES] += 1
                    if gravity(duel, result - left) > counts[_GRAVITY]:
                        counts[_GRAVITY] = gravity(duel, result - left)
                        facts = duel.mine, duel.theirs, duel.pass_run, move, action, result, left
                        for at in range(_FACTS_OF_A_MISTAKE):
                            counts[_GRAVEST + at] = facts[at]
                result = -left
            step(rules, game, action)


def review(finished: Engine) -> Review:
    """Go through games that were played with ``history=True``, from their deals."""
    rules, judged = finished.rules, solvable(finished.rules)
    described = describe(rules)
    rows = finished.rows[:, : described.row_width].copy()
    out = np.zeros((len(rows), rules.players, _GRAVEST + _FACTS_OF_A_MISTAKE * judged), np.int64)
    _review.fused(
        0, len(rows), described.words, rows, np.ascontiguousarray(finished.logs()), judged, out
    )
    return Review._make([*out.transpose(2, 0, 1)[:_GRAVEST], out[..., _GRAVEST:]])
