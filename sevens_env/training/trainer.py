"""`Trainer`: the learner, its league and its snapshots, as one thing that can be saved."""

import math
import os
from typing import Any, NamedTuple

import numpy as np
import torch

from sevens_env.bots.agent import Agent
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.limits import thread_limit
from sevens_env.rules import Rules
from sevens_env.tournament.duplicate import Stream, mean_reward
from sevens_env.tournament.intervals import Estimate
from sevens_env.training.actor_files import read_weights
from sevens_env.training.league import League, Snapshot
from sevens_env.training.networks import Weights
from sevens_env.training.ppo import LeaguePPO
from sevens_env.training.recipe import Recipe

# A spawn key that neither a plain seed nor the arena's deals can have.
_TRAINING_KEY = 0x7EA1
_UPDATES_PER_PAST_SELF = 8
_PLAY_OFF_FACTOR = 8
_EARLY_SPACING = 3


class Check(NamedTuple):
    """One point of the learning curve."""

    steps: int
    seconds: float
    scores: dict[str, Estimate]
    """Against each yardstick, on deals that training never sees."""


class Trainer:
    """Trains one update at a time. Given its earlier `state`, it carries on from there."""

    def __init__(
        self,
        rules: Rules,
        recipe: Recipe,
        opponents: list[Agent],
        seed: int,
        device: str,
        state: dict[str, Any] | None = None,
        start: Weights | None = None,
    ) -> None:
        self.rules, self.recipe, self.seed = rules, recipe, seed
        self.seconds, self.checks, self._updates = 0.0, list[Check](), 0
        self._snapshots: dict[int, Snapshot] = {}  # by their places in `checks`
        # A resumed run gets new deals, not those of its first minutes again.
        key = _TRAINING_KEY, state["steps"] if state else 0
        for_deals, for_choices = np.random.SeedSequence(seed, spawn_key=key).spawn(2)
        start = _stored_actor(state) if state else start or first_weights(rules, recipe)
        self.ppo = LeaguePPO(rules, recipe, np.random.default_rng(for_choices), device, start)
        self._league = League(rules, recipe, opponents, for_deals)
        if state:
            self._restore(state)
        self._teacher = _teacher(recipe.teacher, rules) if self._imitating else None

        # Rule bots measure quickly and alike from run to run, so other agents only stand in.
        entries = zip(recipe.opponent_names, opponents, recipe.opponents.values(), strict=True)
        everyone = [entry for entry in entries if entry[2] > 0]
        rule_bots = [entry for entry in everyone if isinstance(entry[1], RuleBot)]
        self._yardsticks = rule_bots or everyone or [("hard", RuleBot("hard", rules), 1.0)]

    @property
    def steps(self) -> int:
        """The decisions that it has learned from."""
        return self.ppo.num_timesteps

    @property
    def progress(self) -> float:
        """The share of the budget that is spent. The caller keeps `seconds`."""
        return self.recipe.progress(self.steps, self.seconds)

    @property
    def _imitating(self) -> bool:
        return bool(self.recipe.teacher) and self.steps < self.recipe.imitation_steps

    def update(self) -> None:
        """Play and learn once."""
        if self._snapshots and self._updates % _UPDATES_PER_PAST_SELF == 0:
            past_selves = list(self._snapshots.values())
            self._league.past_self = past_selves[self.ppo.rng.integers(len(past_selves))]
        self.ppo.improve(self._league, self.progress, self._teacher if self._imitating else None)
        self._updates += 1

    @property
    def check_is_due(self) -> bool:
        """Whether to measure now: at each mark, and while it learns fastest, before the first."""
        steps = self.checks[-1].steps if self.checks else 0
        return self._past_a_mark or (not self._snapshots and self.steps > _EARLY_SPACING * steps)

    @property
    def _past_a_mark(self) -> bool:
        """Whether the run has passed one of its evenly spaced marks since the last check."""
        if self.progress >= 1:
            # The end is a mark even where a resumed run's budget was cut to below its last check.
            return all(self.checks[at].steps < self.steps for at in self._snapshots)
        last = self.recipe.progress(*self.checks[-1][:2]) if self.checks else 0.0
        marks = self.recipe.checks
        return math.floor(self.progress * marks) > math.floor(last * marks)

    def check(self) -> Check:
        """Measure the policy and, at a mark, keep the snapshot for the league."""
        snapshot = Snapshot(self.ppo.networks.actor, self.rules)
        check = Check(self.steps, self.seconds, self._scores(snapshot, self.recipe.check_deals))
        at_a_mark = self._past_a_mark
        self.checks.append(check)
        if at_a_mark:
            self._snapshots[len(self.checks) - 1] = snapshot
        return check

    def best(self) -> tuple[Snapshot, Check]:
        """The last snapshot, unless the best-looking earlier one clearly beats it on more deals.

        The best of many noisy checks is mostly the luckiest, and the last has had most training.
        A run of several tables keeps the last, since its checks see only one of them.
        """
        rival = max(self._snapshots, key=lambda at: self._overall(self.checks[at].scores).mean)
        chosen = max(self._snapshots)
        if rival != chosen and not self.recipe.tables:
            deals = _PLAY_OFF_FACTOR * self.recipe.check_deals
            old, new = (self._scores(self._snapshots[at], deals) for at in (rival, chosen))
            if self._overall(old).low > self._overall(new).mean:
                chosen = rival
        return self._snapshots[chosen], self.checks[chosen]

    def _scores(self, snapshot: Snapshot, deals: int) -> dict[str, Estimate]:
        where = self.rules, deals, self.seed, Stream.SELECTION
        return {
            name: mean_reward(snapshot, agent, *where, thread_limit.get())
            for name, agent, _ in self._yardsticks
        }

    def _overall(self, scores: dict[str, Estimate]) -> Estimate:
        weights = [weight for *_, weight in self._yardsticks]
        return Estimate(*np.average(list(scores.values()), axis=0, weights=weights))

    def state(self) -> dict[str, Any]:
        """All that a later run needs, as tensors and plain values."""
        return {
            "steps": self.steps,
            "seconds": self.seconds,
            "summaries": self.ppo.networks.actor.summaries,
            "policy": self.ppo.networks.state_dict(),
            "optimizer": {"state": self.ppo.networks.moments()},
            "snapshots": {at: past.actor.state_dict() for at, past in self._snapshots.items()},
            "checks": [
                (steps, seconds, {name: [*map(float, score)] for name, score in scores.items()})
                for steps, seconds, scores in self.checks
            ],
        }

    def _restore(self, state: dict[str, Any]) -> None:
        policy = self.ppo.networks
        if state["version"] == 1:
            _widen_critic(state, policy)
        for at, weights in state["snapshots"].items():
            policy.actor.load_state_dict(weights)
            self._snapshots[at] = Snapshot(policy.actor, self.rules)
        policy.load_state_dict(state["policy"])
        policy.load_moments(state["optimizer"]["state"])
        self.ppo.num_timesteps, self.seconds = state["steps"], state["seconds"]
        for steps, seconds, scores in state["checks"]:
            estimates = {name: Estimate(*score) for name, score in scores.items()}
            self.checks.append(Check(steps, seconds, estimates))


