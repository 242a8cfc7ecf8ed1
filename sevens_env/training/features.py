"""From a reader's floats to what the actor's layers take. Nothing here is learned."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sevens_env.bots.arm_codes import NUM_ARMS
from sevens_env.bots.cell_sums import cell_sums
from sevens_env.bots.readers import Reader
from sevens_env.bots.summaries import summariser
from sevens_env.rules import Rules
from sevens_env.training.patterns import patterns


class Seen(NamedTuple):
    """What the mover knows. A row for each arm means all the games' arm 0, then arm 1, …"""

    arms: Tensor  # [8 * N] each arm's pattern
    marks: Tensor  # [8 * N, M] who declined the arm's next card, who played there last, …
    numbers: Tensor  # [N, G] hand sizes, passes and the like, between -1 and 1


class Features(nn.Module):
    """Reads the summaries of any table of a game, or else one table's observations, as `Seen`."""

    def __init__(self, rules: Rules, summaries: bool) -> None:
        super().__init__()
        self.summaries = summaries
        self.num_marks, self.num_numbers = self.at(rules).num_marks, self.at(rules).num_numbers
        self.of_code = constant(patterns(rules).of_code, torch.int32)
        if not summaries:
            sums = cell_sums(rules)
            self.weights, self.bias = constant(sums.weights), constant(sums.bias)
            self.least, self.most = constant(sums.least), constant(sums.most)

    def at(self, rules: Rules) -> Reader:
        """What turns a table's observations into the floats that `split` takes."""
        return summariser(rules) if self.summaries else cell_sums(rules)

    def forward(self, inputs: Tensor) -> Seen:
        """Read what a bot file is given, as floats."""
        if not self.summaries:
            inputs = torch.addmm(self.bias, inputs, self.weights)
            inputs = inputs.maximum(self.least).minimum(self.most)
        return self.split(inputs)

    def split(self, floats: Tensor) -> Seen:
        """Take a reader's [N, S] floats apart."""
        sizes = [NUM_ARMS, NUM_ARMS * self.num_marks, self.num_numbers]
        codes, marks, numbers = floats.split(sizes, 1)
        arms = self.of_code.index_select(0, codes.T.reshape(-1).int())
        marks = marks.reshape(-1, NUM_ARMS, self.num_marks).transpose(0, 1)
        return Seen(arms, marks.reshape(-1, self.num_marks), numbers)


def constant(values: Any, dtype: torch.dtype = torch.float32) -> Tensor:
    """A tensor that follows its module between devices, and is neither learned nor saved."""
    return nn.Buffer(torch.tensor(values, dtype=dtype).contiguous(), persistent=False)
