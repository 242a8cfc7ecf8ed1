"""Who meets whom, the jobs that this makes, and where they are played."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations

from sevens_env.bots.isolated import IsolatedAgent
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.perfect import PerfectAgent
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.rules import Rules
from sevens_env.tournament.duplicate import CHUNK, spans
from sevens_env.tournament.entrants import Entrant, is_ours
from sevens_env.tournament.keeping import Keep
from sevens_env.tournament.meetings import Job, Meeting, Outcome, Referee

_QUICK = RuleBot, PerfectAgent, NetworkAgent
# Other agents get a chunk in shorter runs, which spread over a cluster, and lose little to an
# interrupt. `search` is slow for each game. For most users' agents, each call is a cost too.
_SHORT_RUN, _LONGER_RUN = 64, 256


def meetings_of(mode: str, scored: int, entrants: int, rules: Rules) -> list[Meeting]:
    """The tables. The entrants after the `scored` ones are the baselines."""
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


def jobs_of(meetings: Sequence[Meeting], entrants: Sequence[Entrant], deals: int) -> list[Job]:
    """Each meeting's deals, in runs."""
    sizes = [_run_size(entrant.agent) for entrant in entrants]
    runs = {size: spans(deals, size) for size in sizes}
    return [Job(m, span) for m in meetings for span in runs[min(sizes[i] for i in m.table)]]


def _run_size(agent: object) -> int:
    if agent.traits.is_network if isinstance(agent, IsolatedAgent) else isinstance(agent, _QUICK):
        return CHUNK
    return _SHORT_RUN if is_ours(agent) else _LONGER_RUN


def outcomes_of(
    referee: Referee, jobs: Sequence[Job], keep: Keep | None, threads: int, ray: str | None
) -> Generator[Outcome, None, None]:
    """The jobs' outcomes in order, wherever they are played."""
    play = keep or referee
    if ray is not None:
        from sevens_env.tournament.cluster import cluster_map, connected

        folders = [entrant.file.parent for entrant in referee.entrants if entrant.file]
        missing = dict.fromkeys(job for job in jobs if not (keep and keep.load(job)))
        with connected(ray):
            played = cluster_map(referee, missing, folders=folders)
            try:
                for job in jobs:
                    outcome = next(played) if job in missing else play(job)
                    yield keep.store(job, outcome) if keep and job in missing else outcome
            finally:
                played.close()
    elif threads > 1 and all(is_ours(entrant.agent) for entrant in referee.entrants):
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(play, jobs)
    else:
        yield from map(play, jobs)
