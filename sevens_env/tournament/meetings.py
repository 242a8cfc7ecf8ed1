"""One piece of a tournament's work: a table of agents playing a run of deals from every seat."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from sevens_env.analysis.mistakes import Mistake
from sevens_env.analysis.records.writer import record_lines
from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, AgentError
from sevens_env.bots.isolated import IsolatedAgent
from sevens_env.bots.network import compiled_play
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import PLAIN
from sevens_env.engine.rules.match import match_places, match_rewards
from sevens_env.envs.rendering import render_text
from sevens_env.play.episodes import Episodes
from sevens_env.play.review import Review, review
from sevens_env.rules import Rules
from sevens_env.tournament.contestants import Absent, Conduct, Contestant
from sevens_env.tournament.duplicate import dealt, from_every_seat
from sevens_env.tournament.entrants import Entrant

WORST_KEPT = 5
_DEALS_TO_TIME, _DEALS_TO_TIME_A_NETWORK = 1024, 128


class Meeting(NamedTuple):
    """Who sits at a table, as indices into the entrants, in turn order."""

    table: tuple[int, ...]
    scored: int
    """How many of them, from the first, the meeting is a result for."""

    @property
    def entrants(self) -> list[int]:
        """Each of them once."""
        return list(dict.fromkeys(self.table))


class Job(NamedTuple):
    """A run of deals at one table."""

    meeting: Meeting
    span: range
    earlier: tuple[Conduct, ...] = ()
    """In a contest, that of each of the meeting's entrants in its earlier runs."""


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
        ranked = sorted(total.worst, key=lambda m: (-m.gravity, m.deal, m.move, m.duel, m.action))
        gravest: dict[int | None, Mistake] = {}
        for mistake in ranked:
            gravest.setdefault(mistake.deal, mistake)
        total.worst = list(gravest.values())[:WORST_KEPT]
        return total


class Outcome(NamedTuple):
    """What a run of deals gave each agent that is scored."""

    samples: Array
    """[agents, deals]: the reward, averaged over the seats."""
    firsts: Array
    """[agents, deals]: from how many of the seats it came first."""
    tallies: list[Tally]
    conducts: list[Conduct]
    """Of each of the meeting's entrants, scored or not."""
    records: list[bytes]
    """The lines of each game or match, by deal and then by rotation."""


