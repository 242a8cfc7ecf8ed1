"""Any torch network or SB3 model as one kind of module: int8 observations in, scores out."""

import copy
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import ARM_OF_ACTION, NUM_ARM_ACTIONS
from sevens_env.cards import NUM_CARDS, SPECIAL
from sevens_env.engine.observation.schema import layout
from sevens_env.engine.rules.board import BEYOND
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("train", "torch")

import torch  # noqa: E402
from torch import Tensor, nn  # noqa: E402


class Scorer(nn.Module):
    """A frozen copy of a network, on the CPU, that gives a score to each ordinary action.

    The network takes float observations [N, F], and scores either those actions or the arm actions.
    """

    further_out: Tensor
    arm_of_action: Tensor

    def __init__(self, network: nn.Module, rules: Rules) -> None:
        super().__init__()
        self.network = copy.deepcopy(network).cpu().float().eval()
        self.network.zero_grad()
        self.by_arm = _checked_width(self.network, rules) == NUM_ARM_ACTIONS
        self.discards, self.hand = rules.preset.discards, layout(rules).parts["hand"].cells
        # [52, A]: 1 where the card lies further out than the one that the action discards.
        further_out = np.zeros((NUM_CARDS, len(ARM_OF_ACTION)), np.float32)
        further_out[:, SPECIAL:] = BEYOND >> np.arange(NUM_CARDS)[:, None] & 1
        self.register_buffer("further_out", torch.tensor(further_out))
        self.register_buffer("arm_of_action", torch.tensor(ARM_OF_ACTION[: rules.num_actions]))
        self.eval()

    def forward(self, observations: Tensor) -> Tensor:
        """[N, A] for [N, F]."""
        scores: Tensor = self.network(observations.float()).float()
        if not self.by_arm:
            return scores
        scores = scores.index_select(1, self.arm_of_action)
        if self.discards:
            has_further_card = observations[:, self.hand].float() @ self.further_out > 0
            scores = scores.masked_fill(has_further_card, -torch.inf)
        return scores

    def scores(self, observations: Array) -> Array:
        """`forward` for NumPy arrays."""
        with torch.no_grad():
            return np.asarray(self(torch.tensor(observations)).numpy())


def _checked_width(network: nn.Module, rules: Rules) -> int:
    size, widths = layout(rules).size, (rules.num_actions, NUM_ARM_ACTIONS)
    problem = (
        f"A network for {rules} must turn float observations [N, {size}] into one tensor of scores,"
        f" [N, {widths[0]}] or, for arm actions, [N, {widths[1]}]."
    )
    try:
        with torch.no_grad():
            scores = network(torch.zeros(2, size))
    except Exception as error:
        raise ValueError(f"{problem} This one raised {type(error).__name__}: {error}") from error
    if not isinstance(scores, Tensor):
        raise ValueError(f"{problem} This one returns a {type(scores).__name__}.")
    if scores.shape not in [(2, width) for width in widths]:
        raise ValueError(f"{problem} For 2 games this one gives {list(scores.shape)}.")
    return scores.shape[1]


class _Actor(nn.Module):
    """The half of an SB3 actor-critic policy that chooses, without its optimiser."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.features, self.body = policy.pi_features_extractor, policy.mlp_extractor
        self.head = policy.action_net

    def forward(self, observations: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body.forward_actor(self.features(observations)))
        return logits


def sb3_network(model: Any, rules: Rules) -> nn.Module:
    """The live layers with which an SB3 model, or its policy, scores actions."""
    policy = getattr(model, "policy", model)
    made_for = (
        getattr(policy.observation_space, "shape", None),
        getattr(policy.action_space, "n", 0),
    )
    size = layout(rules).size
    if made_for not in (((size,), rules.num_actions), ((size,), NUM_ARM_ACTIONS)):
        raise ValueError(
            f"This model was made for observations of shape {made_for[0]} and"
            f" actions {policy.action_space}, but {rules} has observations of shape ({size},) and"
            f" {rules.num_actions} actions, or {NUM_ARM_ACTIONS} arm actions."
        )
    # SB3 keeps the last observation that a model saw, and ours are whole numbers.
    if (last_seen := getattr(model, "_last_obs", None)) is not None and np.any(last_seen % 1):
        raise ValueError(
            "This model learned from rescaled observations, but a bot gets them as they are."
            " With VecNormalize, train with norm_obs=False."
        )
    if hasattr(policy, "action_net") and not hasattr(policy, "lstm_actor"):
        return _Actor(policy)
    if hasattr(policy, "q_net"):
        return nn.Sequential(policy.q_net.features_extractor, policy.q_net.q_net)
    raise ValueError(
        f"A {type(policy).__name__} cannot be a bot. MaskablePPO, PPO, A2C and DQN models can."
    )
