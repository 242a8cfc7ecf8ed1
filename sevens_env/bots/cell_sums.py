"""What a network for one table reads: sums of the observation's cells, clipped.

They lie as a summary's cells do: each arm's code, each arm's marks, and then numbers. Being no more
than a matrix, they fit inside a bot file, which so takes the observation itself.
"""

import functools
from collections.abc import Iterator

import numpy as np

from sevens_env.backend import Array, Kernel
from sevens_env.bots.arm_codes import DISCARDED, MINE, NUM_ARMS, ON_TABLE, arm_code
from sevens_env.bots.readers import Reader, run_costly
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.description import describe
from sevens_env.engine.observation.layout import layout
from sevens_env.rules import Rules


class CellSums(Reader):
    """``clip(observations @ weights + bias, least, most)``."""

    def __init__(self, rules: Rules) -> None:
        # A unit vector for each cell, and last for the constant term. Arithmetic on them spells
        # out the weights of a sum.
        parts, known = layout(rules).parts, arm_code(rules)
        units = np.eye(layout(rules).size + 1)
        cells = {name: units[part.cells] for name, part in parts.items()} | {"1": units[-1]}

        def per_plane(cards: Array, weights: Array) -> dict[str, Array]:
            of_card = np.zeros(NUM_CARDS)
            of_card[cards] = weights
            return {"1": units[-1]} | {
                name: np.einsum(
                    "c,pcu->pu", of_card, cells[name].reshape(-1, NUM_CARDS, len(units))
                )
                for name, part in parts.items()
                if part.shape[-1:] == (NUM_CARDS,)
            }

        codes, marks, length = [], list[Array](), known.arms.shape[1]
        for arm, cards in enumerate(known.arms):
            planes = per_plane(cards, known.base ** np.arange(length))
            code = MINE * planes["hand"] + ON_TABLE * planes["table"]
            code = code + DISCARDED * planes.get("discards", 0) + known.offsets[arm] * planes["1"]
            codes.append(code[0])
            marks += _marks(planes)
            if describe(rules).second_end:
                # What opens an arm's far end lies on the suit's other arm.
                marks += _other_arm_marks(per_plane(known.arms[arm ^ 1], np.ones(length)), length)
        numbers = [*_numbers(rules, cells)]

        sums = np.array([*codes, *marks, *numbers], np.float32)
        counts = [len(codes), len(marks), len(numbers)]
        self.weights, self.bias = sums[:, :-1].T, sums[:, -1].copy()
        self.least = np.repeat([-np.inf, 0, -1], counts).astype(np.float32)
        self.most = np.repeat([np.inf, 1, 1], counts).astype(np.float32)
        # Few weights are not 0, so the kernel has a list of those.
        owner, cell = sums[:, :-1].nonzero()
        ends = np.searchsorted(owner, np.arange(len(sums) + 1))
        terms = ends.astype(np.uint32), cell.astype(np.uint16), sums[owner, cell]
        limits = np.stack([self.bias, self.least, self.most], axis=1)
        super().__init__(rules, len(marks) // NUM_ARMS, len(sums), (*terms, limits))

    def _write(self, observations: Array, out: Array) -> None:
        run_costly(add_up, len(out), *self.table, observations, out)


cell_sums = functools.lru_cache(maxsize=16)(CellSums)


@Kernel
def add_up(
    start: int,
    stop: int,
    ends: Array,
    cells: Array,
    weights: Array,
    limits: Array,
    observations: Array,
    sums: Array,
) -> None:
    """Four games at a time, which share the reading of each weight."""
    for first in range(start, stop, 4):
        i, j, k, m = (
            first,
            min(first + 1, stop - 1),
            min(first + 2, stop - 1),
            min(first + 3, stop - 1),
        )
        for at in range(len(limits)):
            a = b = c = d = limits[at, 0]
            for term in range(ends[at], ends[at + 1]):
                cell, weight = cells[term], weights[term]
                a, b = a + weight * observations[i, cell], b + weight * observations[j, cell]
                c, d = c + weight * observations[k, cell], d + weight * observations[m, cell]
            for game, total in (i, a), (j, b), (k, c), (m, d):
                sums[game, at] = min(max(total, limits[at, 1]), limits[at, 2])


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
