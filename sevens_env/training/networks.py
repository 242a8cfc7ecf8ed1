"""The actor, which becomes the bot, and the critic, which sees every hand and only trains it."""

import math
from itertools import pairwise
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sevens_env.cards import NUM_CARDS, PASS, SEVENS, SPECIAL, cards_in, suit_of
from sevens_env.engine.arms import ARM_OF
from sevens_env.engine.primitives import Array
from sevens_env.rules import Rules
from sevens_env.training.patterns import patterns
from sevens_env.training.sight import Seen, Sight, constant

_PATTERN_WIDTH = 64


class Actor(nn.Module):
    """Scores moves from the observation alone, with the same weights for all eight arms.

    The arms are encoded and summed, so their order cannot matter. From that sum and the counts,
    a trunk scores the pass and says what to look for in an arm; each arm's moves are scored by it.
    It trains on a few slots, such as "the next card of arm 3", and `forward` spreads them over
    the public actions.
    """

    def __init__(self, rules: Rules, arm_width: int, width: int) -> None:
        super().__init__()
        self.sight = Sight(rules)
        sums, slot_of_action = _slots(rules)
        moves = sums.shape[0] // 8
        self.sums, self.slot_of_action = constant(sums), constant(slot_of_action, torch.int64)
        self.features = constant(patterns(rules).features)
        self.patterns = _layers(self.features.shape[1], _PATTERN_WIDTH, arm_width)
        self.marks = nn.Linear(self.sight.num_marks, arm_width, bias=False)
        self.trunk = _layers(arm_width + self.sight.num_numbers, width, width * 2 // 3)
        self.wanted = nn.Linear(width * 2 // 3, arm_width)
        self.passing = nn.Linear(width * 2 // 3, 1)
        self.moves = nn.Linear(arm_width, moves)
        nn.init.ones_(self.wanted.bias)
        for head in (self.passing, self.moves):
            nn.init.normal_(head.weight, std=0.01)

    def slot_scores(self, seen: Seen) -> Tensor:
        """[N, slots] logits."""
        arms = self.marks(seen.marks).add_(_look_up(self.patterns(self.features), seen.arms))
        arms = arms.relu_()
        context = self.trunk(torch.cat([arms.sum(0) / 4, seen.numbers], 1)).relu_()
        moves = self.moves(arms * self.wanted(context)).transpose(0, 1)
        return torch.cat([self.passing(context), moves.flatten(1) @ self.sums], 1)

    def forward(self, observations: Tensor) -> Tensor:
        """[N, A] logits for float observations [N, F]."""
        return self.slot_scores(self.sight(observations))[:, self.slot_of_action]


class Critic(nn.Module):
    """Predicts every seat's reward, the mover's first, from every hand and from who is playing."""

    def __init__(self, rules: Rules, sight: Sight, extras: int, arm_width: int, width: int) -> None:
        super().__init__()
        self.features = constant(patterns(rules).features)
        self.seats = constant(np.arange(rules.players), torch.int32)
        self.patterns = _layers(self.features.shape[1], _PATTERN_WIDTH, rules.players * arm_width)
        self.trunk = _layers(
            arm_width + sight.num_numbers + extras, width, width * 2 // 3, rules.players
        )

    def forward(self, arms: Tensor, numbers: Tensor, extras: Tensor) -> Tensor:
        """[N, players], for `Sight.every_seats_arms`, `Seen.numbers` and any other inputs."""
        players = len(self.seats)
        table = self.patterns(self.features).reshape(len(self.features) * players, -1)
        encoded = _look_up(table / math.sqrt(players), arms * players + self.seats).relu()
        values: Tensor = self.trunk(torch.cat([encoded.sum(0) / 4, numbers, extras], 1))
        return values


def _layers(*widths: int) -> nn.Sequential:
    """Linear layers with ReLUs between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        linear = nn.Linear(inputs, outputs)
        nn.init.orthogonal_(linear.weight, math.sqrt(max(1, outputs / inputs)))
        nn.init.zeros_(linear.bias)
        layers += [linear, nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def _slots(rules: Rules) -> tuple[Array, Array]:
    """Which of the arms' scores add up to each slot after the pass, and each action's slot.

    An arm scores its next card, and then its Joker move or a discard at each depth. Actions
    that share a slot are never legal together.
    """
    arms = patterns(rules).arms
    moves = 1 + (arms.shape[1] if rules.preset.discards else bool(rules.joker))
    slots: dict[tuple[int, ...], int] = {(): 0}
    of_action = np.zeros(rules.num_actions, np.int64)
    for card in range(NUM_CARDS):
        first = moves * int(ARM_OF[card])
        scores: tuple[int, ...] = (first,)
        if card in cards_in(SEVENS) and card in arms:
            scores = (2 * suit_of(card) * moves, (2 * suit_of(card) + 1) * moves)
        of_action[card] = slots.setdefault(scores, len(slots))
        if moves > 1:
            depth = arms[ARM_OF[card]].tolist().index(card) if rules.preset.discards else 0
            of_action[SPECIAL + card] = slots.setdefault((first + 1 + depth,), len(slots))
    assert of_action[PASS] == 0
    sums = np.zeros((8 * moves, len(slots)))
    for scores, slot in slots.items():
        sums[list(scores), slot] = 1
    return sums[:, 1:], of_action


def _look_up(table: Tensor, rows: Tensor) -> Tensor:
    """[8, N, width]: the rows that [8, N] names, or the sums of those that [8, N, k] names."""
    bags = rows.flatten(0, 1)
    if table.requires_grad and table.is_cpu and not torch.jit.is_tracing():
        found: Tensor = _SummedRows.apply(table, bags.reshape(len(bags), -1))
    elif rows.dim() == 2:
        return functional.embedding(rows, table)
    else:
        found = functional.embedding_bag(bags, table, mode="sum")
    return found.unflatten(0, (8, -1))


class _SummedRows(torch.autograd.Function):
    """`embedding_bag`, whose own gradient on a CPU costs more than the rest of the update."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor) -> Tensor:
        context.rows, context.shape = rows, table.shape
        return functional.embedding_bag(rows, table.detach(), mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        sums = torch.zeros(context.shape)
        _add_rows(sums.numpy(), context.rows.numpy(), gradient.contiguous().numpy())
        return sums, None


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _add_rows(sums: Array, rows: Array, gradient: Array) -> None:
    for bag in range(rows.shape[0]):
        for member in range(rows.shape[1]):
            row = rows[bag, member]
            for column in range(sums.shape[1]):
                sums[row, column] += gradient[bag, column]
