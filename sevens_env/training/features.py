"""From an observation to what the actor reads. Nothing here is learned."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sevens_env.backend import Array
from sevens_env.bots.arm_codes import DISCARDED, MINE, NUM_ARMS, ON_TABLE, arm_code
from sevens_env.bots.summaries import FIRST_NUMBER, NUM_MARKS, summariser
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.description import describe
from sevens_env.engine.observation.layout import Part, layout
from sevens_env.rules import Rules
from sevens_env.training.patterns import patterns


class Seen(NamedTuple):
    """What the mover knows. A row for each arm means all the games' arm 0, then arm 1, …"""

    arms: Tensor  # [8 * N] each arm's pattern
    marks: Tensor  # [8 * N, M] who declined the arm's next card, who played there last, …
    numbers: Tensor  # [N, G] hand sizes, passes and the like, between -1 and 1


class SummaryReader(nn.Module):
    """Reads the summaries of any table of a game as `Seen`."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.num_marks, self.num_numbers = NUM_MARKS, summariser(rules).size - FIRST_NUMBER
        self.of_code = constant(patterns(rules).of_code, torch.int32)

    def inputs(self, observations: Array, rules: Rules) -> Array:
        """What `forward` takes, for a table's observations."""
        return summariser(rules)(observations)

    def forward(self, summaries: Tensor) -> Seen:
        """Read [N, S] summaries."""
        sizes = [NUM_ARMS, NUM_ARMS * NUM_MARKS, self.num_numbers]
        codes, marks, numbers = summaries.split(sizes, 1)
        arms = self.of_code.index_select(0, codes.T.reshape(-1).int())
        marks = marks.reshape(-1, NUM_ARMS, NUM_MARKS).transpose(0, 1).reshape(-1, NUM_MARKS)
        return Seen(arms, marks, numbers)


