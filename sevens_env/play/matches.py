"""`Matches`: episodes of several rounds of Joker Sevens."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array
from sevens_env.cards import PASS
from sevens_env.engine import kernels
from sevens_env.engine.batch import Engine
from sevens_env.engine.limits import checked_count
from sevens_env.engine.observation.layout import Layout, layout
from sevens_env.engine.observation.schema import Sheet
from sevens_env.engine.observation.writing import score_cells
from sevens_env.engine.rules import match
from sevens_env.engine.state import EVERY_ROW, game_at
from sevens_env.play import turns
from sevens_env.play.episodes import Episodes
from sevens_env.play.lineups import Lineup


class Seconds(NamedTuple):
    """How long a move counts as taking."""

    caller: float
    agents: float


class Matches(Episodes):
    """Everyone keeps their seat for the whole match.

    Args:
        rounds: The rounds in a match.
        clock: Gives the time in seconds, as `time.monotonic` does. It times the turns of the
            caller and of the agents alike. Without one, or `stated`, there is no time bonus.
        stated: Thinking times to use in place of a clock's. The caller may replace them.
        pause: Wait after each round for `next_round`, instead of dealing at once.
        arguments: Those of `Episodes`.
    """

    has_scores = True

    def __init__(
        self,
        games: Engine,
        lineups: Sequence[Lineup],
        *,
        rounds: int = match.ROUNDS,
        clock: Callable[[], float] | None = None,
        stated: Seconds | None = None,
        pause: bool = False,
        **arguments: Any,
    ) -> None:
        if clock is not None and not callable(clock):
            raise TypeError(
                f"clock must be None or a function such as time.monotonic, not {clock!r:.60}."
            )
        self.rounds = checked_count("rounds", rounds, 1, match.MOST_ROUNDS)
        self.clock, self.stated, self._pause = clock, stated, pause
        per_seat = (games.rules.players,)
        self._cells = layout(games.rules, False, match.MATCH).score_cells
        fields: list[Any] = [
            *((name, np.int64) for name in ("id", "played")),
            *((name, np.int64, per_seat) for name in ("points", "totals", "bonuses", "places")),
            ("rewards", np.float64, per_seat),
            ("turn_began", np.float64),
            *((name, np.bool_) for name in ("scored", "over")),  # the round; the match
        ]
        self._blank_sheet = np.zeros(1, np.dtype(fields, align=True))
        self.sheet = self._blank_sheet.repeat(games.num_games)
        """[N] each match's score sheet."""
        # The scores as each seat sees them, and the matches for which that is out of date.
        width = self._cells.stop - self._cells.start
        self._score_cells = np.zeros((len(games), *per_seat, width), np.int8)
        self._stale = [np.arange(len(games))]
        super().__init__(games, lineups, **arguments)

    @property
    def _asks_every_move(self) -> bool:
        # No clock goes inside the fused loop.
        return super()._asks_every_move or self.clock is not None or self.stated is not None

    def take_seats(self, where: ArrayLike | None = None) -> None:
        """Begin a match with each of these games, and play up to the caller's turn."""
        selected = self.games.selection(where)
        self._enter(np.flatnonzero(selected), self._blank_sheet)
        super().take_seats(selected)
        self._play_on(selected)

    def play(self, moves: Array) -> None:
        """Make the caller's moves, and play on through the end of any round."""
        with self.all_or_nothing():
            if (self.clock or self.stated) and len(movers := (moves >= 0).nonzero()[0]):
                seconds = self.clock() - self.sheet["turn_began"][movers] if self.clock else None
                self._add_bonus(movers, moves[movers], self.stated[0] if self.stated else seconds)
            if len(dealt := (moves == turns.DEAL).nonzero()[0]):
                self._enter(dealt, self._blank_sheet)
            super().play(moves)
            self._play_on(EVERY_ROW)

    def play_one(self, move: int) -> bool:
        """`play` with less around it, for one game that is shown. Return whether it is over."""
        # The last three are `_asks_every_move`, without the cost of a call.
        if move < 0 or self._may_fail or self.clock or self.stated or self._watcher:
            self.play(np.array([move]))
        elif not Episodes.play_one(self, move):
            return False
        else:
            self._play_on(EVERY_ROW)
        return bool(self.done[0])

    def _ask(self, which: int, indices: Array) -> Array:
        began = self.clock() if self.clock else 0.0
        moves = super()._ask(which, indices)
        if self.stated:
            self._add_bonus(indices, moves, self.stated.agents)
        elif self.clock:
            self._add_bonus(indices, moves, self.clock() - began)
        return moves

    def _add_bonus(self, indices: Array, moves: Array, seconds: Any) -> None:
        seats = game_at(self.games.rows, indices).seat
        self.sheet["bonuses"][indices, seats] += match.time_bonus(seconds) * (moves != PASS)
        self._stale.append(indices)

    def _play_on(self, moved: Array | slice) -> None:
        """Score the rounds that have ended and deal the next, until the caller is to move."""
        while len(going_on := self._score_ended_rounds()) and not self._pause:
            self._deal_round(going_on)
        if self.clock is not None:
            self.sheet["turn_began"][moved] = self.clock()

    def next_round(self) -> bool:
        """Play on in any match that has paused between its rounds, and say whether one had."""
        if not len(going_on := np.flatnonzero(self.done & ~self.sheet["over"])):
            return False
        with self.all_or_nothing():
            self._deal_round(going_on)
            self._play_on(going_on)
        return True

    def _deal_round(self, going_on: Array) -> None:
        self.record(going_on)
        selected = np.zeros(len(self), np.bool_)
        selected[going_on] = True
        self.sheet["scored"][going_on] = False
        self.games.reset(selected)
        self._forget(selected)
        self._advance(np.where(selected, kernels.NO_MOVE, turns.SKIP))

    def _score_ended_rounds(self) -> Array:
        """Return the matches that are now between two rounds."""
        sheet = self.sheet
        if not len(done := (self.next_up == turns.NOBODY).nonzero()[0]):
            return np.asarray(done)
        if len(ended := done[~sheet["scored"][done]]):
            self._score(ended)
        self.rewards[done] = sheet["rewards"][done, self.learner[done]]
        return np.asarray(done[~sheet["over"][done]])

    def _score(self, ended: Array) -> None:
        games = self.games if len(ended) == len(self) else self.games.take(ended)
        sheet = self.sheet.take(ended)
        forfeited = games.per_game("forfeited") != 0
        places, legal = games.places, ~forfeited[:, None]
        sheet["id"] = np.where(sheet["played"] == 0, games.per_game("key"), sheet["id"])
        sheet["points"] = legal * match.round_points(places, sheet["bonuses"])
        sheet["totals"] += sheet["points"]
        sheet["bonuses"], sheet["scored"] = 0, True
        sheet["played"] += 1
        sheet["over"] = over = forfeited | (sheet["played"] == self.rounds)
        if over.any():
            totals = sheet["totals"]
            rewards = np.where(legal, match.match_rewards(games.rules, totals), games.rewards)
            sheet["rewards"] = np.where(over[:, None], rewards, 0.0)
            sheet["places"] = np.where(legal, match.match_places(totals), places)
        self._enter(ended, sheet)

    def _enter(self, indices: Array, sheet: Array) -> None:
        as_bytes = np.dtype((np.void, sheet.itemsize))  # NumPy would copy a field at a time
        self.sheet.view(as_bytes)[indices] = sheet.view(as_bytes)
        self._stale.append(indices)

    def _snapshot(self) -> dict[str, Any]:
        return super()._snapshot() | {"sheet": self.sheet.copy(), "_stale": [np.arange(len(self))]}

    def rounds_of(self, indices: Array) -> list[dict[str, Any]]:
        """Where these finished games stand in their matches, as records tell it."""
        sheet = self.sheet[indices]
        columns = (sheet[field].tolist() for field in ("id", "played", "points"))
        return [
            {"id": f"{key % 2**64:016x}", "round": played, "rounds": self.rounds, "points": points}
            for key, played, points in zip(*columns, strict=True)
        ]

    def _with_scores(
        self, seen: Array, viewer: int, parts: Layout, indices: Array | slice
    ) -> Array:
        if not parts.has_scores:
            return seen
        if self._stale:
            stale, self._stale = np.concatenate(self._stale), []
            columns = (self.sheet[column][stale] for column in ("played", "totals", "bonuses"))
            self._score_cells[stale] = score_cells(Sheet(self.rounds, *columns))
        if viewer >= 0:
            seen[:, self._cells] = self._score_cells[indices, viewer]
        else:
            seats = self.games.seat if viewer == kernels.MOVER else self.learner
            seen[:, self._cells] = self._score_cells[np.arange(len(self))[indices], seats[indices]]
        return seen

    def results(self, indices: Array, seats: Array) -> dict[str, Array]:
        """How these matches ended, each for one seat, as infos tell it."""
        place, score = (self.sheet[field][indices, seats] for field in ("places", "totals"))
        return super().results(indices, seats) | {"place": place, "score": score}

    def results_of_one(self, seat: int) -> dict[str, Any]:
        """`results` for one match, as Python's values."""
        results = self.results(np.array([0]), np.array([seat]))
        return {key: value.item() for key, value in results.items()}

    def final_places(self) -> Array:
        """[N, players], in the matches that are over."""
        return self.sheet["places"].copy()

    def final_rewards(self) -> Array:
        """[N, players], and 0 in a match that is not over."""
        return self.sheet["rewards"].copy()
