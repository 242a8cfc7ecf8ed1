"""Playing through the mask from a network's scores."""

from abc import ABC, abstractmethod

import numpy as np

from sevens_env.bots.agent import checked_batch
from sevens_env.engine.layout import layout
from sevens_env.engine.primitives import Array
from sevens_env.rules import Rules

_LIMIT = np.float32(1e30)
_ILLEGAL = np.float32(-np.inf)


class NetworkAgent(ABC):
    """Plays the legal action with the best score or, with `sample`, draws one by softmax."""

    def __init__(self, rules: Rules, name: str, sample: bool = False) -> None:
        self.rules, self.name, self.sample = rules, name, sample
        self._observation_size = layout(rules).size

    @abstractmethod
    def scores(self, observations: Array) -> Array:
        """[N, A] logits or values for [N, F] int8 observations, with no regard to legality."""

    def _legal_scores(self, observations: Array, masks: Array) -> Array:
        observations, masks = checked_batch(observations, masks, self.rules, self._observation_size)
        # fmax lifts NaN and -inf, so that every legal action stays above every illegal one.
        return np.where(masks, np.fmax(self.scores(observations), -_LIMIT), _ILLEGAL)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """[N, A]: the softmax of the scores over the legal actions."""
        scores = np.minimum(self._legal_scores(observations, masks), _LIMIT)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] legal actions."""
        if not self.sample:
            return np.asarray(self._legal_scores(observations, masks).argmax(axis=1))
        running = self.probabilities(observations, masks).cumsum(axis=1, dtype=np.float64)
        return np.asarray((running > rng.random((len(running), 1)) * running[:, -1:]).argmax(1))
