"""The actor, which becomes the bot, and the critic, which sees every hand and only trains it."""

import math
from itertools import pairwise
from typing import Any, NamedTuple, Self, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sevens_env.backend import Array, compiled
from sevens_env.bots.arm_codes import NUM_ARMS, arm_code
from sevens_env.bots.compiled_actor import ARM_SHARE, CompiledActor
from sevens_env.cards import SPECIAL, cards_in
from sevens_env.engine.description import describe
from sevens_env.rules import Rules, as_rules
from sevens_env.training.features import Features, Seen, constant
from sevens_env.training.patterns import patterns

_PATTERN_WIDTH = 64


class Weights(NamedTuple):
    """All that is needed to build an actor again."""

    tensors: dict[str, Tensor]
    summaries: bool


class Actor(nn.Module):
    """Scores moves from the observation alone, with the same weights for all eight arms.

    The arms are encoded and summed, so their order cannot matter. From that sum and the counts,
    a trunk scores the pass and says what to look for in an arm; each arm's moves are scored by it.
    It trains on a few slots, such as "the next card of arm 3", and `forward` spreads them over
    the public actions. `CompiledActor` has the same layers, and must follow any change.
    """

    def __init__(self, rules: Rules, arm_width: int, width: int, summaries: bool = False) -> None:
        super().__init__()
        if summaries and rules.penalty:
            rules = as_rules(rules, penalty="pips")  # whose patterns serve the other tables too
        self.summaries = summaries
        self.reader = Features(rules, summaries)
        sums, self.slot_of_action = _slots(rules)
        moves = sums.shape[0] // NUM_ARMS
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

    @classmethod
    def of(cls, weights: Weights, rules: Rules) -> Self:
        """The actor with these weights."""
        widths = (len(weights.tensors[name]) for name in ("marks.weight", "trunk.0.weight"))
        actor = cls(rules, next(widths), next(widths), weights.summaries)
        actor.load_state_dict(weights.tensors)
        return actor

    def encoded(self) -> Tensor:
        """Every pattern's encoding, which holds until the weights change."""
        encoded: Tensor = self.patterns(self.features)
        return encoded

    @torch.no_grad()
    def compiled(self) -> CompiledActor:
        """A frozen copy that plays, on the CPU."""
        weights = {name: held.cpu().numpy() for name, held in self.state_dict().items()}
        constants = self.encoded(), self.reader.of_code, self.to_actions
        return CompiledActor(weights, *(held.cpu().numpy() for held in constants))

    def forward(self, inputs: Tensor) -> Tensor:
        """[N, A] logits for what a bot file is given."""
        return self.scores(self.reader(inputs), self.encoded()) @ self.to_actions

    def scores(self, seen: Seen, encoded: Tensor) -> Tensor:
        """[N, 1 + 8 * moves]: the pass, and then each arm's moves."""
        width = self.marks.out_features
        arms = _look_up(encoded, seen.arms)
        arms = torch.addmm(arms, seen.marks, self.marks.weight.T).relu_().view(NUM_ARMS, -1, width)
        context = _through(self.trunk, arms.sum(0) * ARM_SHARE, seen.numbers).relu_()
        moves = self.moves((arms * self.wanted(context)).view(-1, width))
        moves = moves.view(NUM_ARMS, -1, self.moves.out_features).transpose(0, 1).flatten(1)
        return torch.cat([self.passing(context), moves], 1)


class Critic(nn.Module):
    """Predicts every seat's reward, the mover's first, from every hand and from who is playing."""

    def __init__(
        self, features: Tensor, seats: int, numbers: int, arm_width: int, width: int
    ) -> None:
        super().__init__()
        self.features = constant(features.numpy())
        self.seats = constant(np.arange(seats), torch.int32)
        self.patterns = _layers(self.features.shape[1], _PATTERN_WIDTH, seats * arm_width)
        self.trunk = _layers(arm_width + numbers, width, width * 2 // 3, seats)

    def encoded(self) -> Tensor:
        """Every pattern's encoding at every seat, which holds until the weights change."""
        hidden, last = self.patterns[:-1](self.features), cast(nn.Linear, self.patterns[-1])
        scale = 1 / math.sqrt(len(self.seats))
        encoded = functional.linear(hidden, last.weight * scale, last.bias * scale)
        return encoded.view(len(hidden) * len(self.seats), -1)

    def forward(self, arms: Tensor, encoded: Tensor, numbers: Tensor) -> Tensor:
        """[N, seats], for [8, N, seats] patterns and [N, E] numbers."""
        rows = (arms * len(self.seats) + self.seats).flatten(0, 1)
        summed = _look_up(encoded, rows).relu_().view(*arms.shape[:2], -1).sum(0)
        return _through(self.trunk, summed * ARM_SHARE, numbers)


def _through(trunk: nn.Sequential, arms: Tensor, numbers: Tensor) -> Tensor:
    """The trunk's output for both inputs, side by side."""
    first, *rest = cast(list[nn.Linear], [*trunk])
    if arms.requires_grad:
        # Kept apart, the numbers get no gradient, which would be a tenth of an update's work.
        of_arms, of_numbers = first.weight.tensor_split([arms.shape[1]], 1)
        hidden = functional.linear(numbers, of_numbers, first.bias).addmm_(arms, of_arms.T)
    else:
        hidden = first(torch.cat([arms, numbers], 1))
    for layer in rest:
        hidden = layer(hidden)
    return hidden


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

    An arm scores its next card, and then its Joker move, or else each depth: for a discard, or for
    a card at either of two open ends. Actions that share a slot are never legal together.
    """
    game, arms = describe(rules), arm_code(rules).arms
    by_depth = rules.preset.discards or bool(game.second_end)
    moves = 1 + (arms.shape[1] if by_depth else bool(rules.joker))
    slots: dict[tuple[int, ...], int] = {(0,): 0}  # the pass
    of_action = np.zeros(rules.num_actions, np.int64)
    for card in cards_in(game.cards):
        # A 7 lies on two arms, or on none.
        places = [(1 + moves * arm, depth) for arm, depth in np.argwhere(arms == card).tolist()]
        if not places:
            continue
        scores = tuple(first for first, _ in places)
        other = scores[0] + 1 + places[0][1] * by_depth
        played = (*scores, other) if game.second_end else scores
        of_action[card] = slots.setdefault(played, len(slots))
        if rules.num_actions > SPECIAL:
            of_action[SPECIAL + card] = slots.setdefault((other,), len(slots))
    sums = np.zeros((1 + NUM_ARMS * moves, len(slots)))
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
