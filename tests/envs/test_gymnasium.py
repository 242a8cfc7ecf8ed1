"""The single-agent environments."""

import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import sevens_env as se
from helpers.env_drivers import (
    ENV_IDS,
    Single,
    before_the_last_move,
    every_game,
    every_table,
    illegal_card,
    pick,
    rules_of,
    run,
    short,
)
from sevens_env.envs.common import IllegalActionWarning


@every_table
def test_both_checkers_pass_with_no_warning_but_ours(game, players):
    from stable_baselines3.common.env_checker import check_env as sb3_check_env

    env = gym.make(ENV_IDS[game], players=players)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", IllegalActionWarning)
        check_env(env.unwrapped)
        sb3_check_env(env)


@every_table
def test_results_have_plain_types_and_fit_their_spaces(game, players):
    driver = Single(game, players=players, opponent="random", **short(game))
    driver.reset(0)
    rng, env = np.random.default_rng(0), driver.core
    while not driver.over:
        observation, reward, terminated, truncated, info = driver.advance(rng)
        assert (type(reward), type(terminated), truncated) == (float, bool, False)
        assert observation in env.observation_space
        assert env.state() in env.state_space
        assert np.array_equal(env.state()[: len(observation)], observation)
        assert info["action_mask"].dtype == np.int8
        assert np.array_equal(info["action_mask"], env.action_masks())
        assert terminated or reward == 0
    assert (type(info["place"]), info["illegal_action"]) == (int, False)


@every_table
def test_the_return_is_the_reward_of_the_learners_seat_whoever_moves_last(game, players):
    driver = Single(game, players=players, opponent="easy", **short(game, 1))
    driver.reset(1)
    rng, ended_by_another = np.random.default_rng(0), set()
    for _ in range(40):
        seat, total = driver.reset()[1]["seat"], 0.0
        while not driver.over:
            _, reward, _, _, info = driver.advance(rng)
            total += reward
        games = driver.core.games
        assert (total, info["place"]) == (games.rewards[0, seat], games.places[0, seat])
        ended_by_another.add(games.seat[0] != seat)
    assert True in ended_by_another


@every_table
def test_a_game_that_ends_before_the_first_turn_gives_its_result_for_a_pass(game, players):
    position, last_move, finished = before_the_last_move(rules_of(game, players=players))
    seat = (position["seat"] + 1) % players
    env = gym.make(
        ENV_IDS[game], players=players, seat=seat, opponent=lambda *_: last_move, **short(game, 1)
    )
    _, info = env.reset(options={"position": position})
    assert info["action_mask"].nonzero()[0].tolist() == [se.PASS]
    _, reward, terminated, _, info = env.step(se.PASS)
    assert (reward, terminated) == (finished.rewards[0, seat], True)
    assert (info["place"], info["illegal_action"]) == (finished.places[0, seat], False)


@every_game
def test_an_illegal_action_loses_and_warns_once(game):
    driver = Single(game)
    with pytest.warns(IllegalActionWarning, match="action_mask") as caught:
        for seed in range(2):
            driver.reset(seed)
            _, reward, terminated, _, info = driver.step(illegal_card(driver.mask))
            assert (reward, terminated, info["illegal_action"]) == (-1.0, True, True)
            assert info["place"] == driver.core.rules.players
    assert len(caught) == 1
    with pytest.raises(gym.error.ResetNeeded):
        driver.step(se.PASS)


@pytest.mark.parametrize("kind", [int, np.int8, np.uint8, np.int32, np.int64, np.array])
def test_any_kind_of_integer_is_an_action(kind):
    env = gym.make("Bieqi-v0", seat=0)
    env.reset(seed=0, options={"unknown": 1})
    observation, *_ = env.step(kind(se.PASS))
    assert env.unwrapped.layout.split(observation)["passes"][0] == 1


def test_a_new_opponent_waits_for_the_next_deal():
    asked = []

    def named(name):
        return lambda observation, mask: asked.append(name) or int(mask.argmax())

    driver = Single("sevens", opponent=named("old"))
    driver.reset(0)
    driver.core.set_opponent(named("new"))
    rng = np.random.default_rng(0)
    while not driver.over:
        driver.step(pick(driver.mask, rng))
    assert set(asked) == {"old"}
    asked.clear()
    run(driver, 5)
    assert set(asked) == {"new"}


@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [
        ("Bieqi-v0", {"render_mode": "svg"}, "render_mode must be one of.*'ansi'.*'svg'"),
        ("Bieqi-v0", {"render_view": 2}, "'own', 'open' or a seat from 0 to 1"),
        ("Bieqi-v0", {"illegal": "skip"}, "'forfeit' or 'raise'"),
        ("Bieqi-v0", {"rounds": 2}, "bieqi has no option 'rounds'"),
        ("Bieqi-v0", {"game": "chess"}, "Unknown game 'chess'.*paiqi and match"),
        ("Bieqi-v0", {"record": True}, "record must be a path"),
        ("SevensMatch-v0", {"round": 2}, "match has no option 'round'.*rounds, clock"),
        ("SevensMatch-v0", {"rounds": 0}, "rounds must be a whole number from 1"),
        ("SevensMatch-v0", {"clock": 1.5}, "clock must be None or a function"),
    ],
)
@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_wrong_argument_is_named(make, env_id, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(env_id, **arguments)


@every_game
def test_the_manual_gives_the_sizes(game):
    page = (Path(__file__).parents[2] / "docs" / "environments.md").read_text(encoding="utf-8")
    env = gym.make(ENV_IDS[game]).unwrapped
    sizes = env.rules.players, env.rules.num_actions, env.layout.size, env.state_layout.size
    assert f"| `{ENV_IDS[game]}` | {' | '.join(f'{size:,}' for size in sizes)} |" in page


def test_gym_make_offers_the_masks_and_the_state_directly():
    env = gym.make("sevens_env:Bieqi-v0")
    _, info = env.reset(seed=0)
    assert np.array_equal(env.action_masks(), info["action_mask"])
    assert env.state_space.contains(env.state())