def _stored_actor(state: dict[str, Any]) -> Weights:
    named = ((*name.split(".", 1), held) for name, held in state["policy"].items())
    tensors = {name: held for network, name, held in named if network == "actor"}
    return Weights(tensors, state.get("summaries", False))


def first_weights(rules: Rules, recipe: Recipe) -> Weights | None:
    """The weights of the recipe's `init`, if it has one."""
    weights = read_weights(os.fspath(recipe.init), rules) if recipe.init else None
    if weights and recipe.tables and not weights.summaries:
        raise ValueError(
            f"A bot for several tables cannot start from {recipe.init!r:.200}, whose network fits"
            " one table only."
        )
    return weights


def _teacher(name: AgentSpec, rules: Rules) -> NetworkAgent:
    if not isinstance(teacher := load_agent(name, rules), NetworkAgent):
        raise ValueError(f"The teacher must be a network, and {name!r:.200} is none.")
    return teacher


def _widen_critic(state: dict[str, Any], policy: torch.nn.Module) -> None:
    """The critic of format 1 had fewer inputs. The others join it with weights of 0."""
    name, parameters = "critic.trunk.0.weight", dict(policy.named_parameters())
    moments = state["optimizer"]["state"].get([*parameters].index(name), {})
    more = parameters[name].shape[1] - state["policy"][name].shape[1]
    for held, key in ((state["policy"], name), (moments, "exp_avg"), (moments, "exp_avg_sq")):
        if key in held:
            held[key] = torch.nn.functional.pad(held[key], (0, more))


def checked_device(device: str) -> str:
    """The device's name, if torch can train on it here."""
    try:
        torch.ones(1, device=device).cpu()
    except Exception as error:  # each kind of device fails in its own way
        found = torch.accelerator.current_accelerator(check_available=True)
        choices = "cpu" if found is None else f"cpu or {found.type}"
        raise ValueError(
            f"Cannot train on device {device!r}: choose {choices}. ({error!s:.100})"
        ) from None
    return device
