"""Plumbing that several layers need: optional dependencies, whole files, safe text."""

import codecs
import gc
import importlib.util
import itertools
import os
import secrets
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STAND_INS = "sevens_stand_ins"
"""``errors=`` for a terminal that is not UTF-8: suits become letters, and a table stays aligned."""
_IN_ASCII = str.maketrans("♠♥♦♣╭╮╰╯│─━╸╺·▒▶−–…", "SHDC++++|----.#>--~")


def require_extra(extra: str, *modules: str) -> None:
    """Raise, with the install command, unless these modules of an extra are installed."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise ModuleNotFoundError(
                f"This needs {module}, which comes with the {extra!r} extra."
                f' In the sevens-env checkout, run: pip install ".[{extra}]"',
                name=module,
            )


@contextmanager
def exit_is_an_error(who: str) -> Iterator[None]:
    """Around a user's code, whose ``sys.exit()`` would end the program as if all had gone well."""
    try:
        yield
    except SystemExit as error:
        raise ValueError(f"{who} {describe_exit(error)}") from error


def describe_exit(error: SystemExit) -> str:
    """What a user's code did, and where."""
    frames = traceback.extract_tb(error.__traceback__)
    # The built-in `exit` raises from a frozen module.
    place = next(frame for frame in reversed(frames) if not frame.filename.startswith("<frozen"))
    status = "" if error.code is None else f"{error.code!r:.200}"
    return f"called sys.exit({status}) in {place.filename}, line {place.lineno}."


def user_path(path: str | os.PathLike[str]) -> Path:
    """A path with ``~`` read as a shell reads it. `Path.expanduser` raises at ``~draft.csv``."""
    return Path(os.path.expanduser(path))


def unused_folder(name: str) -> Path:
    """The first of ``runs/NAME``, ``runs/NAME-2``, … that does not exist yet."""
    folders = (Path("runs", name if n == 1 else f"{name}-{n}") for n in itertools.count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if the block succeeds.

    It has the same suffix, for libraries that choose a format by it. A file that is replaced keeps
    its permissions and, where we may give them, its owner and group.
    """
    check_replaceable(path)
    final = Path(os.path.realpath(path))  # a link stays a link
    partial = final.with_name(f".partial-{secrets.token_hex(4)}{Path(path).suffix}")
    try:
        if not final.parent.exists():
            final.parent.mkdir(parents=True, exist_ok=True)
        if before := final.stat() if final.exists() else None:
            partial.touch(0o600)  # what is private is so while it is written, too
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if before:
            _hand_over(partial, before)
        partial.replace(final)
    except OSError as error:
        if error.errno is None:
            raise
        # The temporary name would mean nothing to the user, and a full disk gives none.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _hand_over(path: Path, like: os.stat_result) -> None:
    if sys.platform != "win32":
        # Apart, since anyone may choose among their groups, but only root may give a file away.
        for owner, group in (-1, like.st_gid), (like.st_uid, -1):
            with suppress(OSError):
                os.chown(path, owner, group)
    with suppress(PermissionError):  # a disk such as FAT has no modes to set
        path.chmod(like.st_mode & 0o777)


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """Raise if something has this name that a new file must not take the place of."""
    if os.path.isdir(path):
        raise IsADirectoryError(f"{path} is a folder: give the name of a file.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(f"{path} is a device or a pipe: give the name of a file.")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise PermissionError(f"{path} is read-only: give another name.")


def printable(text: str, keep_lines: bool = False) -> str:
    """The text with its control characters escaped, so that a terminal shows it as text."""
    kept = "\n" if keep_lines else ""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def ordinal(place: int) -> str:
    """A place at the table, as in "1st"."""
    return {1: "1st", 2: "2nd", 3: "3rd"}.get(place, f"{place}th")


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    plain = error.object[error.start : error.end].translate(_IN_ASCII)
    return plain.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error(STAND_INS, _stand_ins)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many lists with no cycle, which the collector would search again and again."""
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
