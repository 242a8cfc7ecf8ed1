"""From each deal's reward and each agent's tally to the figures of `Results`."""

import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from itertools import combinations, groupby
from typing import Any

import numpy as np

from sevens_env import __version__
from sevens_env.analysis.solver import solvable
from sevens_env.backend import Array
from sevens_env.engine.observation.schema import OBSERVATION_VERSION
from sevens_env.engine.rules.match import MATCH
from sevens_env.rules import Rules
from sevens_env.tournament.contestants import Conduct
from sevens_env.tournament.duplicate import DEALS_VERSION
from sevens_env.tournament.entrants import Entrant
from sevens_env.tournament.figures import Comparison, Pairing, Standing
from sevens_env.tournament.intervals import Estimate, across_seeds, estimate, reward_limits
from sevens_env.tournament.meetings import Job, Outcome, Referee, Tally, moves_unseen, time_alone
from sevens_env.tournament.ratings import fit_ratings
from sevens_env.tournament.results import Results

Samples = Mapping[tuple[int, Any], Array]
"""Each deal's reward, by the agent's index and its opponent's, which at one table is ``None``."""


class Ledger:
    """All that the jobs have given so far. The entrants after the `scored` ones are baselines."""

    def __init__(self, scored: int, entrants: int, deals: int, players: int, table: bool) -> None:
        self.deals, self._at_one_table = deals, table
        self.samples: dict[tuple[int, Any], Array] = {}
        self.firsts = np.zeros((scored, deals), np.uint16)
        self.tallies = [Tally(np.zeros(players, np.int64)) for _ in range(scored)]
        self.conducts = [Conduct() for _ in range(entrants)]

    def add(self, job: Job, outcome: Outcome) -> None:
        """Enter one job's outcome."""
        table, deals = job.meeting.table, slice(job.span.start, job.span.stop)
        for chair, agent in enumerate(table[: job.meeting.scored]):
            pair = agent, None if self._at_one_table else table[chair - 1]
            if pair not in self.samples:
                self.samples[pair] = np.empty(self.deals)
            self.samples[pair][deals] = outcome.samples[chair]
            self.firsts[agent, deals] += outcome.firsts[chair]
            self.tallies[agent] += outcome.tallies[chair]
        for index, conduct in zip(job.meeting.entrants, outcome.conducts, strict=True):
            if conduct.forfeits:
                self.conducts[index] += conduct


def summarise(referee: Referee, mode: str, ledger: Ledger, move_seconds: float | None) -> Results:
    """The results."""
    rules, entrants, size = referee.rules, referee.entrants, len(ledger.tallies)
    limits, names = reward_limits(rules), dict(enumerate(e.name for e in entrants))
    samples = dict(sorted(ledger.samples.items()))
    ratings = fit_ratings(samples, size, rules) if mode == "pairs" else [None] * size
    standings = []
    for index, pairs in groupby(samples, key=lambda pair: pair[0]):
        reward = estimate(_mean([samples[pair] for pair in pairs]), *limits)
        standings.append(_standing(referee, ledger, index, reward, ratings[index]))
    compared = _comparisons(entrants, size, samples, rules) if mode == "against" else []
    as_match = {"game": MATCH, "rounds": referee.rounds} if referee.rounds else {}
    return Results(
        agents=standings,
        pairings=[
            Pairing(names[agent], names[opponent], *estimate(rewards, *limits))
            for (agent, opponent), rewards in samples.items()
            if opponent is not None
        ],
        candidates=[row for row in compared if row.minus is None],
        differences=[row for row in compared if row.minus is not None],
        baselines=[
            {"name": e.name, "source": e.source, "sha256": e.sha256}
            | (_forfeits(conduct) if move_seconds else {})
            for e, conduct in zip(entrants[size:], ledger.conducts[size:], strict=True)
        ],
        mode=mode,
        rules={"game": rules.game, **rules.options, **as_match},
        deals=ledger.deals,
        seed=referee.seed,
        move_seconds=move_seconds,
        versions={
            "sevens-env": __version__,
            "deals": DEALS_VERSION,
            "observation": OBSERVATION_VERSION,
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in ("numpy", "numba", "scipy", "onnxruntime")},
        },
        samples={(names[a], names.get(b)): rewards for (a, b), rewards in samples.items()},
    )


