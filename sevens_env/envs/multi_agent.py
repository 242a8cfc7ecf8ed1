"""The games as PettingZoo environments, turn by turn or in parallel."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from sevens_env.backend import Array
from sevens_env.bots.loading import AgentSpec
from sevens_env.envs.common import checked_action, observation_box
from sevens_env.envs.one_game import OneGameEnv
from sevens_env.envs.opponents import bot_lineups, player_name
from sevens_env.envs.rendering.renderer import RENDER_METADATA
from sevens_env.rules import Rules

Observation = dict[str, Array]
Infos = dict[str, dict[str, Any]]


class _SeatsEnv(OneGameEnv):
    """One game, with an agent for each seat that no bot has. All stay until it ends.

    Args:
        game: A game's name, `Rules`, or "match".
        bots: ``{seat: agent}``, with a seat given as ``1`` or as ``"player_1"``.
        observation_key: What the observation is called beside "action_mask".
        arguments: Those of `BaseEnv`, among them the game's options, such as ``players=3``.
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        game: Rules | str = "bieqi",
        *,
        bots: Mapping[Any, AgentSpec] | None = None,
        observation_key: str = "observation",
        **arguments: Any,
    ) -> None:
        if observation_key not in ("observation", "observations"):
            raise ValueError(
                f"observation_key must be 'observation' or 'observations', not {observation_key!r}."
            )
        super().__init__(game, lambda rules: bot_lineups(bots, rules), **arguments)
        name = game if isinstance(game, str) else game.game
        self.metadata = {**self.metadata, "name": f"{name}_v0", "is_parallelizable": False}
        self._key = observation_key
        (lineup,) = self.seating.lineups
        seats = enumerate(lineup.agents, lineup.first or 0)
        self._seats = {player_name(seat): seat for seat, bot in seats if bot is None}
        self._names = [player_name(seat) for seat in range(self.rules.players)]
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.action_spaces = {agent: spaces.Discrete(self._num_actions) for agent in self._seats}
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self._mover: str | None = None
        # To copy, which is quicker than to build.
        self._zeros, self._noes = dict.fromkeys(self._seats, 0.0), dict.fromkeys(self._seats, False)

    def _observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self._num_actions,), np.int8)
        seen = observation_box(self.layout, self.dtype)
        return spaces.Dict({self._key: seen, "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Dict:
        """The agent's observation space, which is the same object on every call."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The agent's action space, which is the same object on every call."""
        return self.action_spaces[agent]

    def state(self) -> Array:
        """For a centralised critic: seat 0's observation, followed by every hidden card."""
        return self._state(0)

    def _deal(self, seed: int | None, options: dict[str, Any] | None) -> None:
        super()._deal(seed, options)
        self.agents = self.possible_agents.copy()
        # If the bots end the game before any agent moves, the first agent's pass gives the result.
        self._mover = self.agents[0] if self._over else self._names[self.seating.mover(0)]

    def _play(self, action: Any) -> None:
        OneGameEnv._play(self, action)
        self._mover = None if self._over else self._names[self.seating.mover(0)]

    def observe(self, agent: str) -> Observation:
        """What the agent sees, and its mask, which is all zeros unless it is to move."""
        if not self._started:
            raise _reset_needed()
        try:
            seat = self._seats[agent]
        except KeyError:
            agents = ", ".join(self._seats)
            raise ValueError(f"There is no agent {agent!r}. The agents are {agents}.") from None
        if agent == self._mover:
            return {self._key: self._shown(seat), "action_mask": self._mask.copy()}
        seen = self.seating.observe(seat)[0].astype(self.dtype, copy=False)
        return {self._key: seen, "action_mask": np.zeros(self._num_actions, np.int8)}

    def _infos_in_play(self) -> Infos:
        infos, blank = {}, self._no_results.copy
        for agent in self._seats:
            infos[agent] = blank()
        return infos

    def _finish(self) -> tuple[dict[str, float], Infos]:
        """Each agent's reward and last info."""
        self._record()
        rewards = self.seating.final_rewards()[0].tolist()
        infos = {agent: self._results(seat) for agent, seat in self._seats.items()}
        return {agent: rewards[seat] for agent, seat in self._seats.items()}, infos


def _reset_needed() -> Exception:
    return gymnasium.error.ResetNeeded("There is no game in play: call reset() first.")


class SevensAECEnv(_SeatsEnv, AECEnv):  # type: ignore[misc]
    """Turn by turn. An agent that is not to move has a mask of zeros.

    A wrapper may end an episode by setting ``truncations``. Once one such agent has stepped out
    with ``None``, all the others are truncated too. That game gives no rewards and is not recorded.
    """

    agent_selection: str | None = ""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal, or take the options' "deal" or "position", and play up to an agent's turn."""
        self._deal(seed, options)
        self.agent_selection = self._mover
        self.rewards, self._cumulative_rewards = self._zeros.copy(), self._zeros.copy()
        self.terminations, self.truncations = self._noes.copy(), self._noes.copy()
        self.infos = self._infos_in_play()

    def step(self, action: Any) -> None:
        """Make the selected agent's move. Once the game is over, each agent steps with ``None``."""
        if self._mover is None:
            if not self.agents:
                raise _reset_needed()
            self._was_dead_step(action)
            return
        agent: Any = self.agent_selection
        if self.truncations[agent] or self.terminations[agent]:
            self._cut_short(action)
            return
        self._play(action)
        if self._mover is not None:
            self.agent_selection = self._mover
            return
        self.rewards, self.infos = self._finish()
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, True)

    def _cut_short(self, action: Any) -> None:
        """A wrapper has ended an agent's episode, and the others cannot play on without it."""
        self._was_dead_step(action)
        self._mover = None
        self.truncations.update({a: True for a in self.agents if not self.terminations[a]})
        if self.agents:
            self.agent_selection = self.agents[0]


class SevensParallelEnv(_SeatsEnv, ParallelEnv):  # type: ignore[misc]
    """One move a step.

    An agent that is not to move may only pass. Its action is not used, and may be left out.
    """

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Deal, or take the options' "deal" or "position", and play up to an agent's turn."""
        self._deal(seed, options)
        return self._observations(), self._infos_in_play()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Make the move of the agent whose turn it is."""
        if self._mover is None:
            raise _reset_needed()
        is_mapping = type(actions) is dict or isinstance(actions, Mapping)
        if not is_mapping or self._mover not in actions:
            raise ValueError(
                f"Actions are a dict with an entry for {self._mover}, who is to move,"
                f" not {actions!r:.80}."
            )
        limit = self._num_actions
        for action in actions.values():
            if (type(action) is not int or not 0 <= action < limit) and action is not None:
                checked_action(action, self.rules)
        self._play(actions[self._mover])
        if self._mover is None:
            self.agents = []
            rewards, infos = self._finish()
            ended = dict.fromkeys(self._seats, True)
        else:
            rewards, infos, ended = self._zeros.copy(), self._infos_in_play(), self._noes.copy()
        return self._observations(), rewards, ended, self._noes.copy(), infos

    def _observations(self) -> dict[str, Observation]:
        seen, masks = self.seating.show_every_seat()
        seen, masks = seen.astype(self.dtype), masks.copy()
        key, observations = self._key, {}
        for agent, seat in self._seats.items():
            observations[agent] = {key: seen[seat], "action_mask": masks[seat]}
        return observations


def aec_env(game: Rules | str = "bieqi", **arguments: Any) -> SevensAECEnv:
    """A game, or "match", as a PettingZoo ``AECEnv``.

    It takes the arguments of `BaseEnv`, and two more. ``bots={seat: agent}`` fills seats, each
    given as ``1`` or "player_1". ``observation_key`` renames the key "observation".
    """
    return SevensAECEnv(game, **arguments)


def parallel_env(game: Rules | str = "bieqi", **arguments: Any) -> SevensParallelEnv:
    """A game, or "match", as a PettingZoo ``ParallelEnv``. It takes what `aec_env` does."""
    return SevensParallelEnv(game, **arguments)
