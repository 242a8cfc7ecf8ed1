"""Playing records again: to check them, to step through one, or to get arrays from many."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sevens_env.analysis.records.format import GameRecord, RecordError
from sevens_env.backend import Array
from sevens_env.engine import kernels
from sevens_env.engine.batch import Engine

_REWARD_TOLERANCE = 1e-6


class MoveArrays(NamedTuple):
    """A row for each move, game after game, in the order of play."""

    observations: Array
    """[M, F] int8: what the mover saw."""
    masks: Array
    """[M, A] bool"""
    actions: Array
    """[M]"""
    rewards: Array
    """[M] what the mover got at the end of that game."""
    seats: Array
    """[M]"""
    games: Array
    """[M] the index of the game's record."""


def starting_games(records: Sequence[GameRecord]) -> Engine:
    """An engine with these games, all of the same rules, before their first moves."""
    games = Engine(records[0].rules, len(records), seed=0)
    dealt = np.array([record.deal is not None for record in records])
    try:
        if dealt.any():
            games.reset(dealt, deals=[r.deal for r in records if r.deal is not None])
        if not dealt.all():
            games.reset(~dealt, positions=[r.position for r in records if r.position is not None])
    except ValueError as error:
        if len(records) == 1:
            raise RecordError(str(error)) from None
        # Find which one the engine refused.
        for index, record in enumerate(records):
            try:
                starting_games([record])
            except RecordError as own:
                raise RecordError(str(own), index) from None
        raise
    return games


def play_through(games: Engine, records: Sequence[GameRecord]) -> Iterator[tuple[Array, Array]]:
    """Play `starting_games` to their ends, and check that they go as recorded.

    Before each step this yields which games move, [N] bool, and their actions, [N].
    """
    lengths = np.array([len(record.actions) for record in records])
    script = np.zeros((len(records), lengths.max()), np.int64)
    recorded = np.frombuffer(b"".join(bytes(record.actions) for record in records), np.uint8)
    script[np.arange(script.shape[1]) < lengths[:, None]] = recorded
    for move, actions in enumerate(script.T):
        moving = move < lengths
        _refuse(moving & games.done, f"The game is over after {move} moves, but more follow.")
        moves = np.empty(len(records), np.int64)
        games.run(kernels.check_actions, np.ascontiguousarray(actions), moves)
        moves[~moving] = kernels.NO_MOVE
        if (illegal := moves == kernels.ILLEGAL).any():
            index = int(illegal.argmax())
            reason = games.why_illegal(index, int(actions[index]))
            reason = reason.replace(f" in game {index} of ", " in ")
            raise RecordError(f"Move {move + 1}: {reason}", index)
        yield moving, actions
        games.run(kernels.apply, moves)
    _finish(games, records)


def _finish(games: Engine, records: Sequence[GameRecord]) -> None:
    forfeits = np.array([record.forfeit for record in records])
    _refuse(forfeits & games.done, "It says that a player forfeited, but the game was over.")
    games.run(kernels.apply, np.where(forfeits, kernels.ILLEGAL, kernels.NO_MOVE))
    _refuse(~games.done, "The actions stop before the game is over.")
    for name, true in (("places", games.places), ("rewards", games.rewards)):
        claimed: list[Any] = [getattr(record, name) for record in records]
        wrong = (abs(np.array(claimed) - true) > _REWARD_TOLERANCE).any(axis=1)
        first = wrong.argmax()
        _refuse(wrong, f"Its {name} are {claimed[first]}, but play gives {true[first].tolist()}.")


def _refuse(wrong: Array, message: str) -> None:
    if wrong.any():
        raise RecordError(message, int(wrong.argmax()))


def check_play(records: Sequence[GameRecord]) -> None:
    """Raise `RecordError` unless these games, all of the same rules, go as recorded."""
    for _ in play_through(starting_games(records), records):
        pass


def replay(record: GameRecord) -> Iterator[Engine]:
    """An engine of one game for the position before each action, and then for the end."""
    games = starting_games([record])
    for _ in play_through(games, [record]):
        yield games.take([0])
    yield games


def moves_of(records: Sequence[GameRecord], agent: str | None = None) -> MoveArrays:
    """The moves of these games, all of the same rules: everyone's, or those of one agent."""
    games = starting_games(records)
    lengths = np.array([len(record.actions) for record in records])
    first_rows, size = np.cumsum(lengths) - lengths, lengths.sum()
    observations = np.empty((size, games.observation_size), np.int8)
    masks = np.empty((size, games.num_actions), np.bool_)
    played, seats = np.empty((2, size), np.int64)
    for move, (moving, actions) in enumerate(play_through(games, records)):
        rows, movers = first_rows[moving] + move, games.take(np.flatnonzero(moving))
        observations[rows], masks[rows] = movers.observe(), movers.masks()
        played[rows], seats[rows] = actions[moving], movers.seat
    indices = np.repeat(np.arange(len(records)), lengths)
    moves = MoveArrays(observations, masks, played, games.rewards[indices, seats], seats, indices)
    if agent is None:
        return moves
    nobody = [None] * games.rules.players
    seated = np.array([[name == agent for name in record.agents or nobody] for record in records])
    return MoveArrays(*(column[seated[indices, seats]] for column in moves))
