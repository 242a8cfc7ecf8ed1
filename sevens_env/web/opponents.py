"""An agent on offer: loading it for a table, and telling it from another of the same name."""

import functools
import hashlib
import os
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from sevens_env.bots.agent import Agent, wanted_layout
from sevens_env.bots.files import load_bot_file
from sevens_env.bots.isolated import IsolatedAgent
from sevens_env.bots.loading import load_agent, sb3_path
from sevens_env.bots.nursery import Nursery
from sevens_env.bots.python_names import names_python_object, python_object
from sevens_env.bots.sources import source_files
from sevens_env.rules import Rules
from sevens_env.support import printable, user_path
from sevens_env.web.options import table_in_words

_TABLES_KEPT = 16


class CannotPlayError(ValueError):
    """An opponent cannot play a table. `reason` is for the page, the message for a terminal."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class Loaded(NamedTuple):
    """An agent that is ready to play."""

    agent: Agent
    identity: str
    """What results are counted under: a built-in's name, or a digest of what was in the file."""


def digest(*parts: bytes) -> str:
    """A short name for some bytes."""
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


class Opponent:
    """A built-in agent. It runs in the server, and every table with the same rules shares it."""

    made_for: Rules | None = None
    for_the_match = False

    def __init__(self, spec: str, label: str, note: str, limit: str = "") -> None:
        self.spec, self.label, self.note, self._limit = spec, label, note, limit
        self.key = spec
        """What the page calls it, the same from one run to the next."""
        self.spellings = [spec]
        """The usual ways of naming it on the command line."""
        self._shared = functools.lru_cache(_TABLES_KEPT)(self._load)
        self._reported: set[str] = set()

    def at(self, strength: float) -> str:
        """What to call it with the dial at this strength."""
        return self.label if strength == 1 else f"{self.label} at {strength:.0%}"

    def borrow(self, rules: Rules) -> Loaded:
        """The agent for these rules, to hand to `give_back` after use."""
        try:
            return self._borrow(rules)
        except Exception as error:  # loading may run the user's own code
            message = f"{self.label} cannot play {table_in_words(rules)}: {error}"
            raise CannotPlayError(message, self._reason(message)) from error

    def give_back(self, loaded: Loaded) -> None:
        """Let another table have the agent."""

    def check_name(self) -> None:
        """Raise if the name is at fault, whatever the table."""

    def close(self) -> None:
        """End its processes, if it has any."""

    def _borrow(self, rules: Rules) -> Loaded:
        return self._shared(rules)

    def _load(self, rules: Rules) -> Loaded:
        return Loaded(load_agent(self.spec, rules), self.key)

    def _reason(self, message: str) -> str:
        if self._limit:
            return self._limit
        if message not in self._reported:
            self._reported.add(message)
            print(printable(message), file=sys.stderr)
        return "It cannot play this table. The server's terminal says why."


class OwnOpponent(Opponent):
    """One from the command line, whose `spec` is `prefix`, a file's path and `suffix`."""

    def __init__(self, path: str, prefix: str = "", suffix: str = "") -> None:
        spec = prefix + path + suffix
        super().__init__(spec, printable(spec), "From the command line.")
        self._file, self._suffix = user_path(path), suffix
        real = os.path.realpath(self._file)
        self.key = "own-" + digest(ascii(prefix + real + suffix).encode())
        near = os.path.relpath(real) if Path(real).is_relative_to(Path.cwd()) else real
        paths = dict.fromkeys([path, real, near, os.path.join(os.curdir, near)])
        self.spellings = [prefix + each + suffix for each in paths]

    def _load(self, rules: Rules) -> Loaded:
        agent = load_agent(self.spec, rules)
        return Loaded(agent, self._identity(agent))

    def _identity(self, agent: Agent) -> str:
        files = set(filter(Path.is_file, [self._file, Path(f"{self._file}.zip")]))
        if isinstance(agent, IsolatedAgent):
            files = source_files(next(iter(files), None), agent.traits.opened)
        contents = sorted(file.read_bytes() for file in files)
        name = self._suffix if contents else self.spec
        return "bot-" + digest(*contents, ascii(name).encode())


class BotFile(OwnOpponent):
    """An ``.onnx`` file, which says what it was made for."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        agent = load_bot_file(os.path.expanduser(path))
        self.made_for, self.for_the_match = (
            agent.rules,
            wanted_layout(agent, agent.rules).has_scores,
        )
        self._limit = f"It was made for {table_in_words(self.made_for)}."


class SB3Model(OwnOpponent):
    """``sb3:model.zip``."""

    def check_name(self) -> None:
        """Raise if there is no such file."""
        if not (self._file.is_file() or Path(f"{self._file}.zip").is_file()):
            load_agent(self.spec, "bieqi")


class PythonBot(OwnOpponent):
    """A user's code. Each game has a process of its own, which the next one can take over."""

    def __init__(self, spec: str, move_seconds: float) -> None:
        source, colon, attribute = spec.rpartition(":")
        super().__init__(source, suffix=colon + attribute)
        if not source.lower().endswith(".py"):
            self._file = Path(*source.split(".")).with_suffix(".py")
        self._move_seconds, self._nursery = move_seconds, Nursery()
        self._spare: Loaded | None = None
        self._lock = threading.Lock()

    def _borrow(self, rules: Rules) -> Loaded:
        with self._lock:
            spare, self._spare = self._spare, None
        if spare:
            if _process(spare).rules == rules and spare.identity == self._identity(spare.agent):
                return spare
            _process(spare).close()
        agent = IsolatedAgent(self.spec, rules, self._move_seconds, self._nursery)
        return Loaded(agent, self._identity(agent))

    def give_back(self, loaded: Loaded) -> None:
        """Keep this process for the next game, and end the one that was kept."""
        with self._lock:
            spare, self._spare = self._spare, loaded
        if spare:
            _process(spare).close()

    def check_name(self) -> None:
        """Raise if the code does not run, or has nothing of that name."""
        IsolatedAgent(_Import(self.spec), Rules("bieqi"), nursery=self._nursery).close()

    def close(self) -> None:
        """End its processes."""
        self._nursery.close()


class _Import(NamedTuple):
    """An agent whose loading runs a user's file, and builds nothing from it."""

    spec: str

    def for_rules(self, rules: Rules) -> Agent:
        python_object(self.spec)
        return load_agent("easy", rules)


def _process(loaded: Loaded) -> IsolatedAgent:
    assert isinstance(loaded.agent, IsolatedAgent)
    return loaded.agent


def named_opponent(name: str, move_seconds: float) -> Opponent:
    """The opponent for a name that is not on the menu already."""
    if (path := sb3_path(name)) is not None:
        return SB3Model(path, prefix="sb3:")
    if name.lower().endswith(".onnx"):
        return BotFile(name)
    if names_python_object(name):
        if os.name == "posix":
            return PythonBot(name, move_seconds)
        source, colon, attribute = name.rpartition(":")
        return OwnOpponent(source, suffix=colon + attribute)
    load_agent(name, "bieqi")  # which refuses a name that means nothing
    return Opponent(name.lower(), name.lower(), "From the command line.")
