"""Recorded moves as a torch `Dataset`."""

from typing import Any, NamedTuple

from sevens_env.analysis.records.arrays import MoveArrays
from sevens_env.support import require_extra

require_extra("train", "torch")

import torch  # noqa: E402
from torch import Tensor  # noqa: E402
from torch.utils.data import Dataset  # noqa: E402


class Moves(NamedTuple):
    """Rows of `MoveArrays`, with the observations and the rewards as float32."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    rewards: Tensor
    seats: Tensor
    games: Tensor


class MoveDataset(Dataset[Moves]):
    """An item for each move. A list or a tensor of indices gives a whole batch, far sooner."""

    def __init__(self, moves: MoveArrays) -> None:
        self._moves = moves._replace(rewards=moves.rewards.astype("float32"))

    def __len__(self) -> int:
        return len(self._moves.actions)

    def __getitem__(self, index: Any) -> Moves:
        # NumPy takes a tensor of one index for a number, and would drop the batch's axis.
        rows = index.numpy(force=True) if isinstance(index, Tensor) else index
        # Observations are kept as int8, in a quarter of the memory.
        observations, *others = (torch.from_numpy(c[rows, ...].copy()) for c in self._moves)
        return Moves(observations.float(), *others)
