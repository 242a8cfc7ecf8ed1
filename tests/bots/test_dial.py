"""AGENT@0.7: an agent's move with that chance, and easy's otherwise."""

import pickle
import shutil

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.bots.shipped import shipped_path
from sevens_env.tournament.duplicate import mean_reward
from sevens_env.tournament.entrants import entered, listings

BIEQI = se.Rules("bieqi")
AGENTS = """
import numpy as np

def passer(observation, mask):
    return 52

class Counter:
    def __init__(self, rules): pass
    def initial_state(self, games): return np.zeros(games, int)
    def act(self, observations, masks, rng, turns): return np.full(len(masks), 52), turns + 1

class Halves:
    def __init__(self, rules): pass
    def act(self, observations, masks, rng): return np.full(len(masks), 52.5)
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "me@home.py").write_text(AGENTS)
    return lambda name: se.load_agent(f"{tmp_path / 'me@home.py'}:{name}", BIEQI)


def asked(agent, *state):
    games = se.Engine(BIEQI, 1000, seed=0)
    games = games.take(games.masks().sum(1) > 1)
    state = [np.full(len(games), value) for value in state]
    return agent.act(games.observe(), games.masks(), np.random.default_rng(0), *state)


@pytest.mark.parametrize("chance", [0, 0.3, 0.7, 1])
def test_it_makes_the_agents_move_with_that_chance(own, chance):
    # easy never passes while it has a card to play.
    share = np.mean(asked(own(f"passer@{chance}")) == se.PASS)
    assert share == pytest.approx(chance, abs=0.04 if 0 < chance < 1 else 0)


def test_an_agent_with_memory_sees_every_turn(own):
    dial = own("Counter @ .5")
    actions, turns = asked(dial, 3)
    assert np.mean(actions == se.PASS) == pytest.approx(0.5, abs=0.04)
    assert (turns == 4).all()
    assert dial.initial_state(2).tolist() == [0, 0]


def test_it_does_not_round_a_wrong_answer_into_a_move(own):
    with pytest.raises(TypeError, match="Halves must return an integer"):
        asked(own("Halves@0.5"))


def test_strength_rises_with_the_dial():
    scores = [mean_reward(f"trained@{c}", "easy", BIEQI, 500) for c in (0, 0.3, 0.6, 1)]
    assert scores[0].low < 0 < scores[0].high
    assert all(scores[at].high < scores[at + 1].low for at in range(3))


@pytest.mark.parametrize("name", ["hard@1.5", "hard@-0.1", "hard@70", "hard@nan"])
def test_a_chance_out_of_range_is_refused(name):
    with pytest.raises(ValueError, match="from 0 to 1"):
        se.load_agent(name, BIEQI)


@pytest.mark.parametrize("name", ["hard@", "hard@70%", "hard@0,7", "@0.7", "hard@0.5@0.5"])
def test_a_mistyped_dial_is_shown_the_right_way(name):
    with pytest.raises(ValueError, match=r"Unknown agent.*trained@0\.7"):
        se.load_agent(name, BIEQI)


def test_the_arena_pins_the_agent_behind_a_dial(tmp_path):
    bot = shutil.copy(shipped_path(BIEQI), tmp_path / "bot@1.onnx")
    listed = listings(["Hard@0.50", bot, f"{bot}@0.5"])
    built_in, plain, dialled = entered(listed, [se.load_agent(it.spec, BIEQI) for it in listed])
    assert built_in.source == "hard-v0@0.5"
    assert dialled.sha256 == plain.sha256 is not None
    assert dialled.identity != plain.identity


def test_it_plays_in_an_environment_and_survives_a_copy():
    env = gym.make("sevens_env:Bieqi-v0", opponent="trained@0.7")
    assert env.reset(seed=0)[1]["opponent"] == "trained@0.7"
    dial = se.load_agent("trained@0.7", BIEQI)
    assert (asked(pickle.loads(pickle.dumps(dial))) == asked(dial)).all()
