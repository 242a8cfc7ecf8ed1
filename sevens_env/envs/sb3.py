"""The vector environment as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from sevens_env.backend import Array
from sevens_env.envs.vector import Endings, SevensVectorEnv
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("train", "stable_baselines3")

from stable_baselines3.common.vec_env.base_vec_env import (  # noqa: E402
    VecEnv,
    VecEnvIndices,
    VecEnvStepReturn,
)

_ROW_BY_ROW = ("action_masks", "observe", "state")


class SevensVecEnv(VecEnv):
    """SB3's view of a `SevensVectorEnv` that deals a game again in the step in which it ends.

    A game's info is empty until then. Attributes and methods belong to the whole batch.
    """

    def __init__(self, envs: SevensVectorEnv) -> None:
        self.envs, self.rules = envs, envs.rules
        self._next_seed: int | None = None
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next `reset`. Unlike ``seed + i``, this shares no deal with the next seed."""
        self._next_seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Array:
        """Deal every game: at random, or as a "deal" or "position" given to `set_options` says."""
        starts = {
            f"{key}s": [options[key] for options in self._options if key in options] or None
            for key in ("deal", "position")
        }
        observations, _ = self.envs.reset(seed=self._next_seed, options=starts)
        self._next_seed = None
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Step every game."""
        rewards, dones, endings = self.envs.play(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in repeat(None, self.num_envs)]
        if endings:
            for index, info in zip(endings.indices.tolist(), _last_infos(endings), strict=True):
                infos[index] = info
        return self.envs.observe(), rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Array:
        """[N, A] bool: each learner's legal actions."""
        return self.envs.action_masks()

    def state(self) -> Array:
        """[N, S] for a privileged critic."""
        return self.envs.state()

    def set_opponent(self, opponent: Any) -> None:
        """Play against this opponent, list or pool from each game's next deal on."""
        self.envs.set_opponent(opponent)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call a method once for the batch, and give each game its row or the whole result."""
        if method_name not in _ROW_BY_ROW:
            self._require_whole_batch(indices)
        result = getattr(self.envs, method_name)(*args, **kwargs)
        if not isinstance(result, np.ndarray):
            return [result for _ in self._get_indices(indices)]
        return result if indices is None else result[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The batch's attribute, once for each game."""
        value = getattr(self.envs, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set the batch's attribute."""
        self._require_whole_batch(indices)
        setattr(self.envs, attr_name, value)

    def _require_whole_batch(self, indices: VecEnvIndices) -> None:
        if indices is not None and set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(
                "The games of one batch share their attributes and methods: leave out indices."
            )

    def get_images(self) -> Sequence[Array | None]:
        """A picture of each game, where ``render_mode`` is "rgb_array"."""
        return (
            list(self.envs.render()) if self.render_mode == "rgb_array" else [None] * self.num_envs
        )

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        """No game has a wrapper of its own."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Close the batch."""
        self.envs.close()


def _last_infos(endings: Endings) -> list[dict[str, Any]]:
    facts = endings.seating | endings.results
    columns: dict[str, Any] = {key: values.tolist() for key, values in facts.items()}
    columns["terminal_observation"] = endings.observations
    # Filling in copies of one dict, a key at a time, is twice as fast as building each.
    blank = dict.fromkeys([*columns, "TimeLimit.truncated"], False)
    infos = list(map(dict.copy, repeat(blank, len(endings.indices))))
    for key, values in columns.items():
        for info, value in zip(infos, values, strict=True):
            info[key] = value
    return infos


def make_sb3_env(
    game: Rules | str, n_envs: int = 1, *, seed: int | None = None, **arguments: Any
) -> SevensVecEnv:
    """A `VecEnv` of `n_envs` games. It takes ``opponent`` and the rest as ``gym.make_vec`` does."""
    mode = AutoresetMode.SAME_STEP
    venv = SevensVecEnv(SevensVectorEnv(game, n_envs, autoreset_mode=mode, **arguments))
    venv.seed(seed)
    return venv
