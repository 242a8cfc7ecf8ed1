"""The games that the learner plays: against itself, its past selves and other agents."""

import copy

import numpy as np
import torch

from sevens_env.backend import Array
from sevens_env.bots.agent import Agent
from sevens_env.bots.network import NetworkAgent
from sevens_env.engine.batch import Engine
from sevens_env.play.lineups import Lineup
from sevens_env.play.seating import Seating
from sevens_env.rules import Rules
from sevens_env.training.networks import Actor
from sevens_env.training.recipe import Recipe


class Snapshot(NetworkAgent):
    """A frozen copy of an actor, as an agent."""

    def __init__(self, actor: Actor, rules: Rules, sample: bool = False) -> None:
        super().__init__(rules, "snapshot", sample)
        self.actor = copy.deepcopy(actor).requires_grad_(False)

    def scores(self, observations: Array) -> Array:
        """[N, A] the actor's logits."""
        seen = torch.tensor(observations, dtype=torch.float32, device=self.actor.features.device)
        return np.asarray(self.actor(seen).cpu().numpy())


class League:
    """A batch of games, each dealt to a lineup drawn by the recipe's weights."""

    def __init__(
        self, rules: Rules, recipe: Recipe, opponents: list[Agent], seed: np.random.SeedSequence
    ) -> None:
        self._others = rules.players - 1
        self._rivals: list[Agent | None] = [None, None, *opponents]
        self._weights = [recipe.self_play, recipe.past_selves, *recipe.opponents.values()]
        self.games = Engine(rules, recipe.games, seed, threads=1)
        self._seating = Seating(self.games, self._lineups())
        self._seating.take_seats()

    def _lineups(self) -> list[Lineup]:
        # A lineup's name is its kind, which it keeps when it is retired and renumbered.
        return [
            Lineup([None, *[rival] * self._others], None, weight, str(kind))
            for kind, (rival, weight) in enumerate(zip(self._rivals, self._weights, strict=True))
        ]

    def field(self, snapshot: Snapshot) -> None:
        """Make this the past self of the coming deals. One at a time keeps its batches large."""
        self._rivals[1] = snapshot
        self._seating.set_lineups(self._lineups())

    @property
    def kinds(self) -> Array:
        """[N] 0 for self-play, 1 against a past self, and from 2 against each opponent."""
        kinds = np.array([int(lineup.name) for lineup in self._seating.lineups])
        return np.asarray(kinds[self._seating.lineup])

    def play(self, actions: Array) -> tuple[Array, Array]:
        """Move in each game, and deal anew those that end. Return which did, and their rewards."""
        self._seating.step(actions)
        done = self._seating.done
        rewards = self.games.rewards[done]
        if len(rewards):
            self._seating.reset(done)
        return done, rewards
