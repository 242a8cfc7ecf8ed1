"""Stable-Baselines3 models as agents."""

from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import NUM_ARM_ACTIONS
from sevens_env.bots.network import NetworkAgent
from sevens_env.engine.observation.layout import Layout, layouts_by_size
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("train", "stable_baselines3")

from torch import Tensor, nn  # noqa: E402

from sevens_env.bots.sb3_comparison import check_plays_alike  # noqa: E402
from sevens_env.bots.sb3_files import read_model  # noqa: E402
from sevens_env.bots.torch_networks import Scorer, kinds_and_sizes, uncompiled  # noqa: E402


class SB3Agent(NetworkAgent):
    """An SB3 model as it is now: further training leaves this one alone."""

    def __init__(self, model: Any, rules: Rules, *, sample: bool = False, name: str = "") -> None:
        self._scorer = scorer = sb3_scorer(model, rules)
        name = name or type(model).__name__
        super().__init__(rules, name, sample, scorer.memory_size, scorer.observation)

    def scores(self, observations: Array) -> Array:
        """[N, A] the policy's logits, or a DQN's values."""
        self._require_no_memory()
        return self._scorer.scores(observations)

    def step(self, observations: Array, memory: Array) -> tuple[Array, Array]:
        """The scores, and a RecurrentPPO's new memory."""
        return self._scorer.step(observations, memory)


def load_sb3(path: str, rules: Rules, *, sample: bool = False) -> SB3Agent:
    """The agent in a file that ``model.save`` wrote."""
    return SB3Agent(read_model(path), rules, sample=sample, name=f"sb3:{path}")


def sb3_scorer(model: Any, rules: Rules) -> Scorer:
    """A copy of the layers with which an SB3 model or policy chooses, checked against it."""
    policy = uncompiled(model if isinstance(model, nn.Module) else model.policy)
    parts = _layout_of(policy, rules)
    _check_not_rescaled(model, policy, parts)
    scorer = Scorer(_layers(policy), rules, parts.kind)
    check_plays_alike(model, policy, scorer, rules)
    return scorer


class _Actor(nn.Module):
    """The half of an SB3 actor-critic policy that chooses, without its optimiser."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.features, self.body = policy.pi_features_extractor, policy.mlp_extractor
        self.head = policy.action_net

    def forward(self, observations: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body.forward_actor(self.features(observations)))
        return logits


class _RecurrentActor(nn.Module):
    """The same half of a RecurrentPPO's policy."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.features, self.lstm = policy.pi_features_extractor, policy.lstm_actor
        self.body, self.head = policy.mlp_extractor, policy.action_net

    def forward(self, observations: Tensor, state: Any = None) -> tuple[Tensor, Any]:
        remembered, state = self.lstm(self.features(observations)[None], state)
        return self.head(self.body.forward_actor(remembered[0])), state


def _layers(policy: Any) -> nn.Module:
    if hasattr(policy, "lstm_actor"):
        return _RecurrentActor(policy)
    if hasattr(policy, "action_net"):
        return _Actor(policy)
    if hasattr(policy, "q_net"):
        return nn.Sequential(policy.q_net.features_extractor, policy.q_net.q_net)
    raise ValueError(
        f"A {type(policy).__name__} cannot be a bot. MaskablePPO, RecurrentPPO, PPO, A2C and DQN"
        " models can."
    )


def _layout_of(policy: Any, rules: Rules) -> Layout:
    """That of the kind of observation that the policy takes, if it fits the rules."""
    shape = getattr(policy.observation_space, "shape", None)
    parts = layouts_by_size(rules).get(shape[0]) if shape and len(shape) == 1 else None
    actions = getattr(policy.action_space, "n", 0)
    if parts is None or actions not in (rules.num_actions, NUM_ARM_ACTIONS):
        raise ValueError(
            f"This model was made for observations of shape {shape} and actions"
            f" {policy.action_space}, but {rules} has the observations {kinds_and_sizes(rules)} and"
            f" {rules.num_actions} actions, or {NUM_ARM_ACTIONS} arm actions."
        )
    return parts


def _check_not_rescaled(model: Any, policy: Any, parts: Layout) -> None:
    normalizer = getattr(model, "_vec_normalize_env", None)
    # SB3 keeps the last observation that a model saw, and ours are whole numbers.
    last_seen = getattr(model, "_last_obs", None)
    if (normalizer and normalizer.norm_obs) or (last_seen is not None and np.any(last_seen % 1)):
        raise ValueError(
            "This model learned from rescaled observations, but a bot gets them as they are."
            " With VecNormalize, train with norm_obs=False."
        )
    if last_seen is not None or not getattr(model, "num_timesteps", 0):
        return
    # `load(env=...)` and `set_env` drop that observation. A wrapper of Gymnasium's leaves its own
    # space behind, and VecNormalize a second observation, which a DQN keeps in any case.
    other_space = not np.array_equal(policy.observation_space.high, parts.high)
    was_normalized = model._last_original_obs is not None and not hasattr(policy, "q_net")
    if other_space or (was_normalized and not normalizer):
        raise ValueError(
            "This model may have learned from rescaled observations, and being given a new"
            " environment erased the proof. If it did not (VecNormalize had norm_obs=False), load"
            " it without env=, or name the file that its training saved as 'sb3:model.zip'."
        )
