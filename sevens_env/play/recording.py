"""Who sat where, for game records."""

from numpy.typing import ArrayLike

from sevens_env.bots.agent import agent_name
from sevens_env.play.seating import Seating


def seat_names(
    seating: Seating, where: ArrayLike | None = None, caller: str = "learner"
) -> list[list[str]]:
    """The names by seat in each game that `where` selects, or else in each that is over."""
    selected = seating.games.done if where is None else seating.games.selection(where)
    in_turn = [
        [caller if agent is None else agent_name(agent) for agent in lineup.agents]
        for lineup in seating.lineups
    ]
    seated = zip(seating.lineup[selected].tolist(), seating.learner[selected].tolist(), strict=True)
    return [in_turn[lineup][-first:] + in_turn[lineup][:-first] for lineup, first in seated]
