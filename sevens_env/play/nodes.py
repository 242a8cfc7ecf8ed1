"""One game as a path through its tree, with chance as a player."""

import copy
import functools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from sevens_env.cards import card_set, cards_in
from sevens_env.engine.batch import Engine
from sevens_env.play.all_deals import all_deals
from sevens_env.play.tree import Histories, draw_next
from sevens_env.play.tree_kernels import draws_after
from sevens_env.rules import Rules

CHANCE, OVER = -1, -2
_MOST_TRIES = 200


class Node:
    """A point in a game. It never changes, so what is worked out about it is kept.

    Chance first sends each card to a pile, as in `AllDeals`. After a move that draws from the
    stock, it picks the card, and only then is the move made in `games`.
    """

    def __init__(
        self,
        rules: Rules,
        path: tuple[int, ...] = (),
        games: Engine | None = None,
        draws: int = 0,
    ) -> None:
        self.rules, self.path, self.games, self._draws = rules, path, games, draws
        self.mover = CHANCE
        """A seat, `CHANCE` or `OVER`."""
        if games is not None and not draws:
            self.mover = OVER if games.done[0] else int(games.seat[0])
        self.texts: dict[Any, str] = {}
        """For whoever describes it."""

    @functools.cached_property
    def chances(self) -> list[tuple[int, float]]:
        """Each outcome of chance, with its probability."""
        if self.games is None:
            return all_deals(self.rules).chances(self.path)
        return [(card, 1 / self._draws.bit_count()) for card in cards_in(self._draws)]

    @functools.cached_property
    def actions(self) -> list[int]:
        """What may come next, in rising order."""
        if self.games is None or self.mover < 0:
            return [outcome for outcome, _ in self.chances]
        return np.flatnonzero(self.games.masks()).tolist()

    @functools.cached_property
    def rewards(self) -> list[float]:
        """Each seat's, which are 0 until the end."""
        return [0.0] * self.rules.players if self.games is None else self.games.rewards[0].tolist()

    def after(self, action: int) -> "Node":
        """The node that an action or an outcome leads to."""
        return _kept_child(self, action)

    def _child(self, action: int) -> "Node":
        if action not in self.actions:
            raise ValueError(f"{action!r:.60} cannot come next here. These can: {self.actions}.")
        rules, path = self.rules, (*self.path, int(action))
        if self.games is None:
            if len(path) < len(all_deals(rules).cards):
                return Node(rules, path)
            hands = np.array([list(map(card_set, all_deals(rules).deal(path)["hands"]))])
            return Node(rules, path, Histories.dealt(rules, hands, True).games(np.arange(1)))
        if not self._draws and (draws := draws_after(self.games.fields(0)[0], action)):
            return Node(rules, path, self.games, draws)
        games = copy.copy(self.games)
        if self._draws:
            draw_next(games, action)
        games.step([self.path[-1] if self._draws else action])
        return Node(rules, path, games)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return node_at, (self.rules, self.path)


# Tree algorithms pass the same nodes again and again.
_kept_child = functools.lru_cache(1 << 16)(Node._child)


@functools.lru_cache(64)
def root(rules: Rules) -> Node:
    """The node before the deal."""
    return Node(rules)


def node_at(rules: Rules, path: Iterable[int]) -> Node:
    """The node that these outcomes and actions lead to."""
    return functools.reduce(Node.after, path, root(rules))


def node_like(
    games: Engine, index: int, observer: int, rng: np.random.Generator, turned: int = 0
) -> Node:
    """A resampled game as a node, with every seat's number `turned` higher.

    Resampling may hand the 7s back so that the larger hands are not neighbours, which no real
    deal does. Such a game is resampled again.
    """
    rules, deals = games.rules, all_deals(games.rules)
    for _ in range(_MOST_TRIES):
        deal = games.deal(index)
        piles = deals.piles({"hands": deal["hands"][-turned:] + deal["hands"][:-turned]})
        if deals.has(piles):
            break
        games, index = games.take([index]).resample(observer, rng), 0
    else:
        raise ValueError(f"No random deal of {rules} leads to this game.")
    node, stock = node_at(rules, piles), iter(deal.get("stock", ()))
    for action in games.history(index):
        if (node := node.after(action)).mover == CHANCE:
            node = node.after(next(stock))
    return node