class Timed:
    """An agent under its name in the tournament, with a clock on it."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.name, self.agent = name, agent
        self.initial_state = getattr(agent, "initial_state", None)
        self.observation = getattr(agent, "observation", PLAIN)
        self.forfeits_if_illegal = isinstance(agent, Contestant)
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


def moves_unseen(agent: object) -> bool:
    """Whether in a meeting it can move inside the engine, where no clock goes."""
    return isinstance(agent, RuleBot) or compiled_play(agent) is not None


def time_alone(agent: Agent, rules: Rules) -> tuple[int, float]:
    """Moves and seconds of `act`, for an agent that `moves_unseen`."""
    timed: Any = Timed("", agent)
    deals = _DEALS_TO_TIME if isinstance(agent, RuleBot) else _DEALS_TO_TIME_A_NETWORK
    next(from_every_seat(dealt(rules, range(deals), 0), [timed] * rules.players))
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

    def __call__(self, job: Job) -> Outcome:
        try:
            return self._play(job)
        except AgentError as error:
            if error.position is None:
                raise
            message = f"{error}\nThe position:\n{render_text(error.position)}"
            raise AgentError(message, error.position) from error.__cause__

    def _play(self, job: Job) -> Outcome:
        (meeting, span, earlier), players = job, self.rules.players
        conducts = zip(meeting.entrants, earlier or repeat(Conduct()), strict=False)
        seated = {index: self._seated(index, conduct) for index, conduct in conducts}
        agents = [seated[index] for index in meeting.table]
        tallies = [Tally(np.zeros(players, np.int64)) for _ in range(meeting.scored)]
        samples = np.zeros((meeting.scored, len(span)))
        firsts = np.zeros(samples.shape, np.uint16)
        records = [b""] * (len(span) * players * self.record)
        games = dealt(self.rules, span, self.seed, history=True)
        for first, played in enumerate(from_every_seat(games, agents, self.rounds)):
            seats = [(first + chair) % players for chair in range(meeting.scored)]
            for indices, finished in _rounds(played):
                reviewed = review(finished)
                for tally, seat in zip(tallies, seats, strict=True):
                    _count(tally, finished, reviewed, seat, span)
                if self.record:
                    lines = self._lines(played, finished, indices, job, first)
                    for index, line in zip(indices.tolist(), lines, strict=True):
                        records[index * players + first] += line
            places, rewards = _results(played, np.roll(meeting.table, first))
            samples += rewards.T[seats]
            firsts += places.T[seats] == 1
            for tally, own in zip(tallies, places.T[seats], strict=True):
                tally.places += np.bincount(own - 1, minlength=players)

        for tally, agent in zip(tallies, agents, strict=False):
            if isinstance(agent, Timed):
                tally.timed_moves, tally.seconds = agent.total()
        # Rounded, so that thirds which cancel give exactly 0.
        samples = (samples / players).round(14) + 0.0
        return Outcome(samples, firsts, tallies, list(map(_conduct_of, seated.values())), records)

    def _seated(self, index: int, earlier: Conduct) -> Any:
        name, agent = self.entrants[index].name, self.entrants[index].agent
        if isinstance(agent, IsolatedAgent | Absent):
            return Timed(name, Contestant(agent, earlier))
        return agent if moves_unseen(agent) else Timed(name, agent)

    def _lines(
        self, played: Episodes, finished: Engine, indices: Array, job: Job, first: int
    ) -> list[bytes]:
        in_turn = [self.entrants[index].name for index in job.meeting.table]
        if matches := played.rounds_of(indices):
            # By the names, so that a late entrant changes no other's records.
            table = hashlib.sha256(ascii(in_turn).encode()).hexdigest()[:12]
            for index, of_match in zip(indices.tolist(), matches, strict=True):
                of_match["id"] = f"arena-{self.seed}-{table}-{job.span[index]}-{first}"
        names = in_turn[-first:] + in_turn[:-first]
        return record_lines(finished, names, None, matches)


def _conduct_of(seated: Any) -> Conduct:
    return seated.agent.conduct if getattr(seated, "forfeits_if_illegal", False) else Conduct()


def _rounds(played: Episodes) -> Iterator[tuple[Array, Engine]]:
    """Each round's games with their indices. A match that was forfeited has no more."""
    yield np.arange(len(played)), played.games
    while len(indices := np.flatnonzero(played.games.per_game("forfeited") == 0)):
        if not played.next_round():
            return
        yield indices, played.games.take(indices)


def _results(played: Episodes, by_seat: Array) -> tuple[Array, Array]:
    """[N, players] places and rewards. An entrant that forfeits is last in each of its seats."""
    places, rewards = played.final_places(), played.final_rewards()
    forfeited = played.games.per_game("forfeited")[:, None] != 0
    if forfeited.any():
        # The engine gives the others nothing, which would let a loser take away their win.
        blameless = by_seat != by_seat[played.games.seat][:, None]
        places = np.where(forfeited, match_places(blameless), places)
        rewards = np.where(forfeited, match_rewards(played.games.rules, blameless), rewards)
    return places, rewards


def _count(tally: Tally, finished: Engine, reviewed: Review, seat: int, span: range) -> None:
    tally.games += len(finished)
    tally.moves += int(reviewed.moves[:, seat].sum())
    tally.voluntary_passes += int(reviewed.voluntary_passes[:, seat].sum())
    tally.mistakes += int(reviewed.mistakes[:, seat].sum())
    if (allowed := finished.rules.passes) is not None:
        tally.eliminations += int((finished.per_seat("passes")[:, seat] > allowed).sum())
    tally.worst += reviewed.worst_mistakes(seat, span, WORST_KEPT)
