"""`write_dataset`: many different games of any agents, in a file of records."""

import math
import os
import warnings
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import Progress

from sevens_env.analysis.records import stream_records
from sevens_env.analysis.records.replaying import AT_ONCE, check_play
from sevens_env.analysis.records.writer import RecordWriter, record_lines
from sevens_env.bots.agent import Agent, agent_name
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.engine.batch import Engine
from sevens_env.engine.limits import checked_count
from sevens_env.engine.rules.match import MATCH, rules_and_match_options
from sevens_env.engine.seeds import seed_sequence
from sevens_env.play.episodes import Episodes
from sevens_env.play.lineups import Lineup
from sevens_env.play.matches import Matches
from sevens_env.rules import Rules

MAX_MOVES = 10**9
MAX_AGENTS = 12
# A spawn key that no environment's, arena's or trainer's deals have.
_DATASET_KEY = 0xDA7A
# The games have run out once fewer than this share of so many are new.
_LEAST_NEW, _TRIAL = 0.01, 4000


class Written(NamedTuple):
    """What `write_dataset` added to its file. Each round of a match counts as a game."""

    path: Path
    moves: int
    games: int
    repeats: int
    """The games that were played and left out."""
    earlier: int
    """The games that the file held before."""

    def __str__(self) -> str:
        text = f"Wrote {self.moves:,} moves in {self.games:,} games to {self.path}"
        text += f", after the {self.earlier:,} that it held" * bool(self.earlier)
        return text + f", and left out {self.repeats:,} repeats" * bool(self.repeats) + "."


def write_dataset(
    game: Rules | str,
    agents: AgentSpec,
    path: str | os.PathLike[str],
    moves: int = 1_000_000,
    *,
    seed: int = 0,
    sample: bool = False,
    threads: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Written:
    """Play any agents, and add their games to a file of records, with no game twice.

    A game with the deal and the actions of one in the file is left out, whoever played it. So is a
    match with such a round. When under 1% of 4,000 games are new, as with a small deck, it stops,
    keeps what it found, and warns. Games are written a thousand at a time, and after Ctrl-C those
    stay.

    Args:
        game: A game's name, `Rules`, or "match".
        agents: One agent, a list of up to 12, or ``{name: agent}``. Each deal draws their seats.
            Fewer agents than seats repeat, and more take turns. Name one twice to double its share.
        path: The file, which is made if need be.
        moves: Stop after the game, or the match, that brings everyone's moves to this number.
        seed: The same seed gives the same file. A second call on that file adds other games. The
            deals are not the arena's, so the arena can test what learned from them.
        sample: Networks draw their moves from their policies, instead of playing their best.
        threads: As for `Engine`.
        progress: Show a progress bar on a terminal.
        options: The game's options, such as ``players=3``, and a match's ``rounds``.
    """
    rules, match_options = rules_and_match_options(game, options, ("rounds",))
    wanted, entropy = checked_count("moves", moves, 1, MAX_MOVES), seed_sequence(seed).entropy
    names, named = _named(agents, rules, sample)
    tables = _tables(names, rules.players)
    lineups = [Lineup([named[name] for name in table], first=None) for table in tables]

    def seated(size: int, *key: int) -> Episodes:
        sequence = np.random.SeedSequence(entropy, spawn_key=(_DATASET_KEY, *key))
        games = Engine(rules, size, sequence, threads=threads, history=True)
        if game == MATCH:
            return Matches(games, lineups, pause=True, **match_options)
        return Episodes(games, lineups)

    rounds = getattr(seated(1), "rounds", 1)  # which checks the arguments, before there is a file
    writer = RecordWriter(path)
    known, earlier = _games_in(writer.path, rules)
    written = games = played = 0
    lately = np.zeros(2, np.int64)  # games played, and new ones among them
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not progress) as bar:
        task = bar.add_task("Playing", total=wanted)
        while written < wanted:
            # A slow agent must not play thousands of games where ten would do.
            moves_a_game = (written + 2 * rules.cards.bit_count()) / (played + 1)
            size = math.ceil(min(AT_ONCE, (wanted - written) / moves_a_game) / rounds)
            # The key moves on with the file, so that a second call deals other games.
            new: list[bytes] = []
            for lines, length in _played(seated(size, earlier, played), tables):
                played += len(lines)
                keys = set(map(_identity, lines))
                if len(keys) == len(lines) and known.isdisjoint(keys):
                    known |= keys
                    new += lines
                    if (written := written + length) >= wanted:
                        break
            writer.append(b"".join(new))
            games += len(new)
            bar.update(task, completed=written)
            lately += size * rounds, len(new)
            if lately[0] >= _TRIAL and written < wanted:
                if lately[1] < _LEAST_NEW * lately[0]:
                    warnings.warn(
                        f"Only {written:,} of {wanted:,} moves were written: these agents play few"
                        f" other games of {rules}. Of their last {lately[0]:,}, {lately[1]} were"
                        " new. A larger deck, or agents that vary their play, give more.",
                        stacklevel=2,
                    )
                    break
                lately[:] = 0
    return Written(Path(path), written, games, played - games, earlier)


