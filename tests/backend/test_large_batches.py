"""A large batch compiles its rules into its kernels, and reuses memory. Neither may show."""

import copy
import pickle
import sys

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.backend.outputs import LEAST_BYTES_KEPT
from sevens_env.backend.records import CACHE_BYTES

LARGE, SMALL = 2100, 300
TABLES = [
    *map(se.Rules, se.GAMES),
    # These two differ from a default in one flag, and have its layout's size.
    se.Rules("sevens", passes=1),
    se.Rules("sevens", reward="win"),
    se.Rules("joker", players=8, joker="anytime"),
]


def everything_shown(rules, size):
    games, bot = se.Engine(rules, size, seed=5), se.load_agent("medium", rules)
    for _ in range(70):
        yield from (games.observe(), games.observe(seat=1), games.masks())
        games.step(bot.choose(games))
        yield games.rewards
        games.reset(games.done)
    yield games.state()
    se.play_out(games, "hard")
    yield games.state()


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_a_large_batch_begins_with_the_games_of_a_small_one(rules):
    shown = zip(everything_shown(rules, LARGE), everything_shown(rules, SMALL), strict=True)
    for large, small in shown:
        assert np.array_equal(large[:SMALL], small)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("name", ["SevensJoker-v0", "SevensMatch-v0"])
def test_so_does_a_large_vector_environment(name, mode):
    def played(size):
        envs = gym.make_vec(name, size, opponent={"hard": 1, "easy": 1}, autoreset_mode=mode)
        _, infos = envs.reset(seed=5)
        for _ in range(80):
            *arrays, infos = envs.step(infos["action_mask"].argmax(1))
            yield from (*arrays, infos["seat"], infos["opponent"])

    for large, small in zip(played(LARGE), played(SMALL), strict=True):
        assert np.array_equal(large[:SMALL], small)


@pytest.fixture
def huge():
    """Games whose observations are large enough for their memory to be kept."""
    return se.Engine("joker", LEAST_BYTES_KEPT // se.layout(se.Rules("joker")).size + 1, seed=0)


def test_so_does_a_batch_whose_rows_are_fetched_ahead(huge):
    assert huge.rows.nbytes > CACHE_BYTES
    small, bot = se.Engine("joker", SMALL, seed=0), se.load_agent("medium", "joker")
    for _ in range(70):
        turns = (games.advance(bot.choose(games)) for games in (huge, small))
        for of_huge, of_small in zip(*turns, strict=True):
            assert np.array_equal(of_huge[:SMALL], of_small)


def address(array):
    return array.ctypes.data


@pytest.mark.parametrize(
    "keep",
    [lambda seen: seen, lambda seen: seen[5][:52], memoryview],
    ids=["all", "view", "buffer"],
)
def test_an_observation_stays_as_it_is_while_any_part_of_it_is_held(huge, keep):
    kept = keep(huge.observe())
    before = np.array(kept)
    for _ in range(3):
        huge.reset()
        assert not np.shares_memory(huge.observe(), np.asarray(kept))
    assert np.array_equal(kept, before)


def test_a_dropped_observations_memory_is_written_whole_for_the_next(huge):
    dropped = huge.observe()
    expected, where = dropped.copy(), address(dropped)
    dropped.fill(99)
    del dropped
    again = huge.observe()
    assert address(again) == where
    assert np.array_equal(again, expected)


def test_a_copy_takes_no_spare_memory_along(huge):
    size = len(pickle.dumps(huge))
    expected = huge.observe().copy()
    assert len(pickle.dumps(huge)) == size
    assert np.array_equal(copy.deepcopy(huge).observe(), expected)


def test_dropping_an_observation_runs_no_code_that_could_swallow_a_ctrl_c(huge):
    seen, calls = huge.observe(), []
    sys.setprofile(lambda frame, event, _: calls.append(event))
    del seen
    sys.setprofile(None)
    assert "call" not in calls
