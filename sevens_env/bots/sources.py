"""The user's files that make up an agent: those that it read to load, and those it may import."""

import ast
import functools
import importlib.util
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from sevens_env.bots.faults import is_users

_opened: ContextVar[set[str] | None] = ContextVar("opened", default=None)


@contextmanager
def noting_reads() -> Iterator[set[str]]:
    """The set gains each file that Python opens for reading in the block."""
    _listen()
    opened: set[str] = set()
    token = _opened.set(opened)
    try:
        yield opened
    finally:
        _opened.reset(token)


@functools.cache
def _listen() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and (opened := _opened.get()) is not None:
        path, _, flags = arguments
        if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
            opened.add(os.path.abspath(os.fsdecode(path)))


def source_files(main: Path | None, opened: Iterable[str]) -> set[Path]:
    """An agent's own file, what it `opened` in its folder or this one, and all that they import."""
    homes = [*([main.resolve().parent] if main else []), Path.cwd()]
    found = {main.resolve()} if main else set()
    for name in opened:
        with suppress(ValueError):
            name = importlib.util.source_from_cache(name) if name.endswith(".pyc") else name
        file = Path(name).resolve()
        inside = [file.relative_to(home).parts for home in homes if file.is_relative_to(home)]
        # Libraries keep their caches and settings in such folders.
        is_data = inside and not any(part.startswith((".", "__pycache__")) for part in inside[0])
        if (is_data or file.suffix == ".py") and file.is_file() and is_users(str(file)):
            found.add(file)

    waiting = [file for file in found if file.suffix.lower() == ".py"]
    folders = [*map(str, {*homes, *(file.parent for file in waiting)}), *sys.path]
    folders = [folder for folder in folders if is_users(os.path.join(folder, "any.py"))]
    while waiting:
        new = {file.resolve() for file in _imported_by(waiting.pop(), folders)} - found
        found |= new
        waiting += [file for file in new if file.suffix == ".py"]
    return found


def _imported_by(file: Path, folders: list[str]) -> Iterator[Path]:
    """Inside functions too. Where a name could mean several files, all of them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        names, places = [], folders
        match node:
            case ast.Import(aliases):
                names = [alias.name for alias in aliases]
            case ast.ImportFrom(module, aliases, level):
                names = [f"{module or ''}.{alias.name}".lstrip(".") for alias in aliases]
                places = (
                    [str(above) for above in file.parents[level - 1 : level]] if level else places
                )
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                is_import = ast.unparse(function).endswith(("import_module", "__import__"))
                names = [name] if is_import else []
        for name in names:
            if name.partition(".")[0] not in {*sys.stdlib_module_names, "sevens_env"} - {""}:
                yield from (found for place in places for found in module_files(name, [place]))


def module_files(name: str, folders: list[str]) -> Iterator[Path]:
    """The files that ``import name`` would run, found without running any."""
    for part in name.split("."):
        if not (part and folders and (spec := PathFinder.find_spec(part, folders))):
            return
        if spec.origin:
            yield Path(spec.origin)
        folders = list(spec.submodule_search_locations or ())
