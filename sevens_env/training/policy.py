"""`Policy`: the actor and the critic of a run, each with its optimiser."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sevens_env.backend import Array
from sevens_env.bots.arm_codes import NUM_ARMS
from sevens_env.rules import Rules
from sevens_env.training.features import constant
from sevens_env.training.hidden import FACTS
from sevens_env.training.networks import Actor, Critic, Weights
from sevens_env.training.recipe import Recipe

_ILLEGAL = -1e4


class Policy(nn.Module):
    """The two networks share no weights, so they can learn on two threads at once."""

    def __init__(self, rules: Rules, recipe: Recipe, start: Weights | None = None) -> None:
        super().__init__()
        self.seats = max(recipe.tables.get("players", [rules.players]))
        self.kinds = np.eye(2 + len(recipe.opponents), dtype=np.float32)
        if start:
            self.actor = Actor.of(start, rules)
        else:
            self.actor = Actor(rules, recipe.arm_width, recipe.width, bool(recipe.tables))
        numbers = self.actor.reader.num_numbers + len(self.kinds) + FACTS * self.seats
        widths = recipe.critic_widths or (recipe.arm_width, recipe.width)
        self.critic = Critic(self.actor.features, self.seats, numbers, *widths)
        self.slots = constant(np.eye(self.actor.to_slots.shape[1])[self.actor.slot_of_action])
        self.actors_optimizer, self.critics_optimizer = (
            torch.optim.Adam(network.parameters(), betas=(float(recipe.momentum), 0.99), fused=True)
            for network in (self.actor, self.critic)
        )

    def tensor(self, array: Array) -> Tensor:
        """The array on the networks' device."""
        return torch.from_numpy(array).to(self.slots.device)

    def log_chances(self, floats: Tensor, legal: Tensor) -> Tensor:
        """[slots, N]: torch's softmax is several times faster across rows than along short ones."""
        actor = self.actor
        scores = actor.scores(actor.reader.split(floats), actor.encoded())
        return torch.addmm(~legal * _ILLEGAL, scores, actor.to_slots).T.log_softmax(0)

    def values(self, codes: Tensor, numbers: Tensor, encoded: Tensor) -> Tensor:
        """[N, seats] from the mover on, for every seat's [N, 8, seats] codes."""
        by_arm = codes.transpose(0, 1).reshape(-1)
        arms = self.actor.reader.of_code.index_select(0, by_arm).view(NUM_ARMS, -1, self.seats)
        values: Tensor = self.critic(arms, encoded, numbers)
        return values

    def moments(self) -> dict[int, Any]:
        """What the optimisers keep for each parameter, by its place among all."""
        kept = {**self.actors_optimizer.state, **self.critics_optimizer.state}
        return {at: kept[weight] for at, weight in enumerate(self.parameters()) if weight in kept}

    def load_moments(self, moments: dict[int, Any]) -> None:
        """Give the optimisers their `moments` again."""
        first = 0
        for optimizer in self.actors_optimizer, self.critics_optimizer:
            groups = optimizer.state_dict()["param_groups"]
            own = {at: moments[first + at] for at in groups[0]["params"] if first + at in moments}
            optimizer.load_state_dict({"state": own, "param_groups": groups})
            first += len(groups[0]["params"])
