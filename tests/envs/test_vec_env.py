"""`make_sb3_env` beside SB3's own `DummyVecEnv` of `Monitor`s."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import sevens_env as se
from helpers.env_drivers import ENV_IDS, frozen, pick, rules_of, short

both_tables = pytest.mark.parametrize("game", ["bieqi", "match"])


def ours_and_dummy(game, **arguments):
    """Three games in each, dealt alike."""
    ours = se.make_sb3_env(game, 3, **arguments)
    dummy = DummyVecEnv([lambda: Monitor(gym.make(ENV_IDS[game], **arguments))] * 3)
    ours.seed(dummy.seed(5))
    return ours, dummy


@both_tables
def test_last_infos_and_reset_infos_are_the_same(game):
    ours, dummy = ours_and_dummy(game, opponent={"easy": 1, "hard": 1}, **short(game))
    rng, episodes = np.random.default_rng(0), 0
    for step in range(90):
        if step in (0, 7):
            assert frozen(ours.reset()) == frozen(dummy.reset())
        actions = pick(ours.action_masks(), rng)
        (*result, infos), (*expected, expected_infos) = ours.step(actions), dummy.step(actions)
        assert frozen(result) == frozen(expected)
        for index in np.flatnonzero(result[2]):
            info, theirs = infos[index], expected_infos[index]
            episode, their_episode = info.pop("episode"), theirs.pop("episode")
            assert episode == pytest.approx(their_episode | {"t": episode["t"]}, abs=1e-6)
            del theirs["action_mask"]
            assert frozen(info) == frozen(theirs)
            episodes += 1
        if step % 5 == 0:
            assert frozen(ours.reset_infos) == frozen(dummy.reset_infos)
    assert episodes >= 4


@pytest.mark.parametrize("wrap", [lambda venv: venv, se.ArmActions])
def test_each_game_answers_for_itself(wrap):
    ours, dummy = map(wrap, ours_and_dummy("sevens", render_mode="ansi"))
    assert frozen(ours.reset()) == frozen(dummy.reset())
    for name in "observation_space", "action_space", "seat", "rules", "render_mode":
        assert ours.get_attr(name) == dummy.get_attr(name)
        assert ours.env_method("get_wrapper_attr", name, indices=1) == dummy.get_attr(name, 1)
    assert ours.get_attr("action_space") == [ours.action_space] * 3
    for name in "action_masks", "state", "render":
        expected = frozen(list(dummy.env_method(name, indices=[2, 0])))
        assert frozen(list(ours.env_method(name, indices=[2, 0]))) == expected
        assert frozen([method() for method in ours.get_attr(name, [2, 0])]) == expected
    assert ours.env_method("has_wrapper_attr", "note") == [False] * 3
    assert ours.env_method("set_wrapper_attr", "note", 1, force=False) == [False] * 3
    assert ours.env_method("set_wrapper_attr", "note", 2) == [True] * 3
    assert ours.get_attr("note") == [2] * 3


def test_one_game_can_be_reset_but_not_stepped():
    ours, dummy = ours_and_dummy("bieqi")
    ours.reset(), dummy.reset()
    results = [frozen(venv.env_method("reset", seed=9, indices=1)) for venv in (ours, dummy)]
    assert results[0] == results[1]
    assert np.array_equal(ours.state(), dummy.env_method("state"))
    with pytest.raises(ValueError, match="step together"):
        ours.env_method("step", se.PASS, indices=1)


@both_tables
def test_each_game_takes_its_own_options(game):
    model = se.Engine(rules_of(game), seed=8)
    deal = model.deal()
    model.step(model.masks().argmax(1))
    ours, dummy = ours_and_dummy(game)
    for venv in ours, dummy:
        venv.set_options([{"position": model.position()}, {}, {"deal": deal}])
    assert frozen([ours.reset(), ours.reset_infos]) == frozen([dummy.reset(), dummy.reset_infos])
    assert ours.envs.games.deal(2) == deal != ours.envs.games.deal(1)

    untouched = copy.deepcopy(ours)
    for faulty in {"deal": {"hands": []}}, {"deal": deal, "position": model.position()}:
        ours.set_options([{"position": model.position()}, {}, faulty])
        with pytest.raises(ValueError):
            ours.reset()
    assert np.array_equal(ours.state(), untouched.state())


@pytest.mark.filterwarnings("error")
def test_sb3_logs_and_evaluates_true_rewards_under_vec_normalize():
    venv = VecNormalize(se.make_sb3_env("bieqi", 4, opponent="easy"))
    model = MaskablePPO("MlpPolicy", venv, n_steps=32, n_epochs=1, seed=0, device="cpu").learn(128)
    returns, _ = evaluate_policy(model, venv, 4, return_episode_rewards=True)
    logged = [episode["r"] for episode in model.ep_info_buffer]
    assert logged
    assert {*logged, *returns} <= {-1.0, 0.0, 1.0}
