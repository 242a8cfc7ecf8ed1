"""Judging moves by the solver: a mistake is a move that throws away a result."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import action_name
from sevens_env.analysis.records.format import GameRecord
from sevens_env.analysis.records.replaying import replay
from sevens_env.analysis.solver import RESULTS, action_values, solvable
from sevens_env.backend import Array
from sevens_env.cards import PASS
from sevens_env.engine.batch import Engine
from sevens_env.rules import Rules


class Mistake(NamedTuple):
    """A move that made the mover's result under perfect play worse."""

    move: int
    """Its index among the game's actions."""
    seat: int
    action: int
    before: int
    after: int
    best: list[int]
    """The actions that would have kept the result."""

    def describe(self, rules: Rules) -> str:
        """For example, ``♠6 turns a win into a draw. Best: ♥8, pass.``"""
        best = ", ".join(action_name(action, rules) for action in self.best)
        change = f"a {RESULTS[self.before]} into a {RESULTS[self.after]}"
        return f"{action_name(self.action, rules)} turns {change}. Best: {best}."


class Judgement(NamedTuple):
    """One move in each of N games."""

    before: Array
    """[N] the mover's result under perfect play."""
    after: Array
    """[N] the same, once they have made the move."""
    best: Array
    """[N, A] bool: the actions that keep the result."""

    @property
    def mistaken(self) -> Array:
        """[N] whether the move throws away a result."""
        return np.asarray(self.after < self.before)


def judge(games: Engine, actions: ArrayLike) -> Judgement:
    """Judge the actions that ``games.step`` is about to get. A finished game has no mistake."""
    values = action_values(games)
    moves = np.where(games.done, PASS, games.checked_moves(actions))
    before, after = values.max(axis=1), values[np.arange(games.num_games), moves]
    return Judgement(before.astype(np.int64), after.astype(np.int64), values == before[:, None])


def find_mistakes(record: GameRecord) -> list[Mistake]:
    """A game's mistakes in order. Where the solver does not apply, none are known."""
    if not solvable(record.rules) or not record.actions:
        return []
    *positions, end = replay(record)
    games = end.with_rows(np.concatenate([position.rows for position in positions]))
    judged, seats = judge(games, record.actions), games.seat.tolist()
    before, after = judged.before.tolist(), judged.after.tolist()
    return [
        Mistake(m, seats[m], record.actions[m], before[m], after[m], np.flatnonzero(best).tolist())
        for m, best in enumerate(judged.best)
        if after[m] < before[m]
    ]
