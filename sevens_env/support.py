"""Plumbing that several layers need: optional dependencies, whole files, safe text."""

import codecs
import importlib.util
import os
import secrets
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


def user_path(path: str | os.PathLike[str]) -> Path:
    """A path with ``~`` read as a shell reads it. `Path.expanduser` raises at ``~draft.csv``."""
    return Path(os.path.expanduser(path))


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if the block succeeds.

    It has the same suffix, for libraries that choose a format by it.
    """
    check_replaceable(path)
    final = Path(os.path.realpath(path))  # a link stays a link
    partial = final.with_name(f".partial-{secrets.token_hex(4)}{Path(path).suffix}")
    try:
        if not final.parent.exists():
            final.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(final)
    except OSError as error:
        if error.errno is None:
            raise
        # The temporary name would mean nothing to the user, and a full disk gives none.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink()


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
