"""`Rows`: how a batch of games is stored, copied and handed to kernels."""

import copy
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, Self, cast

import numpy as np

from sevens_env.backend import MAX_THREADS, Array, Kernel, bytes_of
from sevens_env.backend.outputs import Outputs
from sevens_env.engine.description import Description, describe
from sevens_env.engine.state import EVERY_ROW, Game, Player, game_at, player_at
from sevens_env.rules import Rules

# With fewer games than this, waking a thread costs more than it saves.
_GAMES_PER_THREAD = 1024
_UNKNOWN = -1


class Rows:
    """The part of `Engine` that the package's own layers use. Each game is one row of `rows`."""

    rules: Rules
    description: Description
    jit: bool
    threads: int
    _joined_late = False

    def _adopt(self, rows: Array) -> None:
        # A fused loop wants a game's words together; NumPy wants a field's.
        self.rows = np.asarray(rows, order="C" if self.jit else "F")
        self.num_games, self._flags, self.outputs = len(rows), self.description.words, Outputs()
        # 0 for a small batch, which runs the kernels that all rules have in common.
        self._threads = min(self.threads, self.num_games // _GAMES_PER_THREAD, MAX_THREADS)

    def run(self, kernel: Kernel, *arrays: Any) -> int:
        """Run ``kernel(start, stop, flags, rows, *arrays)`` over the batch."""
        if self._threads and self.jit:
            return kernel.share(self.num_games, self._threads, self._flags, self.rows, *arrays)
        # `Kernel.run`, less a call that one game would pay for several times a move.
        loop = kernel.fused if self.jit else kernel.numpy
        return loop(0, self.num_games, self._flags, self.rows, *arrays) or 0

    @property
    def shares_work(self) -> bool:
        """Whether `run` uses several threads."""
        return self.jit and self._threads > 1

    def __len__(self) -> int:
        return self.num_games

    def per_game(self, field: str) -> Array:
        """[N]: one field of `Game`."""
        return self.rows[:, Game.fields.index(field)].copy()

    def fields(self, index: int) -> tuple[Game, list[Player]]:
        """A copy of one game's fields, and of each seat's, as Python's integers."""
        words = iter(self.rows[index].tolist())
        game, *players = (
            cast(Any, SimpleNamespace(**dict(zip(kind.fields, words, strict=False))))
            for kind in (Game, *[Player] * self.rules.players)
        )
        return game, players

    def per_seat(self, field: str) -> Array:
        """[N, players]: one field of `Player`."""
        game = game_at(self.rows, EVERY_ROW)
        seats = range(self.rules.players)
        return np.stack([getattr(player_at(game, seat), field) for seat in seats], axis=1)

    def logs(self, indices: Array | slice = EVERY_ROW) -> Array:
        """[N, longest game] int8: `history` for many games. Past a game's end it is junk."""
        self._require_history()
        described = self.description
        return bytes_of(game_at(self.rows, indices), described.flags.log_at, described.longest_game)

    @property
    def past_is_lost(self) -> bool:
        """Whether any game has had moves that no history noted."""
        if self.description.history:
            return self._joined_late and bool((self.per_game("first") == _UNKNOWN).any())
        return bool(self._under_way().any())

    def _under_way(self) -> Array:
        # A game that was rebuilt from an observation has no hands as dealt.
        return np.asarray((self.per_game("moves") > 0) | ~self.per_seat("dealt").any(axis=1))

    def keep_history(self) -> None:
        """Keep a history of each game that has had no move yet, and of all later deals."""
        if not self.description.history:
            self.description, self._joined_late = describe(self.rules, True), True
            more = self.description.row_width - self.rows.shape[1]
            self._adopt(np.pad(self.rows, [(0, 0), (0, more)]))
            game_at(self.rows, np.flatnonzero(self._under_way())).first = _UNKNOWN

    def _require_history(self) -> None:
        if not self.description.history:
            raise ValueError("This engine keeps no actions. Build it with history=True.")
        if self.past_is_lost:
            raise ValueError("This engine began to keep a history while a game was under way.")

    def copy_games(self, source: Self, indices: Array) -> None:
        """Make these games what they are in another engine of the same rules."""
        self.rows[indices] = source.rows[indices, : self.rows.shape[1]]

    def followed_by(self, others: Sequence[Self]) -> Self:
        """An independent engine of these games and then those of others like it."""
        return self.with_rows(np.concatenate([games.rows for games in (self, *others)]))

    def with_rows(self, rows: Array) -> Self:
        """An engine like this one that owns these rows of state."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        other._adopt(rows)
        return other

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Ray and joblib hand over large arrays read-only, and a kernel would write regardless.
        vars(self).update(state, rows=np.require(state["rows"], requirements="W"))

    def __copy__(self) -> Self:
        return self.with_rows(copy.copy(self.rows))
