"""Bots that can give advice. Each one's process imports this file, so it imports little."""

import numpy as np

import sevens_env as se
from sevens_env.bots.network import NetworkAgent


class Summing(NetworkAgent):
    """Its scores depend on all that it has been shown in a game."""

    def __init__(self, rules, observation="observation"):
        size = se.layout(rules, observation=observation).size
        super().__init__(rules, "summing", False, rules.num_actions, observation)
        self.weights = np.random.default_rng(0).normal(0, 0.02, (size, rules.num_actions))

    def scores(self, observations):
        return (observations @ self.weights).astype(np.float32)

    def step(self, observations, memory):
        return (memory + self.scores(observations),) * 2


class OfTheMatch(Summing):
    def __init__(self, rules):
        super().__init__(rules, "match")


class Diarist:
    """Remembers the move that it made last."""

    def __init__(self, rules):
        pass

    def initial_state(self, games):
        return np.zeros(games, int)

    def act(self, observations, masks, rng, memory):
        return (masks.argmax(1),) * 2

    def probabilities(self, observations, masks, memory):
        return masks / masks.sum()


class Peeker:
    """Will not play on once it has been asked for advice."""

    def __init__(self, rules):
        self.asked = False

    def act(self, observations, masks, rng):
        assert not self.asked, "The opponent was shown the player's hand."
        return masks.argmax(1)

    def probabilities(self, observations, masks):
        self.asked = True
        return masks / masks.sum()