class FeatureReader(nn.Module):
    """Reads one table's observations as `Seen`.

    It is all sums of cells, clipped, so the bot file can hold it and needs nothing else.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        known, game, parts = arm_code(rules), describe(rules), layout(rules).parts
        of_cards = {name: part for name, part in parts.items() if part.shape[-1:] == (NUM_CARDS,)}
        others = {name: part for name, part in parts.items() if name not in of_cards}
        self._planes, self._counts = _runs(of_cards), _runs(others)

        weights = np.zeros((NUM_ARMS, NUM_CARDS))
        for arm, cards in enumerate(known.arms):
            weights[arm, cards] = known.base ** np.arange(len(cards))
        planes = _units(of_cards, NUM_CARDS)
        code = MINE * planes["hand"] + ON_TABLE * planes["table"]
        code = code + DISCARDED * planes.get("discards", 0)
        marks = np.array(list(_marks(planes))).T
        self._width = len(marks) - 1
        if game.second_end:
            # What opens an arm's far end lies on the suit's other arm, whose cards it counts too.
            counting = np.sign(weights[np.arange(NUM_ARMS) ^ 1])
            weights = np.stack([weights, counting], 1).reshape(-1, NUM_CARDS)
            extra = np.array(list(_other_arm_marks(planes, known.arms.shape[1]))).T
            own = np.insert(marks, [-1] * self._width, 0, axis=0)
            marks = np.hstack([own, np.pad(extra, ((self._width, 0), (0, 0)))])
            code = np.pad(code, ((0, 0), (0, self._width)))
        numbers = np.array(list(_numbers(rules, _units(others, 1)))).T
        self.num_marks, self.num_numbers = marks.shape[1], numbers.shape[1]

        self.digits, self.offsets = constant(weights), constant(known.offsets[:, None])
        self.code = constant(code.T[:-1])
        self.marks, self.mark_bias = constant(marks[:-1]), constant(marks[-1])
        self.numbers, self.number_bias = constant(numbers[:-1]), constant(numbers[-1])
        self.of_code = constant(patterns(rules).of_code, torch.int32)
        self._has_offsets, self._two_ends = bool(known.offsets.any()), bool(game.second_end)

    def inputs(self, observations: Array, rules: Rules) -> Array:
        """What `forward` takes."""
        return observations.astype(np.float32)

    def forward(self, observations: Tensor) -> Seen:
        """Read float observations [N, F]."""
        planes = _joined(observations, self._planes).reshape(-1, NUM_CARDS)
        # [8 * N, planes] The arms come first, which is far faster.
        sums = self.digits @ planes.T
        if self._two_ends:
            sums = sums.view(NUM_ARMS, 2, -1, self._width).transpose(1, 2)
        sums = sums.reshape(-1, len(self.code))
        codes, counts = sums @ self.code, _joined(observations, self._counts)
        if self._has_offsets:
            codes = codes.view(NUM_ARMS, -1) + self.offsets
        return Seen(
            self.of_code.index_select(0, codes.int().view(-1)),
            torch.addmm(self.mark_bias, sums, self.marks).clamp_(0, 1),
            torch.addmm(self.number_bias, counts, self.numbers).clamp_(-1, 1),
        )


def constant(values: Any, dtype: torch.dtype = torch.float32) -> Tensor:
    """A tensor that follows its module between devices, and is neither learned nor saved."""
    return nn.Buffer(torch.tensor(values, dtype=dtype).contiguous(), persistent=False)


def _runs(parts: dict[str, Part]) -> list[slice]:
    """The cells of these parts, in as few slices as can hold them."""
    runs: list[slice] = []
    for part in parts.values():
        start = runs.pop().start if runs and runs[-1].stop == part.start else part.start
        runs.append(slice(start, part.cells.stop))
    return runs


def _joined(observations: Tensor, runs: list[slice]) -> Tensor:
    pieces = [observations[:, run] for run in runs]
    return torch.cat(pieces, 1) if len(pieces) > 1 else pieces[0]


def _units(parts: dict[str, Part], width: int) -> dict[str, Array]:
    """For each part, a unit vector for each run of `width` cells. ``"1"`` is the constant term.

    Arithmetic on them spells out the weights of a sum.
    """
    ends = np.cumsum([math.prod(part.shape) // width for part in parts.values()])
    *units, one = np.split(np.eye(ends[-1] + 1), ends)
    return dict(zip(parts, units, strict=True)) | {"1": one[0]}


def _marks(planes: dict[str, Array]) -> Iterator[Array]:
    """Sums of an arm's codes, which are at least 1 where a mark applies and else at most 0."""
    # The next card outweighs all the earlier ones together, and no later one was ever playable.
    yield from planes["declined"] - planes["playable"] + planes["1"]
    yield from planes["declined"][1:]
    yield from planes["last_card"][1:]
    if "stuck_on" in planes:
        yield from planes["stuck_on"][1:] - planes["playable"] + planes["1"]


def _other_arm_marks(planes: dict[str, Array], length: int) -> Iterator[Array]:
    """Sums of the other arm's counts: how near it is to its end, and who can take it there."""
    (hand,), (table,) = planes["hand"], planes["table"]
    for settled in (table, table + hand):
        yield settled / length
        yield settled - (length - 1) * planes["1"]


def _numbers(rules: Rules, cells: dict[str, Array]) -> Iterator[Array]:
    """Sums of the observation's counts, to be clipped at -1 and 1."""
    one, sizes = cells["1"], cells["hand_size"]
    dealt = rules.hand_size or rules.cards.bit_count() / rules.players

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
    if stall := describe(rules).stall_limit:
        for left in (1, 2, 3):
            yield from ramp(cells["pass_run"], stall - left - 1, stall - left)
    if "discarded" in cells:
        yield from ramp(cells["discarded"], 0, 5)
    for name in ("last_passed", "last_special", "joker", "joker_seen"):
        if name in cells:
            yield from ramp(cells[name], 0, 1)
