"""From each deal's reward and each agent's tally to the figures of `Results`."""

import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from itertools import combinations
from typing import Any

import numpy as np

from sevens_env import __version__
from sevens_env.analysis.solver import solvable
from sevens_env.backend import Array
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.observation.schema import OBSERVATION_VERSION
from sevens_env.engine.rules.match import MATCH
from sevens_env.rules import Rules
from sevens_env.tournament.duplicate import DEALS_VERSION
from sevens_env.tournament.entrants import Entrant
from sevens_env.tournament.figures import Comparison, Pairing, Standing
from sevens_env.tournament.intervals import Estimate, across_seeds, estimate, reward_limits
from sevens_env.tournament.meetings import Referee, Tally, time_rule_bot
from sevens_env.tournament.ratings import fit_ratings
from sevens_env.tournament.results import Results

Samples = Mapping[tuple[int, Any], Array]
"""Each deal's reward, by the agent's index and its opponent's, which at one table is ``None``."""


def summarise(referee: Referee, mode: str, samples: Samples, tallies: Sequence[Tally]) -> Results:
    """The results. The entrants that have no tally are the baselines."""
    rules, entrants, size = referee.rules, referee.entrants, len(tallies)
    limits, names = reward_limits(rules), dict(enumerate(e.name for e in entrants))
    ratings = fit_ratings(samples, size, rules) if mode == "pairs" else [None] * size
    standings = []
    for index, (tally, rating) in enumerate(zip(tallies, ratings, strict=True)):
        own = _mean([rewards for (agent, _), rewards in samples.items() if agent == index])
        standings.append(_standing(referee, entrants[index], estimate(own, *limits), rating, tally))
    compared = _comparisons(entrants, size, samples, rules) if mode == "against" else []
    as_match = {"game": MATCH, "rounds": referee.rounds} if referee.rounds else {}
    return Results(
        agents=standings,
        pairings=[
            Pairing(names[agent], names[opponent], *estimate(rewards, *limits))
            for (agent, opponent), rewards in sorted(samples.items())
            if opponent is not None
        ],
        candidates=[row for row in compared if row.minus is None],
        differences=[row for row in compared if row.minus is not None],
        baselines=[
            {"name": e.name, "source": e.source, "sha256": e.sha256} for e in entrants[size:]
        ],
        mode=mode,
        rules={"game": rules.game, **rules.options, **as_match},
        deals=len(own),
        seed=referee.seed,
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
    referee: Referee, entrant: Entrant, reward: Estimate, rating: Estimate | None, tally: Tally
) -> Standing:
    rules, agent, moves = referee.rules, entrant.agent, max(tally.moves, 1)
    fused = isinstance(agent, RuleBot) and time_rule_bot(agent)
    timed_moves, seconds = fused or (tally.timed_moves, tally.seconds)
    return Standing(
        entrant.name,
        *reward,
        rating=None if rating is None else rating.mean,
        rating_low=None if rating is None else rating.low,
        rating_high=None if rating is None else rating.high,
        places=(tally.places / tally.places.sum()).tolist(),
        games=tally.games,
        moves=tally.moves,
        voluntary_passes=tally.voluntary_passes / moves,
        eliminations=None if rules.passes is None else tally.eliminations / tally.games,
        mistakes=tally.mistakes / moves if solvable(rules) else None,
        worst=tally.worst,
        seconds_per_move=seconds / timed_moves if timed_moves else None,
        candidate=entrant.candidate,
        source=entrant.source,
        sha256=entrant.sha256,
    )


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
