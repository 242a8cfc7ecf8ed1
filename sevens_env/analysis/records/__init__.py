"""Game records: reading a file of them, and the names that the other layers use."""

import os
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import overload

import numpy as np

from sevens_env.analysis.records.format import (
    MAX_LINE,
    GameRecord,
    RecordError,
    is_torn,
    parse_record,
)
from sevens_env.analysis.records.replaying import MoveArrays, check_play, moves_of, replay
from sevens_env.analysis.records.writer import RecordWriter
from sevens_env.engine.batch import MAX_GAMES
from sevens_env.engine.limits import checked_count
from sevens_env.rules import Rules
from sevens_env.support import printable, user_path

__all__ = [
    "GameRecord",
    "RecordError",
    "RecordWriter",
    "Records",
    "read_records",
    "replay",
    "stream_records",
]

MAX_FILE_BYTES = 2 << 30
"""The largest file that `read_records` takes into memory: several million games."""
BATCH = 4096


class Records(Sequence[GameRecord]):
    """Games that have been checked. They are kept as text, which takes a tenth of the memory."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> GameRecord: ...
    @overload
    def __getitem__(self, index: slice) -> "Records": ...
    def __getitem__(self, index: int | slice) -> "GameRecord | Records":
        if isinstance(index, slice):
            return Records(self._lines[index])
        return parse_record(self._lines[index])

    def __repr__(self) -> str:
        return f"<Records of {len(self):,} games>"

    def only(self, rules: Rules) -> "Records":
        """The games that were played by these rules."""
        return Records([line for line in self._lines if parse_record(line).rules == rules])

    def batches(self, games: int = BATCH, agent: str | None = None) -> Iterator[MoveArrays]:
        """The moves of `games` games at a time: everyone's, or those of the agent named."""
        size = checked_count("games", games, 1, MAX_GAMES)
        rules: set[Rules] = set()
        names: set[str] = set()
        for first in range(0, len(self), size):
            records = list(self[first : first + size])
            rules.update(record.rules for record in records)
            if len(rules) > 1:
                raise ValueError(
                    f"Arrays need games of the same rules, but these have {rules.pop()} and"
                    f" {rules.pop()}. Choose with records.only(rules)."
                )
            names.update(name for record in records for name in record.agents or ())
            moves = moves_of(records, agent)
            yield moves._replace(games=moves.games + first)
        if agent is not None and agent not in names:
            known = ", ".join(map(repr, sorted(names))) or "not named"
            raise ValueError(f"No agent {agent!r} plays in these games. Theirs are {known:.300}.")

    def arrays(self, agent: str | None = None) -> MoveArrays:
        """All the `batches` as one."""
        if not self:
            raise ValueError("There are no games to make arrays from.")
        return MoveArrays(*map(np.concatenate, zip(*self.batches(agent=agent), strict=True)))


def read_records(path: str | os.PathLike[str]) -> Records:
    """Read a file of records. Each is played again, and one that is wrong raises `RecordError`."""
    if (size := user_path(path).stat().st_size) > MAX_FILE_BYTES:
        raise RecordError(
            f"{path} has {size:,} bytes, and read_records takes at most {MAX_FILE_BYTES:,}."
            " Read it in parts with sevens_env.analysis.records.stream_records."
        )
    return Records([line for part in stream_records(path) for line in part._lines])


def stream_records(path: str | os.PathLike[str], games: int = BATCH) -> Iterator[Records]:
    """`read_records` for a file of any size, `games` games at a time."""
    size, numbered = checked_count("games", games, 1, MAX_GAMES), _numbered_lines(path)
    while part := dict(islice(numbered, size)):
        lines = list(part.values())
        try:
            _check(lines)
        except RecordError as error:
            raise _at_line(path, list(part)[error.index], str(error)) from None
        yield Records(lines)


def _numbered_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, bytes]]:
    # Bytes that are not UTF-8 pass through, so that the parser refuses them with their line.
    with user_path(path).open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line.rstrip("\n")) > MAX_LINE:
                raise _at_line(path, number, f"A record may have at most {MAX_LINE:,} characters.")
            # Joining files leaves byte-order marks on later lines too.
            text = line.lstrip("\ufeff").strip().encode(errors="surrogateescape")
            if text and number > 1 and not line.endswith("\n") and is_torn(text):
                reason = "This last record is cut short, and is left out."
                warnings.warn(str(_at_line(path, number, reason)), stacklevel=2)
            elif text:
                yield number, text


def _at_line(path: str | os.PathLike[str], number: int, reason: str) -> RecordError:
    return RecordError(printable(f"{path}, line {number}: {reason}"))


def _check(lines: list[bytes]) -> None:
    by_rules: dict[Rules, dict[int, GameRecord]] = {}
    for index, line in enumerate(lines):
        try:
            record = parse_record(line)
        except RecordError as error:
            raise RecordError(str(error), index) from None
        by_rules.setdefault(record.rules, {})[index] = record
    for group in by_rules.values():
        try:
            check_play(list(group.values()))
        except RecordError as error:
            raise RecordError(str(error), list(group)[error.index]) from None
