"""What the players of recorded games saw and did, as arrays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sevens_env.analysis.records.format import GameRecord
from sevens_env.analysis.records.matches import scores_of
from sevens_env.analysis.records.replaying import play_through, starting_games
from sevens_env.backend import Array
from sevens_env.engine.kernels import MOVER
from sevens_env.engine.observation.layout import layout


class MoveArrays(NamedTuple):
    """A row for each move, game after game, in the order of play."""

    observations: Array
    """[M, F] int8: what the mover saw."""
    masks: Array
    """[M, A] bool"""
    actions: Array
    """[M]"""
    rewards: Array
    """[M] what the mover got at the end of that game or, with a match's observation, that match."""
    seats: Array
    """[M]"""
    games: Array
    """[M] the index of the game's record."""


class Episode(NamedTuple):
    """One seat's T moves in a game or a match. The last of T + 1 rows is for after its end."""

    observations: Array  # [T + 1, F]
    masks: Array  # [T + 1, A]
    actions: Array  # [T]
    reward: float
    game: int  # the index of its first record
    seat: int


class Playback:
    """Games of the same rules played again, for everyone's moves or those of one agent.

    `numbered` has them by their indices. For a match's observation they are `whole_matches`.
    """

    def __init__(
        self, numbered: dict[int, GameRecord], agent: str | None, observation: str
    ) -> None:
        records, self._indices = list(numbered.values()), np.array(list(numbered))
        rules = records[0].rules
        self._parts = layout(rules, observation=observation)
        self._scores = scores_of(records) if self._parts.has_scores else None
        nobody = [None] * rules.players
        seated = np.array([[agent in (None, name) for name in r.agents or nobody] for r in records])

        self._games = games = starting_games(records, self._parts.has_history)
        turns = []
        for moving, actions in play_through(games, records):
            seats = games.seat
            if len(chosen := np.flatnonzero(moving & seated[np.arange(len(games)), seats])):
                movers = games if len(chosen) == len(games) else games.take(chosen)
                seen = movers.view_of(MOVER, self._parts), movers.masks()
                turns.append((chosen, *seen, actions[chosen], seats[chosen]))

        counts = np.zeros(len(games), np.int64)
        for chosen, *_ in turns:
            counts[chosen] += 1
        self._game = np.repeat(np.arange(len(games)), counts)
        size, next_row = len(self._game), counts.cumsum() - counts
        observations = np.empty((size, self._parts.size), np.int8)
        masks = np.empty((size, rules.num_actions), np.bool_)
        played, seats = np.empty((2, size), np.int64)
        for chosen, *columns in turns:
            rows = next_row[chosen]
            observations[rows], masks[rows], played[rows], seats[rows] = columns
            next_row[chosen] += 1
        if self._scores:
            observations[:, self._parts.score_cells] = self._scores.before[self._game, seats]
        rewards = (self._scores or games).rewards[self._game, seats]
        indices = self._indices[self._game]
        self.moves = MoveArrays(observations, masks, played, rewards, seats, indices)

    def episodes(self) -> Iterator[Episode]:
        """The same moves as an environment would have shown them to each seat."""
        moves, games, players = self.moves, self._games, self._games.rules.players
        ends = np.stack([games.view_of(seat, self._parts) for seat in range(players)], axis=1)
        last, end_masks = np.arange(len(games)), games.masks()
        if self._scores:
            ends[..., self._parts.score_cells], last = self._scores.after, self._scores.last
        episode = last[self._game] * players + moves.seats
        order = np.argsort(episode, kind="stable")
        keys, starts = np.unique(episode[order], return_index=True)
        for key, rows in zip(keys.tolist(), np.split(order, starts)[1:], strict=True):
            game, seat = divmod(key, players)
            yield Episode(
                np.vstack([moves.observations[rows], ends[game, seat]]),
                np.vstack([moves.masks[rows], end_masks[game]]),
                moves.actions[rows],
                moves.rewards[rows[0]],
                self._indices[np.searchsorted(last, game)],
                seat,
            )
