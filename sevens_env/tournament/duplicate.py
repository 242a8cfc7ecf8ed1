"""Duplicate play: a fixed list of deals, each played from every seat."""

import copy
from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np

from sevens_env.bots.agent import Agent
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.engine.batch import Engine
from sevens_env.engine.limits import checked_count
from sevens_env.play.episodes import Episodes
from sevens_env.play.lineups import Lineup
from sevens_env.play.matches import Matches
from sevens_env.rules import Rules, as_rules
from sevens_env.tournament.intervals import Estimate, estimate, reward_limits

CHUNK = 4096
"""The deals that share a seed."""
DEALS_VERSION = 0
"""Goes up with any change, to `CHUNK` for one, that gives a seed another list of deals."""
MAX_DEALS = 100_000_000
MAX_SEED = 2**128 - 1
# `SeedSequence.spawn` counts its children from 0, so no seed of training has this key.
_ARENA_KEY = 0xA7E4A


class Stream(IntEnum):
    """Lists of deals that share nothing with each other, or with any environment's."""

    REPORT = 0
    SELECTION = 1
    """For choosing among snapshots, so that the choice does not flatter the report."""


def spans(deals: int, size: int = CHUNK) -> list[range]:
    """The numbers of the deals, in runs of `size`, which must divide `CHUNK`."""
    deals = checked_count("deals", deals, 1, MAX_DEALS)
    return [range(start, min(start + size, deals)) for start in range(0, deals, size)]


def dealt(
    rules: Rules,
    span: range,
    seed: int,
    stream: Stream = Stream.REPORT,
    history: bool = False,
    threads: int = 1,
) -> Engine:
    """An engine that holds these deals of a seed's list, which lie within one chunk."""
    chunk, skipped = divmod(span.start, CHUNK)
    entropy = checked_count("seed", seed, 0, MAX_SEED)
    sequence = np.random.SeedSequence(entropy, spawn_key=(_ARENA_KEY, int(stream), chunk))
    games = Engine(rules, skipped + len(span), sequence, threads=threads, history=history)
    return games.take(np.arange(skipped, len(games))) if skipped else games


def from_every_seat(
    games: Engine, agents: Sequence[Agent], rounds: int | None = None
) -> Iterator[Episodes]:
    """Play copies of the games to the end, with ``agents[0]`` in seat 0, then in seat 1, and so on.

    There is an agent for each seat, and they keep their order around the table. With `rounds`,
    each game is the first round of a match, which then waits for `Episodes.next_round`.
    """
    for first in range(games.rules.players):
        seated = copy.copy(games), [Lineup(agents, first)]
        played = Matches(*seated, rounds=rounds, pause=True) if rounds else Episodes(*seated)
        played.take_seats()
        yield played


def mean_reward(
    agent: AgentSpec,
    opponent: AgentSpec,
    rules: Rules | str,
    deals: int,
    seed: int = 0,
    stream: Stream = Stream.REPORT,
    threads: int = 1,
) -> Estimate:
    """One agent's mean reward against copies of another. A deal's rotations are one sample."""
    rules = as_rules(rules)
    agents = [load_agent(agent, rules)] + [load_agent(opponent, rules)] * (rules.players - 1)
    samples = []
    for span in spans(deals):
        played = from_every_seat(dealt(rules, span, seed, stream, threads=threads), agents)
        samples.append(np.mean([seating.rewards for seating in played], axis=0))
    return estimate(np.concatenate(samples), *reward_limits(rules))
