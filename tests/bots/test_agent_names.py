"""Every way of naming an agent, and what a wrong name gets."""

import copy
import pickle
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import sevens_env as se
from helpers.agents import BIEQI, BOT_FILE, finish, first_legal, moves_of, positions

MY_BOTS = """
from my_helper import lowest
import sevens_env as se

def function(observation, mask):
    return lowest(mask)

class Built:
    def __init__(self, rules):
        self.name = rules.game
    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)

instance = Built(se.Rules("bieqi"))

@se.bot
def in_cards(view, rng):
    return min(view.legal)

class NoRules:
    pass

itself = "my_bots.py:itself"
"""
FILES = {
    "my_bots.py": MY_BOTS,
    "my_helper.py": "def lowest(mask): return mask.argmax()",
    "my_typo.py": "def bot(:",
    "my_raising.py": "\n\nmissing_name",
    "my_\x1b.onnx": "not a network",
    "my_script.py": "raise SystemExit(2)",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder, also the home, that holds `FILES` and a bot file."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "my.onnx").write_bytes(BOT_FILE.read_bytes())
    (tmp_path / "my_folder.onnx").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    path = list(sys.path)
    yield tmp_path
    assert sys.path == path
    for name in FILES:
        sys.modules.pop(name.removesuffix(".py"), None)


@pytest.mark.parametrize(
    "name", ["random", "easy", "medium", "hard", "perfect", "search", "trained"]
)
def test_a_built_in_plays_however_it_is_typed(name):
    observations, masks = positions(BIEQI, games=1, moves=6)
    first, *others = (
        se.load_agent(typed, "bieqi").act(observations, masks, np.random.default_rng(0))
        for typed in (name, f"{name}-v0", f" {name.upper()}\n")
    )
    assert masks[range(6), first].all()
    assert np.array_equal(others, [first, first])


@pytest.mark.parametrize("source", ["my_bots.py", "./my_bots.py", "~/my_bots.py", "my_bots"])
@pytest.mark.parametrize("name", ["function", "Built", "instance", "in_cards"])
def test_an_object_is_taken_from_a_file_or_a_module(source, name):
    agent = se.load_agent(f"{source}:{name}", BIEQI)
    assert isinstance(agent, se.Agent)
    assert moves_of(agent) == moves_of(se.load_agent(first_legal, BIEQI))


def test_a_class_is_built_with_the_rules():
    assert se.load_agent("my_bots.py:Built", "paiqi").name == "paiqi"


@pytest.mark.parametrize("name", ["my.onnx", "~/my.onnx", " ./my.onnx ", Path("my.onnx")])
def test_a_bot_file_is_named_by_its_path(name):
    assert se.load_agent(name, BIEQI).sha256 == se.load_agent(BOT_FILE, BIEQI).sha256


def test_a_file_as_windows_saves_it_is_read(folder):
    (path := folder / "a: é b" / "Bot.PY").parent.mkdir()
    path.write_bytes("\ufeff# ♠\r\ndef é(o, mask):\r\n    return mask.argmax()\r\n".encode())
    assert moves_of(se.load_agent(f"{path}:é", BIEQI))


@pytest.mark.parametrize("opponent", ["my_bots.py:Built", "my_bots.py:in_cards", "my.onnx"])
def test_an_environment_is_copied_with_its_opponent(opponent):
    env = gym.make("Bieqi-v0", opponent=opponent)
    for other in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        np.testing.assert_equal(finish(other, seed=0), finish(env, seed=0))


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("hrad", ValueError, "Unknown agent 'hrad'.*random, easy, medium, hard.*onnx.*sb3:"),
        ("", ValueError, "Unknown agent ''"),
        ("hard-v1", ValueError, "Unknown agent 'hard-v1'.*-v0"),
        ("my_bots.py", ValueError, "'file.py:name'"),
        ("my_bots.py:", ValueError, "'file.py:name'"),
        (".my_bots:function", ValueError, "Unknown agent"),
        ("my_model.zip", ValueError, "runs any code inside it.*'sb3:my_model.zip'"),
        ("sb3:", FileNotFoundError, "no SB3 model ''"),
        ("my_missing.onnx", FileNotFoundError, "no bot file 'my_missing.onnx'"),
        ("my_folder.onnx", FileNotFoundError, "no bot file 'my_folder.onnx'"),
        ("my_missing.py:bot", FileNotFoundError, "no file 'my_missing.py'"),
        ("my_missing:bot", ValueError, "No module named 'my_missing'"),
        ("my_bots.py:other", ValueError, "has no 'other'. It has: .*function, Built"),
        ("my_bots.py:NoRules", ValueError, r"built as NoRules\(rules\)"),
        ("my_bots.py:itself", TypeError, "is not an agent"),
        ("my_typo.py:bot", ValueError, "SyntaxError.*line 1"),
        ("my_raising.py:bot", ValueError, "at line 3. NameError"),
        ("my_raising:bot", ValueError, "at line 3. NameError"),
        ("my_script.py:bot", ValueError, "at line 1. SystemExit"),
        (None, TypeError, "None is not an agent. An agent is one of"),
        (3, TypeError, "3 is not an agent"),
        (torch.nn.Linear(1, 1), TypeError, "torch network.*sevens_env.export"),
    ],
)
def test_a_wrong_name_gets_its_cause(name, error, message):
    with pytest.raises(error, match=message):
        se.load_agent(name, BIEQI)


def test_an_agent_for_other_rules_is_refused_with_both_named():
    with pytest.raises(ValueError, match=r"made for Rules\('paiqi'.*not for Rules\('bieqi'"):
        se.load_agent(se.load_agent("hard", "paiqi"), BIEQI)


PIECES = [
    *("my_bots", "my_typo", "my_script", "my", "my_folder", "my_" + "x" * 300, "hard", "sb3:"),
    *(".py", ".PY", ".onnx", ".zip", ":function", ":Built", ":itself", ":__name__", "-v0"),
    *("./", "~/", ":", ".", " ", "\n", "\0", "\x1b[2J", "\\", '"', "é", "\udc80", "\ufeff"),
]


@example("my_\x1b.onnx")
@example("sb3:my_\x1b.onnx")
@example(".py:" + "_" * 5000)
@settings(
    max_examples=300,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_any_name_gives_an_agent_or_a_short_printable_message(name):
    try:
        agent = se.load_agent(name, BIEQI)
    except (ValueError, TypeError, FileNotFoundError) as error:
        message = str(error)
        assert 15 < len(message) < 700 and message.isprintable()
        assert "null" not in message and "codec" not in message
    else:
        assert isinstance(agent, se.Agent)
