"""`OneGameEnv`: what the environments that hold a single game share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.engine import kernels
from sevens_env.envs.base import TableEnv, starts
from sevens_env.envs.common import checked_action
from sevens_env.play.seating import Lineup
from sevens_env.play.turns import DEAL, NOBODY
from sevens_env.rules import Rules

_INTEGERS = (int, np.int64)
_ONLY_GAME = np.array([0])


class OneGameEnv(TableEnv):
    """Deals and moves, and keeps the mover's mask. For one game, every call saved here counts."""

    def __init__(
        self, game: Rules | str, lineups: Callable[[Rules], list[Lineup]], /, **arguments: Any
    ) -> None:
        super().__init__(game, 1, lineups, **arguments)
        self._num_actions, self._over = self.rules.num_actions, True
        self._move, self._masks = np.zeros(1, np.int64), np.zeros((1, self._num_actions), np.int8)

    def _deal(self, seed: int | None, options: dict[str, Any] | None) -> None:
        if seed is None and not options:
            self._move[0] = DEAL
            self.seating.play(self._move)
        else:
            self.seating.reset(seed=seed, **starts(options))
        self._note_turn()

    def _play(self, action: Any) -> None:
        """Make the mover's move, and let the bots answer."""
        if type(action) not in _INTEGERS or not 0 <= action < self._num_actions:
            action = checked_action(action, self.rules)
        # A move that the mask allows needs no more vetting.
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
