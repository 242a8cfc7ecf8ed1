"""A search for lines that beat an agent at two-player Bieqi Classic, with the solver as judge."""

import functools
from typing import NamedTuple

import numpy as np

from sevens_env.analysis.solver import WIN, Duel, action_values, lead
from sevens_env.backend import Array, as_field
from sevens_env.bots.chances import UnstatedChancesError
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.batch import Engine
from sevens_env.engine.chance import branch
from sevens_env.play.questions import Witness

NOWHERE = -1
_ROUNDING = 1e-9
_SCORE_BITS = 24
_REPEAT = 9
"""A position that is in the beam already counts as this many cards further behind."""


class Ply(NamedTuple):
    """The M moves that were tried from a batch of positions, in order of position and action."""

    ours: bool
    parents: Array  # [M]
    actions: Array  # [M]
    chances: Array  # [M] of the agent's moves
    results: Array  # [M] ours, under perfect play from then on
    children: Array  # [M] the position in the next ply, or NOWHERE if it was not looked into

    def after(self, positions: Array, actions: Array) -> Array:
        """Where these actions lead from these positions, any of which may be `NOWHERE`."""
        tried, made = self.parents << 8 | self.actions, positions << 8 | actions
        moves = np.minimum(np.searchsorted(tried, made), len(tried) - 1)
        return np.where(tried[moves] == made, self.children[moves], NOWHERE)


class LineSearch:
    """Tries all our moves against all the agent's replies, in `beam` positions a game and move."""

    def __init__(self, witness: Witness, beam: int, rng: np.random.Generator) -> None:
        self.witness, self.beam, self.rng = witness, beam, rng
        self._stated = True
        # Only against replies that are certain may a line pass through a worse result.
        self._certain = True

    def plan(self, games: Engine, seat: int) -> list[tuple[Ply, Array]]:
        """For each ply from the deal, our action in each position, or `NOWHERE` if none gains."""
        planned, later = [], np.empty(0)
        for ply in reversed(self._plies(games, seat)):
            starts = np.flatnonzero(np.diff(ply.parents, prepend=-1))
            worths, followed = ply.results.copy(), ply.children != NOWHERE
            worths[followed] = later[ply.children[followed]]
            actions = np.full(len(starts), NOWHERE)
            if ply.ours:
                assured = np.maximum.reduceat(ply.results, starts)
                if not self._certain:
                    worths[ply.results < assured[ply.parents]] = -np.inf
                best = np.lexsort((-worths, ply.parents))[starts]
                later = worths[best]
                actions = np.where(later > assured + _ROUNDING, ply.actions[best], NOWHERE)
            else:
                later = np.add.reduceat(worths * ply.chances, starts)
            planned.append((ply, actions))
        return planned[::-1]

    def _plies(self, games: Engine, seat: int) -> list[Ply]:
        plies, deals, reach = [], np.arange(len(games)), np.ones(len(games))
        memory = self._blank().repeat(len(games), axis=0)
        while True:
            ours, values = bool(games.seat[0] == seat), action_values(games)
            if not ours:
                chances, memory = self._replies(games, memory)
            elif self._certain:
                chances = games.masks()
            else:
                chances = values == values.max(axis=1, keepdims=True)
            parents, actions = np.divmod(np.flatnonzero(chances != 0), games.num_actions)
            results = values[parents, actions].astype(np.float64) * (1 if ours else -1)
            children = np.full(len(parents), NOWHERE)
            plies.append(Ply(ours, parents, actions, chances[parents, actions], results, children))

            won = np.zeros(len(games), np.bool_)
            won[parents[(results == WIN) & ours]] = True
            if not len(moves := np.flatnonzero((results < WIN) & ~won[parents])):
                return plies
            games, origins = games.take(parents[moves]), parents[moves]
            games.step(actions[moves])
            deals, reach = deals[origins], reach[origins] * plies[-1].chances[moves]
            kept, children[moves] = self._most_promising(games, seat, deals, reach)
            if not len(kept):
                return plies
            games, deals, reach = games.take(kept), deals[kept], reach[kept]
            memory = memory[origins[kept]]

    def _blank(self) -> Array:
        try:
            return self.witness.blank()
        except UnstatedChancesError:
            self._stated = self._certain = False
            return np.asarray(self.witness.agent.initial_state(1))

    def _replies(self, games: Engine, memory: Array) -> tuple[Array, Array]:
        if self._stated:
            try:
                chances, memory = self.witness.chances(games, memory)
            except UnstatedChancesError:
                self._stated = self._certain = False
            else:
                self._certain &= bool(np.count_nonzero(chances) == len(games))
                return chances, memory
        return self.witness.one_move(games, memory, self.rng)

    def _most_promising(
        self, games: Engine, seat: int, deals: Array, reach: Array
    ) -> tuple[Array, Array]:
        """The games to go on with, and where each game is among those."""
        hands, live = games.per_seat("hand"), ~games.done
        positions = _hashed(games.per_game("pass_run"), hands)
        firsts = copies = np.arange(len(games))
        if not self.witness.has_memory and not self.witness.layout.has_history:
            # It answers alike wherever it sees the same, however that came about.
            seen = _hashed(positions, *map(games.per_seat, ("declined", "last_move", "passes")))
            _, firsts, copies = np.unique(seen, return_index=True, return_inverse=True)
        # The nearer we are to the lead, the smaller the slip that ends the game in our favour.
        leads = lead(Duel(as_field(hands[firsts, seat]), as_field(hands[firsts, 1 - seat]), 0))
        promise = leads + np.log2(reach[firsts]) + self.rng.random(len(firsts))
        promise -= _REPEAT * _ranks(promise, positions[firsts])
        promise[~live[firsts]] = -np.inf
        kept = np.flatnonzero((_ranks(promise, deals[firsts]) < self.beam) & live[firsts])
        places = np.full(len(firsts), NOWHERE)
        places[kept] = np.arange(len(kept))
        return firsts[kept], places[copies]


def _hashed(keys: Array, *matrices: Array) -> Array:
    """[N] keys with each column of some [N, …] matrices mixed in."""
    columns = map(as_field, np.hstack(matrices).T)
    return np.asarray(functools.reduce(branch, columns, branch(as_field(keys), 0)))


def _ranks(scores: Array, groups: Array) -> Array:
    """How many of its own group come before each, by falling score."""
    # One integer sorts several times faster than two keys do.
    behind = np.clip((NUM_CARDS - scores) * 64, 0, (1 << _SCORE_BITS) - 1).astype(np.int64)
    order, counting = np.argsort(groups << _SCORE_BITS | behind), np.arange(len(scores))
    opens_group = np.diff(groups[order], prepend=0) != 0
    ranks = np.empty_like(order)
    ranks[order] = counting - np.maximum.accumulate(counting * opens_group)
    return ranks
