"""Playing records again: to check many, or to step through one."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sevens_env.analysis.records.format import GameRecord, RecordError
from sevens_env.backend import Array
from sevens_env.engine import kernels
from sevens_env.engine.batch import Engine

AT_ONCE = 1000
"""The games to play at a time. More gain nothing, and would have kernels compiled for them."""
_REWARD_TOLERANCE = 1e-6


def starting_games(
    records: Sequence[GameRecord], history: bool = False, jit: bool = True
) -> Engine:
    """An engine with these games, all of the same rules, before their first moves."""
    games = Engine(records[0].rules, len(records), seed=0, jit=jit, history=history)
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


def check_play(records: Sequence[GameRecord], history: bool = False, jit: bool = True) -> Engine:
    """Play these games, all of the same rules, to their ends. A false one raises `RecordError`."""
    games = starting_games(records, history, jit)
    for _ in play_through(games, records):
        pass
    return games


def replay(record: GameRecord) -> Iterator[Engine]:
    """An engine of one game for the position before each action, and then for the end."""
    games = starting_games([record], history=True)
    for _ in play_through(games, [record]):
        yield games.take([0])
    yield games
