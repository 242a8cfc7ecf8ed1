"""Checking that the layers copied from an SB3 model play as the model does."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import arm_masks
from sevens_env.bots.torch_networks import Scorer
from sevens_env.bots.trial_games import scale_of, trial_games
from sevens_env.rules import Rules


def check_plays_alike(model: Any, policy: Any, scorer: Scorer, rules: Rules) -> None:
    """Raise unless the model's own methods choose as the scorer does, move after move."""
    observations, masks = trial_games(rules, scorer.observation)
    masks = arm_masks(masks) if scorer.by_arm else masks
    scores = scorer.trial(observations)[0]
    # A GPU may multiply with ten bits of precision.
    tolerance = (1e-4 if policy.device.type == "cpu" else 1e-2) * scale_of(scores) + 1e-5
    own = (_RecurrentMethods if hasattr(policy, "lstm_actor") else _OwnMethods)(model, policy)
    with _evaluating(policy):
        for seen, legal, ours in zip(observations, masks, scores, strict=True):
            for method, theirs in own.answers(seen.astype(policy.observation_space.dtype), legal):
                gap = _shortfall if theirs.ndim == 1 else _spread
                if not np.all(gap(theirs, ours, legal) <= tolerance):
                    raise ValueError(
                        f"This model's {method} plays differently from the layers of its"
                        f" {type(policy).__name__}, which are all that a bot copies. Put the rest"
                        " in a layer, such as action_net, or export a torch module that does it."
                    )


def _shortfall(actions: Array, scores: Array, legal: Array) -> Array:
    """[N] how far each action's score is below the best. A model without masks may pick any."""
    chosen = np.arange(len(actions)), actions
    rivals = legal | ~legal[chosen][:, None]
    return np.asarray(np.where(rivals, scores, -np.inf).max(axis=1) - scores[chosen])


def _spread(theirs: Array, ours: Array, legal: Array) -> Array:
    """[N] by how much more than a constant two rows of scores differ, on the legal actions."""
    with np.errstate(invalid="ignore"):
        ruled_out = (theirs < -1e6) & (ours < -1e6)
        return np.asarray(np.ma.array(theirs - ours, mask=~legal | ruled_out).ptp(1).filled(0))


class _OwnMethods:
    """The ways in which SB3 asks a model, any of which a subclass may have changed."""

    def __init__(self, model: Any, policy: Any) -> None:
        self._policy, self._predict = policy, getattr(model, "predict", policy.predict)
        self._takes_masks = any(
            "action_masks" in inspect.signature(kind.predict).parameters
            for kind in type(policy).__mro__
            if hasattr(kind, "predict")
        )

    def answers(self, observations: Array, legal: Array) -> Iterator[tuple[str, Array]]:
        """Each method's name, with its [N] actions or its [N, A] scores."""
        policy, masks = self._policy, {"action_masks": legal} if self._takes_masks else {}
        yield "predict", self._predict(observations, deterministic=True, **masks)[0]
        seen = policy.obs_to_tensor(observations)[0]
        if hasattr(policy, "q_net"):
            yield "q_net", policy.q_net(seen).cpu().numpy()
        else:
            yield "forward", policy(seen, deterministic=True, **masks)[0].cpu().numpy().ravel()
            logits = policy.get_distribution(seen, **masks).distribution.logits
            yield "get_distribution", logits.cpu().numpy()


class _RecurrentMethods(_OwnMethods):
    """Those of a RecurrentPPO, whose state goes from each move's `predict` to the next."""

    _state: Any = None

    def answers(self, observations: Array, legal: Array) -> Iterator[tuple[str, Array]]:
        from sb3_contrib.common.recurrent.type_aliases import RNNStates

        policy, starts = self._policy, np.full(len(legal), self._state is None)
        actions, state = self._predict(observations, self._state, starts, deterministic=True)
        yield "predict", actions
        before, self._state = self._state or [np.zeros_like(part) for part in state], state
        *pair, begins = (torch.tensor(x).float().to(policy.device) for x in (*before, starts))
        seen, both = policy.obs_to_tensor(observations)[0], RNNStates(tuple(pair), tuple(pair))
        yield "forward", policy(seen, both, begins, deterministic=True)[0].cpu().numpy().ravel()
        logits = policy.get_distribution(seen, both.pi, begins)[0].distribution.logits
        yield "get_distribution", logits.cpu().numpy()


@contextmanager
def _evaluating(policy: torch.nn.Module) -> Iterator[None]:
    """Ask a live policy with no compiling, and leave it in the mode that it had."""
    modes = [(module, module.training) for module in policy.modules()]
    try:
        policy.eval()
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            yield
    finally:
        for module, training in modes:
            module.training = training
