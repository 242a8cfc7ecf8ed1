"""A game's whole tree, a batch of histories at a time."""

import functools
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from sevens_env.backend import Array, Kernel
from sevens_env.engine.batch import Engine
from sevens_env.engine.state import game_at
from sevens_env.play import tree_kernels as kernels
from sevens_env.rules import Rules


class Level(NamedTuple):
    """The legal moves of N histories, M in all."""

    starts: Array  # [N + 1] where each history's moves start
    actions: Array  # [M]
    seats: Array  # [N] who moves
    leaders: Array  # [N] the first history of the same information state
    information_states: int
    children: int  # the histories that follow, one for each move and each card that it may draw

    @property
    def owners(self) -> Array:
        """[M] each move's history."""
        return np.repeat(np.arange(len(self.seats)), np.diff(self.starts))

    def back_up(self, made_by: Array, later: Array, worths: Array) -> Array:
        """[N, players] the histories' worths, from what `Histories.grow` gave and what followed."""
        size, totals = len(self.seats), np.zeros(len(self.actions))
        out, moves = np.zeros((size, worths.shape[1])), (self.seats, self.leaders, self.starts)
        kernels.back_up.run(size, *moves, made_by, later, worths, totals, out)
        return out


class Histories(NamedTuple):
    """N unfinished games, each with the way by which it came about."""

    model: Engine  # any engine of these rules
    rows: Array
    keys: Array  # [N, players + 1] hashes of what each seat alone has seen, and of what all have
    reach: Array  # [N, players + 1] the chance of each seat's moves so far, and of the cards

    @classmethod
    def dealt(cls, rules: Rules, hands: Array, history: bool = False) -> Self:
        """The games that begin with these [N, players] hands, which are equally likely."""
        model, shape = _model(rules, history), (len(hands), rules.players + 1)
        rows = np.zeros((len(hands), model.description.row_width), np.int64)
        roots = cls(model, rows, np.zeros(shape, np.int64), np.ones(shape))
        roots.reach[:, -1] /= len(hands)
        roots.run(kernels.start_games, np.ascontiguousarray(hands), roots.keys)
        return roots

    @property
    def size(self) -> int:
        """N."""
        return len(self.rows)

    def run(self, kernel: Kernel, *arrays: Array) -> int:
        """Run a kernel over all of them, in order."""
        return kernel.run(self.size, self.model.description.words, self.rows, *arrays)

    def take(self, indices: Array) -> Self:
        """Some of them."""
        return type(self)(self.model, *(part.take(indices, axis=0) for part in self[1:]))

    def games(self, indices: Array) -> Engine:
        """An engine of some of them."""
        return self.model.with_rows(self.rows.take(indices, axis=0))

    def parts(self, size: int) -> Iterator[Array]:
        """The indices of parts of about this size, none of which divides an information state."""
        number = min(self.size // size + 1, 1 << 15)
        labels = (self.keys[:, -1] % number).astype(np.int16)
        ends = np.bincount(labels).cumsum()
        yield from filter(len, np.split(labels.argsort(kind="stable"), ends[:-1]))

    def level(self) -> Level:
        """Their moves, and their movers' information states."""
        starts = np.zeros(self.size + 1, np.int64)
        self.run(kernels.count_moves, starts)
        actions, (seats, leaders) = (
            np.empty(starts[-1], np.int64),
            np.empty((2, self.size), np.int64),
        )
        children = self.run(kernels.list_moves, starts, actions)
        table = np.full(2 << self.size.bit_length(), kernels.EMPTY, np.int32)
        states = self.run(kernels.number_information_states, self.keys, table, seats, leaders)
        return Level(starts, actions, seats, leaders, states, children)

    def grow(self, level: Level, chances: Array, values: Array) -> tuple[Self, Array, Array]:
        """Make the moves, which have these chances.

        Returns the histories that go on, the move that made each, and [M, players] each move's
        worth in the games that it ends. Those games' expected rewards are added to `values`.
        """
        new = [np.empty((level.children, part.shape[1]), part.dtype) for part in self[1:]]
        made_by, worths = np.empty(level.children, np.int64), np.zeros((len(chances), len(values)))
        moves = self.keys, self.reach, level.starts, level.actions, chances
        kept = self.run(kernels.grow, *moves, *new, made_by, worths, values)
        return type(self)(self.model, *(part[:kept] for part in new)), made_by[:kept], worths


@functools.lru_cache(64)
def _model(rules: Rules, history: bool) -> Engine:
    return Engine(rules, seed=0, threads=1, history=history)


def draw_next(games: Engine, card: int) -> None:
    """Put this card of the stock on its top, in one game whose stock has no order yet."""
    kernels.draw_next(games.description.flags, game_at(games.rows, 0), card)
