"""The agents of a tournament: loaded, named, and identified for whoever repeats it."""

import hashlib
import os
import sys
from collections.abc import Container, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sevens_env.bots.agent import Agent, agent_name
from sevens_env.bots.dial import split_dial
from sevens_env.bots.loading import AgentSpec, load_agent, pinned_name
from sevens_env.bots.python_names import names_python_object
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.rules import Rules
from sevens_env.support import user_path

MAX_ENTRANTS = 256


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
    identity: str
    """The same for an agent that is entered twice, under whatever names."""


def load_entrants(agents: AgentSpec, rules: Rules) -> list[Entrant]:
    """The entrants for one agent, a list of them, or ``{name: agent or list of seeds}``."""
    listed: list[tuple[str | None, str | None, AgentSpec]] = []
    if isinstance(agents, Mapping):
        for label, given in agents.items():
            if not (seeds := _as_list(given)):
                raise ValueError(f"The candidate {label!r} has an empty list of seeds.")
            names = [f"{label}[{n}]" for n in range(len(seeds))] if len(seeds) > 1 else [str(label)]
            shared = str(label) if len(seeds) > 1 else None
            listed += [(name, shared, seed) for name, seed in zip(names, seeds, strict=True)]
    else:
        listed = [(None, None, spec) for spec in _as_list(agents)]
    if len(listed) > MAX_ENTRANTS:
        raise ValueError(f"An arena takes at most {MAX_ENTRANTS} agents, not {len(listed):,}.")

    entrants: dict[str, Entrant] = {}
    for label, shared, spec in listed:
        agent = load_agent(spec, rules)
        text = os.fspath(spec).strip() if isinstance(spec, str | os.PathLike) else None
        name = unused_name(label or text or agent_name(agent), entrants)
        plain, chance = split_dial(text or "")
        file = _code_file(plain) if text else None
        digest = hashlib.sha256(file.read_bytes()).hexdigest() if file else None
        digest = getattr(agent, "sha256", digest)
        source = _source(text, agent)
        attribute = plain.rpartition(":")[2] if text and names_python_object(plain) else ""
        identity = f"{digest}{attribute}@{chance}" if digest else source or str(id(spec))
        entrants[name] = Entrant(name, shared or name, agent, source, file, digest, identity)
    return list(entrants.values())


def unused_name(wanted: str, taken: Container[str]) -> str:
    """The name or, for an agent that is entered again, the name with ``#2``, ``#3`` and so on."""
    names = (wanted if number == 1 else f"{wanted} #{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _as_list(agents: AgentSpec) -> list[AgentSpec]:
    several = isinstance(agents, Iterable) and not isinstance(agents, str | bytes | Agent)
    return list(agents) if several and not callable(agents) else [agents]


def _source(text: str | None, agent: Agent) -> str | None:
    name = agent.name if isinstance(agent, RuleBot) else text
    return name and pinned_name(name)


def _code_file(text: str) -> Path | None:
    """The SB3 model or the Python file behind a name. A bot file knows its own digest."""
    if text.lower().startswith("sb3:"):
        places = [text[4:], f"{text[4:]}.zip"]
    elif names_python_object(text):
        source = text.rpartition(":")[0]
        module_file = getattr(sys.modules.get(source), "__file__", None)
        places = [source if source.lower().endswith(".py") else module_file or ""]
    else:
        return None
    return next(filter(Path.is_file, map(user_path, places)), None)
