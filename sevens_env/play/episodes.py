"""`Episodes`: the one loop that the environments, the arena and the browser table play on."""

import copy
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array, Kernel, each
from sevens_env.engine import kernels
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import PLAIN, layout, with_scores
from sevens_env.engine.state import EVERY_ROW, game_at, player_at
from sevens_env.play.lineups import Lineup
from sevens_env.play.seating import Seating
from sevens_env.play.turns import NOBODY

_UNBOUND: Any = None, None, None, None


@Kernel
def _results(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    indices: Array,
    seats: Array,
    places: Array,
    offended: Array,
) -> None:
    for i in each(start, stop):
        game = game_at(rows, indices[i])
        places[i] = player_at(game, seats[i]).place
        offended[i] = (game.forfeited != 0) & (game.seat == seats[i])


class Episodes(Seating):
    """Games with their agents, where an episode is one game. In `Matches` it is several.

    Args:
        record: A file to which finished games are added.
        observation: The kind that the caller is shown.
    """

    def __init__(
        self,
        games: Engine,
        lineups: Sequence[Lineup],
        record: str | os.PathLike[str] | None = None,
        observation: str = PLAIN,
        watcher: Callable[[], None] | None = None,
    ) -> None:
        asked_for = layout(games.rules, False, observation)
        if asked_for.has_scores and not self.has_scores:
            raise ValueError(f"Only the match has the observation {observation!r}.")
        kind, plain = (with_scores(k) if self.has_scores else k for k in (observation, PLAIN))
        self.layout = layout(games.rules, False, kind)
        self.state_layout = layout(games.rules, True, plain)
        if self.layout.has_history or record is not None:
            games.keep_history()
        super().__init__(games, lineups, watcher)
        self._recorder = None
        if record is not None:
            from sevens_env.play.recorder import Recorder

            self._recorder = Recorder(record)

    def take_seats(self, where: ArrayLike | None = None) -> None:
        """Seat the agents at these games as they stand, and play up to the caller's turn."""
        if self._recorder:
            self._recorder.note_starts(self.games, self.games.selection(where))
        super().take_seats(where)

    def next_round(self) -> bool:
        """Play on in any episode that has paused between its rounds, and say whether one had."""
        return False

    def _snapshot(self) -> dict[str, Any]:
        return super()._snapshot() | {"_recorder": self._recorder and copy.copy(self._recorder)}

    def observe(self, viewer: int) -> Array:
        """[N, F] what a seat, `kernels.MOVER` or `kernels.LEARNER` sees."""
        return self.seen_by(viewer, self.layout, self.games, EVERY_ROW)

    def completed(self, seen: Array, viewer: int) -> Array:
        """The viewer's plain observations, with the other parts of `layout` written after them."""
        if self.layout.has_history:
            self.games.run(kernels.remember, self.layout.words, viewer, seen)
        return self._with_scores(seen, viewer, self.layout, EVERY_ROW)

    def play_one(self, move: int) -> bool:
        """`play` with less around it, for one game that is shown. Return whether it is over."""
        if self._may_fail:
            self.play(np.array([move], np.int64))
            return self.next_up.item() == NOBODY  # type: ignore[no-any-return]
        rows, advance, given, next_up = self._bound.get("move", _UNBOUND)
        if rows is not self.games.rows:
            moves = np.zeros(1, np.int64)
            # A memoryview's cell is several times quicker to reach than an array's.
            cells = moves.data, self.next_up.data
            _, advance, given, next_up = self._bind("move", *self._loop(moves), cells)
        given[0] = move
        advance()
        return next_up[0] == NOBODY  # type: ignore[no-any-return]

    def show_every_seat(self) -> tuple[Array, Array]:
        """One game's [players, F] observations and [players, A] masks, until the next call.

        A seat that is not to move may only pass.
        """
        rows, show, seen, masks = self._bound.get("show", _UNBOUND)
        if rows is not self.games.rows:
            players, actions = self.games.rules.players, self.games.num_actions
            shown = [np.zeros((players, size), np.int8) for size in (self.layout.size, actions)]
            arrays = self.layout.words, *shown
            _, show, seen, masks = self._bind("show", kernels.show_every_seat, arrays, shown)
        show()
        if self.layout.kind != PLAIN:
            for seat, cells in enumerate(seen[:, None]):
                self.completed(cells, seat)
        return seen, masks

    def _bind(self, job: str, kernel: Kernel, arrays: Sequence[Any], kept: Sequence[Any]) -> Any:
        """Keep a call on one game for as long as its rows stay: those, the call, and `kept`."""
        games = self.games
        call = kernel.bound(1, games.description.words, games.rows, *arrays, jit=games.jit)
        self._bound[job] = games.rows, call, *kept
        return self._bound[job]

    def observe_some(self, viewer: int, indices: Array) -> Array:
        """`observe` for just these games."""
        return self.seen_by(viewer, self.layout, self.games.take(indices), indices)

    def state(self, viewer: int) -> Array:
        """[N, S] the viewer's plain observation, followed by every hidden card."""
        return self.seen_by(viewer, self.state_layout, self.games, EVERY_ROW)

    def results(self, indices: Array, seats: Array) -> dict[str, Array]:
        """How these episodes ended, each for one seat, as infos tell it."""
        places, offended = np.empty(len(indices), np.int64), np.empty(len(indices), np.bool_)
        games = self.games
        arrays = games.description.words, games.rows, indices, seats, places, offended
        _results.run(len(indices), *arrays, jit=games.jit)
        return {"place": places, "illegal_action": offended}

    def results_of_one(self, seat: int) -> dict[str, Any]:
        """`results` for one game, as Python's values."""
        rows, write, seats, found = self._bound.get("results", _UNBOUND)
        if rows is not self.games.rows:
            arrays = *np.zeros((3, 1), np.int64), np.zeros(1, np.bool_)
            cells = arrays[1].data, [array.data for array in arrays[2:]]
            _, write, seats, found = self._bind("results", _results, arrays, cells)
        seats[0] = seat
        write()
        return {"place": found[0][0], "illegal_action": found[1][0]}

    def final_places(self) -> Array:
        """[N, players], in the episodes that are over."""
        return self.games.places

    def final_rewards(self) -> Array:
        """[N, players], and 0 in an episode that is not over."""
        return self.games.rewards

    def rounds_of(self, indices: Array) -> list[dict[str, Any]] | None:
        """Where these finished games stand in their matches, as records tell it."""
        return None

    def record(self, indices: Array) -> None:
        """Take the records of these finished games, if any are kept, for `flush` to write."""
        if self._recorder:
            self._recorder.add(self, indices, self.rounds_of(indices))

    def flush(self) -> None:
        """Write the records that were taken."""
        if self._recorder:
            self._recorder.flush()
