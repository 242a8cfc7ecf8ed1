"""Any torch network as one kind of module: int8 observations in, scores out."""

import copy
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import ARM_OF_ACTION, NUM_ARM_ACTIONS
from sevens_env.bots.trial_games import same_scores, trial_games
from sevens_env.cards import NUM_CARDS, SPECIAL
from sevens_env.engine.observation.schema import layout
from sevens_env.engine.rules.board import BEYOND
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("train", "torch")

import torch  # noqa: E402
from torch import Tensor, nn  # noqa: E402
from torch.overrides import TorchFunctionMode  # noqa: E402


class Scorer(nn.Module):
    """A frozen copy of a network, on the CPU, that gives a score to each ordinary action.

    The network takes float observations [N, F], and scores either those actions or the arm actions.
    """

    further_out: Tensor
    arm_of_action: Tensor

    def __init__(self, network: nn.Module, rules: Rules) -> None:
        super().__init__()
        self.network = frozen_copy(network)
        self.by_arm = _checked_width(frozen_copy(network), rules) == NUM_ARM_ACTIONS
        self.discards, self.hand = rules.preset.discards, layout(rules).parts["hand"].cells
        # [52, A]: 1 where the card lies further out than the one that the action discards.
        further_out = np.zeros((NUM_CARDS, len(ARM_OF_ACTION)), np.float32)
        further_out[:, SPECIAL:] = BEYOND >> np.arange(NUM_CARDS)[:, None] & 1
        self.register_buffer("further_out", torch.tensor(further_out))
        self.register_buffer("arm_of_action", torch.tensor(ARM_OF_ACTION[: rules.num_actions]))
        self.eval()
        _check_depends_on_input_alone(self.network, trial_games(rules)[0])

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

    def own_scores(self, observations: Array) -> Array:
        """The network's scores, of arm actions if it has those, for observations [..., F]."""
        return _scores(self.network, observations)


def _scores(network: nn.Module, observations: Array) -> Array:
    seen = torch.tensor(observations, dtype=torch.float32)
    with torch.no_grad():
        scores = network(seen.flatten(end_dim=-2)).float()
    return np.array(scores.unflatten(0, seen.shape[:-1]).numpy())


def _check_depends_on_input_alone(network: nn.Module, observations: Array) -> None:
    """Successive moves, of several games and of one, must score as they do all at once."""
    problem = (
        "This network's scores for a position depend on more than its input, so a bot would play"
        " differently. It must not keep a state in an attribute, mix the games of a batch, or"
        " draw random numbers."
    )
    try:
        at_once = _scores(frozen_copy(network), observations)
        alike = True
        for games in (slice(None), slice(1)):
            playing = frozen_copy(network)
            in_turn = np.stack([_scores(playing, move) for move in observations[:, games]])
            alike &= same_scores(in_turn, at_once[:, games])
    except Exception as error:
        raise ValueError(f"{problem} It raised {type(error).__name__}: {error}") from error
    if np.isnan(at_once).any():
        raise ValueError("This network's scores include NaN.")
    if not alike:
        raise ValueError(problem)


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


def uncompiled(module: Any) -> Any:
    """The module that `torch.compile` wrapped, or else this one."""
    return getattr(module, "_orig_mod", module)


def frozen_copy(network: nn.Module) -> nn.Module:
    """A copy on the CPU, in evaluation mode, with no compiled part and no gradient."""
    with _CopyingResults():
        copied: nn.Module = copy.deepcopy(uncompiled(network))
    for module in copied.modules():
        for name, child in module._modules.items():
            module._modules[name] = uncompiled(child)
    copied.zero_grad()
    return copied.cpu().float().eval()


class _CopyingResults(TorchFunctionMode):
    """torch refuses to copy a result that a module has kept from a call in training."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))
