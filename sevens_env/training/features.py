"""From an observation to what the networks read. Nothing here is learned.

It is all sums of cells, clipped, so the same few operations run in training and in a bot file.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sevens_env.backend import Array
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.observation.layout import Layout, layout
from sevens_env.rules import Rules
from sevens_env.training.patterns import DISCARDED, MINE, ON_TABLE, patterns


class Seen(NamedTuple):
    """What the mover knows. A row for each arm means all the games' arm 0, then arm 1, …"""

    arms: Tensor  # [8 * N] each arm's pattern
    marks: Tensor  # [8 * N, M] who declined the arm's next card, who played there last, …
    numbers: Tensor  # [N, G] hand sizes, passes and the like, between -1 and 1


class FeatureReader(nn.Module):
    """Reads observations as `Seen`, and the other seats' patterns from the privileged state."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        known, parts = patterns(rules), layout(rules, privileged=True).parts
        self._planes = parts["turn"].start // NUM_CARDS
        self._hands = parts["all_hands"].cells, parts.get("all_discards"), parts["table"].cells

        digits = np.zeros((NUM_CARDS, len(known.arms)))
        for arm, cards in enumerate(known.arms):
            digits[cards, arm] = known.base ** np.arange(len(cards))
        planes = _units(layout(rules), self._planes * NUM_CARDS, NUM_CARDS)
        code = MINE * planes["hand"] + ON_TABLE * planes["table"]
        code = code + DISCARDED * planes.get("discards", 0)
        marks = np.array(list(_marks(planes))).T
        numbers = np.array(list(_numbers(rules))).T[self._planes * NUM_CARDS :]
        self.num_marks, self.num_numbers = marks.shape[1], numbers.shape[1]

        self.digits, self.offsets = constant(digits.T), constant(known.offsets[:, None])
        self.code = constant(code.T[:-1])
        self.marks, self.mark_bias = constant(marks[:-1]), constant(marks[-1])
        self.numbers, self.number_bias = constant(numbers[:-1]), constant(numbers[-1])
        self.of_code = constant(known.of_code, torch.int32)
        self._two_ways = bool(known.offsets.any())

    def forward(self, observations: Tensor) -> Seen:
        """Read float observations [N, F]."""
        cut = self._planes * NUM_CARDS
        codes = self._codes(observations[:, :cut], self._planes)
        return Seen(
            self._patterns(codes @ self.code),
            torch.addmm(self.mark_bias, codes, self.marks).clamp_(0, 1),
            torch.addmm(self.number_bias, observations[:, cut:], self.numbers).clamp_(-1, 1),
        )

    def every_seats_arms(self, states: Tensor) -> Tensor:
        """[8 * N, players] each arm's pattern to each seat, the mover first."""
        hands, discards, table = self._hands
        digits = MINE * states[:, hands].unflatten(1, (-1, NUM_CARDS))
        digits = digits + ON_TABLE * states[:, None, table]
        if discards:
            digits = digits + DISCARDED * states[:, discards.cells].view_as(digits)
        return self._patterns(self._codes(digits.float(), 1)).view(8 * len(states), -1)

    def _codes(self, cells: Tensor, planes: int) -> Tensor:
        """[8 * N, planes] for planes of 52 cells. The arms come first, which is far faster."""
        return (self.digits @ cells.reshape(-1, NUM_CARDS).T).view(-1, planes)

    def _patterns(self, codes: Tensor) -> Tensor:
        if self._two_ways:
            codes = codes.view(8, -1) + self.offsets
        return self.of_code.index_select(0, codes.int().view(-1))


def constant(values: Any, dtype: torch.dtype = torch.float32) -> Tensor:
    """A tensor that follows its module between devices, and is neither learned nor saved."""
    return nn.Buffer(torch.tensor(values, dtype=dtype).contiguous(), persistent=False)


def _units(parts: Layout, cells: int, width: int) -> dict[str, Array]:
    """For each part, a unit vector for each run of `width` cells. ``"1"`` is the constant term.

    Arithmetic on them spells out the weights of a sum.
    """
    eye = np.eye(cells // width + 1)
    spans = {name: part.cells for name, part in parts.parts.items() if part.start < cells}
    units = {name: eye[span.start // width : span.stop // width] for name, span in spans.items()}
    return units | {"1": eye[-1]}


def _marks(planes: dict[str, Array]) -> Iterator[Array]:
    """Sums of an arm's codes, which are at least 1 where a mark applies and else at most 0."""
    # The next card outweighs all the earlier ones together, and no later one was ever playable.
    yield from planes["declined"] - planes["playable"] + planes["1"]
    yield from planes["declined"][1:]
    yield from planes["last_card"][1:]
    if "stuck_on" in planes:
        yield from planes["stuck_on"][1:] - planes["playable"] + planes["1"]


def _numbers(rules: Rules) -> Iterator[Array]:
    """Sums of the observation's counts, to be clipped at -1 and 1."""
    cells = _units(layout(rules), layout(rules).size, 1)
    one, sizes = cells["1"], cells["hand_size"]
    dealt = rules.hand_size or NUM_CARDS / rules.players

    def ramp(counts: Array, low: float, high: float) -> Array:
        return np.asarray((2 * counts - (low + high) * one) / (high - low))

    for low, high in ((0, dealt + 1), (0, 1), (1, 2), (2, 5)):
        yield from ramp(sizes, low, high)
    for reach in (1, 4, 12):
        yield from ramp(sizes[1:] - sizes[0], -reach, reach)
    if rules.hand_size:
        for reach in (1, 3, 9):
            yield from ramp(cells["played"][1:] - cells["played"][0], -reach, reach)
        for low, high in ((0, 32), (0, 8), (0, 2)):
            yield from ramp(cells["stock_size"], low, high)
    if rules.passes is not None:
        yield from ramp(cells["place"], 0, rules.players)
        for used in range(rules.passes):
            yield from ramp(cells["passes"], used, used + 1)
    elif "passes" in cells:
        yield from ramp(cells["passes"], 0, 6)
    if stall := rules.preset.idle_rounds * rules.players:
        for left in (1, 2, 3):
            yield from ramp(cells["pass_run"], stall - left - 1, stall - left)
    if "discarded" in cells:
        yield from ramp(cells["discarded"], 0, 5)
    for name in ("last_passed", "last_special", "joker", "joker_seen"):
        if name in cells:
            yield from ramp(cells[name], 0, 1)
