"""`load_agent`: every way of naming an agent."""

import inspect
import os
import pkgutil
import sys
from typing import Any, TypeAlias, cast

from sevens_env.bots.agent import Agent, FunctionAgent, agent_name
from sevens_env.bots.dial import Dial, split_dial
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.own_modules import AgentWithModules
from sevens_env.bots.python_names import names_python_object, python_object
from sevens_env.bots.rule_bots import RULE_BOTS, RuleBot
from sevens_env.rules import Rules, round_rules
from sevens_env.support import exit_is_an_error

AgentSpec: TypeAlias = Any
"""Anything that `load_agent` takes."""

BUILT_INS = (*RULE_BOTS, "perfect", "trained", "search")
# Named by entry point, as the environments are, so that a layer above this one can offer an agent.
_CLASSES = {
    "perfect": "sevens_env.bots.perfect:PerfectAgent",
    "search": "sevens_env.play.search:SearchAgent",
}
_NEWEST = {"trained": 1, "search": 1}  # the others are at version 0
_FROM_OPEN_SPIEL = "sevens_env.envs.open_spiel_agents:open_spiel_agent"
_WAYS = (
    f"An agent is one of {', '.join(BUILT_INS)} (with -v0 or the like to pin a version); a"
    " path ending in .onnx; 'file.py:name' or 'module:name'; 'sb3:model.zip'; or, from Python, an"
    " Agent, an SB3 model or a function (observation, mask) -> action. Any name may end in a"
    " chance from 0 to 1, as in trained@0.7, to make easy's move the rest of the time."
)


@exit_is_an_error("While it was being loaded, an agent")
def load_agent(agent: AgentSpec, rules: Rules | str, *, sample: bool = False) -> Agent:
    """The `Agent` that plays these rules, from its name, its file or a Python object.

    A network plays the legal action with the best score, or with `sample` draws from the softmax of
    the legal scores. Its move is legal even if the scores are not finite. A bot file gives a
    `FileAgent`.

    In ``module:name``, the module may lie in the working folder. In ``file.py:name``, the file can
    import the modules in its own folder, at its top or inside a function. Each folder keeps its
    own: ``bot.py`` and ``old/bot.py`` can both ``import policy``. The names of Python's modules and
    of installed packages always mean those.

    With a dial, as in ``trained@0.7``, an agent with memory is still asked at every turn. It is not
    told when its move was replaced.
    """
    rules = round_rules(rules)
    if isinstance(agent, str | os.PathLike):
        name, chance = split_dial(os.fspath(agent).strip())
        named = _named(name, rules, sample)
        return named if chance is None else Dial(named, chance, rules)
    return _from_object(agent, rules, sample)


def pinned_name(name: str) -> str:
    """The name that will mean this agent in later releases too: a built-in gains its version."""
    plain, chance = split_dial(name)
    if not (built_in := _built_in_version(plain)):
        return name
    return "{}-v{}".format(*built_in) + ("" if chance is None else f"@{chance}")


def _built_in_version(name: str) -> tuple[str, int] | None:
    """The built-in agent of this name, and its version: the newest, unless the name pins one."""
    plain, pinned, version = name.lower().partition("-v")
    newest = _NEWEST.get(plain, 0)
    if plain not in BUILT_INS or (pinned and version not in map(str, range(newest + 1))):
        return None
    return plain, int(version) if pinned else newest


def is_sb3_model(agent: object) -> bool:
    """Whether this is one, without the seconds that importing SB3 takes."""
    sb3 = sys.modules.get("stable_baselines3.common.base_class")
    return sb3 is not None and isinstance(agent, sb3.BaseAlgorithm)


def _from_object(agent: Any, rules: Rules, sample: bool) -> Agent:
    if inspect.isclass(agent):
        agent = _built(agent, rules)
    if is_sb3_model(agent):
        from sevens_env.bots.sb3 import SB3Agent

        return SB3Agent(agent, rules, sample=sample)
    if callable(getattr(agent, "act", None)):
        made_for = getattr(agent, "rules", None)
        if isinstance(made_for, Rules) and made_for != rules:
            raise ValueError(f"{agent_name(agent)} was made for {made_for}, not for {rules}.")
        return cast(Agent, agent)
    spiel = sys.modules.get("pyspiel")
    if spiel and (isinstance(agent, spiel.Bot) or hasattr(agent, "action_probabilities")):
        return cast(Agent, pkgutil.resolve_name(_FROM_OPEN_SPIEL)(agent, rules))
    if hasattr(agent, "for_rules"):
        return cast(Agent, agent.for_rules(rules))
    if (torch := sys.modules.get("torch")) and isinstance(agent, torch.nn.Module):
        raise TypeError(
            f"{type(agent).__name__} is a torch network, not an agent. Make it a bot file with"
            " sevens_env.export(network, rules, 'bot.onnx'), and name that."
        )
    if callable(agent):
        return FunctionAgent(agent)
    raise TypeError(f"{agent!r:.60} is not an agent. {_WAYS}")


def _built(kind: type, rules: Rules) -> object:
    try:
        return kind(rules)
    except Exception as error:
        raise ValueError(
            f"A class named as an agent is built as {kind.__name__}(rules), and that raised"
            f" {type(error).__name__}: {error}"
        ) from error


def _named(name: str, rules: Rules, sample: bool) -> Agent:
    lowered = name.lower()
    if built_in := _built_in_version(name):
        return _built_in(*built_in, rules, sample)
    if (path := sb3_path(name)) is not None:
        from sevens_env.bots.sb3 import load_sb3

        return load_sb3(path, rules, sample=sample)
    if lowered.endswith(".onnx"):
        from sevens_env.bots.files import load_bot_file

        return load_bot_file(os.path.expanduser(name), rules, sample=sample)
    if names_python_object(name):
        return _from_python(name, rules, sample)
    if os.path.isfile(bot := os.path.join(os.path.expanduser(name), "bot.onnx")) and name:
        raise ValueError(f"{name!r:.200} is a run's folder. Name its bot: {bot!r:.200}.")
    raise ValueError(f"Unknown agent {name!r:.80}. {_WAYS}")


def _from_python(name: str, rules: Rules, sample: bool) -> Agent:
    found, modules = python_object(name)
    with modules:
        agent = _from_object(found, rules, sample)
    imports_nothing = isinstance(agent, RuleBot | NetworkAgent)
    return AgentWithModules(agent, modules) if modules.names and not imports_nothing else agent


def _built_in(name: str, version: int, rules: Rules, sample: bool) -> Agent:
    from sevens_env.bots.shipped import load_trained, shipped_path

    if name == "trained":
        return load_trained(rules, version, sample=sample)
    if name not in _CLASSES:
        return RuleBot(name, rules)
    options = {}
    if (name, version) == ("search", 0):
        options["guide"] = "trained-v0" if shipped_path(rules, 0) else "hard"
    return cast(Agent, pkgutil.resolve_name(_CLASSES[name])(rules, **options))


def sb3_path(name: str) -> str | None:
    """The path in ``sb3:model.zip``, or ``None`` for another kind of name."""
    if name.lower().startswith("sb3:"):
        return os.path.expanduser(name[4:].strip())
    if name.lower().endswith(".zip"):
        raise ValueError(
            f"Loading an SB3 model runs any code inside it. If you trust {name!r:.200}, name it as"
            f" {'sb3:' + name!r:.200}."
        )
    return None
