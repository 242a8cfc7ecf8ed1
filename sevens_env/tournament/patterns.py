"""Patterns such as ``runs/*/bot.onnx`` and ``students/*.py:bot``, which name many agents."""

import glob
import os

from sevens_env.bots.dial import split_dial
from sevens_env.bots.python_names import names_python_object


def _around_the_path(name: str) -> tuple[str, str, str]:
    """What comes before the path, the path, and what comes after it."""
    plain = split_dial(name)[0]
    path = plain.rpartition(":")[0] if names_python_object(plain) else plain
    before = name[:4] if name.lower().startswith("sb3:") else ""
    return before, path[len(before) :], name[len(path) :]


def names_a_file(name: str) -> bool:
    """Whether the file exists. Its own name may hold ``=`` or ``*``, and then means that file."""
    return os.path.isfile(os.path.expanduser(_around_the_path(name)[1]))


def matching(name: str) -> list[str]:
    """The agents that a pattern names, in order. Any other name stands for itself."""
    before, pattern, after = _around_the_path(name.strip())
    if glob.escape(pattern) == pattern or names_a_file(name.strip()):
        return [name]
    found = glob.glob(os.path.expanduser(pattern), recursive=True)
    if not (paths := sorted(path for path in found if os.path.basename(path) != "__init__.py")):
        raise FileNotFoundError(f"No file matches {pattern!r:.200}.")
    return [before + path + after for path in paths]
