"""`arena`: from its arguments to its results."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from typing import Any

from rich.console import Console
from rich.progress import Progress

from sevens_env.bots.agent import Agent
from sevens_env.bots.isolated import IsolatedAgent
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.bots.sources import noting_reads
from sevens_env.engine.limits import checked_count, checked_threads
from sevens_env.engine.rules import match
from sevens_env.rules import Rules
from sevens_env.tournament.contest import Contest, checked_move_seconds, side_by_side
from sevens_env.tournament.duplicate import MAX_DEALS, MAX_SEED
from sevens_env.tournament.entrants import Listing, entered, listings
from sevens_env.tournament.keeping import Keep, checked_folder, fingerprint
from sevens_env.tournament.meetings import Referee
from sevens_env.tournament.recording import Recording
from sevens_env.tournament.results import Results
from sevens_env.tournament.schedule import jobs_of, meetings_of, outcomes_of
from sevens_env.tournament.summary import Ledger, summarise

DEFAULT_DEALS = 2000
MAX_SAMPLES = 200_000_000
"""The most rewards that a tournament keeps, at eight bytes each."""


def arena(
    game: Rules | str,
    agents: AgentSpec,
    *,
    against: AgentSpec = None,
    table: bool = False,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    contest: bool = False,
    move_seconds: float | None = None,
    keep: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Compare agents on the same deals, each played from every seat.

    By default each pair meets, each in turn alone against copies of the other.

    An arena takes at most 256 agents and as many baselines. It keeps at most 200 million results:
    eight bytes for each deal of each agent against each opponent. Deals are made in chunks of
    4,096, each seeded by `seed` and the chunk's number.

    Args:
        game: A game's name, `Rules`, or "match".
        agents: A list of agents, or ``{name: agent}``. There, a list is one candidate's seeds.
            A pattern such as ``students/*.py:bot`` stands for a list.
        against: Baselines. Each agent then meets each of these, and no other.
        table: Seat the agents together instead, in the order given.
        deals: How many deals, or matches. A deal with its rotations is one sample.
        seed: The same seed gives the same figures, whatever `threads` and `ray`.
        contest: Run each agent that is not built in as a process of its own. A fault then
            forfeits one game, and does not stop the arena. This is no sandbox.
        move_seconds: A contest's limit on one move, by default 1.
        keep: A folder for finished games. What it holds already is not played again.
        record: A file to which every game is appended, once. An agent that meets itself often plays
            the same game from each seat, and the figures count them all. With `keep`, the file gets
            just the games that it lacks.
        threads: The most threads to use, in a contest or when all the agents are built-ins or bot
            files. ``None`` is one for each core.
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
    move_seconds = checked_move_seconds(move_seconds, contest)
    if contest and ray is not None:
        raise ValueError("A contest runs its entrants' processes here: it cannot be played on Ray.")
    folder = None if keep is None else checked_folder(keep)

    listed = listings(agents)
    scored = len(listed)
    listed += [] if against is None else listings(against)
    meetings = meetings_of(mode, scored, len(listed), rules)
    if (kept := deals * sum(meeting.scored for meeting in meetings)) > MAX_SAMPLES:
        raise ValueError(
            f"That makes {kept:,} results, and an arena keeps at most {MAX_SAMPLES:,}."
            " Use fewer deals or fewer agents."
        )

    with ExitStack() as stack:
        host = None
        if move_seconds:
            host = stack.enter_context(Contest(rules, bool(rounds), move_seconds, threads))
        loaded, opened = _loaded(listed, rules, host, noting=folder is not None)
        entrants = entered(listed[:scored], loaded[:scored])
        entrants += entered(listed[scored:], loaded[scored:])
        referee, store = Referee(rules, rounds, seed, entrants, record is not None), None
        if folder:
            store = Keep(
                folder, referee, [*map(fingerprint, listed, entrants, opened)], move_seconds
            )
        recording = None if record is None else Recording(record, entrants, meetings, bool(store))

        jobs = jobs_of(meetings, entrants, deals)
        if host:
            jobs = side_by_side(jobs, len(entrants))
            outcomes = host.outcomes(store or referee, jobs, entrants)
        else:
            outcomes = stack.enter_context(closing(outcomes_of(referee, jobs, store, threads, ray)))
        ledger = Ledger(scored, len(entrants), deals, rules.players, table)
        advance = stack.enter_context(_progress_bar(deals * len(meetings), progress))
        for job, outcome in zip(jobs, outcomes, strict=True):
            ledger.add(job, outcome)
            if recording:
                recording.add(job, outcome.records)
            advance(len(job.span))
    return summarise(referee, mode, ledger, move_seconds)


def _loaded(
    listed: Sequence[Listing], rules: Rules, host: Contest | None, noting: bool
) -> tuple[list[Agent], list[set[str]]]:
    """The agents and, if `noting`, the files that each read while it loaded."""
    if host:
        agents = host.admit(listed)
        return agents, [a.traits.opened if isinstance(a, IsolatedAgent) else set() for a in agents]
    agents, opened = [], []
    for listing in listed:
        with noting_reads() if noting else nullcontext(set[str]()) as files:
            agents.append(load_agent(listing.spec, rules))
        opened.append(files)
    return agents, opened


@contextmanager
def _progress_bar(total: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    hidden = not (wanted and (console.is_terminal or console.is_jupyter))
    bar = Progress(console=console, transient=True, redirect_stdout=False, disable=hidden)
    task = bar.add_task("Playing", total=total)
    with nullcontext() if hidden else bar:
        yield lambda deals: bar.advance(task, deals)
