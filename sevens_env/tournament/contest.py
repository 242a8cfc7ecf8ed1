"""`Contest`: the entrants' processes, and the order in which their games share the cores."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from numbers import Real
from typing import Any, Self

from sevens_env.bots.agent import agent_name, wanted_layout
from sevens_env.bots.dial import split_dial
from sevens_env.bots.faults import Fault
from sevens_env.bots.isolated import FaultError, IsolatedAgent
from sevens_env.bots.loading import load_agent
from sevens_env.bots.nursery import Nursery
from sevens_env.bots.python_names import names_python_object
from sevens_env.rules import Rules
from sevens_env.tournament.contestants import Absent, Conduct
from sevens_env.tournament.entrants import Entrant, Listing, code_file, is_ours
from sevens_env.tournament.meetings import Job, Meeting, Outcome
from sevens_env.tournament.patterns import names_a_file

MOVE_SECONDS = 1.0


def checked_move_seconds(seconds: Any, contest: bool) -> float | None:
    """A contest's limit on a move, or ``None`` for an arena that is no contest."""
    if seconds is None:
        return MOVE_SECONDS if contest else None
    if not contest:
        raise ValueError("A limit on a move needs a contest: add --contest, or contest=True.")
    if (
        isinstance(seconds, bool)
        or not isinstance(seconds, Real)
        or not 0 < float(seconds) < math.inf
    ):
        raise ValueError(f"move_seconds must be a finite number above 0, not {seconds!r:.60}.")
    return float(seconds)


class Contest:
    """Use it in a ``with``, after which no process is left."""

    def __init__(self, rules: Rules, is_match: bool, move_seconds: float, threads: int) -> None:
        self._rules, self._is_match, self._move_seconds = rules, is_match, move_seconds
        self._nursery, self._pool = Nursery(rules), ThreadPoolExecutor(threads)
        self._isolated: list[IsolatedAgent] = []

    def admit(self, listed: Sequence[Listing]) -> list[Any]:
        """An agent for each listing. A name that stands for nothing is refused."""
        ours = [None if _is_users(it) else load_agent(it.spec, self._rules) for it in listed]
        return list(self._pool.map(lambda agent, it: agent or self._isolate(it), ours, listed))

    def _isolate(self, listing: Listing) -> IsolatedAgent | Absent:
        name = listing.text or getattr(listing.spec, "__name__", agent_name(listing.spec))
        try:
            agent = IsolatedAgent(listing.spec, self._rules, self._move_seconds, self._nursery)
        except FaultError as error:
            return Absent(str(name), error.fault)
        self._isolated.append(agent)
        try:
            if wanted_layout(agent, self._rules).has_scores and not self._is_match:
                raise ValueError("It takes the match's observation, but this is a single game.")
        except ValueError as error:
            return Absent(agent.name, Fault("load", str(error)).at(agent.traits.definition))
        return agent

    def outcomes(
        self, play: Callable[[Job], Outcome], jobs: Sequence[Job], entrants: Sequence[Entrant]
    ) -> Iterator[Outcome]:
        """The jobs' outcomes in order. An entrant plays its jobs one by one, and in that order."""
        conducts: dict[Meeting, dict[int, Conduct]] = defaultdict(lambda: defaultdict(Conduct))

        def run(job: Job, before: list[Future[Outcome]]) -> Outcome:
            for future in before:
                future.result()
            so_far = conducts[job.meeting]
            outcome = play(job._replace(earlier=tuple(so_far[i] for i in job.meeting.entrants)))
            for index, conduct in zip(job.meeting.entrants, outcome.conducts, strict=True):
                so_far[index] += conduct
            return outcome

        latest: dict[int, Future[Outcome]] = {}
        waiting: deque[Future[Outcome]] = deque()
        for job in jobs:
            apart = [index for index in job.meeting.entrants if not is_ours(entrants[index].agent)]
            waiting.append(self._pool.submit(run, job, [latest[i] for i in apart if i in latest]))
            latest |= dict.fromkeys(apart, waiting[-1])
        while waiting:
            yield waiting.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        # A job in play fails when the nursery closes, so no forfeit of our own making is kept.
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._nursery.close()
        self._pool.shutdown()
        for agent in self._isolated:
            agent.close()


def side_by_side(jobs: Sequence[Job], entrants: int) -> list[Job]:
    """The jobs in an order in which neighbours seldom share an entrant, as in a round robin."""

    def round_of(job: Job) -> tuple[int, bool, int]:
        alone, other = job.meeting.table[:2]
        return job.span.start, alone > other, (alone + other) % entrants

    return sorted(jobs, key=round_of)


def _is_users(listing: Listing) -> bool:
    if listing.text is None:
        return not is_ours(listing.spec)
    name = split_dial(listing.text)[0]
    is_module = names_python_object(name) and not name.rpartition(":")[0].lower().endswith(".py")
    is_bot_file = name.lower().endswith(".onnx") and names_a_file(name)
    return is_module or is_bot_file or code_file(name) is not None
