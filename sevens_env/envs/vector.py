"""Many games as one native Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from sevens_env.backend import Array
from sevens_env.bots.loading import AgentSpec
from sevens_env.cards import PASS
from sevens_env.engine import kernels
from sevens_env.envs.base import BaseEnv, starts
from sevens_env.envs.common import observation_box
from sevens_env.envs.opponents import DEFAULT_OPPONENT, opponent_lineups
from sevens_env.envs.rendering.renderer import RENDER_METADATA
from sevens_env.envs.seeding import drawn_seed
from sevens_env.play.turns import DEAL, SKIP
from sevens_env.rules import Rules


class Endings(NamedTuple):
    """The games that ended in one step."""

    indices: Array
    results: dict[str, Array]
    """Their learners' places and illegal actions."""
    seating: dict[str, Array]
    """Their seats and opponents."""
    observations: Array | None = None
    """What their learners saw last, if the games have been dealt again since."""


class SevensVectorEnv(BaseEnv, VectorEnv[Array, Array, Array]):
    """What ``gym.make_vec`` builds: `num_envs` games, each with one learner.

    The other arguments are those of `SevensEnv`. Infos have the form of ``SyncVectorEnv``'s, with a
    ``_key`` mask beside each key. Gymnasium's own "sync" and "async" vector environments are made
    of `SevensEnv`, so their default is floats.
    """

    metadata = RENDER_METADATA
    closed = True  # until it is built, for Gymnasium 1.2 closes even a half-built one on deletion

    def __init__(
        self,
        game: Rules | str = "bieqi",
        num_envs: int = 1,
        *,
        opponent: AgentSpec = DEFAULT_OPPONENT,
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        super().__init__(
            game, num_envs, lambda rules: opponent_lineups(opponent, rules, seat), **arguments
        )
        self._fixed_seat, self.num_envs = seat, self.games.num_games
        self.single_observation_space = observation_box(self.layout, self.dtype)
        self.single_action_space = spaces.Discrete(self.rules.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.closed = False
        # The games whose result has been delivered, and that have not been dealt again.
        self._waiting = np.zeros(0, np.int64)
        self._seats = np.zeros(self.num_envs, np.int64)
        self._opponents = np.full(self.num_envs, "", object)

    def set_opponent(self, opponent: AgentSpec) -> None:
        """Play against this opponent, list or pool from each game's next deal on."""
        self.seating.set_lineups(opponent_lineups(opponent, self.rules, self._fixed_seat))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every game, or those of ``options["reset_mask"]``.

        ``options["deals"]`` gives a deal for each of them, and ``options["deal"]`` one for all.
        So do ``"positions"`` and ``"position"``. A game with ``None`` in a list is dealt as usual.

        One seed gives each game an unrelated stream, so seeds 0 and 1 share no deals, as they would
        in a ``SyncVectorEnv``. With a list of seeds, each game is dealt as a single environment
        with that seed would be, and ``None`` leaves that game's stream running. Agents other than
        rule bots share one generator for the whole batch.
        """
        selected = self.games.selection((options or {}).get("reset_mask"))
        if not self._started and not selected.all():
            raise gymnasium.error.ResetNeeded("The first reset() must deal every game.")
        if isinstance(seed, list | tuple) and not self._started:
            seed = [drawn_seed(self.np_random) if one is None else one for one in seed]
        given = starts(options, int(selected.sum()))
        seen, masks, _ = self._showing(self._deal, selected, self._seed_for(seed), given)
        self._note_reset(seed)
        self._waiting = self._waiting[~selected[self._waiting]]
        self._note_deals(np.flatnonzero(selected))
        if self.render_mode == "human":
            self.render()
        if not selected.all():
            return self.observe(), self._info(selected, self.action_masks())
        seen = self._in_dtype(self.seating.completed(seen, kernels.LEARNER))
        return seen, self._info(selected, masks)

    def _deal(self, selected: Array, seed: Any, given: dict[str, Any]) -> None:
        parts = _partial_starts(selected, given)
        if parts is None:
            self.seating.reset(selected, seed=seed, **given)
            return
        for where, start in parts:
            # On a copy first, so that a faulty one changes no game.
            self.games.take(where).reset(**start)
        with self.seating.all_or_nothing():
            self.seating.reset(selected, seed=seed)
            for where, start in parts:
                self.seating.reset(where, seed=seed, **start)

    def _note_deals(self, indices: Array) -> None:
        self._seats[indices] = self.seating.learner[indices]
        self._opponents[indices] = self.seating.names[self.seating.lineup[indices]]

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Make each learner's move, and play up to its next turn or the end of its game."""
        observations, masks, rewards, terminated, endings = self.play(actions)
        info = self._info(np.ones(self.num_envs, np.bool_), masks)
        if endings and endings.observations is not None:
            final = np.fromiter(endings.observations, object)
            only_the_pass = np.eye(1, self.rules.num_actions, PASS, np.int8)
            facts = {"action_mask": only_the_pass} | endings.seating | endings.results
            info |= self._spread({"final_obs": final}, terminated, endings.indices)
            info["final_info"] = self._spread(facts, terminated, endings.indices)
            info["_final_info"] = terminated.copy()
        elif endings:
            for key, values in endings.results.items():
                info[key][endings.indices] = values
        return observations, rewards, terminated, np.zeros(self.num_envs, np.bool_), info

    def play(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Endings | None]:
        """`step` without infos: observations, masks, rewards, terminations, and what ended."""
        seen, masks, (rewards, terminated, endings) = self._showing(self._play, actions)
        seen = self._in_dtype(self.seating.completed(seen, kernels.LEARNER))
        return seen, masks, rewards, terminated, endings

    def _showing(self, change: Callable[..., Any], *arguments: Any) -> tuple[Array, Array, Any]:
        """Make a change, with new observations and masks of the games that it moves."""
        seating, outputs = self.seating, self.games.outputs
        unshown = seating.seen
        seen = seating.seen = outputs.empty(self.num_envs, self.layout.size)
        masks = seating.masks = outputs.empty(self.num_envs, self.games.num_actions)
        try:
            return seen, masks, change(*arguments)
        finally:
            seating.seen = seating.masks = unshown  # the caller's arrays are never written again

    def _play(self, actions: ArrayLike) -> tuple[Array, Array, Endings | None]:
        waiting = self._waiting
        if not self._started or (len(waiting) and self.autoreset_mode is AutoresetMode.DISABLED):
            raise gymnasium.error.ResetNeeded(
                "Some games are not in play: call reset(), with options={'reset_mask': terminated}"
                " to deal only those that ended."
            )
        moves = self.games.checked_moves(actions, self._illegal.forfeit)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            with self.seating.all_or_nothing():
                self.seating.play(moves)
                rewards, terminated = self.seating.rewards.copy(), self.seating.done
                endings = self._endings(*terminated.nonzero())
                if endings:
                    moves.fill(SKIP)
                    moves[endings.indices] = DEAL
                    self.seating.play(moves)
                    self._note_deals(endings.indices)
        else:
            moves[waiting] = DEAL
            self.seating.play(moves)
            rewards, terminated = self.seating.rewards.copy(), self.seating.done
            if len(waiting):
                # A game that is over before the learner's first turn gives its result a step later.
                rewards[waiting], terminated[waiting] = 0.0, False
                self._note_deals(waiting)
            (self._waiting,) = terminated.nonzero()
            endings = self._endings(self._waiting)
        if endings:
            self.seating.flush()
        if self.render_mode == "human":
            self.render()
        return rewards, terminated, endings

    def _endings(self, indices: Array) -> Endings | None:
        if not len(indices):
            return None
        seats = self._seats[indices]
        results = self.seating.results(indices, seats)
        if np.count_nonzero(results["illegal_action"]):
            self._illegal.warn_once()
        self.seating.record(indices)
        last_seen = None
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            last_seen = self._in_dtype(self.seating.observe_some(kernels.LEARNER, indices))
        seating = {"seat": seats, "opponent": self._opponents[indices]}
        return Endings(indices, results, seating, last_seen)

    def facts(self, masks: Array) -> dict[str, Array]:
        """The entries of an info for each game, as they are while it is in play."""
        facts: dict[str, Array] = {
            "action_mask": masks.view(np.int8),
            "seat": self._seats.copy(),
            "opponent": self._opponents.copy(),
        }
        for key, blank in self._no_results.items():
            facts[key] = np.zeros(self.num_envs, type(blank))
        return facts

    def _info(self, present: Array, masks: Array) -> dict[str, Any]:
        info = self.facts(masks)
        for key in tuple(info):
            info["_" + key] = present.copy()
        return info

    def _spread(self, values: dict[str, Array], present: Array, indices: Array) -> dict[str, Any]:
        """Values of some games in Gymnasium's form: an entry for every game, and a mask."""
        info: dict[str, Any] = {}
        for key, some in values.items():
            blank = np.empty if some.dtype == object else np.zeros
            info[key] = blank((self.num_envs, *some.shape[1:]), some.dtype)
            info[key][indices], info[f"_{key}"] = some, present.copy()
        return info

    def observe(self) -> Array:
        """[N, F] what each learner sees."""
        return self._in_dtype(self.seating.observe(kernels.LEARNER))

    def action_masks(self) -> Array:
        """[N, A] bool: each learner's legal actions."""
        return self.games.masks()

    def state(self) -> Array:
        """[N, S] for a privileged critic: `observe`, followed by every hidden card."""
        return self._in_dtype(self.seating.state(kernels.LEARNER))

    def render(self) -> Any:
        """A frame for each game. In "human" mode the first game is printed."""
        if self.render_mode in (None, "human"):
            return super().render()
        return tuple(self._renderer.render(self.seating, index) for index in range(self.num_envs))

    def close(self, **kwargs: Any) -> None:
        """Write the records of any rounds that unfinished matches have completed."""
        super().close()
        self.closed = True


def _partial_starts(
    selected: Array, given: dict[str, Any]
) -> list[tuple[Array, dict[str, Any]]] | None:
    """Each list of starts without its gaps, and the games it is for. ``None`` if none has a gap."""
    parts, count = [], np.count_nonzero(selected)
    for key, entries in given.items():
        if not isinstance(entries, list | tuple) or len(entries) != count:
            return None
        where = selected.copy()
        where[selected] = [entry is not None for entry in entries]
        parts.append((where, {key: [entry for entry in entries if entry is not None]}))
    if all(np.array_equal(where, selected) for where, _ in parts):
        return None
    if len(parts) == 2 and (parts[0][0] & parts[1][0]).any():
        raise ValueError("A game starts from a deal or from a position: give only one.")
    return [part for part in parts if part[0].any()]


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        modes = ", ".join(repr(known.value) for known in AutoresetMode)
        raise ValueError(f"autoreset_mode must be one of {modes}, not {mode!r}.") from None
