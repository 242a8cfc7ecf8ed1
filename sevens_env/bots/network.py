"""Playing through the mask from a network's scores."""

import functools
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from sevens_env.backend import Array, Kernel, cells_at, read_cards, where
from sevens_env.bots.agent import checked_batch
from sevens_env.bots.compiled_actor import CompiledNetwork
from sevens_env.bots.readers import run_costly
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.layout import PLAIN, layout
from sevens_env.rules import Rules

_LIMIT = np.float32(1e30)
_ILLEGAL = np.float32(-np.inf)


# This only ever runs fused. For one game, NumPy's three calls cost as much as the network.
@Kernel
def best_legal(start: int, stop: int, scores: Array, masks: Array, out: Array) -> None:
    for i in range(start, stop):
        best, legal = _ILLEGAL, cells_at(masks, i)
        # A mask is read as sets of 52, the last of which may overlap the one before it.
        for first in range(0, masks.shape[1], NUM_CARDS):
            first = min(first, masks.shape[1] - NUM_CARDS)
            actions = read_cards(legal, first)
            while actions:
                action, actions = first + lowest_index(actions), actions & (actions - 1)
                score = scores[i, action] if scores[i, action] > -_LIMIT else -_LIMIT
                out[i], best = where(bool(score > best), action, out[i]), max(best, score)


class NetworkAgent(ABC):
    """Plays the legal action with the best score or, with `sample`, draws one by softmax.

    One with memory keeps `memory_size` floats for each game, and overrides `step`.
    """

    def __init__(
        self,
        rules: Rules,
        name: str,
        sample: bool = False,
        memory_size: int = 0,
        observation: str = PLAIN,
    ) -> None:
        self.rules, self.name, self._sample, self.memory_size = rules, name, sample, memory_size
        self.observation, self._layout = observation, layout(rules, observation=observation)
        if memory_size:
            self.initial_state = functools.partial(_blank_memory, memory_size)

    @property
    def sample(self) -> bool:
        """Whether it draws its moves. It cannot change, since a table is seated by it."""
        return self._sample

    @property
    def compiled_network(self) -> CompiledNetwork | None:
        """What gives its `scores`, if that can run inside a kernel."""
        return None

    @abstractmethod
    def scores(self, observations: Array) -> Array:
        """[N, A] logits or values for [N, F] int8 observations, with no regard to legality."""

    def step(self, observations: Array, memory: Array) -> tuple[Array, Array]:
        """`scores` given [N, `memory_size`] float32 memory, and the new memory."""
        return self.scores(observations), memory

    def _require_no_memory(self) -> None:
        if self.memory_size:
            raise ValueError(
                f"{self.name} has memory, so it also takes a row of that for each game:"
                " initial_state(n) at a deal, and then what its act returned."
            )

    def _answer(self, observations: Any, masks: Any, memory: Any) -> tuple[Array, Array, Any]:
        """The scores, masks and new memory for a caller's arguments."""
        observations, masks = checked_batch(observations, masks, self.rules, self._layout)
        if memory is None:
            return self._checked_scores(self.scores(observations), masks), masks, None
        memory = np.ascontiguousarray(memory, np.float32)
        if memory.shape != (shape := (len(masks), self.memory_size)):
            raise ValueError(f"{self.name} takes memory of shape {shape}, not {memory.shape}.")
        scores, memory = self.step(observations, memory)
        return self._checked_scores(scores, masks), masks, memory

    def _checked_scores(self, scores: Array, masks: Array) -> Array:
        scores = np.ascontiguousarray(scores, np.float32)
        if scores.shape != masks.shape:
            raise ValueError(f"{self.name} gave scores of shape {scores.shape}, not {masks.shape}.")
        return scores

    def probabilities(
        self, observations: Array, masks: Array, memory: Array | None = None
    ) -> Array:
        """[N, A]: the softmax of the scores over the legal actions."""
        return _softmax(*self._answer(observations, masks, memory)[:2])

    def best(self, observations: Array, masks: Array) -> Array:
        """[N] the best legal actions, for arrays just as an engine of these rules gives them."""
        return _best(self._checked_scores(self.scores(observations), masks), masks)

    def act(
        self,
        observations: Array,
        masks: Array,
        rng: np.random.Generator,
        memory: Array | None = None,
    ) -> Any:
        """[N] legal actions and, if it is given memory, the new memory."""
        scores, masks, memory = self._answer(observations, masks, memory)
        actions = _drawn(_softmax(scores, masks), rng) if self.sample else _best(scores, masks)
        return actions if memory is None else (actions, memory)


def plays_best_score(agent: Any) -> bool:
    """Whether `act` would only check its arrays and call `NetworkAgent.best`."""
    is_ours = getattr(agent.act, "__func__", None) is NetworkAgent.act
    return is_ours and not agent.sample and not agent.memory_size


def compiled_play(agent: Any) -> CompiledNetwork | None:
    """The network whose best score this agent plays, if a kernel can do that in its place."""
    is_greedy = isinstance(agent, NetworkAgent) and plays_best_score(agent)
    return agent.compiled_network if is_greedy else None


def _blank_memory(size: int, num_games: int) -> Array:
    return np.zeros((num_games, size), np.float32)


def _best(scores: Array, masks: Array) -> Array:
    if not may_compile.get():
        return np.asarray(np.where(masks, np.fmax(scores, -_LIMIT), _ILLEGAL).argmax(axis=1))
    actions = np.empty(len(masks), np.int64)
    legal = np.ascontiguousarray(masks, np.bool_).view(np.int8)
    run_costly(best_legal, len(masks), scores, legal, actions)
    return actions


def _softmax(scores: Array, masks: Array) -> Array:
    # fmax lifts NaN and -inf, so that every legal action stays above every illegal one.
    scores = np.where(masks, np.minimum(np.fmax(scores, -_LIMIT), _LIMIT), _ILLEGAL)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _drawn(chances: Array, rng: np.random.Generator) -> Array:
    running = chances.cumsum(axis=1, dtype=np.float64)
    return np.asarray((running > rng.random((len(running), 1)) * running[:, -1:]).argmax(1))
