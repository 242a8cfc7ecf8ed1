"""Plumbing that several layers need: optional dependencies, whole files, safe text."""

import importlib.util
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if the block succeeds.

    It has the same suffix, for libraries that choose a format by it.
    """
    final = Path(path)
    if final.is_dir():
        raise IsADirectoryError(f"{final} is a folder: give the name of a file.")
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial-{secrets.token_hex(4)}{final.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def printable(text: str, keep_lines: bool = False) -> str:
    """The text with its control characters escaped, so that a terminal shows it as text."""
    kept = "\n" if keep_lines else ""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)
