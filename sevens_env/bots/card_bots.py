"""`bot`: agents written as a function of a `View`."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias, overload

import numpy as np

from sevens_env.actions import action_id
from sevens_env.analysis.card_sets import CARDS
from sevens_env.analysis.views import View
from sevens_env.backend import Array
from sevens_env.bots.agent import checked_batch, wanted_layout
from sevens_env.cards import JOKER, PASS
from sevens_env.engine.observation.layout import PLAIN
from sevens_env.rules import Rules

Choice: TypeAlias = Callable[[View, np.random.Generator], int | str]


class CardBot:
    """A function ``(view, rng) -> action`` that can be named as an agent in any game."""

    def __init__(self, function: Choice, observation: str = PLAIN) -> None:
        if not callable(function):
            raise TypeError(
                f"bot decorates a function (view, rng) -> action, not {function!r:.60}."
            )
        functools.update_wrapper(self, function)
        self.function, self.observation = function, observation
        self.name = getattr(function, "__name__", type(function).__name__)

    def __call__(self, view: View, rng: np.random.Generator) -> int | str:
        return self.function(view, rng)

    def for_rules(self, rules: Rules) -> "CardAgent":
        """The `Agent` that plays these rules with the function."""
        return CardAgent(self, rules)


class CardAgent:
    """A `CardBot` at one set of rules."""

    def __init__(self, chooser: CardBot, rules: Rules) -> None:
        self.chooser, self.name, self.rules = chooser, chooser.name, rules
        self.observation = chooser.observation

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """Ask the function about each game in which it is to move, and pass in the others."""
        parts = wanted_layout(self, self.rules)
        observations, masks = checked_batch(observations, masks, self.rules, parts)
        actions = np.full(len(masks), PASS, np.int64)
        for index in observations[:, parts.parts["turn"].start].nonzero()[0].tolist():
            view = View(observations[index].copy(), self.rules, masks[index].copy())
            choice = self.chooser(view, rng)
            # The Joker's id is also the pass's, and a bot that picked the card meant no pass.
            actions[index] = action_id("Joker" if choice is CARDS[JOKER] else choice, self.rules)
        return actions


@overload
def bot(function: Choice, *, observation: str = ...) -> CardBot: ...
@overload
def bot(*, observation: str = ...) -> Callable[[Choice], CardBot]: ...
def bot(function: Any = None, *, observation: str = "") -> Any:
    """Make an agent of ``function(view, rng)``, which returns an action's id or its name.

    With ``@bot(observation="information_state")`` its views have a `history`.
    """
    if function is None and observation:
        return functools.partial(bot, observation=observation)
    return CardBot(function, observation or getattr(function, "observation", PLAIN))
