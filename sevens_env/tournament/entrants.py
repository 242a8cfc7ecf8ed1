"""The agents of a tournament: listed, named, and identified for whoever repeats it."""

import hashlib
import os
import sys
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sevens_env.bots.agent import Agent, agent_name
from sevens_env.bots.dial import Dial, split_dial
from sevens_env.bots.files import FileAgent
from sevens_env.bots.loading import AgentSpec, pinned_name
from sevens_env.bots.perfect import PerfectAgent
from sevens_env.bots.python_names import names_python_object
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.bots.sources import module_files
from sevens_env.play.search import SearchAgent
from sevens_env.support import user_path
from sevens_env.tournament.patterns import matching

MAX_ENTRANTS = 256


class Listing(NamedTuple):
    """One agent as it was given."""

    spec: AgentSpec
    label: str | None = None
    candidate: str | None = None

    @property
    def text(self) -> str | None:
        """Its name or its path, unless it is a Python object."""
        return os.fspath(self.spec).strip() if isinstance(self.spec, str | os.PathLike) else None


class Entrant(NamedTuple):
    """One agent."""

    name: str
    candidate: str
    """Its own name, or the one that it shares with the other seeds of its recipe."""
    agent: Agent
    source: str | None
    """How to name it again: a built-in with its version, or a file as it was given."""
    file: Path | None
    sha256: str | None
    identity: object
    """The same for an agent that is entered twice, under whatever names."""


def listings(agents: AgentSpec) -> list[Listing]:
    """The agents in one, in a list of them, or in ``{name: agent or list of seeds}``."""
    listed: list[Listing] = []
    if isinstance(agents, Mapping):
        for label, given in agents.items():
            if not (seeds := _as_list(given)):
                raise ValueError(f"The candidate {label!r} has an empty list of seeds.")
            names = [f"{label}[{n}]" for n in range(len(seeds))] if len(seeds) > 1 else [str(label)]
            shared = str(label) if len(seeds) > 1 else None
            listed += [Listing(seed, name, shared) for name, seed in zip(names, seeds, strict=True)]
    else:
        listed = list(map(Listing, _as_list(agents)))
    if len(listed) > MAX_ENTRANTS:
        raise ValueError(f"An arena takes at most {MAX_ENTRANTS} agents, not {len(listed):,}.")
    return listed


def entered(listed: Sequence[Listing], agents: Sequence[Agent]) -> list[Entrant]:
    """The entrants for these listings, which loaded as these agents."""
    entrants: dict[str, Entrant] = {}
    for listing, agent in zip(listed, agents, strict=True):
        text = listing.text
        name = unused_name(listing.label or text or agent_name(agent), entrants)
        plain, chance = split_dial(text or "")
        file, source = code_file(plain), agent.name if isinstance(agent, RuleBot) else text
        source = source and pinned_name(source)
        digest = hashlib.sha256(file.read_bytes()).hexdigest() if file else None
        digest = getattr(agent, "sha256", digest)
        identity: object = (digest, chance) if digest else source or id(listing.spec)
        if file and names_python_object(plain):
            identity = file.resolve(), plain.rpartition(":")[2], chance
        candidate = listing.candidate or name
        entrants[name] = Entrant(name, candidate, agent, source, file, digest, identity)
    return list(entrants.values())


def unused_name(wanted: str, taken: Container[str]) -> str:
    """The name or, for an agent that is entered again, the name with ``#2``, ``#3`` and so on."""
    names = (wanted if number == 1 else f"{wanted} #{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def is_ours(agent: object) -> bool:
    """Whether it runs no code but ours. Only then may two threads call it at once."""
    if type(agent) is SearchAgent:
        return is_ours(agent.guide)
    if type(agent) is Dial:
        return is_ours(agent.agent)
    return type(agent) in (RuleBot, PerfectAgent, FileAgent)


def _as_list(agents: AgentSpec) -> list[AgentSpec]:
    several = isinstance(agents, Iterable) and not isinstance(agents, str | bytes | Agent)
    given = list(agents) if several and not callable(agents) else [agents]
    return [one for it in given for one in (matching(it) if isinstance(it, str) else [it])]


def code_file(name: str) -> Path | None:
    """The SB3 model or the Python file behind a name. A bot file knows its own digest."""
    places: list[str | Path] = []
    source = name.rpartition(":")[0]
    if name.lower().startswith("sb3:"):
        places = [name[4:].strip(), f"{name[4:].strip()}.zip"]
    elif names_python_object(name) and source.lower().endswith(".py"):
        places = [source]
    elif names_python_object(name):
        imported = getattr(sys.modules.get(source), "__file__", None)
        places = [imported or "", *list(module_files(source, [*sys.path, os.getcwd()]))[::-1]]
    return next(filter(Path.is_file, map(user_path, places)), None)
