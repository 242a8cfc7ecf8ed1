"""`RecordWriter`: finished games, appended to a file of JSON Lines."""

import os
from collections.abc import Mapping, Sequence, Set
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from sevens_env.analysis.records.appending import append_lines, check_appendable
from sevens_env.analysis.records.format import (
    FORMAT_VERSION,
    MAX_LINE,
    GameRecord,
    RecordError,
    describe_fault,
)
from sevens_env.analysis.records.replaying import check_play
from sevens_env.engine.batch import Engine
from sevens_env.support import user_path

_GAMES_PER_WRITE = 4096

Names = Sequence[str] | Sequence[Sequence[str]]
Entries = Sequence[Mapping[str, Any] | None]


def game_records(
    games: Engine,
    agents: Names | None = None,
    positions: Entries | None = None,
    matches: Entries | None = None,
) -> list[GameRecord]:
    """A record for each game of an engine that keeps its history. All must be over."""
    if not games.done.all():
        raise ValueError("Only a game that is over can be recorded.")
    size, rules = games.num_games, games.rules
    names, starts, rounds = _for_each_game(size, agents, positions, matches)
    dealt = np.flatnonzero([start is None for start in starts])
    if not games.per_game("has_deal")[dealt].all():
        raise ValueError("To record a game that began at a position, give it in positions=[...].")
    deals = iter(games.deals(dealt))
    forfeits = (games.per_game("forfeited") != 0).tolist()
    places, rewards, options = games.places.tolist(), games.rewards.tolist(), rules.options
    try:
        records = [
            GameRecord(
                version=FORMAT_VERSION,
                game=rules.game,
                options=options,
                deal=next(deals) if starts[i] is None else None,
                position=_plain(starts[i]),
                actions=games.history(i),
                forfeit=forfeits[i],
                places=places[i],
                rewards=rewards[i],
                agents=None if names[i] is None else list(map(str, names[i])),
                match=_plain(rounds[i]),
            )
            for i in range(size)
        ]
    except ValidationError as error:
        raise ValueError(f"This game cannot be recorded: {describe_fault(error)}") from None
    # The caller's word for where a game began is checked: a false record would spoil its file.
    if from_positions := [record for record in records if record.position is not None]:
        try:
            check_play(from_positions)
        except RecordError as error:
            raise ValueError(
                "A game did not begin at the position given for it. Take that from"
                f" games.position(i) before the first move. {error}"
            ) from None
    return records


def _for_each_game(size: int, agents: Any, positions: Any, matches: Any) -> list[Any]:
    if agents is not None and len(agents) and isinstance(agents[0], str):
        agents = [agents] * size
    given = {"agents": agents, "positions": positions, "matches": matches}
    for name, entries in given.items():
        if entries is not None and (isinstance(entries, Mapping) or len(entries) != size):
            raise ValueError(f"{name} must be a list with an entry for each of {size} games.")
    return [[None] * size if entries is None else entries for entries in given.values()]


def _plain(value: Any) -> Any:
    """The same data with Python's numbers and lists in place of NumPy's."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | Set):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def record_line(record: GameRecord) -> bytes:
    """A record as a line of its file."""
    line = record.model_dump_json(exclude_defaults=True)
    if len(line) > MAX_LINE:
        raise ValueError(f"A record may have {MAX_LINE:,} characters, not {len(line):,}.")
    return line.encode() + b"\n"


class RecordWriter:
    """Appends games to a file, which it creates if need be.

    Nothing is held back and no file stays open, so a writer can be copied, pickled or dropped
    at any time, and several processes can share a file on a local disk.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = user_path(path).absolute()
        check_appendable(self.path)

    def write(
        self,
        games: Engine,
        where: ArrayLike | None = None,
        *,
        agents: Names | None = None,
        positions: Entries | None = None,
        matches: Entries | None = None,
    ) -> int:
        """Append the games that the bool array `where` selects, or else all that are over.

        The engine needs ``history=True``. Each keyword has an entry for each game written:

        Args:
            agents: The players' names by seat. One such list may stand for all the games.
            positions: The position at which the game began, or ``None`` if it was dealt.
            matches: The fields of a `MatchRound`, or ``None``.

        Returns:
            The number of games written.
        """
        indices = np.flatnonzero(games.done if where is None else games.selection(where))
        entries = _for_each_game(len(indices), agents, positions, matches)
        for first in range(0, len(indices), _GAMES_PER_WRITE):
            part = slice(first, first + _GAMES_PER_WRITE)
            names, starts, rounds = (entry[part] for entry in entries)
            records = game_records(games.take(indices[part]), names, starts, rounds)
            self.append(b"".join(map(record_line, records)))
        return len(indices)

    def append(self, lines: bytes) -> None:
        """Append whole lines from `record_line`. If the disk fills up, those that fit stay."""
        append_lines(self.path, lines)

    def close(self) -> None:
        """Do nothing: every record is in the file by the time `write` returns."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"RecordWriter({str(self.path)!r})"
