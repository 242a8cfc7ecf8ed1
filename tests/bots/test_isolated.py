"""An agent in a process of its own: the same moves, its faults, and no process left behind."""

import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil
import pytest

import sevens_env as se
from helpers.agents import BIEQI, BOT_FILE, first_legal, moves_of, positions
from helpers.processes import survivors
from sevens_env.bots import isolated
from sevens_env.bots.isolated import FaultError, IsolatedAgent
from sevens_env.bots.nursery import Nursery

TEMPLATE = f"{Path(__file__).parents[2]}/agents/template.py:mine"
HEAD = "import ctypes, os, re, sys, time, numpy as np, sevens_env as se\n"
FORMS = {
    "function": "def bot(seen, mask):\n    if mask[5]:\n        {}\n    return mask.argmax()",
    "view": "@se.bot\ndef bot(view, rng):\n    if 5 in view.legal:\n        {}\n"
    "    return view.legal[0]",
    "class": "class bot:\n    def __init__(self, rules): pass\n"
    "    def act(self, observations, masks, rng):\n        if masks[:, 5].any():\n            {}\n"
    "        return masks.argmax(axis=1)",
}


@pytest.fixture(scope="module")
def nursery():
    with Nursery(BIEQI) as shared:
        yield shared


@pytest.fixture
def written(tmp_path):
    def write(code, name="bot.py"):
        (tmp_path / name).write_text(HEAD + textwrap.dedent(code), "utf-8")
        return f"{tmp_path / name}:bot"

    return write


def batch():
    """Three positions, in the second of which ♠6 is legal."""
    observations, masks = positions(BIEQI)
    rows = [*np.flatnonzero(~masks[:, 5])[:2]]
    rows.insert(1, masks[:, 5].argmax())
    return observations[rows], masks[rows], np.random.default_rng(0)


@pytest.mark.parametrize("agent", [TEMPLATE, f"{TEMPLATE}@0.5", BOT_FILE, first_legal, "medium"])
def test_it_makes_the_agents_own_moves(agent, nursery):
    with IsolatedAgent(agent, BIEQI, nursery=nursery) as apart:
        here = se.load_agent(agent, BIEQI)
        assert (apart.name, moves_of(apart)) == (here.name, moves_of(here))
        assert hasattr(apart, "probabilities") == hasattr(here, "probabilities")
        if agent in (BOT_FILE, "medium"):
            seen = positions(BIEQI)
            assert np.array_equal(apart.probabilities(*seen), here.probabilities(*seen))


def test_it_plays_with_memory_in_an_environment(nursery):
    class Patient:
        def initial_state(self, games):
            return np.zeros(games, int)

        def act(self, observations, masks, rng, turns):
            drawn = (masks * rng.random(masks.shape)).argmax(axis=1)
            return np.where(turns % 3 == 0, se.PASS, drawn), turns + 1

    def seen_against(opponent):
        envs = gym.make_vec("Bieqi-v0", 4, opponent=opponent)
        _, info = envs.reset(seed=0)
        for _ in range(9):
            observations, *_, info = envs.step(info["action_mask"].argmax(axis=1))
        return observations

    with IsolatedAgent(Patient(), BIEQI, nursery=nursery) as apart:
        assert np.array_equal(seen_against(apart), seen_against(Patient()))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("line", "kind", "words", "is_placed"),
    [
        ("raise KeyError('oops')", "raised", "KeyError: 'oops'", True),
        ("raise KeyboardInterrupt", "raised", "KeyboardInterrupt", True),
        ("input()", "raised", "EOFError", True),
        ("sys.exit()", "exited", "sys.exit()", True),
        ("os._exit(0)", "crashed", "with status 0", False),
        ("ctypes.string_at(0)", "crashed", "Segmentation fault", True),
        ("time.sleep(600)", "overran", "more than 0.3 s for a move", True),
        ("re.match('(a*)*b', 'a' * 99)", "overran", "more than 0.3 s", True),
        ("return None", "raised", "Error", False),
    ],
)
def test_a_fault_has_its_game_and_line(form, line, kind, words, is_placed, written, nursery):
    spec = written(code := FORMS[form].format(line), "七.py")
    observations, masks, rng = batch()
    with IsolatedAgent(spec, BIEQI, 0.3 if kind == "overran" else 60, nursery) as agent:
        actions, _, faults = agent.attempt(observations, masks, rng, go_on=lambda *_: True)
    assert actions[[0, 2]].tolist() == masks[[0, 2]].argmax(axis=1).tolist()
    ((row, fault),) = faults.items()
    assert (row, fault.kind, Path(fault.file).name) == (1, kind, "七.py")
    assert words in fault.cause
    assert line in code.splitlines()[fault.line - 2] or not is_placed


