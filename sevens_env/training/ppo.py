"""MaskablePPO's update, fed by a rollout loop that is made for a league of batched games."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.utils import FloatSchedule
from torch import Tensor, nn

from sevens_env.backend import Array
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import layout
from sevens_env.rules import Rules
from sevens_env.training.features import Seen, constant
from sevens_env.training.league import League
from sevens_env.training.networks import Actor, Critic
from sevens_env.training.recipe import Recipe

_ILLEGAL = -1e4
_FEWEST_DECISIONS = 16


class Inputs(NamedTuple):
    """What the networks read at N decisions."""

    arms: Tensor  # [8, N]
    marks: Tensor  # [8, N, M]
    every_seats_arms: Tensor  # [8, N, players], for the critic alone
    numbers: Tensor  # [N, G]
    extras: Tensor  # [N, E], for the critic alone: the lineup, and the Joker's holder


def _decision_axis(column: int) -> int:
    """Where a rollout's column has its N. The columns begin with those of `Inputs`."""
    return int(column < Inputs._fields.index("numbers"))


class Policy(nn.Module):
    """The actor and the critic, with what `MaskablePPO.train` asks of a policy."""

    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__()
        joker = layout(rules, privileged=True).parts.get("true_joker")
        self._joker = joker.cells if joker else slice(0)
        self.kinds = constant(np.eye(2 + len(recipe.opponents)))
        extras = len(self.kinds) + (rules.players if joker else 0)
        self.actor = Actor(rules, recipe.arm_width, recipe.width)
        self.critic = Critic(rules, self.actor.reader, extras, recipe.arm_width, recipe.width)
        self.slots = constant(np.eye(self.actor.to_slots.shape[1])[self.actor.slot_of_action])
        self.optimizer = torch.optim.Adam(self.parameters(), betas=(0.9, 0.99), fused=True)

    def read(self, games: Engine, kinds: Array) -> Inputs:
        """The inputs for these games' movers."""
        states, reader = self.tensor(games.state()), self.actor.reader
        extras = torch.cat([self.kinds[self.tensor(kinds)], states[:, self._joker]], 1)
        arms, marks, numbers = reader(states[:, : games.observation_size].float())
        by_arm = (
            rows.unflatten(0, (8, -1)) for rows in (arms, marks, reader.every_seats_arms(states))
        )
        return Inputs(*by_arm, numbers, extras)  # type: ignore[call-arg]

    def tensor(self, array: Array) -> Tensor:
        """The array on the networks' device."""
        return torch.from_numpy(array).to(self.slots.device)

    def penalties(self, masks: Array) -> Tensor:
        """[N, slots] to add to the logits: 0 where a slot holds a legal action."""
        return (1 - self.tensor(masks.view(np.int8)).float() @ self.slots) * _ILLEGAL

    def log_chances(self, inputs: Inputs, penalties: Tensor) -> Tensor:
        """[slots, N]: torch's softmax is several times faster across rows than along short ones."""
        seen = Seen(inputs.arms.flatten(), inputs.marks.flatten(0, 1), inputs.numbers)
        return (self.actor.slot_scores(seen) + penalties).T.log_softmax(0)

    def values(self, inputs: Inputs) -> Tensor:
        """[N, players] from the mover on."""
        arms = inputs.every_seats_arms.flatten(0, 1)
        values: Tensor = self.critic(arms, inputs.numbers, inputs.extras)
        return values

    def evaluate_actions(
        self, inputs: Inputs, slots: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The values, the log-probabilities of these slots, and the entropies."""
        logs = self.log_chances(inputs, action_masks)
        entropy = -(logs.clamp(min=-30).exp() * logs).sum(0)
        return self.values(inputs), logs.gather(0, slots[None])[0], entropy

    def set_training_mode(self, mode: bool) -> None:
        """No layer here depends on it."""


class Rollout:
    """The decisions since the last update, with what `MaskablePPO.train` asks of a buffer."""

    def __init__(
        self, columns: list[Tensor], values: Array, returns: Array, rng: np.random.Generator
    ) -> None:
        self.values, self.returns, self._rng = values, returns, rng
        targets = values[:, 0], returns[:, 0] - values[:, 0], returns
        self._columns = columns + [torch.tensor(t, device=columns[0].device) for t in targets]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """Every decision once, shuffled, in batches of about this size."""
        order = torch.from_numpy(self._rng.permutation(len(self.values)))
        # The advantages of a batch of one have no spread to be scaled by.
        batches = min(-(-len(order) // batch_size), len(order) // 2)
        for batch in order.to(self._columns[0].device).tensor_split(batches):
            picked = [
                column.index_select(_decision_axis(at), batch)
                for at, column in enumerate(self._columns)
            ]
            *seen, penalties, slots, logs, values, advantages, returns = picked
            inputs: Any = Inputs(*seen)
            yield MaskableRolloutBufferSamples(
                inputs, slots, values, logs, advantages, returns.flatten(), penalties
            )


class Turn(NamedTuple):
    """One turn of every game, as far as the returns depend on it."""

    choosing: Array  # the games whose mover had a choice
    seats: Array  # [choosing, players] their seats, from the mover on
    values: Array  # [choosing, players] in that order
    done: Array
    rewards: Array


class LeaguePPO(MaskablePPO):
    """MaskablePPO with its own `train`, that learns from every seat that it plays in a league.

    The rollout keeps compact inputs, never loops over games, and skips moves that are forced.
    """

    policy: Any
    rollout_buffer: Any

    def __init__(
        self, rules: Rules, recipe: Recipe, rng: np.random.Generator, device: str = "cpu"
    ) -> None:
        super().__init__(
            "MlpPolicy",
            None,  # type: ignore[arg-type]
            batch_size=recipe.batch_size,
            n_epochs=recipe.epochs,
            device=device,
            _init_setup_model=False,
        )
        self.recipe, self.rng = recipe, rng
        self.clip_range = FloatSchedule(recipe.clip_range)
        self.lr_schedule = lambda left: float(np.interp(1 - left, (0, 1), recipe.learning_rate))
        self.action_space = spaces.Discrete(rules.num_actions)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(1 << 63)))
            self.policy = Policy(rules, recipe).to(self.device)
        self._slot_of_action = self.policy.actor.slot_of_action.astype(np.int8)

    def improve(self, league: League, progress: float) -> None:
        """Play some turns and update, with the schedules at this share of the run."""
        self._current_progress_remaining = 1 - progress
        self.ent_coef = float(np.interp(progress, (0, 1), self.recipe.entropy))
        self.rollout_buffer = self._rollout(league)
        self.num_timesteps += len(self.rollout_buffer.values)
        self.train()

    @torch.no_grad()
    def _rollout(self, league: League) -> Rollout:
        games, policy = league.games, self.policy
        turns: list[Turn] = []
        decisions: list[list[Tensor]] = []
        decided = 0
        # Normalising advantages needs a few decisions, however small the recipe.
        while len(turns) < self.recipe.turns or decided < _FEWEST_DECISIONS:
            masks, seats = games.masks(), _from_mover(games)
            actions = masks.argmax(1)
            choosing = np.flatnonzero(actions + masks[:, ::-1].argmax(1) != masks.shape[1] - 1)
            values = np.empty((0, seats.shape[1]), np.float32)
            if len(choosing):
                inputs = policy.read(games.take(choosing), league.kinds[choosing])
                actions[choosing], chosen = self._choose(inputs, masks[choosing])
                decisions.append([*inputs, *chosen])
                values = policy.values(inputs).cpu().numpy()
            turns.append(Turn(choosing, seats[choosing], values, *league.play(actions)))
            decided += len(choosing)

        last = policy.values(policy.read(games, league.kinds)).cpu().numpy()
        ahead = np.empty_like(last)
        np.put_along_axis(ahead, _from_mover(games), last, axis=1)
        returns = lambda_returns(turns, ahead, self.recipe.gae_lambda)
        columns = [
            torch.cat(column, _decision_axis(at))
            for at, column in enumerate(zip(*decisions, strict=True))
        ]
        return Rollout(columns, np.concatenate([t.values for t in turns]), returns, self.rng)

    def _choose(self, inputs: Inputs, masks: Array) -> tuple[Array, list[Tensor]]:
        """Draw actions. Return them, and their penalties, slots and log-probabilities."""
        penalties = self.policy.penalties(masks)
        logs = self.policy.log_chances(inputs, penalties)
        running = logs.exp().cpu().numpy().cumsum(0, dtype=np.float64)
        drawn = (running <= self.rng.random(len(masks)) * running[-1]).sum(0)
        actions = (masks & (self._slot_of_action == drawn.astype(np.int8)[:, None])).argmax(1)
        slots = self.policy.tensor(drawn)
        return actions, [penalties, slots, logs.gather(0, slots[None])[0]]


def _from_mover(games: Engine) -> Array:
    """[N, players] each game's seats in turn order, the mover first."""
    players = games.rules.players
    return np.asarray((games.seat[:, None] + np.arange(players)) % players)


def lambda_returns(turns: list[Turn], ahead: Array, gae_lambda: float) -> Array:
    """[decisions, players] TD(λ) returns, the mover's first.

    `ahead` is [N, players] by seat: the values after the last turn. It is used up.
    """
    returns = []
    for turn in reversed(turns):
        ahead[turn.done] = turn.rewards
        cells = turn.choosing[:, None], turn.seats
        returns.append(ahead[cells])
        ahead[cells] = gae_lambda * returns[-1] + (1 - gae_lambda) * turn.values
    return np.concatenate(returns[::-1])
