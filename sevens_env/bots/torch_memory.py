"""A torch network's state, whatever its shapes, as one row of floats for each game."""

import inspect
import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map

FORM = (
    "A network with memory has forward(observations, state) -> (scores, new state). Its first"
    " state is None, or what its initial_state(n) returns."
)


def first_state(network: Any, games: int) -> Any:
    """What the network is given at the start of this many games."""
    return network.initial_state(games) if hasattr(network, "initial_state") else None


def has_memory(network: nn.Module, observations: Tensor) -> bool:
    """Whether the network has the `FORM` of one with memory."""
    if hasattr(network, "initial_state"):
        return True
    parameters = inspect.signature(network.forward).parameters.values()
    if sum(p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters) < 2:
        return False
    try:
        # The second may be some other option, such as a mask.
        return not isinstance(network(observations), Tensor)
    except TypeError:
        return True


class FlatMemory(nn.Module):
    """Makes a network with memory take and return [N, `size`] floats, which start as zeros.

    The state may be a tensor or any nest of them, each with the games along any one axis. The
    first cell says whether the game has begun, so that the state itself may start as anything.
    """

    start: Tensor

    def __init__(self, network: nn.Module, inputs: int) -> None:
        super().__init__()
        self.network = network
        two, three = (self._state_after_one_move(games, inputs) for games in (2, 3))
        self._axes = tree_map(_axis_of_games, two, three)
        self._parts = [
            (axis, tuple(part.movedim(axis, 0).shape[1:]), part.dtype)
            for axis, part in zip(tree_leaves(self._axes), tree_leaves(two), strict=True)
        ]
        self._widths = [math.prod(shape) for _, shape, _ in self._parts]
        self.size = 1 + sum(self._widths)
        first = first_state(network, 2)
        start = torch.zeros(1, self.size - 1) if first is None else self._flat(first)[:1]
        self.register_buffer("start", start.detach().clone())

    def _state_after_one_move(self, games: int, inputs: int) -> Any:
        answer = self.network(torch.zeros(games, inputs), first_state(self.network, games))
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TypeError("It does not return a pair")
        return answer[1]

    def _flat(self, state: Any) -> Tensor:
        parts = zip(tree_leaves(state), self._parts, self._widths, strict=True)
        rows = [part.movedim(axis, 0).reshape(-1, width) for part, (axis, *_), width in parts]
        return torch.cat([row.float() for row in rows], dim=1)

    def forward(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The scores, and the new memory."""
        begun = memory[:, :1]
        rows = torch.where(begun > 0, memory[:, 1:], self.start).split(self._widths, dim=1)
        parts = (
            row.reshape(-1, *shape).movedim(0, axis).to(dtype).contiguous()
            for row, (axis, shape, dtype) in zip(rows, self._parts, strict=True)
        )
        scores, state = self.network(observations, tree_map(lambda _: next(parts), self._axes))
        return scores, torch.cat([torch.ones_like(begun), self._flat(state)], dim=1)


def _axis_of_games(for_two: Any, for_three: Any) -> int:
    if not isinstance(for_two, Tensor):
        raise TypeError(f"Its state holds a {type(for_two).__name__}, not a tensor")
    sizes = list(zip(for_two.shape, for_three.shape, strict=True))
    if [size for size in sizes if size[0] != size[1]] != [(2, 3)]:
        raise TypeError(
            f"Its state of shape {list(for_two.shape)}, for 2 games, has no axis for the games."
            " nn.GRU and nn.LSTM take one move of N games as [1, N, F]"
        )
    return sizes.index((2, 3))
