"""The native vector environment, and the same as a VecEnv."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import sevens_env as se
from helpers.env_drivers import (
    ENV_IDS,
    before_the_last_move,
    every_game,
    every_table,
    frozen,
    illegal_card,
    pick,
    rules_of,
    short,
)

pytestmark = pytest.mark.filterwarnings("ignore:An illegal action")
every_mode = pytest.mark.parametrize("mode", AutoresetMode)


def native_and_sync(game, mode, **arguments):
    """Both, with their infos as a dict for each game."""
    env_id, modes = ENV_IDS[game], {"autoreset_mode": mode}
    pair = (
        gym.make_vec(env_id, 3, **modes, **arguments),
        gym.make_vec(env_id, 3, "sync", modes, dtype="int8", **arguments),
    )
    return [wrappers.DictInfoToList(envs) for envs in pair]


def the_same(pair, call):
    ours, theirs = map(call, pair)
    assert frozen(ours) == frozen(theirs)
    return ours


def play_both(pair, mode, steps):
    """Step both alike, now and then illegally, and count the episodes."""
    rng, episodes = np.random.default_rng(0), 0
    for step in range(steps):
        masks = pair[0].unwrapped.action_masks()
        actions = pick(masks, rng)
        if step == 3:
            actions[0] = illegal_card(masks[0])
        _, _, ended, _, _ = the_same(pair, lambda envs, actions=actions: envs.step(actions))
        episodes += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            the_same(pair, lambda envs, ended=ended: envs.reset(options={"reset_mask": ended}))
    return episodes


@every_mode
@every_table
def test_each_autoreset_mode_is_that_of_sync_vector_env(game, players, mode):
    pool = {"hard": 1, "random": 2}
    pair = native_and_sync(game, mode, players=players, opponent=pool, **short(game))
    the_same(pair, lambda envs: envs.reset(seed=[5, 6, 7]))
    assert play_both(pair, mode, 60) >= 4
    the_same(pair, lambda envs: envs.reset(seed=[None, 1, None]))


@every_mode
@every_game
def test_games_that_end_before_the_first_turn_are_delivered_in_every_mode(game, mode):
    rules = rules_of(game)
    position, _, _ = before_the_last_move(rules)
    seat = (position["seat"] + 1) % rules.players
    pair = native_and_sync(game, mode, seat=seat, opponent="random", **short(game, 1))
    for seed in range(0, 300, 3):
        seeds, options = [seed, seed + 1, seed + 2], {"position": position}
        the_same(pair, lambda envs, s=seeds, o=options: envs.reset(seed=s, options=o))
        if pair[0].unwrapped.games.done.any():
            break
    assert pair[0].unwrapped.games.done.any()
    assert play_both(pair, mode, 3) >= 1


def test_stepping_a_finished_game_without_autoreset_is_refused():
    envs = gym.make_vec("Bieqi-v0", 2, autoreset_mode="Disabled")
    envs.reset(seed=0)
    envs.step(np.array([0, se.PASS]))
    with pytest.raises(gym.error.ResetNeeded, match="reset_mask"):
        envs.step(np.full(2, se.PASS))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_gymnasiums_episode_statistics_agree_with_sync_vector_env(mode):
    pair = [wrappers.RecordEpisodeStatistics(e.env) for e in native_and_sync("sevens", mode)]
    for envs in pair:
        rng, (_, info) = np.random.default_rng(0), envs.reset(seed=[1, 2, 3])
        for _ in range(50):
            *_, info = envs.step(pick(info["action_mask"], rng))
        envs.close()
        assert envs.closed
    ours, theirs = ((list(envs.return_queue), list(envs.length_queue)) for envs in pair)
    assert ours == theirs
    assert len(ours[0]) > 5


def test_gymnasiums_observation_and_reward_wrappers_work():
    envs = wrappers.DtypeObservation(gym.make_vec("Bieqi-v0", 4), np.float32)
    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(envs))
    rng, (_, info) = np.random.default_rng(0), envs.reset(seed=np.int64(3))
    for _ in range(40):
        observations, rewards, _, _, info = envs.step(pick(info["action_mask"], rng))
        assert np.isfinite(observations).all()
        assert np.isfinite(rewards).all()
    assert envs.unwrapped.np_random_seed == 3


@every_table
@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_the_vec_env_gives_terminal_observations_and_works_under_vec_monitor(game, players):
    from stable_baselines3.common.vec_env import VecMonitor

    arguments = {"players": players, **short(game)}
    venv = VecMonitor(se.make_sb3_env(game, 3, seed=4, **arguments), info_keywords=("place",))
    envs = gym.make_vec(ENV_IDS[game], 3, autoreset_mode="SameStep", dtype="float32", **arguments)
    assert np.array_equal(venv.reset(), envs.reset(seed=4)[0])
    rng = np.random.default_rng(0)
    while venv.episode_count < 4:
        actions = pick(np.stack(venv.env_method("action_masks")), rng)
        observations, rewards, dones, infos = venv.step(actions)
        expected, expected_rewards, terminated, _, info = envs.step(actions)
        assert frozen([observations, dones]) == frozen([expected, terminated])
        for i, done in enumerate(dones):
            assert bool(infos[i]) == done
            if done:
                assert np.array_equal(infos[i]["terminal_observation"], info["final_obs"][i])
                assert infos[i]["episode"]["r"] == rewards[i] == np.float32(expected_rewards[i])
                assert infos[i]["episode"]["place"] == info["final_info"]["place"][i]
                assert infos[i]["TimeLimit.truncated"] is False


def test_the_vec_env_refuses_to_change_only_some_games():
    venv = se.make_sb3_env("bieqi", 3)
    venv.reset()
    with pytest.raises(ValueError, match="leave out indices"):
        venv.env_method("set_opponent", "hard", indices=[0])
    assert venv.env_method("action_masks", indices=[2]).shape == (1, 53)
