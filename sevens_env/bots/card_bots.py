"""`bot`: agents written as a function of a `View`."""

import functools
from collections.abc import Callable, Iterator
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

    def __init__(self, function: Choice, observation: str = PLAIN, ask_forced: bool = True) -> None:
        if not callable(function):
            raise TypeError(
                f"bot decorates a function (view, rng) -> action, not {function!r:.60}."
            )
        functools.update_wrapper(self, function)
        self.function, self.observation, self.ask_forced = function, observation, ask_forced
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
        return np.array(list(self.choices(observations, masks, rng)), np.int64)

    def choices(self, observations: Array, masks: Array, rng: np.random.Generator) -> Iterator[int]:
        """`act`, one game at a time."""
        parts, chooser = wanted_layout(self, self.rules), self.chooser
        observations, masks = checked_batch(observations, masks, self.rules, parts)
        turns = observations[:, parts.parts["turn"].start].tolist()
        for observation, mask, to_move in zip(observations, masks, turns, strict=True):
            if not to_move:
                yield PASS
            elif not chooser.ask_forced and np.count_nonzero(mask) == 1:
                yield int(mask.argmax())
            else:
                choice = chooser(View(observation.copy(), self.rules, mask.copy()), rng)
                # The Joker's id is also the pass's, and a bot that picked the card meant no pass.
                yield action_id("Joker" if choice is CARDS[JOKER] else choice, self.rules)


@overload
def bot(function: Choice, *, observation: str = ..., ask_forced: bool = ...) -> CardBot: ...
@overload
def bot(*, observation: str = ..., ask_forced: bool = ...) -> Callable[[Choice], CardBot]: ...
def bot(function: Any = ..., *, observation: str = "", ask_forced: bool = True) -> Any:
    """Make an agent of ``function(view, rng)``, which returns an action's id or its name.

    It may return a card, or words such as "6S", "pass", "discard KC" or "4H with the Joker". An
    illegal choice is an error. It runs once for each game and turn, so on large batches an `Agent`
    that takes arrays is faster.

    Args:
        observation: With "information_state", its views have a `history`.
        ask_forced: With ``False``, a move that is the only legal one is made without asking.
    """
    if function is ...:
        return functools.partial(bot, observation=observation, ask_forced=ask_forced)
    return CardBot(function, observation or getattr(function, "observation", PLAIN), ask_forced)
