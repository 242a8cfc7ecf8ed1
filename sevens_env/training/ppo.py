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
from sevens_env.bots.arm_codes import NUM_ARMS
from sevens_env.bots.network import NetworkAgent
from sevens_env.engine.batch import Engine
from sevens_env.rules import Rules
from sevens_env.training.features import Seen, constant
from sevens_env.training.hidden import FACTS, hidden
from sevens_env.training.league import League, Room
from sevens_env.training.networks import Actor, Critic, Weights
from sevens_env.training.recipe import Recipe

_ILLEGAL = -1e4
# torch is slow at the exponential of anything lower.
_LEAST_LOG = -30.0
_FEWEST_DECISIONS = 16
_IMITATION_RATE, _IMITATION_BATCH = 3e-3, 1024
_CRITIC_FIRST_SHARE, _CRITIC_FIRST_STEPS, _FINE_TUNING_PACE = 0.1, 200_000, 0.2


class Inputs(NamedTuple):
    """What the networks read at N decisions."""

    arms: Tensor  # [8, N]
    marks: Tensor  # [8, N, M]
    every_seats_arms: Tensor  # [8, N, seats], for the critic alone
    numbers: Tensor  # [N, G]
    extras: Tensor  # [N, E], for the critic alone: the lineup, and every seat's hidden facts


def _decision_axis(column: int) -> int:
    """Where a rollout's column has its N. The columns begin with those of `Inputs`."""
    return int(column < Inputs._fields.index("numbers"))


