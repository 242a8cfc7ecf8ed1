"""`MatchTable`: a table at which an episode is several rounds of Joker Sevens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.bots import turns
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.bots.seating import Lineup
from sevens_env.cards import PASS
from sevens_env.engine import kernels, match
from sevens_env.engine.batch import Engine, checked_count
from sevens_env.engine.layout import Layout
from sevens_env.engine.primitives import Array
from sevens_env.engine.state import EVERY_ROW, game_at
from sevens_env.envs.rendering import Scene
from sevens_env.envs.table import Table


class _TimedBot:
    """A rule bot that takes its turns outside the fused loop, where a clock can time them."""

    def __init__(self, bot: RuleBot) -> None:
        self.bot, self.name, self.act = bot, bot.name, bot.act


class MatchTable(Table):
    """Deals the next round as soon as one ends. Everyone keeps their seat for the whole match.

    Args:
        rounds: The rounds in a match.
        clock: Gives the time in seconds, as `time.monotonic` does. It times the turns of the
            caller and of the agents alike. Without one there is no time bonus.
    """

    def __init__(
        self,
        games: Engine,
        lineups: Sequence[Lineup],
        record: Any = None,
        rounds: int = match.ROUNDS,
        clock: Callable[[], float] | None = None,
    ) -> None:
        if clock is not None and not callable(clock):
            raise TypeError(
                f"clock must be None or a function such as time.monotonic, not {clock!r:.60}."
            )
        self.rounds, self.clock = checked_count("rounds", rounds, 1, match.MOST_ROUNDS), clock
        per_seat = (games.rules.players,)
        fields: list[Any] = [
            ("played", np.int64),
            ("over", np.bool_),
            ("turn_began", np.float64),
            *((name, np.int64, per_seat) for name in ("totals", "bonuses", "places")),
            ("rewards", np.float64, per_seat),
        ]
        self.sheet = np.zeros(games.num_games, fields)
        """[N] each match's score sheet."""
        super().__init__(games, lineups, record)

    def set_lineups(self, lineups: Sequence[Lineup]) -> None:
        """Draw from these lineups from each game's next match on."""
        if self.clock is not None:
            lineups = [
                lineup._replace(
                    agents=[_TimedBot(a) if isinstance(a, RuleBot) else a for a in lineup.agents]
                )
                for lineup in lineups
            ]
        super().set_lineups(lineups)

    def take_seats(self, where: ArrayLike | None = None) -> None:
        """Begin a match with each of these games, and play up to the caller's turn."""
        selected = self.games.selection(where)
        self.sheet[selected] = 0
        super().take_seats(selected)
        self._play_on(selected)

    def play(self, moves: Array, redeal: Array | None = None) -> None:
        """Make the caller's moves, and play on through the end of any round."""
        with self.all_or_nothing():
            if self.clock is not None:
                (movers,) = (moves >= 0).nonzero()
                seconds = self.clock() - self.sheet["turn_began"][movers]
                self._add_bonus(movers, moves[movers], seconds)
            if redeal is not None:
                self.sheet[redeal] = 0
            super().play(moves, redeal)
            self._play_on(EVERY_ROW)

    def _ask(self, guest: int, indices: Array) -> Array:
        if self.clock is None:
            return super()._ask(guest, indices)
        agent, began = self._guests[guest], self.clock()
        if isinstance(agent, _TimedBot):
            moves = agent.bot.choose(self.games.take(indices))
        else:
            moves = super()._ask(guest, indices)
        self._add_bonus(indices, moves, self.clock() - began)
        return moves

    def _add_bonus(self, indices: Array, moves: Array, seconds: ArrayLike) -> None:
        seats = game_at(self.games.rows, indices).seat
        self.sheet["bonuses"][indices, seats] += match.time_bonus(seconds) * (moves != PASS)

    def _play_on(self, moved: Array | slice) -> None:
        """Score the rounds that have ended and deal the next, until the caller is to move."""
        sheet = self.sheet
        while len(ended := (self.done & ~sheet["over"]).nonzero()[0]):
            self._score(ended)
            if (going_on := self.done & ~sheet["over"]).any():
                self.record(self.games.take(going_on.nonzero()[0]))
                self.games.reset(going_on)
                self._forget(going_on)
                self._advance(np.where(going_on, kernels.NO_MOVE, turns.SKIP))
        if len(over := sheet["over"].nonzero()[0]):
            self.rewards[over] = sheet["rewards"][over, self.learner[over]]
        if self.clock is not None:
            sheet["turn_began"][moved] = self.clock()

    def _score(self, ended: Array) -> None:
        games, sheet = self.games.take(ended), self.sheet[ended]
        forfeited = np.not_equal(game_at(games.rows, EVERY_ROW).forfeited, 0)
        places, legal = games.places, ~forfeited[:, None]
        sheet["totals"] += legal * match.round_points(places, sheet["bonuses"])
        sheet["bonuses"] = 0
        sheet["played"] += 1
        sheet["over"] = over = forfeited | (sheet["played"] == self.rounds)
        if over.any():
            totals = sheet["totals"]
            rewards = np.where(legal, match.match_rewards(games.rules, totals), games.rewards)
            sheet["rewards"] = np.where(over[:, None], rewards, 0.0)
            sheet["places"] = np.where(legal, match.match_places(totals), places)
        self.sheet[ended] = sheet

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Put every match back as it was if the block raises."""
        before = self.sheet.copy() if self._guests else self.sheet
        try:
            with super().all_or_nothing():
                yield
        except BaseException:
            self.sheet[...] = before
            raise

    def layout(self, privileged: bool = False) -> Layout:
        """The parts of what `view_of` returns."""
        return match.match_layout(self.games.rules, privileged)

    def view_of(self, viewer: int, privileged: bool = False) -> Array:
        """`Engine.view_of`, with the round and the scores after the seat's observation."""
        return self._with_scores(self.games, self.sheet, viewer, privileged)

    def last_view_of(self, viewer: int, finished: Engine, indices: Array) -> Array:
        """`view_of` for just these games, of which `finished` is a copy."""
        return self._with_scores(finished, self.sheet[indices], viewer, False)

    def _with_scores(self, games: Engine, sheet: Array, viewer: int, privileged: bool) -> Array:
        players, seen = games.rules.players, games.observation_size
        observers = np.reshape(kernels.chosen_seat(game_at(games.rows, EVERY_ROW), viewer), (-1, 1))
        order = np.arange(len(sheet))[:, None], (observers + np.arange(players)) % players
        cells = match.match_cells(
            sheet["played"], self.rounds, sheet["totals"][order], sheet["bonuses"][order]
        )
        view = games.view_of(viewer, privileged)
        return np.concatenate([view[:, :seen], cells, view[:, seen:]], axis=1)

    def results(self, indices: Any, seats: Any) -> dict[str, Any]:
        """How a match ended for a seat, as infos tell it."""
        place, score = (self.sheet[field][indices, seats] for field in ("places", "totals"))
        return super().results(indices, seats) | {"place": place, "score": score}

    def final_rewards(self) -> Array:
        """[N, players], and 0 in a match that is not over."""
        return self.sheet["rewards"].copy()

    def scene(self, index: int, seat: int | None) -> Scene:
        """One game with its round and scores."""
        scene, sheet = super().scene(index, seat), self.sheet[index]
        seats = [
            player._replace(facts=[*player.facts, f"{total} points"])
            for player, total in zip(scene.seats, sheet["totals"], strict=True)
        ]
        number = sheet["played"] + (not sheet["over"])
        return scene._replace(title=f"{scene.title}, round {number} of {self.rounds}", seats=seats)
