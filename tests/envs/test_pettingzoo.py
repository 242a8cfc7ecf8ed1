"""The multi-agent environments."""

from collections import Counter
from functools import partial

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as checks

import sevens_env as se
from helpers.env_drivers import (
    AEC,
    ENV_IDS,
    Parallel,
    before_the_last_move,
    every_game,
    every_table,
    frozen,
    illegal_card,
    pick,
    rules_of,
    run,
    short,
)
from sevens_env.envs.common import IllegalActionWarning


@every_table
@pytest.mark.parametrize("bots", [None, {0: "hard"}])
@pytest.mark.filterwarnings(
    "error",
    "ignore:An illegal action",
    # PettingZoo says these of every environment with masks, bar its own, which it knows by name.
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
)
def test_pettingzoos_own_checks_pass(game, players, bots):
    arguments = {"players": players, "bots": bots, **short(game)}
    aec, parallel = (partial(make, game, **arguments) for make in (se.aec_env, se.parallel_env))
    checks.api_test(aec())
    checks.seed_test(aec, num_cycles=5)
    checks.parallel_api_test(parallel())
    checks.parallel_seed_test(parallel)
    checks.state_test(aec(), parallel())


@every_game
@pytest.mark.parametrize(("api", "driver"), [("aec", AEC), ("parallel", Parallel)])
def test_the_registry_makes_the_same_environment(game, api, driver):
    direct, registered = driver(game, players=3), driver(game)
    registered.env = pettingzoo.make(api, ENV_IDS[game], players=3)
    assert frozen(direct.reset(2)) == frozen(registered.reset(2))


@every_table
def test_only_the_mover_has_a_mask_and_all_stay_for_the_same_rewards(game, players):
    env, rng = se.aec_env(game, players=players, **short(game)), np.random.default_rng(0)
    env.reset(seed=0)
    from_last, from_rewards, places = Counter(), Counter(), {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        from_last[agent] += reward
        assert not truncated
        if terminated:
            assert not observation["action_mask"].any()
            places[agent] = info["place"]
        else:
            assert env.agents == env.possible_agents == [f"player_{s}" for s in range(players)]
            assert agent == f"player_{env.games.seat[0]}"
            for other in env.agents:
                expected = env.games.masks()[0] & (other == agent)
                assert np.array_equal(env.observe(other)["action_mask"], expected)
        env.step(None if terminated else pick(observation["action_mask"], rng))
        from_rewards.update(env.rewards)
    assert from_last == from_rewards
    assert sum(from_last.values()) == pytest.approx(0)
    assert len(places) == players
    assert sorted(sorted(places), key=places.get) == sorted(
        sorted(places), key=lambda a: -from_last[a]
    )


@every_table
def test_the_parallel_game_is_the_turn_based_one_with_a_pass_for_those_who_wait(game, players):
    aec, parallel = (kind(game, players=players, **short(game)) for kind in (AEC, Parallel))
    aec.reset(3)
    observations, first_infos = parallel.reset(3)
    rng = np.random.default_rng(0)
    while not aec.over:
        for agent, observation in observations.items():
            expected = aec.env.observe(agent)
            expected["action_mask"][se.PASS] |= agent != aec.env.agent_selection
            assert frozen(observation) == frozen(expected)
        action = pick(aec.mask, rng)
        aec.step(action)
        observations, rewards, terminations, _, infos = parallel.step(action)
        assert (rewards, terminations, infos) == (
            aec.env.rewards,
            aec.env.terminations,
            aec.env.infos,
        )
        # Frameworks that make tensors of infos need the same numeric entries at every step.
        for agent, info in infos.items():
            kinds = {key: type(value) for key, value in info.items()}
            assert kinds == {key: type(value) for key, value in first_infos[agent].items()}
            assert set(kinds.values()) == {int, bool}
    assert parallel.env.agents == []


@pytest.mark.parametrize("driver", [AEC, Parallel])
def test_the_observation_can_take_the_key_that_rllib_wants(driver):
    table = driver("joker", observation_key="observations")
    table.reset(0)
    observation = table.env.observe("player_1")
    assert set(observation) == {"observations", "action_mask"}
    assert observation in table.env.observation_space("player_1")


def test_bots_play_their_own_seats_and_are_not_agents():
    seen = {0: set(), 2: set()}

    def bot(seat):
        def choose(observation, mask):
            seen[seat].add(int(table.env.games.seat[0]))
            return int(mask.argmax())

        return choose

    table = AEC("sevens")
    table.env = se.aec_env("sevens", players=5, bots={"player_0": bot(0), 2: bot(2), 3: "hard"})
    table.reset(0)
    assert table.env.agents == ["player_1", "player_4"]
    run(table, 30)
    assert seen == {0: {0}, 2: {2}}


@every_table
def test_a_game_that_bots_end_at_once_gives_its_result_for_a_pass(game, players):
    position, last_move, finished = before_the_last_move(rules_of(game, players=players))
    bots = {position["seat"]: lambda *_: last_move}
    env = se.aec_env(game, players=players, bots=bots, **short(game, 1))
    env.reset(options={"position": position})
    observation, _, terminated, _, _ = env.last()
    assert (observation["action_mask"].nonzero()[0].tolist(), terminated) == ([se.PASS], False)
    env.step(se.PASS)
    assert list(env.rewards.values()) == np.delete(finished.rewards[0], position["seat"]).tolist()
    assert all(env.terminations.values())


@every_game
def test_an_illegal_action_costs_only_the_offender(game):
    table = AEC(game, players=3)
    table.reset(0)
    offender = table.env.agent_selection
    with pytest.warns(IllegalActionWarning):
        table.step(illegal_card(table.mask))
    for agent in table.env.possible_agents:
        assert table.env.rewards[agent] == -(agent == offender)
        assert table.env.infos[agent]["illegal_action"] is (agent == offender)


@pytest.mark.parametrize(
    "bots", [{2: "hard"}, {-1: "hard"}, {0: "easy", 1: "easy"}, {0: "easy", "player_0": "hard"}]
)
def test_bots_must_have_some_of_the_seats(bots):
    with pytest.raises(ValueError, match="any but not all of the seats 0 to 1"):
        se.aec_env("bieqi", bots=bots)


def test_mistaken_calls_are_explained():
    aec, parallel = se.aec_env("bieqi"), se.parallel_env("bieqi")
    for call in (aec.last, partial(aec.step, 52), partial(parallel.step, {"player_0": 52})):
        with pytest.raises(gym.error.ResetNeeded):
            call()
    aec.reset()
    parallel.reset()
    with pytest.raises(ValueError, match="The agents are player_0, player_1"):
        aec.observe("player_2")
    with pytest.raises(TypeError, match="one integer"):
        aec.step(None)
    with pytest.raises(ValueError, match="player_0, who is to move"):
        parallel.step({"player_1": 52})
    with pytest.raises(ValueError, match="outside the range"):
        parallel.step({"player_0": 52, "player_1": 53})