def _named(agents: AgentSpec, rules: Rules, sample: bool) -> tuple[list[str], dict[str, Agent]]:
    """A name for each entry, and the agent of each name. One agent given twice has one name."""
    specs = agents if isinstance(agents, list | tuple | Mapping) else [agents]
    checked_count("The number of agents", len(specs), 1, MAX_AGENTS)
    if isinstance(specs, Mapping):
        named = {str(name): load_agent(spec, rules, sample=sample) for name, spec in specs.items()}
        return list(named), named
    names, named = list[str](), {}
    for place, spec in enumerate(specs):
        if (first := specs.index(spec)) < place:
            names.append(names[first])
            continue
        agent = load_agent(spec, rules, sample=sample)
        name = os.fspath(spec).strip() if isinstance(spec, str | os.PathLike) else agent_name(agent)
        names.append(name + f" #{place + 1}" * (name in named))
        named[names[-1]] = agent
    return names, named


def _tables(names: list[str], players: int) -> list[tuple[str, ...]]:
    """Who may sit together, in turn order. Every entry has as many seats as any other."""
    if len(names) > players:
        return list(combinations(names, players))
    return [tuple((names * 2 * players)[first:][:players]) for first in range(len(names))]


def _played(seating: Episodes, tables: list[tuple[str, ...]]) -> Iterator[tuple[list[bytes], int]]:
    """Play to the end, and give each episode's lines and its number of moves."""
    seating.take_seats()
    games, every = seating.games, np.arange(len(seating))
    chairs = (np.arange(games.rules.players) - seating.learner[:, None]) % games.rules.players
    names = np.array(tables, object)[seating.lineup[:, None], chairs].tolist()
    rounds, lengths = list[list[bytes]](), np.zeros(len(games), np.int64)
    while not rounds or seating.next_round():
        rounds.append(record_lines(games, names, None, seating.rounds_of(every)))
        lengths += games.per_game("moves")
    return zip(map(list, zip(*rounds, strict=True)), lengths.tolist(), strict=True)


def _identity(line: bytes) -> int:
    """The same for two of a writer's lines if their rules, deals and actions are."""
    return hash(line[: line.index(b',"places"')])


def _games_in(path: Path, rules: Rules) -> tuple[set[int], int]:
    """The identities of a file's dealt games of these rules, and the number of all its games."""
    known, count = set[int](), 0
    for part in stream_records(path, AT_ONCE):
        count += len(part)
        # Written out anew, for a file can spell one game in many ways.
        if records := [record for record in part if record.deal and record.rules == rules]:
            known.update(map(_identity, record_lines(check_play(records, history=True))))
    return known, count
