"""Reinforcement-learning environments for the Sevens family of card games."""

import importlib.util
from typing import TYPE_CHECKING, Any

from sevens_env.actions import action_name
from sevens_env.cards import PASS, card, card_name
from sevens_env.registration import register
from sevens_env.rules import GAMES, Rules

__version__ = "0.2.0"

# The other public names load on first use: Numba alone takes longer than `sevens --help` may.
_HOMES = {
    "Agent": "bots.agent",
    "AgentError": "bots.agent",
    "ArmActions": "envs.wrappers",
    "CardSet": "analysis.card_sets",
    "Engine": "engine.batch",
    "IllegalActionError": "engine.batch",
    "IllegalActionWarning": "envs.common",
    "Recipe": "training.recipe",
    "RecordError": "analysis.records",
    "RecordWriter": "analysis.records",
    "SearchAgent": "play.search",
    "View": "analysis.views",
    "action_values": "analysis.solver",
    "aec_env": "envs.multi_agent",
    "api_test": "play.conformance",
    "arena": "tournament.api",
    "bot": "bots.card_bots",
    "connected": "tournament.cluster",
    "decode": "analysis.views",
    "exploitability": "tournament.exploitability",
    "export": "training.export",
    "find_mistakes": "analysis.mistakes",
    "format_position": "analysis.typed_positions",
    "hints": "analysis.hints",
    "judge": "analysis.mistakes",
    "layout": "engine.observation.layout",
    "load_agent": "bots.loading",
    "make_sb3_env": "envs.sb3",
    "open_spiel_agent": "envs.open_spiel_agents",
    "open_spiel_game": "envs.open_spiel",
    "parallel_env": "envs.multi_agent",
    "parse_move": "analysis.replies",
    "parse_position": "analysis.typed_positions",
    "play_out": "play.playouts",
    "read_records": "analysis.records",
    "render_picture": "envs.rendering.picture",
    "render_text": "envs.rendering",
    "replay": "analysis.records",
    "rules_text": "analysis.rulebook",
    "solve": "analysis.solver",
    "stream_records": "analysis.records",
    "train": "training.run",
    "view_text": "analysis.seat_text",
    "write_dataset": "play.datasets",
}

if TYPE_CHECKING:
    from sevens_env.analysis.card_sets import CardSet as CardSet
    from sevens_env.analysis.hints import hints as hints
    from sevens_env.analysis.mistakes import find_mistakes as find_mistakes
    from sevens_env.analysis.mistakes import judge as judge
    from sevens_env.analysis.records import RecordError as RecordError
    from sevens_env.analysis.records import RecordWriter as RecordWriter
    from sevens_env.analysis.records import read_records as read_records
    from sevens_env.analysis.records import replay as replay
    from sevens_env.analysis.records import stream_records as stream_records
    from sevens_env.analysis.replies import parse_move as parse_move
    from sevens_env.analysis.rulebook import rules_text as rules_text
    from sevens_env.analysis.seat_text import view_text as view_text
    from sevens_env.analysis.solver import action_values as action_values
    from sevens_env.analysis.solver import solve as solve
    from sevens_env.analysis.typed_positions import format_position as format_position
    from sevens_env.analysis.typed_positions import parse_position as parse_position
    from sevens_env.analysis.views import View as View
    from sevens_env.analysis.views import decode as decode
    from sevens_env.bots.agent import Agent as Agent
    from sevens_env.bots.agent import AgentError as AgentError
    from sevens_env.bots.card_bots import bot as bot
    from sevens_env.bots.loading import load_agent as load_agent
    from sevens_env.engine.batch import Engine as Engine
    from sevens_env.engine.batch import IllegalActionError as IllegalActionError
    from sevens_env.engine.observation.layout import layout as layout
    from sevens_env.envs.common import IllegalActionWarning as IllegalActionWarning
    from sevens_env.envs.multi_agent import aec_env as aec_env
    from sevens_env.envs.multi_agent import parallel_env as parallel_env
    from sevens_env.envs.open_spiel import open_spiel_game as open_spiel_game
    from sevens_env.envs.open_spiel_agents import open_spiel_agent as open_spiel_agent
    from sevens_env.envs.rendering import render_text as render_text
    from sevens_env.envs.rendering.picture import render_picture as render_picture
    from sevens_env.envs.sb3 import make_sb3_env as make_sb3_env
    from sevens_env.envs.wrappers import ArmActions as ArmActions
    from sevens_env.play.conformance import api_test as api_test
    from sevens_env.play.datasets import write_dataset as write_dataset
    from sevens_env.play.playouts import play_out as play_out
    from sevens_env.play.search import SearchAgent as SearchAgent
    from sevens_env.tournament.api import arena as arena
    from sevens_env.tournament.cluster import connected as connected
    from sevens_env.tournament.exploitability import exploitability as exploitability
    from sevens_env.training.export import export as export
    from sevens_env.training.recipe import Recipe as Recipe
    from sevens_env.training.run import train as train

__all__ = ["GAMES", "PASS", "Rules", "action_name", "card", "card_name"]
# Without its extra, a name would make ``from sevens_env import *`` raise.
_NEEDS = dict.fromkeys(("export", "make_sb3_env", "train"), "stable_baselines3")
_NEEDS |= dict.fromkeys(("open_spiel_agent", "open_spiel_game"), "pyspiel")
__all__ += [name for name in _HOMES if name not in _NEEDS or importlib.util.find_spec(_NEEDS[name])]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)


register()
