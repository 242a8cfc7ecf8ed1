"""Who sits at a game, and the same as the numbers that the compiled loop reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import Agent
from sevens_env.bots.network import compiled_play, plays_best_score
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.play import turns


class Lineup(NamedTuple):
    """Who sits at a game."""

    agents: Sequence[Agent | None]
    """In turn order from the seat `first`. ``None`` is a seat that the caller plays."""
    first: int | None = 0
    """The learner's seat. ``None`` draws it at each deal."""
    weight: float = 1.0
    """The lineup's share of the deals."""
    name: str = ""


def encode(lineups: Sequence[Lineup], ask_every_move: bool) -> tuple[Array, list[Agent]]:
    """The matrix for `turns.advance`, and the agents that it leaves to be asked, each once."""
    codes, asked = np.zeros((len(lineups), turns.LINEUP_WIDTH), np.int64), dict[int, Agent]()
    for row, lineup in zip(codes, lineups, strict=True):
        for distance, agent in enumerate(lineup.agents):
            if agent is None:
                row[distance] = turns.CALLER
            elif isinstance(agent, RuleBot) and not ask_every_move:
                row[distance] = agent.code
            else:
                asked[id(agent)] = agent
                row[distance] = turns.FIRST_ASKED + list(asked).index(id(agent))
                if plays_best_score(agent) and not ask_every_move:
                    row[distance] += turns.ONLY_WITH_A_CHOICE
        row[turns.LEARNER_COLUMN] = turns.ANY_SEAT if lineup.first is None else lineup.first
    running = np.cumsum([lineup.weight for lineup in lineups])
    codes[:, turns.CHANCE_COLUMN] = np.round(running / running[-1] * 2**32)
    return codes, list(asked.values())


def lone_network(lineups: Sequence[Lineup], asked: list[Agent]) -> Agent | None:
    """The only asked agent that a new deal can seat, if it is a network that the loop can run."""
    drawn = {id(agent) for lineup in lineups if lineup.weight for agent in lineup.agents}
    seated = [agent for agent in asked if id(agent) in drawn]
    return seated[0] if len(seated) == 1 and compiled_play(seated[0]) else None
