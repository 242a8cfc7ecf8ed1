"""An agent that meets itself plays one game from every seat. Its record is wanted once."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence

from sevens_env.tournament.entrants import Entrant
from sevens_env.tournament.meetings import Meeting


class Repeats:
    """Drops a game that the same agents, in the same seats, have played move for move before."""

    def __init__(self, entrants: Sequence[Entrant], meetings: Iterable[Meeting], rounds: int):
        self._identities, self._rounds = [entrant.identity for entrant in entrants], rounds
        self._uses = Counter(seats for meeting in meetings for seats in self._rotations(meeting))
        self._seen: set[bytes] = set()

    def _rotations(self, meeting: Meeting) -> list[tuple[str, ...]]:
        table = tuple(self._identities[index] for index in meeting.table)
        return [table[-first:] + table[:-first] for first in range(len(table))]

    def dropped_from(self, records: bytes, meeting: Meeting, span: range) -> bytes:
        """The records without the repeats. They come by deal, then rotation, then round."""
        rotations = self._rotations(meeting)
        if all(self._uses[seats] == 1 for seats in rotations):
            return records
        lines, fresh = iter(records.splitlines(keepends=True)), []
        for deal in span:
            for seats in rotations:
                rounds = [next(lines) for _ in range(self._rounds)]  # a match stays whole
                actions = [json.loads(line)["actions"] for line in rounds]
                game = hashlib.sha256(repr((deal, seats, actions)).encode()).digest()
                if game not in self._seen:
                    self._seen.add(game)
                    fresh += rounds
        return b"".join(fresh)
