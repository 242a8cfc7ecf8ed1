"""`Fault`: what a user's agent did wrong, and at which line of the user's own code."""

import functools
import inspect
import os
import re
import site
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["load", "raised", "exited", "illegal", "overran", "crashed"]
Place = tuple[str, int | None]

_DUMPED_FRAME = re.compile(r'File "(.+)", line (\d+)')
_LONGEST_CAUSE = 300


class Fault(NamedTuple):
    """One failure. Where no line is to blame, the place is that of the agent's definition."""

    kind: Kind
    cause: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return f"{self.cause} ({self.file}{line})" if self.file else self.cause

    def at(self, places: Iterable[Place]) -> "Fault":
        """With the first of these places that is in a user's code, unless it has one."""
        own = next((place for place in places if is_users(place[0])), None)
        if self.file or not own:
            return self
        file = Path(os.path.abspath(own[0]))
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        return self._replace(file=str(shown), line=own[1])


@functools.cache
def is_users(file: str) -> bool:
    """Whether a file belongs neither to Python, nor to an installed library, nor to us."""
    libraries = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    others = (Path(folder).resolve() for folder in [*libraries, str(Path(__file__).parents[1])])
    return not file.startswith("<") and not any(map(Path(file).resolve().is_relative_to, others))


def fault_from(error: BaseException, loading: bool = False) -> Fault:
    """The fault for an exception. Our own wrapping of a failure to load is taken off."""
    while loading and error.__cause__ and not Fault("load", "").at(_places(error)).file:
        error = error.__cause__
    if isinstance(error, SystemExit):
        status = "" if error.code is None else repr(error.code)
        fault = Fault("exited", f"It called sys.exit({status}).")
    else:
        words = error.msg if isinstance(error, SyntaxError) else _text_of(error)
        fault = Fault("raised", f"{type(error).__name__}: {words}".removesuffix(": "))
    kind = "load" if loading else fault.kind
    return Fault(kind, fault.cause[:_LONGEST_CAUSE]).at(_places(error))


def _text_of(error: BaseException) -> str:
    """Unlike `str`, this survives an exception that cannot describe itself."""
    return str(traceback.TracebackException(type(error), error, None, lookup_lines=False))


def _places(error: BaseException) -> list[Place]:
    """From the innermost call outward."""
    frames = traceback.walk_tb(error.__traceback__)
    places: list[Place] = [(frame.f_code.co_filename, line) for frame, line in frames]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    return places[::-1]


def dumped_places(dump: bytes) -> list[Place]:
    """The places in a stack that `faulthandler` wrote. It escapes what is not ASCII."""
    escaped = re.sub(rb"\\(?![xuU])", rb"\\\\", dump)
    frames = _DUMPED_FRAME.findall(escaped.decode("unicode_escape", "replace"))
    return [(file, int(line)) for file, line in frames]


def definition_of(agent: object) -> list[Place]:
    """Where the function that chooses an agent's moves begins, if Python knows."""
    holders = agent, getattr(agent, "agent", None)
    names = "function", "chooser", "act"
    found = (getattr(holder, name, None) for holder in holders for name in names)
    codes = (getattr(inspect.unwrap(f), "__code__", None) for f in found if callable(f))
    return [(code.co_filename, code.co_firstlineno) for code in codes if code]
