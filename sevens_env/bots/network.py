"""Playing through the mask from a network's scores."""

from abc import ABC, abstractmethod

import numpy as np

from sevens_env.backend import Array, Kernel
from sevens_env.bots.agent import checked_batch
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.schema import layout
from sevens_env.rules import Rules

_LIMIT = np.float32(1e30)
_ILLEGAL = np.float32(-np.inf)


# This only ever runs fused. For one game, NumPy's three calls cost as much as the network.
@Kernel
def _best_legal(start: int, stop: int, scores: Array, masks: Array, out: Array) -> None:
    for i in range(start, stop):
        best = _ILLEGAL
        for action in range(masks.shape[1]):
            if masks[i, action]:
                score = scores[i, action] if scores[i, action] > -_LIMIT else -_LIMIT
                if score > best:
                    best, out[i] = score, action


class NetworkAgent(ABC):
    """Plays the legal action with the best score or, with `sample`, draws one by softmax."""

    def __init__(self, rules: Rules, name: str, sample: bool = False) -> None:
        self.rules, self.name, self.sample = rules, name, sample
        self._observation_size = layout(rules).size

    @abstractmethod
    def scores(self, observations: Array) -> Array:
        """[N, A] logits or values for [N, F] int8 observations, with no regard to legality."""

    def _checked_scores(self, observations: Array, masks: Array) -> Array:
        scores = np.ascontiguousarray(self.scores(observations), np.float32)
        if scores.shape != masks.shape:
            raise ValueError(f"{self.name} gave scores of shape {scores.shape}, not {masks.shape}.")
        return scores

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """[N, A]: the softmax of the scores over the legal actions."""
        observations, masks = checked_batch(observations, masks, self.rules, self._observation_size)
        scores = self._checked_scores(observations, masks)
        # fmax lifts NaN and -inf, so that every legal action stays above every illegal one.
        scores = np.where(masks, np.minimum(np.fmax(scores, -_LIMIT), _LIMIT), _ILLEGAL)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def best(self, observations: Array, masks: Array) -> Array:
        """[N] the best legal actions, for arrays just as an engine of these rules gives them."""
        scores = self._checked_scores(observations, masks)
        if not may_compile.get():
            return np.asarray(np.where(masks, np.fmax(scores, -_LIMIT), _ILLEGAL).argmax(axis=1))
        actions = np.empty(len(masks), np.int64)
        _best_legal.fused(0, len(masks), scores, masks, actions)
        return actions

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] legal actions."""
        if not self.sample:
            return self.best(
                *checked_batch(observations, masks, self.rules, self._observation_size)
            )
        running = self.probabilities(observations, masks).cumsum(axis=1, dtype=np.float64)
        return np.asarray((running > rng.random((len(running), 1)) * running[:, -1:]).argmax(1))
