"""A lower bound on exploitability at two-player Bieqi Classic: games stolen by `LineSearch`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sevens_env.analysis.solver import WIN, solve
from sevens_env.backend import Array
from sevens_env.bots.agent import Agent
from sevens_env.bots.perfect import PerfectAgent
from sevens_env.engine.batch import Engine
from sevens_env.play.lineups import Lineup
from sevens_env.play.questions import Witness
from sevens_env.play.seating import Seating
from sevens_env.rules import Rules
from sevens_env.tournament.duplicate import dealt, spans
from sevens_env.tournament.lines import NOWHERE, LineSearch, Ply

_POSITIONS_AT_ONCE = 1 << 13


class Raid(NamedTuple):
    """Some deals, played to the end from one seat."""

    seat: int
    games: Engine
    due: Array  # [N] our result under perfect play
    results: Array  # [N] ours

    @property
    def stolen(self) -> Array:
        """[N] whether the agent got less than perfect play would have given it."""
        return np.asarray(self.results > self.due)

    @property
    def at_stake(self) -> Array:
        """[N] whether the agent should not lose."""
        return np.asarray(self.due < WIN)


def raids(agent: Agent, rules: Rules, deals: int, beam: int, seed: int) -> Iterator[list[Raid]]:
    """Search each run of the seed's deals from both seats, and then really play the agent.

    The search only proposes. An agent that draws at random draws anew in the real game, so no
    result owes anything to foresight.
    """
    perfect, rng = PerfectAgent(rules), np.random.default_rng(seed)
    search = LineSearch(Witness(agent, rules), beam, rng)
    at_once = min(256, max(1, _POSITIONS_AT_ONCE >> (beam - 1).bit_length()))
    for span in spans(deals, at_once):
        both = []
        for seat in range(2):
            plan = search.plan(
                dealt(rules, span, seed, history=search.witness.layout.has_history), seat
            )
            games = dealt(rules, span, seed, history=True)
            due = solve(games) * (1 if seat == 0 else -1)
            _play(Seating(games, [Lineup([None, agent], seat)]), plan, perfect, rng)
            both.append(Raid(seat, games, due, games.rewards[:, seat]))
        yield both


def _play(
    seating: Seating, plan: list[tuple[Ply, Array]], perfect: Agent, rng: np.random.Generator
) -> None:
    """Follow the plan for as long as it has something to gain, and then play perfectly."""
    games, followed = seating.games, 0
    positions = np.arange(len(games))
    seating.take_seats()
    while not games.done.all():
        now = int(games.per_game("moves")[~games.done][0])
        for move in range(followed, min(now, len(plan))):
            positions = plan[move][0].after(positions, games.logs()[:, move])
        followed, actions = now, perfect.act(games.observe(), games.masks(), rng)
        if now < len(plan):
            planned = np.where(positions == NOWHERE, NOWHERE, plan[now][1][positions])
            actions = np.where(planned == NOWHERE, actions, planned)
        seating.step(actions)
