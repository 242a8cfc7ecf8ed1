"""The vector environment as a Stable-Baselines3 `VecEnv`."""

import copy
import time
from collections.abc import Sequence
from functools import partial
from itertools import repeat
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from sevens_env.backend import Array
from sevens_env.envs.base import writable
from sevens_env.envs.vector import Endings, SevensVectorEnv
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("train", "stable_baselines3")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import (  # noqa: E402
    VecEnv,
    VecEnvIndices,
    VecEnvStepReturn,
)

_ROW_BY_ROW = ("action_masks", "observe", "state", "render")
_OF_ONE_GAME = {
    "observation_space": "single_observation_space",
    "action_space": "single_action_space",
}


class SevensVecEnv(VecEnv):
    """SB3's view of a `SevensVectorEnv` that deals a game again in the step in which it ends.

    It answers as a ``DummyVecEnv`` of ``Monitor`` wrappers would. So SB3 logs a reward curve, and
    ``evaluate_policy`` reports true rewards under ``VecNormalize``. Add a ``VecMonitor`` only to
    write a file; its warning about two monitors is harmless.

    A game's info is empty until its last step. That has ``seat``, ``opponent``, ``place``,
    ``illegal_action``, a match's ``score``, ``episode`` (``r``, ``l`` and ``t``),
    ``terminal_observation`` and ``TimeLimit.truncated``. `reset_infos` has ``action_mask``,
    ``seat`` and ``opponent``.

    `get_attr` and `env_method` give each game its own spaces, seat, mask, observation, state and
    frame, and ``env_method("reset", indices=...)`` deals only those games. Other attributes and
    methods belong to the whole batch, so `set_attr` and `env_method` refuse a subset of ``indices``
    for them.
    """

    def __init__(self, envs: SevensVectorEnv) -> None:
        self.envs, self.rules = envs, envs.rules
        self._next_seed: int | None = None
        self._made_at, self._steps = time.time(), 0
        # Of each game's latest deal: the step, the game, and whether `reset_infos` has yet to tell.
        self._dealt_at = np.zeros(envs.num_envs, np.int64)
        self._as_dealt = copy.copy(envs.games)
        self._untold = np.zeros(envs.num_envs, np.bool_)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next `reset`. Unlike ``seed + i``, this shares no deal with the next seed."""
        self._next_seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Array:
        """Deal every game: at random, or as a "deal" or "position" given to `set_options` says.

        ``set_options`` takes one dict, or one for each game. With ``{}`` a game is dealt as usual.
        """
        observations = self._deal(np.ones(self.num_envs, np.bool_), self._next_seed, self._options)
        self._next_seed = None
        self._reset_options()
        return observations

    def _deal(self, selected: Array, seed: Any, options: Sequence[dict[str, Any] | None]) -> Array:
        starts: dict[str, Any] = {"reset_mask": selected}
        for key in ("deal", "position"):
            given = [(own or {}).get(key) for own in options]
            if any(start is not None for start in given):
                starts[f"{key}s"] = given
        observations, _ = self.envs.reset(seed=seed, options=starts)
        self._note_deals(np.flatnonzero(selected))
        return observations

    def _note_deals(self, indices: Array) -> None:
        self._dealt_at[indices], self._untold[indices] = self._steps, True
        self._as_dealt.copy_games(self.envs.games, indices)

    @property
    def reset_infos(self) -> list[dict[str, Any]]:
        """The info of each game's latest deal. It is built when asked for, which few do."""
        if len(indices := np.flatnonzero(self._untold)):
            facts = self.envs.facts(self._as_dealt.masks())
            infos = _as_dicts({key: values[indices] for key, values in facts.items()}, {})
            for index, info in zip(indices.tolist(), infos, strict=True):
                self._reset_infos[index] = info
            self._untold[:] = False
        return self._reset_infos

    @reset_infos.setter
    def reset_infos(self, infos: list[dict[str, Any]]) -> None:
        self._reset_infos = infos

    def step_async(self, actions: Array) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Step every game."""
        observations, _, rewards, dones, endings = self.envs.play(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in repeat(None, self.num_envs)]
        self._steps += 1
        if endings:
            last_infos = self._last_infos(endings, rewards)
            for index, info in zip(endings.indices.tolist(), last_infos, strict=True):
                infos[index] = info
            self._note_deals(endings.indices)
        return observations, rewards.astype(np.float32), dones, infos

    def _last_infos(self, endings: Endings, rewards: Array) -> list[dict[str, Any]]:
        # An episode's only reward is its last.
        returns = rewards[endings.indices].tolist()
        lengths = (self._steps - self._dealt_at[endings.indices]).tolist()
        seconds = time.time() - self._made_at
        episodes = [{"r": r, "l": n, "t": seconds} for r, n in zip(returns, lengths, strict=True)]
        columns = {"terminal_observation": endings.observations, "episode": episodes}
        return _as_dicts(
            endings.seating | endings.results | columns, {"TimeLimit.truncated": False}
        )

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
        chosen = list(self._get_indices(indices)) if indices is not None else range(self.num_envs)
        if method_name in _ROW_BY_ROW:
            rows = getattr(self.envs, method_name)(*args, **kwargs)
            if isinstance(rows, np.ndarray):
                return rows if indices is None else rows[chosen]
            return [rows and rows[index] for index in chosen]
        match method_name:
            case "get_wrapper_attr":
                return self.get_attr(*args, *kwargs.values(), indices=indices)  # type: ignore[misc]
            case "has_wrapper_attr":
                return [self.has_attr(*args, *kwargs.values())] * len(chosen)
            case "set_wrapper_attr":
                return [self._set_wrapper_attr(indices, *args, **kwargs)] * len(chosen)
            case "reset":
                return self._reset_some(chosen, *args, **kwargs)
            case "step":
                raise ValueError("The games of one batch step together: call step() on the VecEnv.")
        self._require_whole_batch(indices)
        return [getattr(self.envs, method_name)(*args, **kwargs)] * len(chosen)

    def _reset_some(
        self, chosen: Sequence[int], *, seed: int | None = None, options: Any = None
    ) -> list[tuple[Array, dict[str, Any]]]:
        selected = np.zeros(self.num_envs, np.bool_)
        selected[chosen] = True
        seeds = None if seed is None else [seed if own else None for own in selected]
        observations = self._deal(selected, seeds, [options] * int(selected.sum()))
        infos = self.reset_infos
        return [(observations[index], infos[index]) for index in chosen]

    def _set_wrapper_attr(
        self, indices: VecEnvIndices, name: str, value: Any, *, force: bool = True
    ) -> bool:
        if allowed := force or self.has_attr(name):
            self.set_attr(name, value, indices)
        return allowed

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Each game's spaces, seat or method, or else the batch's attribute once for each."""
        chosen = self._get_indices(indices)
        if attr_name in _ROW_BY_ROW:
            return [partial(call_for_one, self, attr_name, index) for index in chosen]
        if attr_name == "seat":
            return list(self.envs.seating.learner[list(chosen)].tolist())
        value = getattr(self.envs, _OF_ONE_GAME.get(attr_name, attr_name))
        return [value for _ in chosen]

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
        """Only `Monitor`: `evaluate_policy` then takes returns from infos, not rescaled rewards."""
        return [issubclass(Monitor, wrapper_class) for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Close the batch."""
        self.envs.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))


def call_for_one(venv: VecEnv, method_name: str, index: int) -> Any:
    """What a method without arguments gives for one game."""
    return venv.env_method(method_name, indices=index)[0]


def _as_dicts(columns: dict[str, Any], shared: dict[str, Any]) -> list[dict[str, Any]]:
    """A dict for each row of these columns, with Python's own numbers."""
    # Filling in copies of one dict, a key at a time, is twice as fast as building each.
    blank = dict.fromkeys(columns) | shared
    infos = list(map(dict.copy, repeat(blank, len(columns["seat"]))))
    for key, values in columns.items():
        plain = values.tolist() if getattr(values, "ndim", 0) == 1 else values
        for info, value in zip(infos, plain, strict=True):
            info[key] = value
    return infos


def make_sb3_env(
    game: Rules | str,
    n_envs: int = 1,
    *,
    seed: int | None = None,
    dtype: Any = "float32",
    **arguments: Any,
) -> SevensVecEnv:
    """An SB3 ``VecEnv`` of `n_envs` games. It needs the ``train`` extra.

    It takes ``opponent`` and the other arguments of `SevensEnv`. Keep the default `dtype` under
    ``VecNormalize`` or any wrapper that rescales: SB3 stores the result in the space's type, so
    int8 would cut off the fractions.
    """
    mode = AutoresetMode.SAME_STEP
    venv = SevensVecEnv(
        SevensVectorEnv(game, n_envs, autoreset_mode=mode, dtype=dtype, **arguments)
    )
    venv.seed(seed)
    return venv
