"""The objects that ``file.py:name`` and ``module:name`` stand for."""

import importlib
import os
import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sevens_env.bots.own_modules import OwnModules, is_importable
from sevens_env.support import user_path


def names_python_object(name: str) -> bool:
    """Whether the name has one of the two forms."""
    source, _, attribute = name.rpartition(":")
    is_module = all(part.isidentifier() for part in source.split("."))
    return attribute.isidentifier() and (is_module or source.lower().endswith(".py"))


def python_object(name: str) -> tuple[object, OwnModules]:
    """Run the file or import the module, and take the object from it.

    Use the object inside its `OwnModules`.
    """
    source, _, attribute = name.rpartition(":")
    if source.lower().endswith(".py"):
        path = user_path(source)
        if not os.path.isfile(path):
            raise FileNotFoundError(
                f"There is no file {source!r:.200} to take {attribute:.80} from."
            )
        modules = OwnModules(path.parent)
        with _failure_named(source), modules.loading():
            names = runpy.run_path(os.path.abspath(path), run_name="sevens_agent_file")
    else:
        modules = OwnModules(None if is_importable(source.partition(".")[0]) else Path())
        with _failure_named(source), modules.loading():
            names = vars(importlib.import_module(source))
    if attribute not in names:
        public = ", ".join(name for name in names if not name.startswith("_")) or "nothing"
        raise ValueError(f"{source} has no {attribute!r:.80}. It has: {public:.300}.")
    return names[attribute], modules


@contextmanager
def _failure_named(source: str) -> Iterator[None]:
    """Turn the failure of a user's code into one message."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.name == "<module>"]
        place = f" at line {lines[0]}" if lines else ""
        raise ValueError(
            f"Loading {source!r:.200} failed{place}. {type(error).__name__}: {error!s:.300}"
        ) from error
