"""One game as a Gymnasium environment: the learner has a seat, and agents have the others."""

from typing import Any

import gymnasium
from gymnasium import spaces

from sevens_env.backend import Array
from sevens_env.bots.loading import AgentSpec
from sevens_env.engine import kernels
from sevens_env.envs.common import observation_box
from sevens_env.envs.one_game import OneGameEnv
from sevens_env.envs.opponents import DEFAULT_OPPONENT, opponent_lineups
from sevens_env.envs.rendering.renderer import RENDER_METADATA
from sevens_env.rules import Rules


class SevensEnv(OneGameEnv, gymnasium.Env[Array, int]):
    """What ``gym.make`` builds: any of the games, or the match, for one learner.

    Args:
        game: A game's name, `Rules`, or "match".
        opponent: One agent for all other seats, a list in turn order from the learner, or
            ``{agent: weight}`` to draw from at each deal.
        seat: The learner's seat. ``None`` draws it at each deal.
        dtype: Floats, because SB3 stores what its wrappers make of an observation in this type.
        arguments: Those of `BaseEnv`, among them the game's options, such as ``players=3``.
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        game: Rules | str = "bieqi",
        *,
        opponent: AgentSpec = DEFAULT_OPPONENT,
        seat: int | None = None,
        dtype: Any = "float32",
        **arguments: Any,
    ) -> None:
        super().__init__(
            game, lambda rules: opponent_lineups(opponent, rules, seat), dtype=dtype, **arguments
        )
        self._fixed_seat = seat
        self.observation_space = observation_box(self.layout, self.dtype)
        self.action_space = spaces.Discrete(self.rules.num_actions)  # type: ignore[assignment]
        self._needs_reset = True

    def set_opponent(self, opponent: AgentSpec) -> None:
        """Play against this opponent, list or pool from the next deal on."""
        self.seating.set_lineups(opponent_lineups(opponent, self.rules, self._fixed_seat))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal, or take the options' "deal" or "position", and play up to the learner's turn.

        If the other seats end the game before that turn, the mask offers only the pass, and that
        step delivers the result. No deal is dropped.
        """
        self._deal(seed, options)
        self.seat, opponent = self.seating.learner_and_lineup(0)
        self._facts = {"seat": self.seat, "opponent": opponent, **self._no_results}
        self._needs_reset = False
        return self._shown(self.seat), {**self._facts, "action_mask": self._mask.copy()}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Make the learner's move, and play up to its next turn or the end of the game."""
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("There is no game in play: call reset() first.")
        self._play(action)
        observation, info = self._shown(self.seat), self._facts.copy()
        info["action_mask"] = self._mask.copy()
        if not self._over:
            return observation, 0.0, False, False, info
        self._needs_reset = True
        self._record()
        info |= self._results(self.seat)
        return observation, self.seating.rewards.item(), True, False, info

    def action_masks(self) -> Array:
        """[A] bool: the learner's legal actions."""
        return self.games.masks()[0]  # type: ignore[no-any-return]

    def state(self) -> Array:
        """For a privileged critic: the learner's observation, followed by every hidden card."""
        return self._state(kernels.LEARNER)
