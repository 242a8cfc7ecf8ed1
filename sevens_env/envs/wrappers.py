"""`ArmActions`: nine actions that never forfeit a game, for learners that cannot use a mask."""

import sys
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import NUM_ARM_ACTIONS, arm_masks
from sevens_env.envs.arm_translator import REPLACED, ArmTranslator, with_arm_masks


def ArmActions(env: Any) -> Any:
    """Give an environment nine actions that never forfeit: an arm (0 to 7), or the pass (8).

    It wraps a single environment, a Gymnasium vector environment or an SB3 ``VecEnv``. Arm ``2 *
    suit`` runs down from its 7, which it includes, and the next one up from the 8.

    - An arm's action plays that arm's next card.
    - In ``joker`` it makes the arm's Joker move, if that is legal. An arm never offers both.
    - In ``paiqi``, a player who must discard gives up their furthest card from the 7 on that arm.
      This is the one limit on what can be played: that arm's other cards cannot go first.
    - Any other choice becomes a legal move drawn uniformly, and sets ``info["replaced_action"]``.
      In an SB3 ``VecEnv`` the key is present only then. The environment's seed also seeds these
      draws.

    ``info["action_mask"]`` and ``action_masks()`` have nine entries, so MaskablePPO can use it too.
    Rules with ``wrap`` are refused.
    """
    if isinstance(env, gymnasium.Env):
        return SingleArmActions(env)
    if isinstance(env, VectorEnv):
        return VectorArmActions(env)
    # A VecEnv can only exist once SB3 is imported, and importing it takes seconds.
    sb3 = sys.modules.get("stable_baselines3.common.vec_env")
    if sb3 and isinstance(env, sb3.VecEnv):
        from sevens_env.envs.sb3_wrappers import VecArmActions

        return VecArmActions(env)
    raise TypeError(
        "ArmActions wraps an environment from gym.make, gym.make_vec or make_sb3_env,"
        f" not {env!r:.60}."
    )


class SingleArmActions(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """`ArmActions` for one game."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)
        self._arms = ArmTranslator(env.action_space, env.unwrapped)
        self.action_space = spaces.Discrete(NUM_ARM_ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset the game and, with a seed, the random moves."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._arms.seed(seed, self.unwrapped)
        self._arms.note(info["action_mask"])
        return observation, with_arm_masks(info) | {REPLACED: False}

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Make the move that the arm action stands for."""
        moves, replaced = self._arms.moves(action)
        observation, reward, terminated, truncated, info = self.env.step(int(moves[0]))
        self._arms.note(info["action_mask"])
        info = with_arm_masks(info) | {REPLACED: bool(replaced[0])}
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> Array:
        """[9] bool: the arm actions that would not be replaced."""
        return arm_masks(self._arms.masks)


class VectorArmActions(VectorWrapper):
    """`ArmActions` for a Gymnasium vector environment."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        super().__init__(env)
        self._arms = ArmTranslator(env.single_action_space, env.unwrapped)
        self.single_action_space = spaces.Discrete(NUM_ARM_ACTIONS)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._deals_next_step = env.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
        self._ignored = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset the games and, with a seed, the random moves."""
        observations, info = self.env.reset(seed=seed, options=options)
        self._arms.seed(seed, self.unwrapped)
        self._arms.note(info["action_mask"], info["_action_mask"])
        self._ignored &= ~info["_action_mask"]
        flags = {
            REPLACED: np.zeros_like(self._ignored),
            f"_{REPLACED}": info["_action_mask"].copy(),
        }
        return observations, with_arm_masks(info) | flags

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Make the moves that the arm actions stand for."""
        moves, replaced = self._arms.moves(actions)
        observations, rewards, terminated, truncated, info = self.env.step(moves)
        self._arms.note(info["action_mask"])
        flags = {REPLACED: replaced & ~self._ignored, f"_{REPLACED}": np.ones_like(replaced)}
        self._ignored = (terminated | truncated) & self._deals_next_step
        return observations, rewards, terminated, truncated, with_arm_masks(info) | flags

    def action_masks(self) -> Array:
        """[N, 9] bool: the arm actions that would not be replaced."""
        return arm_masks(self._arms.masks)
