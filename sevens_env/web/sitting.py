"""`Sitting`: one person's game, or match, against an agent in every other seat."""

from typing import NamedTuple

import numpy as np

from sevens_env.actions import action_name
from sevens_env.analysis.views import View, decode
from sevens_env.backend import Array
from sevens_env.bots.agent import agent_name
from sevens_env.cards import PASS
from sevens_env.engine.batch import Engine
from sevens_env.engine.match import round_points, time_bonus
from sevens_env.play.seating import Lineup, Seating
from sevens_env.web.narration import YOU, NarratedMove, Narrator
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.rulebook import BOT_SECONDS


class NotNowError(ValueError):
    """A request that makes no sense at this point of the game."""


class Frame(NamedTuple):
    """A move, and how things stood after it. Each tuple starts with the player's own seat."""

    narrated: NarratedMove
    view: View
    bonuses: tuple[int, ...]
    totals: tuple[int, ...]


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
        self.choice, self.rules, self.rounds = choice, roster.rules(choice), roster.rounds(choice)
        self._opponent, self.adviser = roster.agent(choice), roster.adviser(choice)
        self.opponent_name = agent_name(self._opponent)
        players, self._seed = self.rules.players, seed
        self.seat = int(np.random.default_rng(seed).integers(players))
        bots = [
            f"Seat {(self.seat + distance) % players}" if seat_numbers else f"Bot {distance}"
            for distance in range(1, players)
        ]
        self.narrator = Narrator(["You", *(bots if players > 2 else ["The computer"])])
        self.version = 0
        """Counts the changes, so that a move meant for an earlier turn can be refused."""
        self.finished: list[tuple[Engine, list[int]]] = []
        """The rounds that are over, each with its points in the order of the engine's seats."""
        self.totals: Array = np.zeros(players, np.int64)
        self._deal()

    def _deal(self) -> None:
        games = Engine(self.rules, seed=self._seed.spawn(1)[0], history=True)
        dealt = games.take([0])
        bots = [self._opponent] * (self.rules.players - 1)
        seating = Seating(games, [Lineup([None, *bots], first=self.seat)])
        seating.take_seats()
        self._seating, self.games, self._told_up_to = seating, games, dealt
        self.round = len(self.finished) + 1
        self.view = decode(dealt.observe(self.seat)[0], self.rules)
        self.bonuses: Array = np.zeros(self.rules.players, np.int64)
        self.frames: list[Frame] = []
        """This round's moves."""
        self._catch_up(own_bonus=0)

    def _catch_up(self, own_bonus: int) -> None:
        """The agents answer in one go, so go through the new moves again to tell them singly."""
        self.seen_before = len(self.frames)
        """How many of the frames came before the latest change."""
        bot_bonus = time_bonus(BOT_SECONDS)
        for action in self.games.history()[self.seen_before :]:
            self._told_up_to.step([action])
            after = decode(self._told_up_to.observe(self.seat)[0], self.rules)
            narrated, self.view = self.narrator.move(self.view, after), after
            if action != PASS:
                self.bonuses[narrated.mover] += own_bonus if narrated.mover == YOU else bot_bonus
            if after.done:
                points = round_points(after.places, self.bonuses)
                self.totals += points
                self.finished.append((self.games, np.roll(points, self.seat).tolist()))
            scores = tuple(self.bonuses.tolist()), tuple(self.totals.tolist())
            self.frames.append(Frame(narrated, after, *scores))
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
        bonus = int(time_bonus(seconds))
        self._seating.step([action])
        self._catch_up(bonus)

    def next_round(self) -> None:
        """Deal the match's next round."""
        if self.over or not self.view.done:
            raise NotNowError("A round can be dealt only between two rounds of a match.")
        self._deal()

    def require_turn(self) -> None:
        """Raise unless the player is to move."""
        if self.view.done:
            raise NotNowError(f"The {'game' if self.over else 'round'} is over.")

    def probabilities(self) -> dict[int, float]:
        """How likely the adviser would be to make each of the player's legal moves."""
        self.require_turn()
        if self.adviser is None:
            raise NotNowError(f"There is no trained bot for {self.rules}.")
        chances = self.adviser[1].probabilities(self.view.observation[None], self.games.masks())
        return {action: float(chances[0, action]) for action in self.view.legal}
