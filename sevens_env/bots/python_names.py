"""The objects that ``file.py:name`` and ``module:name`` stand for."""

import importlib
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sevens_env.support import user_path


def names_python_object(name: str) -> bool:
    """Whether the name has one of the two forms."""
    source, _, attribute = name.rpartition(":")
    is_module = all(part.isidentifier() for part in source.split("."))
    return attribute.isidentifier() and (is_module or source.lower().endswith(".py"))


def python_object(name: str) -> object:
    """Run the file or import the module, and take the object from it."""
    source, _, attribute = name.rpartition(":")
    if source.lower().endswith(".py"):
        path = user_path(source)
        if not os.path.isfile(path):
            raise FileNotFoundError(
                f"There is no file {source!r:.200} to take {attribute:.80} from."
            )
        with _running(source, path.parent):
            names = runpy.run_path(str(path), run_name="sevens_agent_file")
    else:
        with _running(source, Path()):
            names = vars(importlib.import_module(source))
    if attribute not in names:
        public = ", ".join(name for name in names if not name.startswith("_")) or "nothing"
        raise ValueError(f"{source} has no {attribute!r:.80}. It has: {public:.300}.")
    return names[attribute]


@contextmanager
def _running(source: str, folder: Path) -> Iterator[None]:
    """Let a user's code import from its folder, and turn its failure into one message."""
    # Last, so that a file such as random.py there hides no library.
    entry, loaded = str(folder.resolve()), set(sys.modules)
    importable = entry in (str(Path(known).resolve()) for known in sys.path)
    sys.path.append(entry)
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.name == "<module>"]
        place = f" at line {lines[0]}" if lines else ""
        raise ValueError(
            f"Loading {source!r:.200} failed{place}. {type(error).__name__}: {error!s:.300}"
        ) from error
    finally:
        if entry in sys.path:
            del sys.path[-1 - sys.path[::-1].index(entry)]
        if not importable:
            _forget_siblings(Path(entry), set(sys.modules) - loaded)


def _forget_siblings(folder: Path, new_modules: set[str]) -> None:
    """Unregister what came from the folder, so that v2/bot.py does not get v1's policy.py."""
    siblings = {name for name in new_modules if folder_of(name, sys.modules[name]) == folder}
    for name in new_modules:
        if name.partition(".")[0] in siblings:
            del sys.modules[name]


def folder_of(name: str, module: object) -> Path | None:
    """The folder from which a top-level module or package was imported under this name."""
    attributes = getattr(module, "__dict__", {})
    if "." in name or attributes.get("__name__") != name:
        return None
    home = next(iter(attributes.get("__path__", ())), attributes.get("__file__"))
    return Path(home).resolve().parent if home else None
