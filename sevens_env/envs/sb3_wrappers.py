"""`ArmActions` for Stable-Baselines3's vector environments."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import NUM_ARM_ACTIONS, arm_masks
from sevens_env.envs.sb3 import SevensVecEnv
from sevens_env.envs.wrappers import REPLACED, ArmTranslator, with_arm_masks


class VecArmActions(VecEnvWrapper):
    """Only the info of a game whose action was replaced has the flag."""

    def __init__(self, venv: VecEnv) -> None:
        self._arms = ArmTranslator(venv.action_space)
        super().__init__(venv, action_space=spaces.Discrete(NUM_ARM_ACTIONS))

    def reset(self) -> Any:
        """Deal every game. A seed for the deals also seeds the random moves."""
        # Read here, since the games may have been seeded before they were wrapped.
        games = self.venv.unwrapped
        self._arms.seed(games._next_seed if isinstance(games, SevensVecEnv) else games._seeds)
        observations = self.venv.reset()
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

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call the games' method. MaskablePPO asks for its masks this way."""
        result = self.venv.env_method(method_name, *args, indices=indices, **kwargs)
        return arm_masks(np.asarray(result)) if method_name == "action_masks" else result
