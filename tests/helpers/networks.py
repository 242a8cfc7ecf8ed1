"""A torch network with memory, for Bieqi."""

import torch
from torch import nn

import sevens_env as se
from helpers.agents import BIEQI

SIZE = se.layout(BIEQI).size


class Remembering(nn.Module):
    def __init__(self, core, outputs=53, inputs=SIZE):
        super().__init__()
        torch.manual_seed(0)
        self.see, self.core, self.head = nn.Linear(inputs, 6), core(6, 5), nn.Linear(5, outputs)

    def forward(self, observations, state):
        seen = self.see(observations)
        if isinstance(self.core, nn.RNNBase):
            outputs, state = self.core(seen[None], state)
            return self.head(outputs[0]), state
        state = self.core(seen, state)
        return self.head(state[0] if isinstance(state, tuple) else state), state
