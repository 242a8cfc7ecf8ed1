"""Reinforcement-learning environments for the Sevens family of card games."""

import importlib
from typing import TYPE_CHECKING, Any

from sevens_env.cards import PASS, action_name, card, card_name
from sevens_env.registration import register
from sevens_env.rules import GAMES, Rules

__version__ = "0.1.0"

# The other public names load on first use: Numba alone takes longer than `sevens --help` may.
_HOMES = {
    "Agent": "bots.agent",
    "AgentError": "bots.agent",
    "Engine": "engine.batch",
    "IllegalActionError": "engine.batch",
    "layout": "engine.layout",
    "load_agent": "bots.loading",
    "make_sb3_env": "envs.sb3",
    "ArmActions": "envs.wrappers",
    "View": "analysis.views",
    "action_values": "analysis.solver",
    "aec_env": "envs.multi_agent",
    "arena": "tournament.api",
    "bot": "bots.card_bots",
    "decode": "analysis.views",
    "export": "training.export",
    "hints": "analysis.hints",
    "parallel_env": "envs.multi_agent",
    "read_records": "analysis.records",
    "solve": "analysis.solver",
}

if TYPE_CHECKING:
    from sevens_env.bots.agent import Agent as Agent
    from sevens_env.bots.agent import AgentError as AgentError
    from sevens_env.bots.loading import load_agent as load_agent
    from sevens_env.engine.batch import Engine as Engine
    from sevens_env.engine.batch import IllegalActionError as IllegalActionError
    from sevens_env.engine.layout import layout as layout
    from sevens_env.envs.sb3 import make_sb3_env as make_sb3_env

__all__ = ["GAMES", "PASS", "Rules", "action_name", "card", "card_name"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*__all__, *_HOMES])


register()
