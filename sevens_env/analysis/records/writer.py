"""`RecordWriter`: finished games, appended to a file of JSON Lines."""

import os
from collections.abc import Mapping, Sequence, Set
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import TypeAdapter, ValidationError

from sevens_env.analysis.records.appending import append_lines, check_appendable
from sevens_env.analysis.records.format import (
    FORMAT_VERSION,
    MAX_LINE,
    GameRecord,
    RecordError,
    describe_fault,
    parse_record,
)
from sevens_env.analysis.records.replaying import AT_ONCE, check_play
from sevens_env.engine.batch import Engine
from sevens_env.support import collector_paused, user_path

_as_json = TypeAdapter(Any).serializer.to_json

Names = Sequence[str] | Sequence[Sequence[str]]
Entries = Sequence[Mapping[str, Any] | None]


@collector_paused()
def record_lines(
    games: Engine,
    agents: Names | None = None,
    positions: Entries | None = None,
    matches: Entries | None = None,
) -> list[bytes]:
    """A line for each game of an engine that keeps its history. All must be over."""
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
    log, lengths = games.logs(), games.per_game("moves").tolist()
    actions, width = log.tobytes(), log.shape[1]
    lines, from_positions = [], []
    for i, (start, named, match) in enumerate(zip(starts, names, rounds, strict=True)):
        fields: dict[str, Any] = {"version": FORMAT_VERSION, "game": rules.game, "options": options}
        if start is None:
            fields["deal"] = next(deals)
        else:
            fields["position"] = _plain(start)
        fields["actions"] = list(actions[i * width : i * width + lengths[i]])
        if forfeits[i]:
            fields["forfeit"] = True
        fields["places"], fields["rewards"] = places[i], rewards[i]
        if named is not None:
            fields["agents"] = list(map(str, named))
        # What comes from the engine needs no check, and that is half of the work.
        if start is None and match is None and (named is None or len(named) == rules.players):
            lines.append(_line(_as_json(fields)))
            continue
        try:
            record = GameRecord(**fields, match=_plain(match))
        except ValidationError as error:
            raise ValueError(f"This game cannot be recorded: {describe_fault(error)}") from None
        lines.append(record_line(record))
        from_positions += [record] * (start is not None)
    # The caller's word for where a game began is checked: a false record would spoil its file.
    if from_positions:
        try:
            check_play(from_positions, jit=games.jit)
        except RecordError as error:
            raise ValueError(
                "A game did not begin at the position given for it. Take that from"
                f" games.position(i) before the first move. {error}"
            ) from None
    return lines


def game_records(
    games: Engine,
    agents: Names | None = None,
    positions: Entries | None = None,
    matches: Entries | None = None,
) -> list[GameRecord]:
    """`record_lines` as records."""
    return list(map(parse_record, record_lines(games, agents, positions, matches)))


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
    return _line(record.model_dump_json(exclude_defaults=True).encode())


def _line(text: bytes) -> bytes:
    if len(text) > MAX_LINE and (characters := len(text.decode())) > MAX_LINE:
        raise ValueError(f"A record may have {MAX_LINE:,} characters, not {characters:,}.")
    return text + b"\n"


class RecordWriter:
    """Appends games to a file, which it creates if need be. It refuses a file of anything else.

    Nothing is held back and no file stays open, so a writer can be copied, pickled or dropped at
    any time. Several processes can append to one file on a local POSIX file system. On Windows or a
    network drive, give each its own.

    Ctrl-C or a full disk leaves only whole records. A kill in mid-write, or a power cut, can leave
    the last one cut short. The next writer removes it, with a warning.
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
            positions: `Engine.position` from before the first move, or ``None`` if it was dealt.
            matches: The fields of a `MatchRound`, or ``None``.

        Returns:
            The number of games written.
        """
        indices = np.flatnonzero(games.done if where is None else games.selection(where))
        entries = _for_each_game(len(indices), agents, positions, matches)
        for first in range(0, len(indices), AT_ONCE):
            part = slice(first, first + AT_ONCE)
            names, starts, rounds = (entry[part] for entry in entries)
            self.append(b"".join(record_lines(games.take(indices[part]), names, starts, rounds)))
        return len(indices)

    def append(self, lines: bytes) -> None:
        """Append whole lines from `record_lines`. If the disk fills up, those that fit stay."""
        append_lines(self.path, lines)

    def close(self) -> None:
        """Do nothing: every record is in the file by the time `write` returns."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"RecordWriter({str(self.path)!r})"
