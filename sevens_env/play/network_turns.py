"""`turns.advance_and_show`, with a compiled network answering inside the loop too.

A few games at a time wait for it, so nothing leaves the cache, and no game waits for Python.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.backend import Array, Kernel, blank_cells, cells_at, rule
from sevens_env.backend.lanes import scratch
from sevens_env.bots import cell_sums, compiled_actor, network, summaries
from sevens_env.engine.kernels import show
from sevens_env.engine.observation.layout import offsets_at
from sevens_env.engine.state import flags_at, game_at
from sevens_env.play.turns import SKIP, take_turn, viewer

_MOST_WAITING = 32
_summarise, _add_up = summaries.summarise.fused, cell_sums.add_up.fused
_score, _best_legal = compiled_actor.score.fused, network.best_legal.fused


@rule
def _with_summaries(table: Any, games: int, seen: Array, out: Array) -> None:
    _summarise(0, games, *table, seen, out)


@rule
def _with_cell_sums(table: Any, games: int, seen: Array, out: Array) -> None:
    _add_up(0, games, *table, seen, out)


def _advancing(read: Callable[[Any, int, Array, Array], None]) -> Kernel:
    def loop(
        start: int,
        stop: int,
        flags: Array,
        rows: Array,
        lineups: Array,
        moves: Array,
        next_up: Array,
        rewards: Array,
        offsets: Array,
        seen: Array,
        masks: Array,
        widths: tuple[int, int, int],
        table: Any,
        layers: Any,
    ) -> None:
        """Only ever fused. `widths` are those of an observation, the reader's floats and a mask."""
        rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
        room = min(_MOST_WAITING, stop - start)
        cells, legal = scratch(room, widths[0], np.int8), scratch(room, widths[2], np.int8)
        floats, scores = scratch(room, widths[1], np.float32), scratch(room, widths[2], np.float32)
        queue = scratch(2, room, np.int64)
        games, answers, waiting, unvisited = queue[0], queue[1], 0, start
        while waiting or unvisited < stop:
            answered, waiting, served = waiting, 0, 0
            # The games that have their answers come first, and new ones take the places they leave.
            while served < answered or (waiting < room and unvisited < stop):
                if served < answered:
                    i, move, served = games[served], answers[served], served + 1
                else:
                    i, move, unvisited = unvisited, moves[unvisited], unvisited + 1
                if move == SKIP:
                    continue
                game = game_at(rows, i)
                if take_turn(rules, game, lineups, move, i, next_up, rewards):
                    shown, mask = blank_cells(cells, waiting), cells_at(legal, waiting)
                    games[waiting], waiting = i, waiting + 1
                elif len(seen):
                    shown, mask = blank_cells(seen, i), cells_at(masks, i)
                else:
                    continue
                show(rules, at, game, viewer(game), shown, mask)
            if waiting:
                read(table, waiting, cells, floats)
                _score(0, waiting, *layers, floats, scores)
                _best_legal(0, waiting, scores, legal, answers)

    loop.__name__ = f"advance{read.__name__}"
    return Kernel(loop)


ADVANCE = {
    summaries.Summariser: _advancing(_with_summaries),
    cell_sums.CellSums: _advancing(_with_cell_sums),
}
"""The kernel for a network with each kind of reader."""
