"""`OneGameEnv`: what the environments that hold a single game share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.engine import kernels
from sevens_env.envs.base import BaseEnv, starts
from sevens_env.envs.common import checked_action
from sevens_env.play.lineups import Lineup
from sevens_env.play.turns import DEAL, NOBODY
from sevens_env.rules import Rules

_INTEGERS = (int, np.int64)
_ONLY_GAME = np.array([0])


class OneGameEnv(BaseEnv):
    """Deals and moves, and keeps the mover's mask. For one game, every call saved here counts."""

    def __init__(
        self, game: Rules | str, lineups: Callable[[Rules], list[Lineup]], /, **arguments: Any
    ) -> None:
        super().__init__(game, 1, lineups, **arguments)
        self._num_actions, self._over = self.rules.num_actions, True
        self._move, self._masks = np.zeros(1, np.int64), np.zeros((1, self._num_actions), np.int8)
        self._cells = np.zeros((1, self.layout.size), np.int8)
        self._engine_shows_all = self.layout.size == self.games.observation_size

    def _deal(self, seed: int | None, options: dict[str, Any] | None) -> None:
        restart = self._seed_for(seed)
        if restart is None and not options:
            self._move[0] = DEAL
            self.seating.play(self._move)
        else:
            self.seating.reset(seed=restart, **starts(options))
            self._note_reset(seed)
        self._note_turn()

    def _observation(self, viewer: int) -> Array:
        if self._engine_shows_all:
            # Into the same cells each time, so that the cast makes the only new array.
            cells = self._cells
            self.seating.games.run(kernels.observe, self.layout.words, viewer, cells)
        else:
            cells = self.seating.observe(viewer)
        return cells[0].astype(self.dtype)  # type: ignore[no-any-return]

    def _state(self, viewer: int) -> Array:
        return self._in_dtype(self.seating.state(viewer))[0]  # type: ignore[no-any-return]

    def _play(self, action: Any) -> None:
        """Make the mover's move, and let the bots answer."""
        if type(action) not in _INTEGERS or not 0 <= action < self._num_actions:
            action = checked_action(action, self.rules)
        # A move that the mask allows needs no more checking.
        if self._masks.item(action) and not self._over:
            self._move[0] = action
            self.seating.play(self._move)
        else:
            self.seating.step([action], self._illegal.forfeit)
        self._note_turn()

    def _note_turn(self) -> None:
        seating = self.seating
        seating.games.run(kernels.masks, self._masks)
        self._over = seating.next_up.item() == NOBODY
        if self.render_mode == "human":
            self.render()

    def _results(self, seat: int) -> dict[str, Any]:
        """How the episode ended for a seat."""
        arrays = self.seating.results(_ONLY_GAME, np.array([seat]))
        results = {key: value.item() for key, value in arrays.items()}
        if results["illegal_action"]:
            self._illegal.warn_once()
        return results

    def _record(self) -> None:
        self.seating.record(_ONLY_GAME)
        self.seating.flush()
