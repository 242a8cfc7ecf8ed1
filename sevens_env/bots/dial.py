"""``AGENT@0.7``: any agent, turned down towards ``easy``."""

from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, agent_name
from sevens_env.bots.chances import move_chances
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.observation.layout import layout
from sevens_env.rules import Rules


def split_dial(name: str) -> tuple[str, float | None]:
    """The name before an ``@`` and the chance after it. An ``@`` within a path is no dial."""
    before, at, after = name.rpartition("@")
    try:
        chance = float(after) if at else None
    except ValueError:
        chance = None
    if chance is None:
        return name, None
    if not 0 <= chance <= 1:
        raise ValueError(
            f"In {name!r:.200}, the chance after the @ must be from 0 to 1, as in trained@0.7."
        )
    return before.strip(), chance


class Dial:
    """Makes an agent's move with a chance, drawn anew at each turn, and else ``easy``'s."""

    def __init__(self, agent: Agent, chance: float, rules: Rules) -> None:
        self.agent, self.chance, self.rules = agent, chance, rules
        self.name = f"{agent_name(agent)}@{chance:g}"
        self._easy = RuleBot("easy", rules)
        for shared in ("initial_state", "observation", "sha256"):
            if hasattr(agent, shared):
                setattr(self, shared, getattr(agent, shared))

    def act(self, observations: Array, masks: Array, rng: np.random.Generator, *state: Any) -> Any:
        """[N] actions and, for an agent with memory, its new rows."""
        actions = self._easy.act(self._blank(masks), masks, rng)
        own = rng.random(len(masks)) < self.chance
        if state:
            # It is asked at every turn, so that its memory has no gaps.
            chosen, rows = self.agent.act(observations, masks, rng, *state)
            return np.where(own, chosen, actions), rows
        if own.any():
            asked = np.asarray(observations)[own], np.asarray(masks)[own]
            chosen = np.asarray(self.agent.act(*asked, rng))
            if chosen.shape != (len(asked[1]),) or chosen.dtype.kind not in "iu":
                raise TypeError(
                    f"{agent_name(self.agent)} must return an integer for each of {len(asked[1])}"
                    f" games, not {chosen.dtype} of shape {chosen.shape}."
                )
            actions[own] = chosen
        return actions

    def probabilities(self, observations: Array, masks: Array, *state: Any) -> Array:
        """[N, A] the chance of each action. The agent must not draw without stating its own."""
        easy = self._easy.probabilities(self._blank(masks), masks)
        if not self.chance:
            return easy
        own = move_chances(self.agent, observations, masks, *state)
        return self.chance * own + (1 - self.chance) * easy

    def _blank(self, masks: Array) -> Array:
        # `easy` goes by the mask alone, so the agent may read any kind of observation.
        return np.zeros((len(masks), layout(self.rules).size), np.int8)

    def __repr__(self) -> str:
        return f"Dial({self.agent!r}, {self.chance})"
