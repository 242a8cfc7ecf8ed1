"""`MatchTable`: a table at which an episode is several rounds of Joker Sevens."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.cards import PASS
from sevens_env.engine import kernels, match
from sevens_env.engine.batch import Engine
from sevens_env.engine.limits import checked_count
from sevens_env.engine.observation.schema import Layout
from sevens_env.engine.state import EVERY_ROW, game_at
from sevens_env.envs.rendering import Scene
from sevens_env.play import turns
from sevens_env.play.seating import Lineup
from sevens_env.play.table import Table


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
        record: str | os.PathLike[str] | None = None,
        rounds: int = match.ROUNDS,
        clock: Callable[[], float] | None = None,
    ) -> None:
        if clock is not None and not callable(clock):
            raise TypeError(
                f"clock must be None or a function such as time.monotonic, not {clock!r:.60}."
            )
        self.rounds, self.clock = checked_count("rounds", rounds, 1, match.MOST_ROUNDS), clock
        per_seat = (games.rules.players,)
        cells = match.match_layout(games.rules).size - games.observation_size
        fields: list[Any] = [
            *((name, np.int64) for name in ("id", "played")),
            *((name, np.int64, per_seat) for name in ("points", "totals", "bonuses", "places")),
            ("rewards", np.float64, per_seat),
            ("turn_began", np.float64),
            ("over", np.bool_),
            ("cells", np.int8, (*per_seat, cells)),  # what each seat's observation ends with
        ]
        self._blank_sheet = self._with_cells(np.zeros(1, np.dtype(fields, align=True)))
        self.sheet = self._blank_sheet.repeat(games.num_games)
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
        self.sheet[selected] = self._blank_sheet
        super().take_seats(selected)
        self._play_on(selected)

    def play(self, moves: Array) -> None:
        """Make the caller's moves, and play on through the end of any round."""
        with self.all_or_nothing():
            if self.clock is not None and len(movers := (moves >= 0).nonzero()[0]):
                seconds = self.clock() - self.sheet["turn_began"][movers]
                self._add_bonus(movers, moves[movers], seconds)
            if len(dealt := (moves == turns.DEAL).nonzero()[0]):
                self.sheet[dealt] = self._blank_sheet
            super().play(moves)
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
        self.sheet[indices] = self._with_cells(self.sheet[indices])

    def _play_on(self, moved: Array | slice) -> None:
        """Score the rounds that have ended and deal the next, until the caller is to move."""
        sheet = self.sheet
        while len(done := (self.next_up == turns.NOBODY).nonzero()[0]):
            if len(ended := done[~sheet["over"][done]]):
                self._score(ended)
            if not len(going_on := done[~sheet["over"][done]]):
                self.rewards[done] = sheet["rewards"][done, game_at(self.games.rows, done).learner]
                break
            self.record(going_on)
            selected = np.zeros(len(self), np.bool_)
            selected[going_on] = True
            self.games.reset(selected)
            self._forget(selected)
            self._advance(np.where(selected, kernels.NO_MOVE, turns.SKIP))
        if self.clock is not None:
            sheet["turn_began"][moved] = self.clock()

    def _score(self, ended: Array) -> None:
        games, sheet = self.games.take(ended), self.sheet[ended]
        game = game_at(games.rows, EVERY_ROW)
        forfeited = np.not_equal(game.forfeited, 0)
        places, legal = games.places, ~forfeited[:, None]
        sheet["id"] = np.where(sheet["played"] == 0, game.key, sheet["id"])
        sheet["points"] = legal * match.round_points(places, sheet["bonuses"])
        sheet["totals"] += sheet["points"]
        sheet["bonuses"] = 0
        sheet["played"] += 1
        sheet["over"] = over = forfeited | (sheet["played"] == self.rounds)
        if over.any():
            totals = sheet["totals"]
            rewards = np.where(legal, match.match_rewards(games.rules, totals), games.rewards)
            sheet["rewards"] = np.where(over[:, None], rewards, 0.0)
            sheet["places"] = np.where(legal, match.match_places(totals), places)
        self.sheet[ended] = self._with_cells(sheet)

    def _with_cells(self, sheet: Array) -> Array:
        sheet["cells"] = match.match_cells(
            sheet["played"], self.rounds, sheet["totals"], sheet["bonuses"]
        )
        return sheet

    def _snapshot(self) -> dict[str, Any]:
        return super()._snapshot() | {"sheet": self.sheet.copy()}

    def _rounds_of(self, indices: Array) -> list[dict[str, Any]]:
        return [
            {
                "id": f"{int(sheet['id']) % 2**64:016x}",
                "round": sheet["played"],
                "rounds": self.rounds,
                "points": sheet["points"],
            }
            for sheet in self.sheet[indices]
        ]

    def layout(self, privileged: bool = False) -> Layout:
        """The parts of what `view_of` returns."""
        return match.match_layout(self.games.rules, privileged)

    def view_of(self, viewer: int, privileged: bool = False) -> Array:
        """`Engine.view_of`, with the round and the scores after the seat's observation."""
        return self._with_scores(self.games, self.sheet, viewer, privileged)

    def last_view_of(self, viewer: int, indices: Array) -> Array:
        """`view_of` for just these games."""
        return self._with_scores(self.games.take(indices), self.sheet[indices], viewer, False)

    def _with_scores(self, games: Engine, sheet: Array, viewer: int, privileged: bool) -> Array:
        if viewer == kernels.LEARNER:
            cells = sheet["cells"][np.arange(len(sheet)), game_at(games.rows, EVERY_ROW).learner]
        else:
            cells = sheet["cells"][:, viewer]
        parts = self.layout(privileged)
        out = games.outputs.empty(games.num_games, parts.size)
        for kernel in (kernels.observe, kernels.reveal) if privileged else (kernels.observe,):
            games.run(kernel, parts.words, viewer, out)
        out[:, games.observation_size : self.layout().size] = cells
        return out

    def results(self, indices: Array, seats: Array) -> dict[str, Array]:
        """How these matches ended, each for one seat, as infos tell it."""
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
