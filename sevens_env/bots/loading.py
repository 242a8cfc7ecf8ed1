"""`load_agent`: every way of naming an agent."""

import importlib
import inspect
import os
import runpy
import sys
from pathlib import Path
from typing import Any, TypeAlias, cast

from sevens_env.bots.agent import Agent, FunctionAgent, agent_name
from sevens_env.bots.rule_bots import RULE_BOTS, RuleBot
from sevens_env.rules import Rules, as_rules

AgentSpec: TypeAlias = Any
"""Anything that `load_agent` takes."""

BUILT_INS = (*RULE_BOTS, "perfect", "trained", "search")
BUILT_IN_VERSION = "-v0"
_WAYS = (
    f"An agent is one of {', '.join(BUILT_INS)}; a path ending in .onnx; 'file.py:name' or"
    " 'module:name'; 'sb3:model.zip'; or, from Python, an Agent, an SB3 model or a function"
    " (observation, mask) -> action."
)


def load_agent(agent: AgentSpec, rules: Rules | str, *, sample: bool = False) -> Agent:
    """The `Agent` that plays these rules, from its name, its file or a Python object.

    A network plays its best legal action, or with `sample` draws from its policy.
    """
    rules = as_rules(rules)
    if isinstance(agent, str | os.PathLike):
        return _named(os.fspath(agent).strip(), rules, sample)
    if inspect.isclass(agent):
        agent = cast(Any, agent)(rules)
    # An SB3 model can only exist once SB3 is imported, and importing it takes seconds.
    sb3 = sys.modules.get("stable_baselines3.common.base_class")
    if sb3 and isinstance(agent, sb3.BaseAlgorithm):
        from sevens_env.bots.sb3 import SB3Agent

        return SB3Agent(agent, rules, sample=sample)
    if callable(getattr(agent, "act", None)):
        made_for = getattr(agent, "rules", None)
        if isinstance(made_for, Rules) and made_for != rules:
            raise ValueError(f"{agent_name(agent)} was made for {made_for}, not for {rules}.")
        return cast(Agent, agent)
    if hasattr(agent, "for_rules"):
        return cast(Agent, agent.for_rules(rules))
    if callable(agent):
        return FunctionAgent(agent)
    raise TypeError(f"{agent!r:.60} is not an agent. {_WAYS}")


def _named(name: str, rules: Rules, sample: bool) -> Agent:
    lowered = name.lower()
    if (built_in := lowered.removesuffix(BUILT_IN_VERSION)) in BUILT_INS:
        return _built_in(built_in, rules, sample)
    if lowered.startswith("sb3:"):
        from sevens_env.bots.sb3 import load_sb3

        return load_sb3(os.path.expanduser(name[4:]), rules, sample=sample)
    if lowered.endswith(".onnx"):
        from sevens_env.bots.files import load_bot_file

        return load_bot_file(os.path.expanduser(name), rules, sample=sample)
    if lowered.endswith(".zip"):
        raise ValueError(
            f"Loading an SB3 model runs any code inside it. If you trust {name!r}, name it as"
            f" {'sb3:' + name!r}."
        )
    source, _, attribute = name.rpartition(":")
    if source and attribute.isidentifier():
        return load_agent(_python_object(source, attribute), rules, sample=sample)
    raise ValueError(f"Unknown agent {name!r:.80}. {_WAYS}")


def _built_in(name: str, rules: Rules, sample: bool) -> Agent:
    if name == "trained":
        from sevens_env.bots.shipped import load_trained

        return load_trained(rules, sample=sample)
    if name == "perfect":
        from sevens_env.bots.perfect import PerfectAgent

        return PerfectAgent(rules)
    if name == "search":
        from sevens_env.bots.search import SearchAgent

        return SearchAgent(rules)
    return RuleBot(name, rules)


def _python_object(source: str, attribute: str) -> object:
    if source.lower().endswith(".py"):
        path = Path(os.path.expanduser(source))
        if not os.path.isfile(path):
            raise FileNotFoundError(f"There is no file {source!r} to take an agent from.")
        names = runpy.run_path(str(path), run_name=f"sevens_agent_{path.stem}")
    elif all(part.isidentifier() for part in source.split(".")):
        try:
            names = vars(importlib.import_module(source))
        except ModuleNotFoundError as error:
            raise ValueError(f"Cannot import {source!r} to take an agent from: {error}.") from None
    else:
        raise ValueError(f"{source!r:.80} is neither a .py file nor a module. {_WAYS}")
    if attribute not in names:
        public = ", ".join(name for name in names if not name.startswith("_"))
        raise ValueError(f"{source} has no {attribute!r}. It has: {public:.300}.")
    return names[attribute]
