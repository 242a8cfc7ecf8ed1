"""From the ``opponent`` and ``seat`` arguments to lineups."""

import math
from collections.abc import Mapping
from numbers import Real

from sevens_env.bots.agent import agent_name
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.bots.seating import Lineup
from sevens_env.engine.batch import checked_count
from sevens_env.rules import Rules

DEFAULT_OPPONENT = "medium"


def opponent_lineups(opponent: AgentSpec, rules: Rules, seat: int | None) -> list[Lineup]:
    """The lineups for one agent, a list in turn order from the learner, or ``{agent: weight}``."""
    if seat is not None:
        seat = checked_count("seat", seat, 0, rules.players - 1)
    if not isinstance(opponent, Mapping):
        return [_lineup(opponent, rules, seat, 1.0)]
    weights = list(opponent.values())
    if not all(isinstance(w, Real) and 0 <= float(w) < math.inf for w in weights) or not any(
        weights
    ):
        raise ValueError(
            f"A pool's weights must be finite numbers, none negative and not all 0, not {weights}."
        )
    return [_lineup(entry, rules, seat, float(weight)) for entry, weight in opponent.items()]


def _lineup(opponent: AgentSpec, rules: Rules, seat: int | None, weight: float) -> Lineup:
    others = rules.players - 1
    listed = isinstance(opponent, list | tuple)
    if listed and len(opponent) != others:
        raise ValueError(
            f"A list of opponents names one for each other seat: {others} with {rules.players}"
            f" players, not {len(opponent)}. To draw from several, give {{agent: weight}}."
        )
    specs = opponent if listed else [opponent]
    agents = [load_agent(spec, rules) for spec in specs]
    names = (s if isinstance(s, str) else agent_name(a) for s, a in zip(specs, agents, strict=True))
    return Lineup([None, *(agents if listed else agents * others)], seat, weight, ", ".join(names))
