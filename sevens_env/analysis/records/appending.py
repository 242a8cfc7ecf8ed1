"""Adding lines to a file of records, so that neither a kill nor a full disk spoils it."""

import codecs
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from sevens_env.analysis.records.format import MAX_LINE, is_torn
from sevens_env.support import printable

_MAX_LINE_BYTES = 4 * MAX_LINE


def check_appendable(path: Path) -> None:
    """Create the file if need be, and raise if it holds something other than records."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.seek(0)
        head = file.read(MAX_LINE).removeprefix(codecs.BOM_UTF8).lstrip()
    is_record = head.startswith(b"{") and b'"game"' in head.partition(b"\n")[0]
    if head and not (is_record or is_torn(head)):
        raise ValueError(f"{path} holds something other than game records: name another file.")


def append_lines(path: Path, lines: bytes) -> None:
    """Append whole lines. If the disk fills up, those that fit stay."""
    with path.open("a+b", buffering=0) as file, _alone_with(file):
        lines = _mend_last_line(file, path) + lines
        size, written = file.seek(0, os.SEEK_END), None
        try:
            # One system call, which a signal does not split.
            written = file.write(lines)
        finally:
            # An interrupt can land between the call and the assignment.
            done = file.tell() - size if written is None else written
            if done < len(lines) and (torn := done - lines.rfind(b"\n", 0, done) - 1):
                file.truncate(file.tell() - torn)
    if written != len(lines):
        raise OSError(f"No room for more records in {path}; none is cut short.")


def _mend_last_line(file: FileIO, path: Path) -> bytes:
    """Remove a record that a kill has torn, or else return the line end that the file lacks."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - 1))
    if file.read(1) in (b"", b"\n", b"\r"):
        return b""
    file.seek(max(0, size - _MAX_LINE_BYTES))
    last = file.readall().splitlines()[-1]
    if not is_torn(last):
        return b"\n"  # as some editors save a file
    file.truncate(size - len(last))
    message = f"{path} ended in a record that was cut short. That part of a line is removed."
    warnings.warn(printable(message), stacklevel=2)
    return b""


@contextmanager
def _alone_with(file: FileIO) -> Iterator[None]:
    """Keep other writers out, for a line that one is still writing looks torn."""
    if sys.platform == "win32":
        yield
    else:
        import fcntl

        with suppress(OSError):  # a network drive may have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            with suppress(OSError):  # closing is not enough if the process has forked meanwhile
                fcntl.flock(file, fcntl.LOCK_UN)
