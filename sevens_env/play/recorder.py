"""An environment's ``record`` argument."""

import os
from typing import Any

import numpy as np

from sevens_env.analysis.records.writer import RecordWriter, record_lines
from sevens_env.backend import Array
from sevens_env.engine.batch import Engine
from sevens_env.play.seating import Seating


class Recorder:
    """Keeps finished games until the step that finished them can no longer be undone.

    Its attributes are replaced and never changed in place, so a shallow copy is a snapshot.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"record must be a path such as 'games.jsonl', not {path!r:.60}.")
        self._writer = RecordWriter(path)
        self._positions: dict[int, dict[str, Any]] = {}
        self._unwritten = b""

    def note_starts(self, games: Engine, selected: Array) -> None:
        """Keep the positions at which games begin, for a record has no deal to give for those."""
        indices = np.flatnonzero(selected & _began_at_position(games)).tolist()
        self._positions = self._positions | {index: games.position(index) for index in indices}

    def add(self, seating: Seating, indices: Array, rounds: list[dict[str, Any]] | None) -> None:
        """Take the records of these finished games."""
        games = seating.games.take(indices)
        given = zip(indices.tolist(), _began_at_position(games), strict=True)
        positions = [self._positions[index] if undealt else None for index, undealt in given]
        lines = record_lines(games, seating.names_by_seat(indices), positions, rounds)
        self._unwritten += b"".join(lines)

    def flush(self) -> None:
        """Write the records that were taken."""
        lines, self._unwritten = self._unwritten, b""
        if lines:
            self._writer.append(lines)


def _began_at_position(games: Engine) -> Array:
    return np.asarray(games.per_game("has_deal") == 0)
