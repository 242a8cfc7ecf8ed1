"""`ArmActions` for Stable-Baselines3's vector environments."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import NUM_ARM_ACTIONS, arm_masks
from sevens_env.envs.arm_translator import REPLACED, ArmTranslator, with_arm_masks
from sevens_env.envs.sb3 import SevensVecEnv, call_for_one


class VecArmActions(VecEnvWrapper):
    """Only the info of a game whose action was replaced has the flag."""

    def __init__(self, venv: VecEnv) -> None:
        self._arms = ArmTranslator(venv.action_space, venv.unwrapped)
        super().__init__(venv, action_space=spaces.Discrete(NUM_ARM_ACTIONS))

    def reset(self) -> Any:
        """Deal every game. A seed for the deals also seeds the random moves."""
        # Read here, since the games may have been seeded before they were wrapped.
        games = self.venv.unwrapped
        ours = isinstance(games, SevensVecEnv)
        seed = games._next_seed if ours else games._seeds  # type: ignore[attr-defined]
        observations = self.venv.reset()
        self._arms.seed(seed, getattr(games, "envs", None))
        self._note_masks()
        return observations

    def step_async(self, actions: Array) -> None:
        """Start the moves that the arm actions stand for."""
        moves, self._replaced = self._arms.moves(actions)
        self.venv.step_async(moves)

    def step_wait(self) -> VecEnvStepReturn:
        """Finish the step."""
        observations, rewards, dones, infos = self.venv.step_wait()
        self._note_masks()
        # Our own VecEnv keeps masks out of its infos; one made of single environments does not.
        infos = list(map(with_arm_masks, infos) if "action_mask" in infos[0] else infos)
        for index in np.flatnonzero(self._replaced).tolist():
            infos[index] = {**infos[index], REPLACED: True}
        return observations, rewards, dones, infos

    def _note_masks(self) -> None:
        self._arms.note(np.asarray(self.venv.env_method("action_masks")))

    def action_masks(self) -> Array:
        """[N, 9] bool: the arm actions that would not be replaced."""
        return arm_masks(self._arms.masks)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The games' attribute, or the wrapper's where it concerns actions."""
        chosen = self._get_indices(indices)
        if attr_name == "action_space":
            return [self.action_space for _ in chosen]
        if attr_name == "action_masks":
            return [partial(call_for_one, self, attr_name, index) for index in chosen]
        return self.venv.get_attr(attr_name, indices)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call the games' method. MaskablePPO asks for its masks this way."""
        if method_name == "get_wrapper_attr":
            return self.get_attr(*args, *kwargs.values(), indices=indices)  # type: ignore[misc]
        if method_name in ("reset", "step"):
            raise ValueError(f"Under ArmActions, call {method_name}() on the VecEnv itself.")
        result = self.venv.env_method(method_name, *args, indices=indices, **kwargs)
        return arm_masks(np.asarray(result)) if method_name == "action_masks" else result

    def __getstate__(self) -> dict[str, Any]:
        # SB3 keeps the members of a wrapper's class, which cannot be pickled.
        return vars(self) | {"class_attributes": dict.fromkeys(self.class_attributes)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
