"""`OneGameEnv`: what the environments that hold a single game share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.engine.observation.layout import PLAIN
from sevens_env.envs.base import BaseEnv, starts
from sevens_env.envs.common import checked_action
from sevens_env.play.lineups import Lineup
from sevens_env.play.turns import DEAL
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
        # The same cells each time, so that a caller's copies are the only new arrays.
        self.seating.seen = np.zeros((1, self.layout.size), np.int8)
        self.seating.masks = np.zeros((1, self._num_actions), np.int8)
        self._is_plain = self.layout.kind == PLAIN
        self._view_cells()

    def _view_cells(self) -> None:
        self._cells, self._mask = self.seating.seen[0], self.seating.masks[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._view_cells()  # a pickle makes copies of views

    def _deal(self, seed: int | None, options: dict[str, Any] | None) -> None:
        restart = self._seed_for(seed)
        if restart is None and not options:
            self._over = self.seating.play_one(DEAL)
        else:
            self.seating.reset(seed=restart, **starts(options))
            self._note_reset(seed)
            self._over = bool(self.seating.done[0])
        if self.render_mode == "human":
            self.render()

    def _shown(self, seat: int) -> Array:
        """The observation of the seat that is to move or, once the game is over, the learner."""
        if not self._is_plain:
            self.seating.completed(self.seating.seen, seat)
        return self._cells.astype(self.dtype)  # type: ignore[no-any-return]

    def _state(self, viewer: int) -> Array:
        return self._in_dtype(self.seating.state(viewer))[0]  # type: ignore[no-any-return]

    def _play(self, action: Any) -> None:
        """Make the mover's move, and let the bots answer."""
        if type(action) not in _INTEGERS or not 0 <= action < self._num_actions:
            action = checked_action(action, self.rules)
        # A move that the mask allows needs no more checking.
        if self._mask.item(action) and not self._over:
            self._over = self.seating.play_one(action)
        else:
            self.seating.step([action], self._illegal.forfeit)
            self._over = bool(self.seating.done[0])
        if self.render_mode == "human":
            self.render()

    def _results(self, seat: int) -> dict[str, Any]:
        """How the episode ended for a seat."""
        results = self.seating.results_of_one(seat)
        if results["illegal_action"]:
            self._illegal.warn_once()
        return results

    def _record(self) -> None:
        self.seating.record(_ONLY_GAME)
        self.seating.flush()
