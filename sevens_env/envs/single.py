"""One game as a Gymnasium environment: the learner has a seat, and agents have the others."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from sevens_env.bots.loading import AgentSpec
from sevens_env.bots.seating import Seating
from sevens_env.bots.turns import NOBODY
from sevens_env.engine import kernels
from sevens_env.engine.batch import Engine
from sevens_env.engine.primitives import Array
from sevens_env.engine.state import game_at, player_at
from sevens_env.envs.common import IllegalActions, checked_action, observation_box
from sevens_env.envs.opponents import DEFAULT_OPPONENT, opponent_lineups
from sevens_env.rules import Rules, as_rules


class SevensEnv(gymnasium.Env[Array, int]):
    """Any of the games, for one learner.

    Args:
        game: A game's name, or `Rules`.
        opponent: One agent for all other seats, a list in turn order from the learner, or
            ``{agent: weight}`` to draw from at each deal.
        seat: The learner's seat. ``None`` draws it at each deal.
        illegal: "forfeit" ends the game with -1, and "raise" raises.
        options: The game's options, such as ``players=3``.
    """

    def __init__(
        self,
        game: Rules | str = "bieqi",
        *,
        opponent: AgentSpec = DEFAULT_OPPONENT,
        seat: int | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        jit: bool = True,
        **options: Any,
    ) -> None:
        self.rules = as_rules(game, **options)
        self.render_mode = render_mode
        self._fixed_seat, self._illegal = seat, IllegalActions(illegal)
        self.games = Engine(self.rules, jit=jit)
        self.seating = Seating(self.games, opponent_lineups(opponent, self.rules, seat))
        self.observation_space = observation_box(self.games.layout)
        self.action_space = spaces.Discrete(self.rules.num_actions)  # type: ignore[assignment]
        self._needs_reset = True

    def set_opponent(self, opponent: AgentSpec) -> None:
        """Play against this opponent, list or pool from the next deal on."""
        self.seating.set_lineups(opponent_lineups(opponent, self.rules, self._fixed_seat))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal, at random or as ``options["deal"]`` says, and play up to the learner's turn."""
        deal = (options or {}).get("deal")
        self.seating.reset(deals=None if deal is None else [deal], seed=seed)
        super().reset(seed=None if seed is None else int(seed))
        game = game_at(self.games.rows, 0)
        self.seat, self._opponent = int(game.learner), self.seating.lineups[game.lineup].name
        self._needs_reset = False
        return self.games.view_of(kernels.LEARNER)[0], self._info()

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Make the learner's move, and play up to its next turn or the end of the game."""
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("There is no game in play: call reset() first.")
        self.seating.step(np.array([checked_action(action, self.rules)]), self._illegal.forfeit)
        observation, info = self.games.view_of(kernels.LEARNER)[0], self._info()
        if self.seating.next_up[0] != NOBODY:
            return observation, 0.0, False, False, info
        self._needs_reset = True
        game = game_at(self.games.rows, 0)
        info["place"] = int(player_at(game, self.seat).place)
        info["illegal_action"] = bool(game.forfeited)
        if info["illegal_action"]:
            self._illegal.warn_once()
        return observation, float(self.seating.rewards[0]), True, False, info

    def _info(self) -> dict[str, Any]:
        mask = self.action_masks().view(np.int8)
        return {"action_mask": mask, "seat": self.seat, "opponent": self._opponent}

    def action_masks(self) -> Array:
        """[A] bool: the learner's legal actions."""
        return self.games.masks()[0]  # type: ignore[no-any-return]

    def state(self) -> Array:
        """For a privileged critic: the learner's observation, followed by every hidden card."""
        return self.games.view_of(kernels.LEARNER, privileged=True)[0]  # type: ignore[no-any-return]
