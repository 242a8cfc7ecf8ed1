"""A tournament's file of records, which gets each game once."""

import codecs
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from sevens_env.analysis.records.format import parse_record
from sevens_env.analysis.records.writer import RecordWriter
from sevens_env.tournament.entrants import Entrant
from sevens_env.tournament.meetings import Job, Meeting


class Recording:
    """Leaves out a game that the same agents, in the same seats, have played move for move.

    An agent that meets itself does that from every seat. With `resumed`, it also leaves out what
    the file holds already.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        entrants: Sequence[Entrant],
        meetings: Iterable[Meeting],
        resumed: bool,
    ) -> None:
        self._writer, self._identities = RecordWriter(path), [e.identity for e in entrants]
        self._uses = Counter(seats for meeting in meetings for seats in self._rotations(meeting))
        self._seen: set[bytes] = set()
        self._in_file: Counter[bytes] = Counter()
        if resumed and self._writer.path.is_file():
            with self._writer.path.open("rb") as file:
                self._in_file.update(map(_line_digest, file))

    def _rotations(self, meeting: Meeting) -> list[tuple[object, ...]]:
        table = tuple(self._identities[index] for index in meeting.table)
        return [table[-first:] + table[:-first] for first in range(len(table))]

    def add(self, job: Job, records: Sequence[bytes]) -> None:
        """Append a job's games, or matches. They come by deal, and then by rotation."""
        lines = b"".join(self._unrepeated(job, records))
        if self._in_file:
            lines = b"".join(line for line in lines.splitlines(True) if self._is_missing(line))
        self._writer.append(lines)

    def _unrepeated(self, job: Job, records: Sequence[bytes]) -> Iterator[bytes]:
        rotations = [(self._uses[seats] > 1, seats) for seats in self._rotations(job.meeting)]
        for at, rounds in enumerate(records):
            deal, first = divmod(at, len(rotations))
            may_repeat, seats = rotations[first]
            if may_repeat:
                actions = [json.loads(line)["actions"] for line in rounds.splitlines()]
                game = hashlib.sha256(repr((job.span[deal], seats, actions)).encode()).digest()
                if game in self._seen:
                    continue
                self._seen.add(game)
            yield rounds

    def _is_missing(self, line: bytes) -> bool:
        self._in_file[digest := _line_digest(line)] -= 1
        return self._in_file[digest] < 0


def _line_digest(line: bytes) -> bytes:
    """The same for a record that another tool has written out again."""
    with suppress(ValueError):  # a line that is no record matches none
        record = parse_record(line.removeprefix(codecs.BOM_UTF8))
        line = json.dumps(record.model_dump(), sort_keys=True).encode()
    return hashlib.sha256(line).digest()[:16]
