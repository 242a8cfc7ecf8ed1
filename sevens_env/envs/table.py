"""`Table`: what every environment plays on. The match is a table of another kind."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from sevens_env.bots.agent import agent_name
from sevens_env.bots.seating import Lineup, Seating
from sevens_env.engine.batch import Engine
from sevens_env.engine.layout import Layout, layout
from sevens_env.engine.primitives import Array
from sevens_env.engine.seeds import Seed
from sevens_env.engine.state import game_at, player_at
from sevens_env.envs.rendering import Scene, read_scene


class Table(Seating):
    """Games with their agents, where an episode is one game."""

    def __init__(self, games: Engine, lineups: Sequence[Lineup], record: Any = None) -> None:
        super().__init__(games, lineups)
        self._writer = None

    def deal(
        self, where: ArrayLike | None, seed: Seed | Sequence[Seed], starts: dict[str, Any]
    ) -> None:
        """`reset`, where `starts` holds the ``deals`` or ``positions`` of `Engine.reset`."""
        with self.all_or_nothing():
            self.games.reset(where, seed=seed, **starts)
            if seed is not None:
                self._rng = None
            self.take_seats(where)

    def layout(self, privileged: bool = False) -> Layout:
        """The parts of what `view_of` returns."""
        return layout(self.games.rules, privileged)

    def view_of(self, viewer: int, privileged: bool = False) -> Array:
        """`Engine.view_of`."""
        return self.games.view_of(viewer, privileged)

    def last_view_of(self, viewer: int, finished: Engine, indices: Array) -> Array:
        """`view_of` for just these games, of which `finished` is a copy."""
        return finished.view_of(viewer)

    def results(self, indices: Any, seats: Any) -> dict[str, Any]:
        """How an episode ended for a seat, as infos tell it. Give two ints, or two arrays."""
        game = game_at(self.games.rows, indices)
        offended = (game.forfeited != 0) & (game.seat == seats)
        return {"place": player_at(game, seats).place, "illegal_action": offended}

    def final_rewards(self) -> Array:
        """[N, players], and 0 in an episode that is not over."""
        return self.games.rewards

    def names(self, games: Engine, index: int) -> list[str | None]:
        """The agent in each seat of one of these games, and ``None`` in the caller's."""
        game = game_at(games.rows, index)
        agents = self.lineups[game.lineup].agents
        by_seat = (agents[seat - game.learner] for seat in range(len(agents)))
        return [None if agent is None else agent_name(agent) for agent in by_seat]

    def scene(self, index: int, seat: int | None) -> Scene:
        """One game as a seat sees it, or with every hand open."""
        return read_scene(self.games, index, seat, self.names(self.games, index))

    def record(self, finished: Engine) -> None:
        """Add the games with which episodes ended to the file of records, if there is one."""

    def close(self) -> None:
        """Close the file of records."""
