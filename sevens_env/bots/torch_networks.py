"""Any torch network as one kind of module: int8 observations in, scores out."""

import copy
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.arm_actions import ARM_OF_ACTION, NUM_ARM_ACTIONS, require_arm_actions
from sevens_env.bots.trial_games import same_scores, trial_games
from sevens_env.cards import NUM_CARDS, SPECIAL
from sevens_env.engine.observation.layout import layout, layouts_by_size
from sevens_env.engine.rules.board import BEYOND
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("train", "torch")

import torch  # noqa: E402
from torch import Tensor, nn  # noqa: E402
from torch.overrides import TorchFunctionMode  # noqa: E402

from sevens_env.bots.torch_memory import FORM, FlatMemory, first_state, has_memory  # noqa: E402


class Scorer(nn.Module):
    """A frozen copy of a network, on the CPU, that gives a score to each ordinary action.

    The network takes float observations [N, F], and scores either those actions or the arm actions.
    Its memory is [N, `memory_size`] floats that start as zeros. Most networks have none.
    """

    further_out: Tensor
    arm_of_action: Tensor

    def __init__(self, network: nn.Module, rules: Rules, observation: str) -> None:
        super().__init__()
        self.observation = observation
        self.network, self.memory_size, self.by_arm = _fitted(network, rules, observation)
        if self.by_arm:
            require_arm_actions(rules)
        self.discards, self.hand = rules.preset.discards, layout(rules).parts["hand"].cells
        # [52, A]: 1 where the card lies further out than the one that the action discards.
        further_out = np.zeros((NUM_CARDS, len(ARM_OF_ACTION)), np.float32)
        further_out[:, SPECIAL:] = BEYOND >> np.arange(NUM_CARDS)[:, None] & 1
        self.register_buffer("further_out", torch.tensor(further_out))
        self.register_buffer("arm_of_action", torch.tensor(ARM_OF_ACTION[: rules.num_actions]))
        self.eval()
        observations = trial_games(rules, observation)[0]
        self._check_depends_on_input_alone(observations)
        if self.memory_size:
            self._check_remembers_as(frozen_copy(network), observations)

    def forward(self, observations: Tensor, memory: Tensor | None = None) -> Any:
        """[N, A] for [N, F] and, if it is given memory, the new memory too."""
        if memory is None:
            return self._by_action(self.network(observations.float()).float(), observations)
        scores, memory = self.network(observations.float(), memory)
        return self._by_action(scores.float(), observations), memory

    def _by_action(self, scores: Tensor, observations: Tensor) -> Tensor:
        if not self.by_arm:
            return scores
        scores = scores.index_select(1, self.arm_of_action)
        if self.discards:
            has_further_card = observations[:, self.hand].float() @ self.further_out > 0
            scores = scores.masked_fill(has_further_card, -torch.inf)
        return scores

    def scores(self, observations: Array) -> Array:
        """`forward` for NumPy arrays, with no memory."""
        with torch.no_grad():
            return np.asarray(self(torch.tensor(observations)).numpy())

    def step(self, observations: Array, memory: Array) -> tuple[Array, Array]:
        """`forward` for NumPy arrays, with memory of any size."""
        return _step(self, observations, memory)

    def trial(self, observations: Array) -> tuple[Array, Array]:
        """For successive moves: the network's own scores, and its memory before each."""
        network = frozen_copy(self.network)
        memories, scores = [np.zeros((observations.shape[1], self.memory_size), np.float32)], []
        for move in observations:
            row, memory = _step(network, move, memories[-1])
            scores.append(row)
            memories.append(memory)
        return np.stack(scores), np.stack(memories[:-1])

    def _check_depends_on_input_alone(self, observations: Array) -> None:
        """Successive moves, of several games and of one, must score as they do all at once."""
        problem = (
            "This network's scores depend on more than its arguments, so a bot would play"
            " differently. It must not keep a state in an attribute, mix the games of a batch, or"
            f" draw random numbers. {FORM}"
        )
        for games in (observations, observations[:, :1]):
            try:
                in_turn, memories = map(np.concatenate, self.trial(games))
                at_once, _ = _step(frozen_copy(self.network), np.concatenate(games), memories)
            except Exception as error:
                raise ValueError(f"{problem} It raised {type(error).__name__}: {error}") from error
            if np.isnan(in_turn).any():
                raise ValueError("This network's scores include NaN.")
            if not same_scores(at_once, in_turn):
                raise ValueError(problem)

    def _check_remembers_as(self, network: nn.Module, observations: Array) -> None:
        """The network itself, handed its own state from move to move, must score the same."""
        with torch.no_grad():
            state = first_state(network, observations.shape[1])
            for move, ours in zip(observations, self.trial(observations)[0], strict=True):
                scores, state = network(torch.tensor(move).float(), state)
                if not same_scores(ours, scores.float().numpy()):
                    raise ValueError(
                        "A bot would start from another state than this network does. Every game"
                        " must start from the same one: zeros, or what initial_state(n) returns."
                    )


def _step(network: nn.Module, observations: Array, memory: Array) -> tuple[Array, Array]:
    seen = torch.tensor(observations, dtype=torch.float32)
    with torch.no_grad():
        if not memory.shape[1]:
            return np.array(network(seen).float().numpy()), memory
        scores, remembered = network(seen, torch.tensor(memory))
        return np.array(scores.float().numpy()), remembered.numpy()


def _fitted(network: nn.Module, rules: Rules, kind: str) -> tuple[nn.Module, int, bool]:
    """A copy with any state made flat, the size of that, and whether it scores arm actions."""
    size, widths = layout(rules, observation=kind).size, (rules.num_actions, NUM_ARM_ACTIONS)
    problem = (
        f"A network for {rules} must turn float observations [N, {size}] into one tensor of scores,"
        f" [N, {widths[0]}] or, for arm actions, [N, {widths[1]}]. That is for"
        f" observation={kind!r}; the kinds are {kinds_and_sizes(rules)}. {FORM}"
    )
    fitted, tried = frozen_copy(network), frozen_copy(network)
    seen, memory_size = torch.zeros(2, size), 0
    try:
        with torch.no_grad():
            if has_memory(tried, seen):
                fitted = FlatMemory(fitted, size)
                memory_size, scores = fitted.size, tried(seen, first_state(tried, 2))[0]
            else:
                scores = tried(seen)
    except Exception as error:
        raise ValueError(f"{problem} This one raised {type(error).__name__}: {error}") from error
    if not isinstance(scores, Tensor):
        raise ValueError(f"{problem} This one returns a {type(scores).__name__}.")
    if scores.shape not in [(2, width) for width in widths]:
        raise ValueError(f"{problem} For 2 games this one gives {list(scores.shape)}.")
    return fitted, memory_size, scores.shape[1] == NUM_ARM_ACTIONS


def kinds_and_sizes(rules: Rules) -> str:
    """The kinds of observation that these rules have, for a message."""
    return ", ".join(f"{it.kind!r} ({it.size} cells)" for it in layouts_by_size(rules).values())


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