@pytest.mark.parametrize(("action", "words"), [(6, "♠7, which was illegal"), (-1, "no action")])
def test_an_illegal_move_is_a_fault(action, words, written, nursery):
    spec = written(FORMS["function"].format(f"return {action}"))
    with (
        IsolatedAgent(spec, BIEQI, nursery=nursery) as agent,
        pytest.raises(FaultError, match=rf"{words}.*bot\.py, line 2"),
    ):
        agent.act(*batch())


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("\ndef bot(:", r"SyntaxError.*bot\.py, line 3"),
        ("import helper", r"ZeroDivisionError.*helper\.py, line 2"),
        ("sys.exit(0)", r"sys\.exit\(0\).*bot\.py, line 2"),
        ("os._exit(3)", r"status 3.*bot\.py"),
        ("robot = 1", r"has no 'bot'.*bot\.py"),
        ("time.sleep(600)", r"more than 1 s to load.*bot\.py, line 2"),
    ],
)
def test_a_failure_to_load_is_placed(code, words, written, nursery, monkeypatch):
    monkeypatch.setattr(isolated, "SECONDS_TO_LOAD", 1 if "sleep" in code else 60)
    written("1 / 0", "helper.py")
    with pytest.raises(FaultError, match=words):
        IsolatedAgent(written(code), BIEQI, 1, nursery)


@pytest.mark.parametrize("form", ["function", "class"])
def test_the_limit_is_for_each_move_and_not_for_the_batch(form, written, nursery):
    pause = "time.sleep(0.04 * (len(masks) if 'masks' in dir() else 1))"
    observations, masks = (part[[1] * 15] for part in batch()[:2])
    with IsolatedAgent(written(FORMS[form].format(pause)), BIEQI, 0.5, nursery) as agent:
        assert masks[0, agent.act(observations, masks, np.random.default_rng(0))].all()


def test_pythons_own_generator_repeats_and_still_varies(written, nursery):
    spec = written("import random\nbot = lambda _, mask: random.choice(mask.nonzero()[0])")
    observations, masks = positions(BIEQI)
    with IsolatedAgent(spec, BIEQI, nursery=nursery) as agent:
        assert moves_of(agent) == moves_of(agent)
        rng, rows = np.random.default_rng(0), [slice(at, at + 1) for at in range(40)]
        moves = [agent.act(observations[row], masks[row], rng)[0] for row in rows]
    assert len({masks[at, :move].sum() for at, move in enumerate(moves)}) > 3


def test_what_cannot_pickle_is_refused(nursery):
    lock = threading.Lock()
    with pytest.raises(TypeError, match="must pickle"):
        IsolatedAgent(lambda observation, mask: lock, BIEQI, nursery=nursery)


@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_no_process_outlives_its_owner(ending, written, tmp_path):
    spec = written("""
        import subprocess
        def bot(observation, mask):
            subprocess.Popen(["sleep", "600"], start_new_session=True)
            print("stuck", flush=True)
            re.match('(a*)*b', 'a' * 99)
    """)
    program = (
        "import signal, numpy as np, sevens_env as se;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from sevens_env.bots.isolated import IsolatedAgent;"
        f"agent = IsolatedAgent({spec!r}, se.Rules('bieqi'));"
        "agent.act(np.zeros((1, 1)), np.ones((1, 53)), np.random.default_rng(0))"
    )
    with psutil.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as owner:
        assert owner.stderr.readline() == b"stuck\n"
        family = owner.children(recursive=True)
        owner.send_signal(9 if ending == "kill" else 2)
        assert len(family) == 3
        assert not survivors(family)