def _mean(arrays: Sequence[Array]) -> Array:
    """Deal by deal, without stacking them all in memory."""
    return arrays[0] if len(arrays) == 1 else np.asarray(sum(arrays) / len(arrays))


def _standing(
    referee: Referee, ledger: Ledger, index: int, reward: Estimate, rating: Estimate | None
) -> Standing:
    entrant, tally = referee.entrants[index], ledger.tallies[index]
    shares = tally.places / tally.places.sum()
    chances = int(tally.places.sum()) // ledger.deals
    first = estimate(ledger.firsts[index], 0, chances)
    rules, agent, moves = referee.rules, entrant.agent, max(tally.moves, 1)
    fused = moves_unseen(agent) and time_alone(agent, rules)
    timed_moves, seconds = fused or (tally.timed_moves, tally.seconds)
    return Standing(
        entrant.name,
        *reward,
        rating=None if rating is None else rating.mean,
        rating_low=None if rating is None else rating.low,
        rating_high=None if rating is None else rating.high,
        places=shares.tolist(),
        first=float(shares[0]),
        first_low=min(float(shares[0]), first.low / chances),
        first_high=max(float(shares[0]), first.high / chances),
        games=tally.games,
        moves=tally.moves,
        voluntary_passes=tally.voluntary_passes / moves,
        eliminations=None if rules.passes is None else tally.eliminations / tally.games,
        mistakes=tally.mistakes / moves if solvable(rules) else None,
        worst=tally.worst,
        seconds_per_move=seconds / timed_moves if timed_moves and tally.moves else None,
        candidate=entrant.candidate,
        source=entrant.source,
        sha256=entrant.sha256,
        **_forfeits(ledger.conducts[index]),
    )


def _forfeits(conduct: Conduct) -> dict[str, Any]:
    first = conduct.first
    return {
        "forfeits": conduct.forfeits,
        "dismissals": conduct.dismissals,
        "forfeit_cause": first and str(first),
        "forfeit_file": first and first.file,
        "forfeit_line": first and first.line,
    }


def _comparisons(
    entrants: Sequence[Entrant], size: int, samples: Samples, rules: Rules
) -> list[Comparison]:
    """Each candidate, and each two, against each baseline and against all of them."""
    seeds: dict[str, list[int]] = {}
    for index, entrant in enumerate(entrants[:size]):
        seeds.setdefault(entrant.candidate, []).append(index)
    baselines = range(size, len(entrants))
    columns: dict[str | None, Sequence[int]] = {entrants[b].name: [b] for b in baselines}
    if len(baselines) > 1:
        columns[None] = baselines

    rows = []
    least, most = reward_limits(rules)
    for opponent, column in columns.items():
        by_deal, by_seed = {}, {}
        for name, members in seeds.items():
            by_deal[name] = _mean([samples[seed, b] for seed in members for b in column])
            means = [[samples[seed, b].mean() for b in column] for seed in members]
            by_seed[name] = np.mean(means, axis=1)
            rows.append(
                _compared(name, None, opponent, by_deal[name], [by_seed[name]], least, most)
            )
        for name, other in combinations(seeds, 2):
            gaps, groups = by_deal[name] - by_deal[other], [by_seed[name], by_seed[other]]
            rows.append(_compared(name, other, opponent, gaps, groups, least - most, most - least))
    return rows


def _compared(
    name: str,
    minus: str | None,
    opponent: str | None,
    by_deal: Array,
    groups: Sequence[Array],
    least: float,
    most: float,
) -> Comparison:
    found, several = estimate(by_deal, least, most), max(map(len, groups)) > 1
    wider = across_seeds(found, groups, least, most)[1:] if several else (None, None)
    seeds = len(groups[0]) if minus is None else None
    deviation = float(np.std(groups[0], ddof=1)) if several and minus is None else None
    return Comparison(name, minus, opponent, *found, seeds, deviation, *wider)
