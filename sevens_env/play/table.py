"""`Table`: what every environment plays on. The match is a table of another kind."""

import copy
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array, Kernel, each
from sevens_env.bots.agent import agent_name
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.schema import Layout, layout
from sevens_env.engine.state import game_at, player_at
from sevens_env.envs.rendering import Scene, read_scene
from sevens_env.play.seating import Lineup, Seating


@Kernel
def _results(
    start: int, stop: int, rows: Array, indices: Array, seats: Array, places: Array, offended: Array
) -> None:
    for i in each(start, stop):
        game = game_at(rows, indices[i])
        places[i] = player_at(game, seats[i]).place
        offended[i] = (game.forfeited != 0) & (game.seat == seats[i])


class Table(Seating):
    """Games with their agents, where an episode is one game. `record` is a file to add them to."""

    def __init__(
        self, games: Engine, lineups: Sequence[Lineup], record: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(games, lineups)
        self._recorder = None
        if record is not None:
            from sevens_env.play.recorder import Recorder

            self._recorder = Recorder(record)

    def take_seats(self, where: ArrayLike | None = None) -> None:
        """Seat the agents at these games as they stand, and play up to the caller's turn."""
        if self._recorder:
            self._recorder.note_starts(self.games, self.games.selection(where))
        super().take_seats(where)

    def _snapshot(self) -> dict[str, Any]:
        return super()._snapshot() | {"_recorder": self._recorder and copy.copy(self._recorder)}

    def layout(self, privileged: bool = False) -> Layout:
        """The parts of what `view_of` returns."""
        return layout(self.games.rules, privileged)

    def view_of(self, viewer: int, privileged: bool = False) -> Array:
        """`Engine.view_of`."""
        return self.games.view_of(viewer, privileged)

    def last_view_of(self, viewer: int, indices: Array) -> Array:
        """`view_of` for just these games."""
        return self.games.take(indices).view_of(viewer)

    def results(self, indices: Array, seats: Array) -> dict[str, Array]:
        """How these episodes ended, each for one seat, as infos tell it."""
        places, offended = np.empty(len(indices), np.int64), np.empty(len(indices), np.bool_)
        games = self.games
        _results.run(len(indices), games.rows, indices, seats, places, offended, jit=games.jit)
        return {"place": places, "illegal_action": offended}

    def final_rewards(self) -> Array:
        """[N, players], and 0 in an episode that is not over."""
        return self.games.rewards

    def scene(self, index: int, seat: int | None) -> Scene:
        """One game as a seat sees it, or with every hand open."""
        game = game_at(self.games.rows, index)
        agents = self.lineups[game.lineup].agents
        by_seat = (agents[at - game.learner] for at in range(len(agents)))
        names = [None if agent is None else agent_name(agent) for agent in by_seat]
        return read_scene(self.games, index, seat, names)

    def record(self, indices: Array) -> None:
        """Take the records of these finished games, if any are kept, for `flush` to write."""
        if self._recorder:
            self._recorder.add(self, indices, self._rounds_of(indices))

    def _rounds_of(self, indices: Array) -> list[dict[str, Any]] | None:
        return None

    def flush(self) -> None:
        """Write the records that were taken."""
        if self._recorder:
            self._recorder.flush()
