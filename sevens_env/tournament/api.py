"""`arena`: who meets whom, and where the work runs."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import combinations, permutations
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import Progress

from sevens_env.analysis.records.writer import RecordWriter
from sevens_env.backend import Array
from sevens_env.bots.agent import Agent
from sevens_env.bots.files import FileAgent
from sevens_env.bots.loading import AgentSpec
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.perfect import PerfectAgent
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.limits import checked_count, checked_threads
from sevens_env.engine.rules import match
from sevens_env.play.search import SearchAgent
from sevens_env.rules import Rules
from sevens_env.tournament.duplicate import CHUNK, MAX_DEALS, MAX_SEED, spans
from sevens_env.tournament.entrants import Entrant, load_entrants
from sevens_env.tournament.meetings import Meeting, Outcome, Referee, Tally
from sevens_env.tournament.repeats import Repeats
from sevens_env.tournament.results import Results
from sevens_env.tournament.summary import summarise

DEFAULT_DEALS = 2000
MAX_SAMPLES = 200_000_000
"""The most rewards that a tournament keeps, at eight bytes each."""
# Other agents get a chunk in short runs, so that even a few hundred deals spread over a cluster.
_QUICK, _SHORT_RUN = (RuleBot, PerfectAgent, NetworkAgent), 64

Job = tuple[Meeting, range]


def arena(
    game: Rules | str,
    agents: AgentSpec,
    *,
    against: AgentSpec = None,
    table: bool = False,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    record: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Compare agents on the same deals, each played from every seat.

    By default each pair meets, each in turn alone against copies of the other.

    Args:
        game: A game's name, `Rules`, or "match".
        agents: A list of agents, or ``{name: agent}``. There, a list is one candidate's seeds.
        against: Baselines. Each agent then meets each of these, and no other.
        table: Seat the agents together instead, in the order given.
        deals: How many deals, or matches. A deal with its rotations is one sample.
        seed: The same seed gives the same figures, whatever `threads` and `ray`.
        record: A file to which every game is appended, once.
        threads: The most threads to use. ``None`` is one for each core.
        ray: The address of a Ray cluster to play on, or "local" to start one here.
        progress: Show a progress bar on a terminal.
        options: The game's options, such as ``players=3``, and a match's ``rounds``.
    """
    rules, of_match = match.rules_and_match_options(game, options, ["rounds"])
    rounds = None
    if game == match.MATCH:
        rounds = checked_count("rounds", of_match.get("rounds", match.ROUNDS), 1, match.MOST_ROUNDS)
    deals = checked_count("deals", deals, 1, MAX_DEALS)
    seed = checked_count("seed", seed, 0, MAX_SEED)
    threads = checked_threads(threads)
    if table and against is not None:
        raise ValueError("Choose one of table and against: a table has no room for baselines.")
    mode = "table" if table else "pairs" if against is None else "against"

    scored = load_entrants(agents, rules)
    entrants = scored + ([] if against is None else load_entrants(against, rules))
    meetings = _meetings(mode, len(scored), len(entrants), rules)
    if (kept := deals * sum(meeting.scored for meeting in meetings)) > MAX_SAMPLES:
        raise ValueError(
            f"That makes {kept:,} results, and an arena keeps at most {MAX_SAMPLES:,}."
            " Use fewer deals or fewer agents."
        )
    jobs = [(meeting, span) for meeting in meetings for span in _runs(meeting, entrants, deals)]
    referee = Referee(rules, rounds, seed, entrants, record is not None)
    samples: dict[tuple[int, Any], Array] = {}
    tallies = [Tally(np.zeros(rules.players, np.int64)) for _ in scored]

    with ExitStack() as stack:
        outcomes = stack.enter_context(closing(_outcomes(referee, jobs, threads, ray)))
        writer = None if record is None else RecordWriter(record)
        repeats = Repeats(entrants, meetings if writer else [], rounds or 1)
        console = Console(stderr=True)
        hidden = not (progress and (console.is_terminal or console.is_jupyter))
        bar = Progress(console=console, transient=True, redirect_stdout=False, disable=hidden)
        task = bar.add_task("Playing", total=deals * len(meetings))
        if not hidden:
            stack.enter_context(bar)
        for (meeting, span), outcome in zip(jobs, outcomes, strict=True):
            for chair, agent in enumerate(meeting.table[: meeting.scored]):
                pair = agent, None if table else meeting.table[chair - 1]
                if not span.start:
                    samples[pair] = np.empty(deals)
                samples[pair][span.start : span.stop] = outcome.samples[chair]
                tallies[agent] += outcome.tallies[chair]
            if writer is not None:
                writer.append(repeats.dropped_from(outcome.records, meeting, span))
            bar.advance(task, len(span))
    return summarise(referee, mode, samples, tallies)


def _meetings(mode: str, scored: int, entrants: int, rules: Rules) -> list[Meeting]:
    players, agents = rules.players, range(scored)
    if mode == "table":
        if scored != players:
            raise ValueError(
                f"A table of {players} players needs {players} agents, not {scored}."
                " Name an agent twice, or change the number of players."
            )
        return [Meeting(tuple(agents), players)]
    if mode == "against":
        if not 0 < scored < entrants:
            raise ValueError("With against, name at least one agent and at least one baseline.")
        baselines = range(scored, entrants)
        return [Meeting((a, *[b] * (players - 1)), 1) for a in agents for b in baselines]
    if scored < 2:
        raise ValueError(f"An arena needs at least two agents, or baselines, but got {scored}.")
    if players == 2:
        return [Meeting(pair, 2) for pair in combinations(agents, 2)]
    return [Meeting((a, *[b] * (players - 1)), 1) for a, b in permutations(agents, 2)]


def _runs(meeting: Meeting, entrants: Sequence[Entrant], deals: int) -> list[range]:
    quick = all(isinstance(entrants[index].agent, _QUICK) for index in meeting.table)
    return spans(deals, CHUNK if quick else _SHORT_RUN)


def _thread_safe(agent: Agent) -> bool:
    """Nobody has promised that any agent but ours can be called from two threads at once."""
    if type(agent) is SearchAgent:
        return _thread_safe(agent.guide)
    return type(agent) in (RuleBot, PerfectAgent, FileAgent)


def _outcomes(
    referee: Referee, jobs: Sequence[Job], threads: int, ray: str | None
) -> Generator[Outcome, None, None]:
    """The jobs' outcomes in order, wherever they are played."""
    if ray is not None:
        from sevens_env.tournament.cluster import cluster_map, connected

        folders = [entrant.file.parent for entrant in referee.entrants if entrant.file]
        with connected(ray):
            yield from cluster_map(referee, jobs, folders=folders)
    elif threads > 1 and all(_thread_safe(entrant.agent) for entrant in referee.entrants):
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(referee, jobs)
    else:
        yield from map(referee, jobs)