class Policy(nn.Module):
    """The actor and the critic, with what `MaskablePPO.train` asks of a policy."""

    def __init__(self, rules: Rules, recipe: Recipe, start: Weights | None = None) -> None:
        super().__init__()
        self.seats = max(recipe.tables.get("players", [rules.players]))
        self.kinds = constant(np.eye(2 + len(recipe.opponents)))
        if start:
            self.actor = Actor.of(start, rules)
        else:
            self.actor = Actor(rules, recipe.arm_width, recipe.width, bool(recipe.tables))
        numbers = self.actor.reader.num_numbers + len(self.kinds) + FACTS * self.seats
        widths = recipe.critic_widths or (recipe.arm_width, recipe.width)
        self.critic = Critic(self.actor.features, self.seats, numbers, *widths)
        self.slots = constant(np.eye(self.actor.to_slots.shape[1])[self.actor.slot_of_action])
        self.optimizer = torch.optim.Adam(self.parameters(), betas=(0.9, 0.99), fused=True)

    def read(self, batches: list[Engine], kinds: Array) -> Inputs:
        """The inputs for the movers of these batches of games."""
        reader, parts = self.actor.reader, []
        for games in batches:
            states = games.state()
            seen = states[:, : games.observation_size]
            parts.append((reader.inputs(seen, games.rules), *hidden(games, states, self.seats)))
        inputs, codes, facts = (
            self.tensor(np.concatenate(part, axis))
            for part, axis in zip(zip(*parts, strict=True), (0, 1, 0), strict=True)
        )
        arms, marks, numbers = reader(inputs)
        return Inputs(
            arms.unflatten(0, (NUM_ARMS, -1)),
            marks.unflatten(0, (NUM_ARMS, -1)),
            reader.of_code.index_select(0, codes.view(-1)).view_as(codes),
            numbers,
            torch.cat([self.kinds[self.tensor(kinds)], facts], 1),
        )

    def tensor(self, array: Array) -> Tensor:
        """The array on the networks' device."""
        return torch.from_numpy(array).to(self.slots.device)

    def penalties(self, masks: Array) -> Tensor:
        """[N, slots] to add to the logits: 0 where a slot holds a legal action."""
        return (1 - self.tensor(masks.view(np.int8)).float() @ self.slots) * _ILLEGAL

    def log_chances(self, inputs: Inputs, penalties: Tensor, encoded: Tensor) -> Tensor:
        """[slots, N]: torch's softmax is several times faster across rows than along short ones."""
        seen = Seen(inputs.arms.flatten(), inputs.marks.flatten(0, 1), inputs.numbers)
        scores = torch.addmm(penalties, self.actor.scores(seen, encoded), self.actor.to_slots)
        return scores.T.log_softmax(0)

    def values(self, inputs: Inputs, encoded: Tensor) -> Tensor:
        """[N, seats] from the mover on."""
        values: Tensor = self.critic(
            inputs.every_seats_arms, encoded, inputs.numbers, inputs.extras
        )
        return values

    def evaluate_actions(
        self, inputs: Inputs, slots: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The values, the log-probabilities of these slots, and the entropies."""
        logs = self.log_chances(inputs, action_masks, self.actor.encoded())
        entropy = -(logs.clamp(min=_LEAST_LOG).exp() * logs).sum(0)
        return self.values(inputs, self.critic.encoded()), logs.gather(0, slots[None])[0], entropy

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
        self,
        rules: Rules,
        recipe: Recipe,
        rng: np.random.Generator,
        device: str = "cpu",
        start: Weights | None = None,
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
        self._pace = 1.0
        self.lr_schedule = lambda left: self._scheduled(recipe.learning_rate, 1 - left)
        self.action_space = spaces.Discrete(rules.num_actions)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(1 << 63)))
            self.policy = Policy(rules, recipe, start).to(self.device)
        self._slot_of_action = self.policy.actor.slot_of_action.astype(np.int8)

    def improve(self, league: League, progress: float, teacher: NetworkAgent | None = None) -> None:
        """Play some turns and update, with the schedules at this share of the run."""
        self._current_progress_remaining = 1 - progress
        if self.recipe.init:
            # A new critic's advice would spoil a trained actor, which so waits for it.
            waiting = progress < _CRITIC_FIRST_SHARE and self.num_timesteps < _CRITIC_FIRST_STEPS
            self.policy.actor.requires_grad_(not waiting)
            self._pace = 1.0 if waiting else _FINE_TUNING_PACE
        self.ent_coef = self._scheduled(self.recipe.entropy, progress)
        self.rollout_buffer = self._rollout(league.visit(self.rng, teacher is not None), teacher)
        self.num_timesteps += len(self.rollout_buffer.values)
        if teacher:
            self._imitate()
        else:
            self.train()

    def _scheduled(self, ends: tuple[float, float], progress: float) -> float:
        return self._pace * float(np.interp(progress, (0, 1), ends))

    def _imitate(self) -> None:
        """Learn the teacher's chances, which the rollout holds in the place of slots."""
        policy = self.policy
        for group in policy.optimizer.param_groups:
            group["lr"] = _IMITATION_RATE
        for batch in self.rollout_buffer.get(_IMITATION_BATCH):
            logs = policy.log_chances(
                batch.observations, batch.action_masks, policy.actor.encoded()
            )
            values = policy.values(batch.observations, policy.critic.encoded()).flatten()
            surprise = -(batch.actions * logs.T).sum(1).mean()
            policy.optimizer.zero_grad()
            (surprise + nn.functional.mse_loss(values, batch.returns)).backward()
            policy.optimizer.step()

    @torch.no_grad()
    def _rollout(self, rooms: list[Room], teacher: NetworkAgent | None) -> Rollout:
        policy, decided = self.policy, 0
        for_actor, for_critic = policy.actor.encoded(), policy.critic.encoded()
        batches = [room.games for room in rooms]
        starts = np.cumsum([len(games) for games in batches])[:-1]
        turns: list[Turn] = []
        decisions: list[list[Tensor]] = []
        # Normalising advantages needs a few decisions, however small the recipe.
        while len(turns) < self.recipe.turns or decided < _FEWEST_DECISIONS:
            masks = np.concatenate([games.masks() for games in batches])
            actions, seats = masks.argmax(1), _from_mover(batches, policy.seats)
            free = actions + masks[:, ::-1].argmax(1) != masks.shape[1] - 1
            choosing, values = np.flatnonzero(free), np.empty((0, policy.seats), np.float32)
            if len(choosing):
                by_room = zip(batches, np.split(free, starts), strict=True)
                asked = [games.take(some) for games, some in by_room if some.any()]
                inputs = policy.read(asked, _kinds(rooms)[choosing])
                actions[choosing], chosen = self._choose(inputs, masks[choosing], for_actor)
                if teacher:
                    chosen[1] = self._advice(teacher, asked[0])
                decisions.append([*inputs, *chosen])
                values = policy.values(inputs, for_critic).cpu().numpy()
            done, rewards = _play(rooms, np.split(actions, starts), policy.seats)
            turns.append(Turn(choosing, seats[choosing], values, done, rewards))
            decided += len(choosing)

        last = policy.values(policy.read(batches, _kinds(rooms)), for_critic).cpu().numpy()
        ahead = np.empty_like(last)
        np.put_along_axis(ahead, _from_mover(batches, policy.seats), last, axis=1)
        returns = lambda_returns(turns, ahead, self.recipe.gae_lambda)
        columns = [
            torch.cat(column, _decision_axis(at))
            for at, column in enumerate(zip(*decisions, strict=True))
        ]
        return Rollout(columns, np.concatenate([t.values for t in turns]), returns, self.rng)

    def _choose(self, inputs: Inputs, masks: Array, encoded: Tensor) -> tuple[Array, list[Tensor]]:
        """Draw actions. Return them, and their penalties, slots and log-probabilities."""
        penalties = self.policy.penalties(masks)
        logs = self.policy.log_chances(inputs, penalties, encoded)
        chances = logs.clamp(min=_LEAST_LOG).exp_() * (penalties.T == 0)
        running = chances.cpu().numpy().cumsum(0, dtype=np.float64)
        drawn = (running <= self.rng.random(len(masks)) * running[-1]).sum(0)
        actions = (masks & (self._slot_of_action == drawn.astype(np.int8)[:, None])).argmax(1)
        slots = self.policy.tensor(drawn)
        return actions, [penalties, slots, logs.gather(0, slots[None])[0]]

    def _advice(self, teacher: NetworkAgent, games: Engine) -> Tensor:
        """[N, slots] the teacher's chances, softened, since a finished bot no longer explores."""
        chances = np.sqrt(teacher.probabilities(games.observe(), games.masks()))
        shares = self.policy.tensor(chances / chances.sum(1, keepdims=True))
        return torch.mm(shares, self.policy.slots)


def _kinds(rooms: list[Room]) -> Array:
    return np.concatenate([room.kinds for room in rooms])


def _from_mover(batches: list[Engine], seats: int) -> Array:
    """[N, seats] each game's seats in turn order, the mover first. Any that it lacks come last."""
    orders = []
    for games in batches:
        players = games.rules.players
        order = np.tile(np.arange(seats), (players, 1))
        order[:, :players] = (order[:, :players] + np.arange(players)[:, None]) % players
        orders.append(order[games.seat])
    return np.concatenate(orders)


def _play(rooms: list[Room], actions: list[Array], seats: int) -> tuple[Array, Array]:
    """Move in every room. Return which games ended, and their rewards [ended, seats]."""
    done, ended = zip(*map(Room.play, rooms, actions), strict=True)
    rewards, at = np.zeros((sum(map(len, ended)), seats)), 0
    for some in ended:
        rewards[at : (at := at + len(some)), : some.shape[1]] = some
    return np.concatenate(done), rewards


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
