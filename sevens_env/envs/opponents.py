"""From the ``opponent``, ``seat`` and ``bots`` arguments to lineups."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from sevens_env.bots.agent import agent_name
from sevens_env.bots.loading import AgentSpec, is_sb3_model, load_agent
from sevens_env.cards import is_whole_number
from sevens_env.engine.limits import checked_count
from sevens_env.play.lineups import Lineup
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


def with_snapshots(named: Any, rules: Rules) -> Any:
    """An ``opponent`` argument, with each SB3 model replaced by its agent."""
    if isinstance(named, Mapping):
        return dict(with_snapshots(list(named.items()), rules))
    if isinstance(named, list | tuple):
        items = [with_snapshots(item, rules) for item in named]
        return items if isinstance(named, list) else tuple(items)
    return load_agent(named, rules) if is_sb3_model(named) else named


def player_name(seat: int) -> str:
    """A seat's name in PettingZoo."""
    return f"player_{seat}"


def bot_lineups(bots: Mapping[Any, AgentSpec] | None, rules: Rules) -> list[Lineup]:
    """The one lineup for ``{seat: agent}``, counted from the first seat that has no bot."""
    if not isinstance(bots, Mapping | None):
        raise TypeError(f"bots is a dict such as {{1: 'hard'}}, not {bots!r:.60}.")
    names = [player_name(seat) for seat in range(rules.players)]
    specs = {player_name(s) if is_whole_number(s) else s: bot for s, bot in (bots or {}).items()}
    if not set(specs) < set(names) or len(specs) != len(bots or {}):
        raise ValueError(
            f"bots may have any but not all of the seats 0 to {rules.players - 1}, each once, by"
            f" number or as {names[0]!r}, not {list(bots or {})}."
        )
    agents = [load_agent(specs[name], rules) if name in specs else None for name in names]
    first = agents.index(None)
    return [Lineup(agents[first:] + agents[:first], first)]
