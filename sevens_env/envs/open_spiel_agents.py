"""OpenSpiel's policies and bots as our agents."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import agent_name, checked_batch, wanted_layout
from sevens_env.engine.description import describe
from sevens_env.engine.observation.layout import INFORMATION_STATE
from sevens_env.envs.open_spiel import State, open_spiel_game
from sevens_env.play.nodes import node_like
from sevens_env.play.recollection import recollected
from sevens_env.rules import Rules

# isort: split
import pyspiel  # last, since envs.open_spiel names a missing extra


def open_spiel_agent(player: Any, rules: Rules | str) -> "BotAgent | PolicyAgent":
    """An `Agent` of an OpenSpiel policy or bot, or of a list with a bot for each player.

    - An agent is not told its seat's number, so whoever moved first counts as player 0. That
      matters only where a card decides who starts, and the policy plays the seats differently.
      `exploitability` does tell a policy its seat, and so gives OpenSpiel's figure.
    - A bot plays many games at once, and is only asked to ``step``. One with its own
      ``inform_action`` is refused. It draws from its own generator, which the arena's seed does not
      set.
    - A game must begin with a deal that chance can make. Any other is an error.
    """
    return (PolicyAgent if hasattr(player, "action_probabilities") else BotAgent)(player, rules)


class _Guest:
    """Shows OpenSpiel's code a state made up from the information state, so it cannot peek."""

    observation = INFORMATION_STATE

    def __init__(self, guest: Any, rules: Rules | str) -> None:
        self.game, self.name = open_spiel_game(rules), agent_name(guest)
        self.rules, self._seat = self.game.rules, -1
        made_for = getattr(guest, "game", None) or getattr(guest, "_game", None)
        if isinstance(made_for, pyspiel.Game) and str(made_for) != str(self.game):
            raise ValueError(f"{self.name} was made for {made_for}, not for {self.game}.")

    def for_seat(self, seat: int) -> Self:
        """The same, told its seat. Otherwise it takes whoever moved first for player 0."""
        seated = copy.copy(self)
        seated._seat = seat
        return seated

    def _choices(self, observations: Any, masks: Any) -> tuple[Array, Array, Array]:
        """The checked arguments, and the games in which there is anything to choose."""
        seen, masks = checked_batch(
            observations, masks, self.rules, wanted_layout(self, self.rules)
        )
        return seen, masks, np.flatnonzero(masks.sum(axis=1) > 1)

    def _states(self, seen: Array, rng: np.random.Generator) -> Iterator[State]:
        if not len(seen):
            return
        games, players = recollected(self.rules, seen, rng), self.rules.players
        for index, first in enumerate(games.per_game("first").tolist()):
            told = self._seat >= 0 and describe(self.rules).opener is not None
            seat = self._seat if told else -first % players
            node = node_like(games, index, 0, rng, seat)
            if node.games is None or not np.array_equal(
                node.games.information_state()[0], seen[index]
            ):
                raise ValueError(f"No random deal of {self.rules} leads to this game.")
            yield self.game.state_at(node)


class PolicyAgent(_Guest):
    """Draws its moves from an OpenSpiel policy, as that stands when it is asked."""

    def __init__(self, policy: Any, rules: Rules | str) -> None:
        super().__init__(policy, rules)
        self.policy = policy

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """[N, A] the chance of each action."""
        seen, masks, choices = self._choices(observations, masks)
        whole_rows = seen[choices].view(f"V{seen.shape[1]}").ravel()
        _, firsts, copies = np.unique(whole_rows, return_index=True, return_inverse=True)
        stated = np.zeros((len(firsts), masks.shape[1]))
        states = self._states(seen[choices[firsts]], np.random.default_rng(0))
        for row, state in zip(stated, states, strict=True):
            chances = self.policy.action_probabilities(state)
            row[list(chances)] = list(chances.values())
        out = masks.astype(np.float64)
        out[choices] = stated[copies]
        return out

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] actions."""
        chances = self.probabilities(observations, masks)
        return np.asarray(rng.multinomial(1, chances / chances.sum(1, keepdims=True)).argmax(1))


class BotAgent(_Guest):
    """Asks an OpenSpiel bot for a `step` in each game."""

    def __init__(self, bots: Any, rules: Rules | str) -> None:
        listed = list(bots) if isinstance(bots, list | tuple) else [bots]
        if not listed or not all(isinstance(bot, pyspiel.Bot) for bot in listed):
            raise TypeError(f"{bots!r:.60} is no OpenSpiel policy, bot or list of bots.")
        super().__init__(listed[0], rules)
        self.bots = listed if listed[1:] else listed * self.rules.players
        if len(self.bots) != self.rules.players:
            raise ValueError(f"Give one bot, or one for each of {self.rules.players} players.")
        if any(type(bot).inform_action is not pyspiel.Bot.inform_action for bot in listed):
            raise ValueError(
                f"{self.name} follows a game through inform_action, but here a bot plays many"
                " games at once. It must choose from the state that step is given."
            )

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] actions."""
        seen, masks, choices = self._choices(observations, masks)
        actions = np.asarray(masks.argmax(axis=1))
        for index, state in zip(choices, self._states(seen[choices], rng), strict=True):
            bot = self.bots[state.current_player()]
            # OpenSpiel's plain C++ bots crash the process if they step for another player.
            idle = type(bot) is pyspiel.Bot and bot.provides_policy() and not bot.get_policy(state)
            actions[index] = pyspiel.INVALID_ACTION if idle else bot.step(state)
            if actions[index] == pyspiel.INVALID_ACTION:
                raise ValueError(
                    f"{self.name} has no move as player {state.current_player()}. Bots that are"
                    " made for one player go in a list: open_spiel_agent([bot_0, bot_1], rules)."
                )
        return actions
