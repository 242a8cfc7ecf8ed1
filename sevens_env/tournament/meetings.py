"""One piece of a tournament's work: a table of agents playing a run of deals from every seat."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sevens_env.analysis.mistakes import Mistake
from sevens_env.analysis.records.writer import record_lines
from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, AgentError
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import PLAIN
from sevens_env.envs.rendering import render_text
from sevens_env.play.episodes import Episodes
from sevens_env.play.review import Review, review
from sevens_env.rules import Rules
from sevens_env.tournament.duplicate import dealt, from_every_seat
from sevens_env.tournament.entrants import Entrant

WORST_KEPT = 5
_DEALS_TO_TIME = 1024


class Meeting(NamedTuple):
    """Who sits at a table, as indices into the entrants, in turn order."""

    table: tuple[int, ...]
    scored: int
    """How many of them, from the first, the meeting is a result for."""


@dataclass
class Tally:
    """What one agent did. Tallies add up."""

    places: Array
    games: int = 0
    eliminations: int = 0
    moves: int = 0
    voluntary_passes: int = 0
    mistakes: int = 0
    timed_moves: int = 0
    seconds: float = 0.0
    worst: list[Mistake] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        total = Tally(**{name: own + vars(other)[name] for name, own in vars(self).items()})
        # One from each deal, since several meetings can reach the same position in it.
        ranked = sorted(total.worst, key=lambda slip: (-slip.gravity, slip.deal, slip.move))
        gravest: dict[int | None, Mistake] = {}
        for mistake in ranked:
            gravest.setdefault(mistake.deal, mistake)
        total.worst = list(gravest.values())[:WORST_KEPT]
        return total


class Outcome(NamedTuple):
    """What a run of deals gave each agent that is scored."""

    samples: Array
    """[agents, deals]: the reward, averaged over the seats."""
    tallies: list[Tally]
    records: bytes


class Timed:
    """An agent under its name in the tournament, with a clock on it."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.name, self.agent = name, agent
        self.initial_state = getattr(agent, "initial_state", None)
        self.observation = getattr(agent, "observation", PLAIN)
        self.calls: list[tuple[int, float]] = []

    def act(self, observations: Array, *arguments: Any) -> Any:
        """The agent's own `act`."""
        began = time.perf_counter()
        answer = self.agent.act(observations, *arguments)
        self.calls.append((len(observations), time.perf_counter() - began))
        return answer

    def total(self) -> tuple[int, float]:
        """Moves and seconds. The first call is left out, as it may compile or load something."""
        calls = self.calls[1:] or self.calls
        return sum(moves for moves, _ in calls), sum(seconds for _, seconds in calls)


def time_rule_bot(bot: RuleBot) -> tuple[int, float]:
    """Moves and seconds of `act`. In a meeting it moves inside the engine, where no clock goes."""
    timed: Any = Timed(bot.name, bot)
    next(from_every_seat(dealt(bot.rules, range(_DEALS_TO_TIME), 0), [timed] * bot.rules.players))
    return timed.total()  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Referee:
    """Plays any piece of one tournament, here or on a cluster's worker."""

    rules: Rules
    rounds: int | None
    """The rounds of a match, or ``None`` for single games."""
    seed: int
    entrants: Sequence[Entrant]
    record: bool

    def __call__(self, job: tuple[Meeting, range]) -> Outcome:
        try:
            return self._play(*job)
        except AgentError as error:
            if error.position is None:
                raise
            message = f"{error}\nThe position:\n{render_text(error.position)}"
            raise AgentError(message, error.position) from error.__cause__

    def _play(self, meeting: Meeting, span: range) -> Outcome:
        players = self.rules.players
        seated = {index: self._seated(self.entrants[index]) for index in meeting.table}
        agents = [seated[index] for index in meeting.table]
        tallies = [Tally(np.zeros(players, np.int64)) for _ in range(meeting.scored)]
        samples = np.zeros((meeting.scored, len(span)))
        lines = []
        games = dealt(self.rules, span, self.seed, history=True)
        for first, played in enumerate(from_every_seat(games, agents, self.rounds)):
            seats = [(first + chair) % players for chair in range(meeting.scored)]
            while True:
                reviewed = review(played.games)
                for tally, seat in zip(tallies, seats, strict=True):
                    _count(tally, played.games, reviewed, seat, span)
                if self.record:
                    lines.append(self._lines(played, meeting, span, first))
                if not played.next_round():
                    break
            samples += played.final_rewards().T[seats]
            for tally, places in zip(tallies, played.final_places().T[seats], strict=True):
                tally.places += np.bincount(places - 1, minlength=players)

        for tally, agent in zip(tallies, agents, strict=False):
            if isinstance(agent, Timed):
                tally.timed_moves, tally.seconds = agent.total()
        # Rounded, so that thirds which cancel give exactly 0.
        samples = (samples / players).round(14) + 0.0
        # A deal's rotations lie together in the file, and a match's rounds within them.
        return Outcome(samples, tallies, b"".join(map(b"".join, zip(*lines, strict=True))))

    def _seated(self, entrant: Entrant) -> Any:
        fused = isinstance(entrant.agent, RuleBot)
        return entrant.agent if fused else Timed(entrant.name, entrant.agent)

    def _lines(self, played: Episodes, meeting: Meeting, span: range, first: int) -> list[bytes]:
        seats = range(self.rules.players)
        names = [self.entrants[meeting.table[seat - first]].name for seat in seats]
        if matches := played.rounds_of(np.arange(len(span))):
            table = ".".join(map(str, meeting.table))
            for deal, of_match in zip(span, matches, strict=True):
                of_match["id"] = f"arena-{self.seed}-{table}-{deal}-{first}"
        return record_lines(played.games, names, None, matches)


def _count(tally: Tally, finished: Engine, reviewed: Review, seat: int, span: range) -> None:
    tally.games += len(span)
    tally.moves += int(reviewed.moves[:, seat].sum())
    tally.voluntary_passes += int(reviewed.voluntary_passes[:, seat].sum())
    tally.mistakes += int(reviewed.mistakes[:, seat].sum())
    if (allowed := finished.rules.passes) is not None:
        tally.eliminations += int((finished.per_seat("passes")[:, seat] > allowed).sum())
    tally.worst += reviewed.worst_mistakes(seat, span, WORST_KEPT)
