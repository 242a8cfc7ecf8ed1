"""Judging moves by the solver: a mistake is a move that throws away a result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import action_name
from sevens_env.analysis.records.format import GameRecord
from sevens_env.analysis.records.replaying import replay
from sevens_env.analysis.solver import RESULTS, Duel, action_values, duel_of, solvable, survey
from sevens_env.analysis.typed_positions import format_duel, parse_position
from sevens_env.backend import Array, rule
from sevens_env.cards import PASS
from sevens_env.engine.batch import Engine
from sevens_env.rules import Rules

_WIDEST_MARGIN = 64


@dataclass(frozen=True)
class Mistake:
    """A move that made the mover's result under perfect play worse."""

    duel: Duel
    """The position before it."""
    move: int
    """Its index among the game's actions."""
    seat: int
    action: int
    before: int
    after: int
    deal: int | None = None
    """In an arena, the deal's number."""

    @property
    def position(self) -> str:
        """The position before it, as ``sevens solve`` takes it."""
        return format_duel(self.duel)

    @cached_property
    def best(self) -> list[int]:
        """The actions that would have kept the result."""
        return np.flatnonzero(action_values(parse_position(self.position)) == self.before).tolist()

    @property
    def verdict(self) -> str:
        """For example, ``♠6 turns a win into a draw. Best: ♥8, pass.``"""
        return self.describe("bieqi")

    def describe(self, rules: Rules | str) -> str:
        """The `verdict`, with the names that these rules give the actions."""
        best = ", ".join(action_name(action, rules) for action in self.best)
        change = f"a {RESULTS[self.before]} into a {RESULTS[self.after]}"
        return f"{action_name(self.action, rules)} turns {change}. Best: {best}."

    @cached_property
    def gravity(self) -> int:
        """More for a graver mistake."""
        return int(gravity(self.duel, self.before - self.after))

    def to_dict(self) -> dict[str, Any]:
        """What an arena's JSON says of it."""
        keys = "position", "verdict", "deal", "move", "action", "best"
        return {key: getattr(self, key) for key in keys}


@rule
def gravity(duel: Duel, results_lost: int) -> int:
    """Above 0. It goes by the results lost, and then by the margin that the mover had."""
    return 2 * _WIDEST_MARGIN * results_lost + survey(duel)[0]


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
    first, *later, _ = replay(record)
    games = first.followed_by(later)
    judged, seats = judge(games, record.actions), games.seat.tolist()
    before, after = judged.before.tolist(), judged.after.tolist()
    return [
        Mistake(duel_of(games, m), m, seats[m], record.actions[m], before[m], after[m])
        for m in np.flatnonzero(judged.mistaken).tolist()
    ]
