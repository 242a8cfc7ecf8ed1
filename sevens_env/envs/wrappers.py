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
from sevens_env.bots.arm_actions import NUM_ARM_ACTIONS, UNPLAYABLE, arm_masks, moves_for
from sevens_env.cards import PASS, SPECIAL

REPLACED = "replaced_action"
"""The key in ``info`` that is true where a random legal move was made for the learner."""


def ArmActions(env: Any) -> Any:
    """Wrap a single, vector or SB3 environment, so that it takes an arm (0 to 7) or the pass (8).

    Arm ``2 * suit`` runs down from its 7, which it includes, and the next one up. A choice that
    is not legal becomes a random legal move, and sets ``info["replaced_action"]``.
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


class ArmTranslator:
    """Turns arm actions into moves. `masks` is kept at the games' ordinary masks."""

    def __init__(self, action_space: spaces.Space[Any]) -> None:
        if getattr(action_space, "n", None) not in (SPECIAL, SPECIAL + PASS):
            raise ValueError(
                f"ArmActions needs a Sevens game's own {SPECIAL} or {SPECIAL + PASS} actions,"
                f" not {action_space}."
            )
        self._rng = np.random.default_rng()
        self._masks: Array | None = None

    def seed(self, seed: Any) -> None:
        """Restart the random moves, if `reset` was given a seed or a list with one."""
        if given := [int(one) for one in np.ravel(seed) if one is not None]:
            # A key of its own, so that a learner's generator with the same seed is unrelated.
            self._rng = np.random.default_rng(np.random.SeedSequence(given, spawn_key=[PASS]))

    @property
    def masks(self) -> Array:
        """[N, A] bool, or [A] for a single environment."""
        if self._masks is None:
            raise gymnasium.error.ResetNeeded("There is no game in play: call reset() first.")
        return self._masks

    def note(self, masks: Array, present: Array | None = None) -> None:
        """Keep new masks for every game, or for those that are `present`."""
        if present is not None and not present.all():
            masks = np.where(present[:, None], masks, self.masks)
        self._masks = masks.astype(np.bool_)

    def moves(self, actions: Any) -> tuple[Array, Array]:
        """[N] the moves to make, and [N] whether each is a random one."""
        chosen, shape = np.asarray(actions), self.masks.shape[:-1]
        if chosen.dtype.kind not in "iu":
            raise TypeError(f"Arm actions must be integers, not {chosen.dtype}.")
        if chosen.shape != shape:
            raise ValueError(f"Arm actions must have shape {shape}, not {chosen.shape}.")
        chosen, masks = chosen.reshape(-1), self.masks.reshape(chosen.size, -1)
        if (outside := chosen[(chosen < 0) | (chosen >= NUM_ARM_ACTIONS)]).size:
            raise ValueError(
                f"Action {outside[0]} is outside the range of arm actions: 0 to 7 for the arms,"
                " and 8 for the pass."
            )
        moves = moves_for(chosen, masks)
        replaced = moves == UNPLAYABLE
        if count := np.count_nonzero(replaced):
            games, legal = np.divmod(np.flatnonzero(masks[replaced]), masks.shape[1])
            choices = np.bincount(games)
            moves[replaced] = legal[
                choices.cumsum() - 1 - (self._rng.random(count) * choices).astype(int)
            ]
        return moves, replaced


def with_arm_masks(info: dict[str, Any]) -> dict[str, Any]:
    """The info, with masks of arm actions in place of the ordinary ones."""
    info = dict(info)
    if "action_mask" in info:
        info["action_mask"] = arm_masks(info["action_mask"]).view(np.int8)
    if "final_info" in info:
        info["final_info"] = with_arm_masks(info["final_info"])
    return info


class SingleArmActions(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """`ArmActions` for one game."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)
        self._arms = ArmTranslator(env.action_space)
        self.action_space = spaces.Discrete(NUM_ARM_ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset the game and, with a seed, the random moves."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._arms.seed(seed)
        self._arms.note(info["action_mask"])
        return observation, with_arm_masks(info)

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
        self._arms = ArmTranslator(env.single_action_space)
        self.single_action_space = spaces.Discrete(NUM_ARM_ACTIONS)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._deals_next_step = env.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
        self._ignored = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset the games and, with a seed, the random moves."""
        observations, info = self.env.reset(seed=seed, options=options)
        self._arms.seed(seed)
        self._arms.note(info["action_mask"], info["_action_mask"])
        self._ignored &= ~info["_action_mask"]
        return observations, with_arm_masks(info)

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
