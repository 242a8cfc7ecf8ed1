"""Resets without a seed, and Gymnasium's ``np_random`` and ``np_random_seed``."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.env_drivers import SB3, Single, Vector, every_interface, frozen, run

both_tables = pytest.mark.parametrize("game", ["bieqi", "match"])


def deals(driver):
    return list(map(bytes, driver.core.games.per_seat("dealt")))


@every_interface
@both_tables
def test_copies_of_a_new_environment_get_their_own_deals(interface, game):
    new, dealt = interface(game), []
    for other in copy.deepcopy(new), copy.deepcopy(new), pickle.loads(pickle.dumps(new)), new:
        other.reset()
        dealt += deals(other)
    assert len(set(dealt)) == len(dealt)


@every_interface
@both_tables
def test_np_random_seed_plays_an_unseeded_run_again(interface, game):
    first, second = interface(game, opponent="easy"), interface(game, opponent="easy")
    played = frozen([first.reset(), run(first, 40)])
    assert frozen([second.reset(first.core.np_random_seed), run(second, 40)]) == played


@every_interface
def test_an_assigned_generator_decides_the_deals_until_a_seed_is_given(interface):
    driver, fresh, dealt = interface("bieqi"), interface("bieqi"), []
    for seed in 5, 5, 6:
        driver.core.np_random = np.random.default_rng(seed)
        for _ in range(2):
            driver.reset()
            dealt.append(tuple(deals(driver)))
    assert dealt[:2] == dealt[2:4]
    assert len(set(dealt)) == 4
    assert frozen([driver.reset(1), driver.reset()]) == frozen([fresh.reset(1), fresh.reset()])


def test_games_left_out_of_the_first_list_of_seeds_get_their_own_deals():
    first, second, again = (copy.deepcopy(new) for new in [Vector("bieqi")] * 3)
    first.reset([3, None, None])
    second.reset([3, None, None])
    assert np.equal(deals(first), deals(second)).tolist() == [True, False, False]
    again.reset(first.core.np_random_seed)
    assert deals(again) == deals(first)


@pytest.mark.parametrize("interface", [Single, Vector, SB3])
def test_the_random_moves_of_arm_actions_follow_the_deals_seed(interface):
    def play(seed=None, generator=None):
        driver = copy.deepcopy(new)
        if generator is not None:
            driver.core.np_random = np.random.default_rng(generator)
        driver.reset(seed)
        steps = frozen([driver.step(0) for _ in range(6)])
        return driver.core.np_random_seed, steps, driver.env._arms._rng.random()

    new = interface("paiqi")
    new.env = se.ArmActions(new.env)
    first = play()
    assert play()[-1] != first[-1]
    assert play(first[0]) == first
    assert play(generator=1) == play(generator=1)


def test_sync_vector_env_of_copies_deals_apart():
    env = gym.make("Bieqi-v0")
    observations, _ = gym.vector.SyncVectorEnv([lambda: copy.deepcopy(env)] * 6).reset()
    assert len(np.unique(observations, axis=0)) == 6
