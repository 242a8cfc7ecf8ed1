"""Asking the bot: how likely an agent would be to make each of the player's moves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, AgentError, wanted_layout
from sevens_env.bots.isolated import IsolatedAgent
from sevens_env.bots.network import NetworkAgent
from sevens_env.engine.observation.layout import Layout
from sevens_env.rules import Rules
from sevens_env.web.opponents import CannotPlayError, Opponent, OwnOpponent
from sevens_env.web.roster import Roster


class Adviser(NamedTuple):
    """Who answers."""

    name: str
    note: str
    """Whose advice it is and, where the player would expect another's, why."""
    opponent: Opponent
    layout: Layout


def choose_adviser(roster: Roster, opponent: Opponent, agent: Agent, rules: Rules) -> Adviser:
    """The player's own bot, which plays as `agent`, if it can advise. Else `trained`, or `hard`."""
    why = ""
    if isinstance(opponent, OwnOpponent) and callable(getattr(agent, "probabilities", None)):
        if _can_change_seats(agent):
            note = f"Advice from {opponent.label}"
            return Adviser(opponent.label, note, opponent, wanted_layout(agent, rules))
        why = f": {opponent.label} remembers its own moves, not yours"
    try:
        name, adviser = "the trained bot", roster.opponents["trained"]
        agent = adviser.borrow(rules).agent
    except CannotPlayError:
        name, adviser = "Hard", roster.opponents["hard"]
        agent, why = adviser.borrow(rules).agent, why or " (no trained bot here)"
    return Adviser(name, f"Advice from {name}{why}", adviser, wanted_layout(agent, rules))


def _can_change_seats(agent: Agent) -> bool:
    """A network remembers only what it saw. Other code may remember the moves that it chose."""
    if getattr(agent, "initial_state", None) is None:
        return True
    if isinstance(agent, IsolatedAgent):
        return agent.traits.is_network
    return isinstance(agent, NetworkAgent)


def advise(opponent: Opponent, rules: Rules, turns: Sequence[tuple[Array, Array]]) -> Array:
    """[A] the chances at the last of the player's turns, each an observation and a mask.

    A Python bot answers from another process than the one that plays, which would see the hand.
    """
    loaded = opponent.borrow(rules)
    try:
        return _chances(loaded.agent, turns)
    except Exception as error:
        summary = f"{opponent.label} failed to give its probabilities."
        raise AgentError(f"{summary} {error}", summary=summary) from error
    finally:
        opponent.give_back(loaded)


def _chances(agent: Any, turns: Sequence[tuple[Array, Array]]) -> Array:
    *earlier, (seen, masks) = turns
    memory = []
    if getattr(agent, "initial_state", None) is not None:
        memory, rng = [agent.initial_state(1)], np.random.default_rng(0)
        for turn in earlier:
            memory = [agent.act(*turn, rng, *memory)[1]]
    chances = np.asarray(agent.probabilities(seen, masks, *memory), np.float64)
    if chances.shape != masks.shape or not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError(f"They must be of shape {masks.shape}, and each from 0 to 1.")
    return np.asarray(chances[0])
