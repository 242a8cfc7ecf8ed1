"""Two folders of agents whose modules have the same names."""

import copy
import importlib
import pickle
import sys

import numpy as np
import pytest

import sevens_env as se
from helpers.agents import BIEQI, moves_of

ON_PATH = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + {!r})\n"
# The bot's file, and where its folder keeps the policy.
BOTS = {
    "at the top": ("import policy\ndef bot(o, m): return policy.choose(m)", "policy.py"),
    "by name": ("from policy import choose\ndef bot(o, m): return choose(m)", "policy.py"),
    "late": ("def bot(o, m):\n  import policy\n  return policy.choose(m)", "policy.py"),
    "by importlib": (
        "import importlib\ndef bot(o, m): return importlib.import_module('policy').choose(m)",
        "policy.py",
    ),
    "from a bare folder": (
        "def bot(o, m):\n  import policy.inner\n  return policy.inner.choose(m)",
        "policy/inner.py",
    ),
    "from a package": (
        "import policy\ndef bot(o, m): return policy.choose(m)",
        "policy/__init__.py",
    ),
    "in a class": (
        "import numpy\nclass bot:\n"
        "  def __init__(self, rules): import policy\n"
        "  def act(self, o, masks, rng):\n"
        "    import policy\n    return numpy.array(list(map(policy.choose, masks)))",
        "policy.py",
    ),
    "with its folder on the path": (
        ON_PATH.format("") + "def bot(o, m):\n  import policy\n  return policy.choose(m)",
        "policy.py",
    ),
    "with a subfolder on the path": (
        ON_PATH.format("/src") + "import policy\ndef bot(o, m): return policy.choose(m)",
        "src/policy.py",
    ),
}
NEW, OLD = "mask.argmax()", "52"


@pytest.fixture(autouse=True)
def forget_policy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("policy", "policy.inner"):
        sys.modules.pop(name, None)


def write(folder, bot, policy_file, choice):
    (path := folder / policy_file).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"def choose(mask): return {choice}")
    (folder / "bot.py").write_text(bot)


@pytest.mark.parametrize("script_is_beside", [False, True])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("style", BOTS)
def test_each_bot_gets_its_own_module(tmp_path, style, order, script_is_beside):
    write(tmp_path, *BOTS[style], NEW)
    write(tmp_path / "old", *BOTS[style], OLD)
    if script_is_beside:
        sys.path.insert(0, str(tmp_path))
    path = list(sys.path)
    names = ["bot.py:bot", "old/bot.py:bot"][::order]
    new, old = [se.load_agent(name, BIEQI) for name in names][::order]
    expected = moves_of(se.load_agent(lambda o, mask: mask.argmax(), BIEQI))
    for same in (old, copy.deepcopy(old), pickle.loads(pickle.dumps(old))):
        assert moves_of(new) == expected
        assert set(moves_of(same)) == {se.PASS}
    assert sys.path == path


def test_the_script_keeps_its_module_and_shares_it_with_the_bot_beside_it(tmp_path):
    write(tmp_path, *BOTS["late"], "None")
    write(tmp_path / "old", *BOTS["late"], OLD)
    sys.path.insert(0, str(tmp_path))
    policy = importlib.import_module("policy")
    policy.choose = np.argmax
    result = se.arena("bieqi", ["bot.py:bot"], against=["old/bot.py:bot"], deals=20)
    assert result.to_dict()["agents"][0]["mean"] == 1.0
    assert sys.modules["policy"] is policy


def test_a_file_in_the_folder_hides_no_library(tmp_path):
    bot = "import colorsys, numpy\ndef bot(o, m): return numpy.argmax(m) * bool(colorsys.ONE_THIRD)"
    write(tmp_path, bot, "colorsys.py", OLD)
    write(tmp_path, bot, "numpy.py", OLD)
    assert len(set(moves_of(se.load_agent("bot.py:bot", BIEQI)))) > 10
