"""The actor, which becomes the bot, and the critic, which sees every hand and only trains it."""

import math
from itertools import pairwise
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sevens_env.backend import Array, compiled
from sevens_env.cards import NUM_CARDS, SEVENS, SPECIAL, cards_in
from sevens_env.engine.rules.board import ARM_OF
from sevens_env.rules import Rules
from sevens_env.training.features import FeatureReader, Seen, constant
from sevens_env.training.patterns import patterns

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
        self.reader = FeatureReader(rules)
        sums, self.slot_of_action = _slots(rules)
        moves = sums.shape[0] // 8
        self.to_slots, self.to_actions = constant(sums), constant(sums[:, self.slot_of_action])
        self.features = constant(patterns(rules).features)
        self.patterns = _layers(self.features.shape[1], _PATTERN_WIDTH, arm_width)
        self.marks = nn.Linear(self.reader.num_marks, arm_width, bias=False)
        self.trunk = _layers(arm_width + self.reader.num_numbers, width, width * 2 // 3)
        self.wanted = nn.Linear(width * 2 // 3, arm_width)
        self.passing = nn.Linear(width * 2 // 3, 1)
        self.moves = nn.Linear(arm_width, moves, bias=False)
        nn.init.ones_(self.wanted.bias)
        for head in (self.passing, self.moves):
            nn.init.normal_(head.weight, std=0.01)

    def slot_scores(self, seen: Seen) -> Tensor:
        """[N, slots] logits."""
        return self._scores(seen) @ self.to_slots

    def forward(self, observations: Tensor) -> Tensor:
        """[N, A] logits for float observations [N, F]."""
        return self._scores(self.reader(observations)) @ self.to_actions

    def _scores(self, seen: Seen) -> Tensor:
        """[N, 1 + 8 * moves]: the pass, and then each arm's moves."""
        width = self.marks.out_features
        arms = _look_up(self.patterns(self.features), seen.arms)
        arms = torch.addmm(arms, seen.marks, self.marks.weight.T).relu_().view(8, -1, width)
        context = self.trunk(torch.cat([arms.sum(0) / 4, seen.numbers], 1)).relu_()
        moves = self.moves((arms * self.wanted(context)).view(-1, width))
        moves = moves.view(8, -1, self.moves.out_features).transpose(0, 1).flatten(1)
        return torch.cat([self.passing(context), moves], 1)


class Critic(nn.Module):
    """Predicts every seat's reward, the mover's first, from every hand and from who is playing."""

    def __init__(
        self, rules: Rules, reader: FeatureReader, extras: int, arm_width: int, width: int
    ) -> None:
        super().__init__()
        self.features = constant(patterns(rules).features)
        self.seats = constant(np.arange(rules.players), torch.int32)
        self.patterns = _layers(self.features.shape[1], _PATTERN_WIDTH, rules.players * arm_width)
        self.trunk = _layers(
            arm_width + reader.num_numbers + extras, width, width * 2 // 3, rules.players
        )

    def forward(self, arms: Tensor, numbers: Tensor, extras: Tensor) -> Tensor:
        """[N, players], for `FeatureReader.every_seats_arms`, `Seen.numbers` and other inputs."""
        players = len(self.seats)
        table = self.patterns(self.features).reshape(len(self.features) * players, -1)
        rows = arms * players + self.seats
        encoded = _look_up(table / math.sqrt(players), rows).relu_().view(8, len(numbers), -1)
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
    """Which of the actor's scores add up to each slot, and each action's slot.

    An arm scores its next card, and then its Joker move or a discard at each depth. Actions
    that share a slot are never legal together.
    """
    arms = patterns(rules).arms
    moves = 1 + (arms.shape[1] if rules.preset.discards else bool(rules.joker))
    slots: dict[tuple[int, ...], int] = {(0,): 0}  # the pass
    of_action = np.zeros(rules.num_actions, np.int64)
    for card in range(NUM_CARDS):
        first = 1 + moves * int(ARM_OF[card])
        scores: tuple[int, ...] = (first,)
        if card in cards_in(SEVENS) and card in arms:
            scores = first, first + moves
        of_action[card] = slots.setdefault(scores, len(slots))
        if moves > 1:
            depth = arms[ARM_OF[card]].tolist().index(card) if rules.preset.discards else 0
            of_action[SPECIAL + card] = slots.setdefault((first + 1 + depth,), len(slots))
    sums = np.zeros((1 + 8 * moves, len(slots)))
    for scores, slot in slots.items():
        sums[list(scores), slot] = 1
    return sums, of_action


def _look_up(table: Tensor, rows: Tensor) -> Tensor:
    """[M, width]: the rows that [M] names, or the sums of those that [M, k] names."""
    if table.requires_grad and table.is_cpu:
        bags = rows.view(len(rows), -1)
        return cast(Tensor, _SummedRows.apply(table, bags))  # type: ignore[no-untyped-call]
    if rows.dim() == 1:
        return functional.embedding(rows, table)
    return functional.embedding_bag(rows, table, mode="sum")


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


@compiled
def _add_rows(sums: Array, rows: Array, gradient: Array) -> None:
    for bag in range(rows.shape[0]):
        for member in range(rows.shape[1]):
            row = rows[bag, member]
            for column in range(sums.shape[1]):
                sums[row, column] += gradient[bag, column]
