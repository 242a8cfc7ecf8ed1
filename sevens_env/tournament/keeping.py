"""`Keep`: a folder of finished jobs, each under the digest of all that its outcome depends on."""

import gzip
import hashlib
import io
import json
import os
import pickle
import sys
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from sevens_env import __version__
from sevens_env.analysis.mistakes import Mistake
from sevens_env.analysis.solver import Duel
from sevens_env.bots.faults import Fault
from sevens_env.bots.sources import source_files
from sevens_env.engine.observation.schema import OBSERVATION_VERSION
from sevens_env.support import atomic_path, user_path
from sevens_env.tournament.contestants import Conduct
from sevens_env.tournament.duplicate import DEALS_VERSION
from sevens_env.tournament.entrants import Entrant, Listing
from sevens_env.tournament.files import check_writable
from sevens_env.tournament.meetings import Job, Outcome, Referee, Tally

FORMAT_VERSION = 1
_DAMAGE = OSError, EOFError, zlib.error, ValueError, KeyError, TypeError


def checked_folder(folder: str | os.PathLike[str]) -> Path:
    """Refuse now, and not after the first games, a folder in which nothing can be kept."""
    path = user_path(folder).absolute()
    if path.exists() and not path.is_dir():
        raise NotADirectoryError(f"{folder} is a file, and finished games are kept in a folder.")
    check_writable(path / "finished games")
    return path


def fingerprint(listing: Listing, entrant: Entrant, opened: Iterable[str]) -> str:
    """Changes whenever the entrant's code does. It `opened` these files while it loaded."""
    pickled, modules = (b"", set()) if entrant.source else _pickled(listing.spec)
    files = source_files(entrant.file, [*opened, *modules])
    contents = sorted((file.name, _digest(file.read_bytes())) for file in files)
    # One that did not load may do so once a library is installed.
    fault = str(getattr(entrant.agent, "fault", None))
    return _digest(json.dumps([entrant.source, entrant.sha256, contents, fault]).encode() + pickled)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _pickled(agent: object) -> tuple[bytes, set[str]]:
    """A Python object's pickle, and the files of the modules that this only names."""
    files = set()

    class Noting(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: object) -> None:
            if isinstance(part, ModuleType | FunctionType | type):
                module = sys.modules.get(getattr(part, "__module__", part.__name__))
                if module and module.__name__ != "__main__":
                    files.add(getattr(module, "__file__", None) or "")

    try:
        Noting(written := io.BytesIO()).dump(agent)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"keep tells whether {agent!r:.60} has changed by its pickle, but: {error}."
            " Name it as 'file.py:name'."
        ) from None
    return written.getvalue(), files


class Keep:
    """Plays a job unless the folder has it. A damaged file counts as missing."""

    def __init__(
        self,
        folder: Path,
        referee: Referee,
        fingerprints: Sequence[str],
        move_seconds: float | None,
    ) -> None:
        self._folder, self._referee, self._fingerprints = folder, referee, fingerprints
        versions = FORMAT_VERSION, __version__, DEALS_VERSION, OBSERVATION_VERSION
        game = referee.rules.game, referee.rules.changed_options, referee.rounds
        self._shared = versions, game, referee.seed, move_seconds

    def __call__(self, job: Job) -> Outcome:
        return self.load(job) or self.store(job, self._referee(job))

    def path(self, job: Job) -> Path:
        """Names are no part of it, nor is who else takes part."""
        table, span = job.meeting.table, job.span
        seated = [(self._fingerprints[index], table.index(index)) for index in table]
        counts = [(c.overruns, c.crashes, c.dismissals, c.good_moves > 0) for c in job.earlier]
        facts = self._shared, seated, job.meeting.scored, span.start, span.stop, counts
        digest = _digest(json.dumps(facts, sort_keys=True).encode())
        return self._folder / digest[:2] / f"{digest[2:32]}.json.gz"

    def _names(self, job: Job) -> list[str] | None:
        """Those in the job's records, if it has any."""
        entrants = self._referee.entrants
        return [entrants[i].name for i in job.meeting.table] if self._referee.record else None

    def load(self, job: Job) -> Outcome | None:
        """The job's outcome, if it is kept with all that is wanted of it."""
        try:
            kept = json.loads(gzip.decompress(self.path(job).read_bytes()))
            return _outcome(kept) if self._names(job) in (None, kept["names"]) else None
        except _DAMAGE:
            return None

    def store(self, job: Job, outcome: Outcome) -> Outcome:
        """Write the outcome, whole or not at all, and return it."""
        kept = {
            "format_version": FORMAT_VERSION,
            "names": self._names(job),
            "samples": outcome.samples,
            "firsts": outcome.firsts,
            "tallies": [vars(t) | {"worst": list(map(astuple, t.worst))} for t in outcome.tallies],
            "conducts": list(map(vars, outcome.conducts)),
            "records": [lines.decode() for lines in outcome.records],
        }
        text = json.dumps(kept, default=lambda array: array.tolist())
        with atomic_path(self.path(job)) as partial:
            partial.write_bytes(gzip.compress(text.encode(), 1))
        return outcome


def _outcome(kept: dict[str, Any]) -> Outcome:
    tallies = [Tally(**fields) for fields in kept["tallies"]]
    for tally, fields in zip(tallies, kept["tallies"], strict=True):
        tally.places = np.array(fields["places"], np.int64)
        tally.worst = [Mistake(Duel(*duel), *facts) for duel, *facts in fields["worst"]]
    conducts = [
        Conduct(**c | {"first": c["first"] and Fault(*c["first"])}) for c in kept["conducts"]
    ]
    samples, firsts = np.array(kept["samples"], np.float64), np.array(kept["firsts"], np.uint16)
    return Outcome(
        samples, firsts, tallies, conducts, [lines.encode() for lines in kept["records"]]
    )
