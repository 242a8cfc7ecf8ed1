"""What the forms of `ArmActions` share: from arm actions to moves, and from masks to theirs."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import (
    NUM_ARM_ACTIONS,
    UNPLAYABLE,
    arm_masks,
    moves_for,
    require_arm_actions,
)
from sevens_env.cards import PASS, SPECIAL
from sevens_env.envs.seeding import ASSIGNED, Seeded, drawn_seed

REPLACED = "replaced_action"
"""The key in ``info`` that is true where a random legal move was made for the learner."""


class ArmTranslator:
    """Turns arm actions into moves. `masks` is kept at the games' ordinary masks."""

    def __init__(self, action_space: spaces.Space[Any], games: Any) -> None:
        if getattr(action_space, "n", None) not in (SPECIAL, SPECIAL + PASS):
            raise ValueError(
                f"ArmActions needs a Sevens game's own {SPECIAL} or {SPECIAL + PASS} actions,"
                f" not {action_space}."
            )
        # A vector environment that is made of single ones has to ask them.
        for rules in [games.rules] if hasattr(games, "rules") else games.get_attr("rules"):
            require_arm_actions(rules)
        self._rng = np.random.default_rng()
        self._masks: Array | None = None

    def seed(self, seed: Any, games: Any) -> None:
        """After `games` were reset with this seed or list: restart the random moves if they did."""
        if seed is None and isinstance(games, Seeded):
            if games.np_random_seed == ASSIGNED:
                seed = drawn_seed(games.np_random)
            elif self._masks is None:
                seed = games.np_random_seed
        given = [int(one) for one in np.array(seed, object).flat if one is not None]
        if given or self._masks is None:
            # A key of its own, so that a learner's generator with the same seed is unrelated.
            sequence = np.random.SeedSequence(given or None, spawn_key=[PASS])
            self._rng = np.random.default_rng(sequence)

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
