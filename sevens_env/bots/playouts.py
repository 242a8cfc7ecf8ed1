"""Playing a batch of games to the end."""

from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.bots.seating import Lineup, Seating
from sevens_env.engine.batch import Engine


def play_out(games: Engine, agents: AgentSpec = "random") -> None:
    """Finish every game, with one agent in all seats or a list that names one for each seat.

    Rule bots need no observations, so this is the fastest way to get moves made.
    """
    players = games.rules.players
    if not isinstance(agents, list | tuple):
        agents = [load_agent(agents, games.rules)] * players
    if len(agents) != players:
        raise ValueError(f"Name one agent, or one for each of {players} seats, not {len(agents)}.")
    Seating(games, [Lineup([load_agent(agent, games.rules) for agent in agents])]).take_seats()
