"""Playing a batch of games to the end."""

import numpy as np

from sevens_env.backend import as_field
from sevens_env.bots.agent import agent_name, wanted_layout
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.engine.batch import Engine
from sevens_env.engine.state import EVERY_ROW, game_at
from sevens_env.play.lineups import Lineup
from sevens_env.play.seating import Seating


def play_out(
    games: Engine, agents: AgentSpec = "random", rng: np.random.Generator | None = None
) -> None:
    """Finish every game, with one agent in all seats or a list that names one for each seat.

    Rule bots need no observations, so this is the fastest way to get moves made. Without an `rng`
    they choose alike in copies of one game, which suits comparing moves. Give one when the copies
    should be separate samples.
    """
    players = games.rules.players
    if not isinstance(agents, list | tuple):
        agents = [load_agent(agents, games.rules)] * players
    if len(agents) != players:
        raise ValueError(f"Name one agent, or one for each of {players} seats, not {len(agents)}.")
    seated = [load_agent(agent, games.rules) for agent in agents]
    for agent in seated:
        if (parts := wanted_layout(agent, games.rules)).has_history and games.past_is_lost:
            raise ValueError(
                f"{agent_name(agent)} takes the kind of observation {parts.kind!r}, but these"
                " games can give only 'observation'. Build their engine with history=True."
            )
    seating = Seating(games, [Lineup(seated)])
    if rng is not None:
        game_at(games.rows, EVERY_ROW).choice_key = as_field(rng.integers(1 << 63, size=len(games)))
    seating.take_seats()
