"""Agents and copies of games: what they may learn, and what must not go wrong in silence."""

import pickle

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.engine.state import game_at


class Scripted:
    def __init__(self, act):
        self.act = act


def test_the_generator_given_to_an_agent_does_not_hold_the_deals_key():
    seeds = []

    def spy(observations, masks, rng):
        seeds.append(rng.bit_generator.seed_seq.entropy)
        return masks.argmax(axis=1)

    env = gym.make("BieqiDraw-v0", opponent=Scripted(spy), seat=1)
    env.reset(seed=0)
    key = int(game_at(env.games.rows, 0).key) % 2**64
    assert key.to_bytes(8) not in seeds[0].to_bytes(32)


def test_a_step_that_is_tried_again_after_a_failure_plays_the_same_game():
    def seen_after_three_passes(failures):
        def shaky(observations, masks, rng):
            actions = (masks * rng.random(masks.shape)).argmax(axis=1)
            if failures:
                raise failures.pop()
            return actions

        waiting, failures[:] = failures[:], []
        envs = gym.make_vec("Bieqi-v0", 32, opponent=Scripted(shaky), seat=0)
        envs.reset(seed=0)
        envs.step(np.full(32, se.PASS))
        failures += waiting
        if failures:
            with pytest.raises(se.AgentError):
                envs.step(np.full(32, se.PASS))
        return envs.step(np.full(32, se.PASS))[0]

    assert np.array_equal(seen_after_three_passes([KeyError()]), seen_after_three_passes([]))


def test_an_illegal_move_in_an_agents_own_lookahead_is_reported_as_its_failure():
    def careless(observations, masks, rng):
        se.Engine("bieqi").step([se.card("7S")])

    with pytest.raises(se.AgentError, match=r"Scripted failed in bieqi\. IllegalActionError"):
        gym.make("Bieqi-v0", opponent=Scripted(careless), seat=1).reset(seed=0)


def test_two_agent_files_keep_their_own_neighbours_of_one_name(tmp_path):
    for version, action in ("v1", 1), ("v2", 2):
        (tmp_path / version).mkdir()
        (tmp_path / version / "own_policy.py").write_text(f"ACTION = {action}\n")
        code = "import own_policy\ndef bot(observation, mask):\n    return own_policy.ACTION\n"
        (tmp_path / version / "bot.py").write_text(code)
    games = se.Engine("bieqi")
    agents = [se.load_agent(f"{tmp_path / v / 'bot.py'}:bot", "bieqi") for v in ("v1", "v2")]
    assert [agent.act(games.observe(), games.masks(), None)[0] for agent in agents] == [1, 2]


@pytest.mark.parametrize("name", ["random", "trained"])
def test_an_agent_refuses_an_empty_mask_and_rescaled_observations(name):
    games, agent = se.Engine("bieqi", 2), se.load_agent(name, "bieqi")
    seen, masks, rng = games.observe(), games.masks(), np.random.default_rng(0)
    assert masks[[0, 1], agent.act(seen.astype(np.float32), masks, rng)].all()
    with pytest.raises(ValueError, match="not rescaled"):
        agent.act(seen / 3, masks, rng)
    with pytest.raises(ValueError, match="allows no action"):
        agent.act(seen, masks & [[True], [False]], rng)


def test_an_engine_restored_from_read_only_buffers_leaves_them_alone():
    games, buffers = se.Engine("bieqi", 4, seed=0), []
    pickled = pickle.dumps(games, 5, buffer_callback=buffers.append)
    frozen = [bytes(buffer) for buffer in buffers]
    restored = pickle.loads(pickled, buffers=frozen)
    restored.step([se.PASS] * 4)
    assert restored.seat.tolist() == [1] * 4
    assert frozen == [bytes(buffer) for buffer in buffers]


@pytest.mark.parametrize("games", [None, 4])
def test_so_does_an_environment(games):
    env, buffers = gym.make_vec("Bieqi-v0", games) if games else gym.make("Bieqi-v0"), []
    env.reset(seed=0)
    pickled = pickle.dumps(env, 5, buffer_callback=buffers.append)
    frozen = [bytes(buffer) for buffer in buffers]
    before = list(map(bytearray, frozen))
    restored, passes = pickle.loads(pickled, buffers=frozen), [se.PASS] * 4 if games else se.PASS
    assert np.array_equal(restored.step(passes)[0], env.step(passes)[0])
    assert np.array_equal(restored.reset()[0], env.reset()[0])
    assert frozen == before


def test_a_network_whose_act_is_replaced_plays_by_that():
    bot = se.load_agent("trained", "bieqi")
    bot.act = lambda observations, masks, rng: np.full(len(masks), se.PASS)
    envs = gym.make_vec("Bieqi-v0", 50, opponent=bot, seat=1)
    observations, _ = envs.reset(seed=0)
    assert not envs.layout.split(observations)["played"].any()


def test_copies_play_out_alike_unless_given_new_luck():
    def results(rng):
        copies = se.Engine("sevens", seed=0).take([0] * 200)
        se.play_out(copies, "random", rng)
        return len(np.unique(copies.places, axis=0))

    assert results(None) == 1
    assert results(np.random.default_rng(0)) > 10


def test_an_observation_with_a_place_before_the_end_is_refused():
    games = se.Engine("fantan", seed=0)
    seen = games.observe()
    games.layout.split(seen)["place"][0, 2] = 1
    with pytest.raises(ValueError, match="contradicts itself"):
        se.Engine.from_observations("fantan", seen, np.random.default_rng(0))


def test_a_failed_reset_shows_nobody_a_bots_hand():
    answers = iter([se.PASS])
    table = se.aec_env("bieqi", bots={0: lambda seen, mask: next(answers)})
    table.reset(options={"position": {"hands": ["KS", "KH KD"], "seat": 0, "pass_run": 3}})
    with pytest.raises(se.AgentError):
        table.reset()
    assert se.decode(table.observe("player_1")["observation"], "bieqi").hand == {"KH", "KD"}
