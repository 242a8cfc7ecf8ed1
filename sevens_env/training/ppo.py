"""The update: MaskablePPO's for the actor and, beside it, a regression for the critic."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.utils import FloatSchedule, update_learning_rate
from torch import Tensor, nn

from sevens_env.backend import Array
from sevens_env.bots.network import NetworkAgent
from sevens_env.engine.limits import thread_limit
from sevens_env.rules import Rules
from sevens_env.training.league import League
from sevens_env.training.networks import Weights
from sevens_env.training.policy import Policy
from sevens_env.training.recipe import Recipe
from sevens_env.training.rollouts import Rollout, roll_out

_IMITATION_RATE, _IMITATION_BATCH = 3e-3, 1024
_CRITIC_FIRST_SHARE, _CRITIC_FIRST_STEPS, _FINE_TUNING_PACE = 0.1, 200_000, 0.2
# torch is slow at the exponential of anything lower.
_LEAST_LOG = -30.0
# A layer's sums are too small to be shared further.
_MOST_THREADS_A_NETWORK = 4


def _batches(
    policy: Policy, columns: list[Array], size: int, rng: np.random.Generator
) -> Iterator[list[Tensor]]:
    """Every row of the columns once, shuffled, in batches of about this size."""
    order = rng.permutation(len(columns[0]))
    # The advantages of a batch of one have no spread to be scaled by.
    for batch in np.array_split(order, min(-(-len(order) // size), len(order) // 2)):
        yield [policy.tensor(column.take(batch, axis=0)) for column in columns]


class _Actor:
    """The actor alone, as `MaskablePPO.train` asks for a policy."""

    def __init__(self, networks: Policy) -> None:
        self.parameters, self.optimizer = networks.actor.parameters, networks.actors_optimizer
        self._log_chances = networks.log_chances

    def evaluate_actions(
        self, inputs: tuple[Tensor, Tensor], slots: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        # The rollout's values pass through, and serve only the logs.
        floats, values = inputs
        logs = self._log_chances(floats, action_masks)
        entropy = -(logs.clamp(min=_LEAST_LOG).exp() * logs).sum(0)
        return values, logs.gather(0, slots[None])[0], entropy

    def set_training_mode(self, mode: bool) -> None:
        """No layer here depends on it."""


class _Buffer:
    """A rollout, as `MaskablePPO.train` asks for one."""

    def __init__(self, policy: Policy, rollout: Rollout, rng: np.random.Generator) -> None:
        self.values, self.returns = rollout.values, rollout.returns
        self._policy, self._rng = policy, rng
        self._columns = [rollout.inputs.floats, *rollout.choices, self.values, self.returns]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        for batch in _batches(self._policy, self._columns, batch_size, self._rng):
            floats, legal, slots, logs, values, returns = batch
            inputs: Any = floats, values
            advantages = returns[:, 0] - values[:, 0]
            yield MaskableRolloutBufferSamples(
                inputs, slots, values[:, 0], logs, advantages, returns.flatten(), legal
            )


class LeaguePPO(MaskablePPO):
    """MaskablePPO with its own `train`, that learns from every seat that it plays in a league."""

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
            self.networks = Policy(rules, recipe, start).to(self.device)
        self.policy = _Actor(self.networks)

    def improve(self, league: League, progress: float, teacher: NetworkAgent | None = None) -> None:
        """Play some turns and update, with the schedules at this share of the run."""
        recipe, self._current_progress_remaining = self.recipe, 1 - progress
        # A new critic's advice would spoil a trained actor, which so waits for it.
        is_early = progress < _CRITIC_FIRST_SHARE and self.num_timesteps < _CRITIC_FIRST_STEPS
        waiting = bool(recipe.init) and is_early
        self._pace = _FINE_TUNING_PACE if recipe.init and not waiting else 1.0
        self.ent_coef = self._scheduled(recipe.entropy, progress)
        rooms = league.visit(self.rng, teacher is not None)
        rollout = roll_out(self.networks, rooms, recipe, self.rng, teacher)
        self.num_timesteps += len(rollout.values)
        for_actor, for_critic = self.rng.spawn(2)
        self.rollout_buffer = _Buffer(self.networks, rollout, for_actor)
        rate = _IMITATION_RATE if teacher else self._scheduled(recipe.learning_rate, progress)
        size = _IMITATION_BATCH if teacher else recipe.batch_size
        jobs: list[Callable[[], None]] = [lambda: self._fit_critic(rollout, rate, size, for_critic)]
        if not waiting:
            jobs.append(self._imitate if teacher else self.train)
        _side_by_side(jobs)

    def _scheduled(self, ends: tuple[float, float], progress: float) -> float:
        return self._pace * float(np.interp(progress, (0, 1), ends))

    def _imitate(self) -> None:
        """Learn the teacher's chances, which the rollout holds in the place of slots."""
        policy = self.networks
        update_learning_rate(policy.actors_optimizer, _IMITATION_RATE)
        for batch in self.rollout_buffer.get(_IMITATION_BATCH):
            logs = policy.log_chances(batch.observations[0], batch.action_masks)
            policy.actors_optimizer.zero_grad()
            (-(batch.actions * logs.T).sum(1).mean()).backward()
            policy.actors_optimizer.step()

    def _fit_critic(
        self, rollout: Rollout, rate: float, batch_size: int, rng: np.random.Generator
    ) -> None:
        policy, columns = self.networks, [*rollout.inputs[1:], rollout.returns]
        update_learning_rate(policy.critics_optimizer, rate)
        for _ in range(self.n_epochs):
            for codes, numbers, returns in _batches(policy, columns, batch_size, rng):
                values = policy.values(codes, numbers, policy.critic.encoded())
                policy.critics_optimizer.zero_grad()
                (self.vf_coef * nn.functional.mse_loss(values, returns)).backward()
                nn.utils.clip_grad_norm_(policy.critic.parameters(), self.max_grad_norm)
                policy.critics_optimizer.step()


def _side_by_side(jobs: list[Callable[[], None]]) -> None:
    """Do each job with its share of the threads. None outlives the call, even on Ctrl-C."""
    threads = thread_limit.get()

    def do(job: Callable[[], None]) -> None:
        torch.set_num_threads(min(max(threads // len(jobs), 1), _MOST_THREADS_A_NETWORK))
        job()

    if threads == 1:
        for job in jobs:
            do(job)
        return
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()  # the pool would not wait for a thread that Ctrl-C met starting
        others = [pool.submit(do, job) for job in jobs[:-1]]
        do(jobs[-1])
        for other in others:
            other.result()
