"""`Sitting`: one person's game, or match, against an agent in every other seat."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sevens_env.actions import action_name
from sevens_env.analysis.views import View, decode
from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, agent_name
from sevens_env.bots.dial import Dial
from sevens_env.engine.batch import Engine
from sevens_env.engine.rules.match import round_points, time_bonus
from sevens_env.play.episodes import Episodes
from sevens_env.play.lineups import Lineup
from sevens_env.play.matches import Matches, Seconds
from sevens_env.web.advice import advise, choose_adviser
from sevens_env.web.narration import NarratedMove, Narrator
from sevens_env.web.opponents import Loaded
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.rulebook import BOT_SECONDS


class NotNowError(ValueError):
    """A request that makes no sense at this point of the game."""


class Frame(NamedTuple):
    """A move, and how things stood after it. Each list starts with the player's own seat."""

    narrated: NarratedMove
    view: View
    bonuses: list[int]
    """The time bonuses so far or, once the round is over, those that were paid."""


class Sitting:
    """Deals, and lets the agents play up to each of the player's turns.

    A call that raises changes nothing. With `seat_numbers`, bots go by their seats, as they do in
    the text rendering.
    """

    def __init__(
        self,
        roster: Roster,
        choice: Choice,
        seed: np.random.SeedSequence,
        seat_numbers: bool = False,
    ) -> None:
        self.choice, self.rounds, self.opponent = choice, choice.rounds, roster.opponent(choice)
        self.rules, loaded = roster.borrow(choice)
        self._borrowed: Loaded | None = loaded
        agent, self.identity = loaded
        self.adviser = choose_adviser(roster, self.opponent, agent, self.rules)
        if choice.strength != 1:
            agent = Dial(agent, choice.strength, self.rules)
        self.opponent_name = agent_name(agent)
        players = self.rules.players
        self.seat = int(np.random.default_rng(seed).integers(players))
        bots = [
            f"Seat {(self.seat + distance) % players}" if seat_numbers else f"Bot {distance}"
            for distance in range(1, players)
        ]
        self.narrator = Narrator(["You", *(bots if players > 2 else ["The computer"])])
        self.version = 0
        """Counts the changes, so that a move meant for an earlier turn can be refused."""
        self.finished: list[tuple[Engine, dict[str, Any] | None]] = []
        """The rounds that are over, each with its place in the match, as a record has it."""
        self.frames: list[Frame] = []
        """This round's moves."""
        self.points: list[list[int]] = []
        """What each finished round of a match gave, from the player's seat on."""
        self._watched: list[tuple[View, list[int]]] = []
        self._turns: list[tuple[Array, Array]] = []
        self.games = Engine(self.rules, seed=seed.spawn(1)[0], history=True)
        try:
            self._begin(agent)
        except BaseException:
            self.leave()
            raise

    def _begin(self, agent: Agent) -> None:
        seated = self.games, [Lineup([None, *[agent] * (self.rules.players - 1)], first=self.seat)]
        self._match, watcher = None, self._watch
        if self.rounds:
            stated = Seconds(0.0, BOT_SECONDS)
            self._match = Matches(
                *seated, rounds=self.rounds, stated=stated, pause=True, watcher=watcher
            )
        self._episodes = self._match or Episodes(*seated, watcher=watcher)
        self._change(self._episodes.take_seats, new_round=True)

    def _scores(self, column: str) -> list[int]:
        """A column of the match's sheet, from the player's seat on."""
        if self._match is None:
            return [0] * self.rules.players
        return list(np.roll(self._match.sheet[column][0], -self.seat).tolist())

    def _watch(self) -> None:
        view = decode(self.games.observe(self.seat)[0], self.rules)
        self._watched.append((view, self._scores("bonuses")))

    def _change(self, play: Callable[[], object], new_round: bool = False) -> None:
        """Let the games move, and then tell each move that was made."""
        self._watched = []
        play()
        if new_round:
            self.round, self.frames, self._turns = len(self.finished) + 1, [], []
            self.view, self.bonuses = self._watched.pop(0)
            self.dealt = self.view
        self.seen_before = len(self.frames)
        """How many of the frames came before the latest change."""
        self.totals = self._scores("totals")
        for view, bonuses in self._watched:
            self.bonuses = bonuses
            if view.done and self._match:
                self.points.append(self._scores("points"))
                self.bonuses = (self.points[-1] - round_points(view.places)).tolist()
            narrated, self.view = self.narrator.move(self.view, view), view
            self.frames.append(Frame(narrated, view, self.bonuses))
        if self.view.done:
            of_match = self._match.rounds_of(np.arange(1))[0] if self._match else None
            self.finished.append((self.games.take([0]), of_match))
        else:
            seen = self._episodes.seen_by(self.seat, self.adviser.layout, self.games, slice(1))
            self._turns.append((seen, self.games.masks()))
        if self.over:
            self.leave()
        self.version += 1

    @property
    def over(self) -> bool:
        """Whether the game is over, or every round of the match."""
        return len(self.finished) == (self.rounds or 1)

    def play(self, action: int, seconds: float = 0.0) -> None:
        """Make the player's move, which took `seconds` of thought, and let the agents answer."""
        self.require_turn()
        if action not in self.view.legal:
            legal = ", ".join(action_name(choice, self.rules) for choice in self.view.legal)
            wanted = action_name(action, self.rules)
            raise ValueError(f"Not a legal move now: {wanted}. You may choose from: {legal}.")
        time_bonus(seconds)  # which refuses a time that cannot be
        if self._match:
            self._match.stated = Seconds(seconds, BOT_SECONDS)
        self._change(lambda: self._episodes.step([action]))

    def next_round(self) -> None:
        """Deal the match's next round."""
        if self.over or not self.view.done:
            raise NotNowError("A round can be dealt only between two rounds of a match.")
        self._change(self._episodes.next_round, new_round=True)

    def require_turn(self) -> None:
        """Raise unless the player is to move."""
        if self.view.done:
            raise NotNowError(f"The {'game' if self.over else 'round'} is over.")

    def probabilities(self) -> dict[int, float]:
        """How likely the adviser would be to make each of the player's legal moves."""
        self.require_turn()
        chances = advise(self.adviser.opponent, self.rules, self._turns)
        return {action: float(chances[action]) for action in self.view.legal}

    def leave(self) -> None:
        """Give the opponent back, once it has no more moves to make."""
        if loaded := self._borrowed:
            self._borrowed = None
            self.opponent.give_back(loaded)
