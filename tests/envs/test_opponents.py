"""Opponents in the environments: memory, pools, curricula and failures."""

import copy
import re
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.agents import BIEQI, finish, first_legal

FANTAN = se.Rules("fantan")
MODES = list(gym.vector.AutoresetMode)


class Remembering:
    """Keeps its last hand and its count of cards played, and fails if they are not this seat's.

    In Fan-Tan every seat has a turn before it can play, so blank memory goes with 13 cards.
    """

    def __init__(self, rules=FANTAN):
        self.layout, self.blank, self.recalled = se.layout(rules), 0, 0

    def initial_state(self, num_games):
        return np.full((num_games, 52), -1)

    def act(self, observations, masks, rng, state):
        hands, blank = self.layout.split(observations)["hand"], state[:, 0] < 0
        has_moved = sum(
            self.layout.split(observations)[part][:, 0] for part in ("played", "passes")
        )
        assert np.array_equal(blank, has_moved == 0)
        assert np.array_equal(state[~blank], hands[~blank])
        self.blank, self.recalled = self.blank + blank.sum(), self.recalled + (~blank).sum()
        actions = masks.argmax(axis=1)
        return actions, hands * (np.arange(52) != actions[:, None])


def advance(envs, steps):
    """Step a vector environment with `first_legal`; yield each step's opponents and endings."""
    for _ in range(steps):
        *_, done, _, info = envs.step(envs.action_masks().argmax(axis=1))
        if envs.autoreset_mode.value == "Disabled" and done.any():
            envs.reset(options={"reset_mask": done})
        yield info, done


def test_memory_belongs_to_one_seat_of_one_deal_in_a_single_environment():
    env = gym.make("FanTan-v0", opponent=(agent := Remembering()))
    for _ in range(3):
        finish(env)
    assert agent.blank == 9
    assert agent.recalled > 60
    env.step(int(env.reset()[1]["action_mask"].argmax()))
    other = copy.deepcopy(env)
    other.step(int(other.unwrapped.action_masks().argmax()))
    finish(env)


@pytest.mark.parametrize("mode", MODES)
def test_memory_holds_through_lists_pools_and_changes_of_opponent(mode):
    one, two = Remembering(), Remembering()
    envs = gym.make_vec("FanTan-v0", 16, opponent=one, autoreset_mode=mode)
    envs.reset(seed=0)
    pool = {one: 1, (two, "easy", one): 1, "hard": 1}
    for opponent in (pool, [two, one, two], "easy", one, two, pool, pool):
        list(advance(envs, 9))
        envs.set_opponent(opponent)
    list(advance(envs, 20))
    assert min(one.blank, two.blank) > 20
    assert min(one.recalled, two.recalled) > 200


def test_memory_without_a_row_for_each_game_is_refused():
    agent = Remembering()
    agent.initial_state = lambda num_games: np.zeros(3)
    with pytest.raises(ValueError, match=r"initial_state\(n\) must return an array with n rows"):
        gym.make("FanTan-v0", opponent=agent)


def passer(observation, mask):
    return se.PASS


def opponent_has_played(observations):
    return observations[..., se.layout(BIEQI).parts["played"].start + 1] > 0


def test_set_opponent_waits_for_the_next_deal_of_a_single_environment():
    env, done = gym.make("Bieqi-v0", opponent=passer, seat=0), False
    _, info = env.reset(seed=0)
    env.unwrapped.set_opponent("easy")
    while not done:
        observation, _, done, _, info = env.step(int(info["action_mask"].argmax()))
        assert (info["opponent"], opponent_has_played(observation)) == ("passer", False)
    assert {info["opponent"] for info in finish(env)} == {"easy"}
    assert opponent_has_played(env.unwrapped.games.observe(0))


@pytest.mark.parametrize("mode", MODES)
def test_set_opponent_waits_for_each_games_own_next_deal(mode):
    envs = gym.make_vec("Bieqi-v0", 32, opponent=passer, autoreset_mode=mode)
    envs.reset(seed=0)
    envs.set_opponent("hard")
    envs.set_opponent("easy")
    first_deal, mixed = np.ones(32, bool), False
    for info, done in advance(envs, 40):
        names = info["opponent"].copy()
        if "final_info" in info:
            names[done] = info["final_info"]["opponent"][done]
        assert names.tolist() == np.where(first_deal, "passer", "easy").tolist()
        first_deal &= ~done
        assert not opponent_has_played(envs.observe())[first_deal].any()
        mixed |= 0 < first_deal.sum() < 32
    assert mixed and not first_deal.any()


def test_a_pool_is_drawn_by_weight_and_the_one_named_is_the_one_that_plays():
    envs = gym.make_vec("Bieqi-v0", 2000, opponent={"easy": 3, passer: 1, "hard": 0}, seat=1)
    observations, info = envs.reset(seed=0)
    assert Counter(info["opponent"]) == pytest.approx({"easy": 1500, "passer": 500}, abs=70)
    played, easy = opponent_has_played(observations), info["opponent"] == "easy"
    assert not played[~easy].any()
    assert played[easy].mean() > 0.97


def test_a_list_seats_opponents_in_turn_order_from_the_learner():
    envs = gym.make_vec("Bieqi-v0", 64, players=3, opponent=[passer, first_legal])
    assert set(envs.reset(seed=0)[1]["opponent"]) == {"passer, first_legal"}
    list(advance(envs, 3))
    played = se.layout(envs.rules).split(envs.observe())["played"]
    assert (played[:, 1].any(), played[:, 2].any()) == (False, True)


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        (["easy", "hard"], "one for each other seat"),
        ({}, "weights"),
        ({"easy": -1, "hard": 2}, "weights"),
        ({"easy": 1, "hrad": 1}, "Unknown agent 'hrad'"),
    ],
)
def test_a_refused_opponent_leaves_the_old_one(opponent, message):
    env = gym.make("Bieqi-v0", opponent="hard")
    with pytest.raises(ValueError, match=message):
        env.unwrapped.set_opponent(opponent)
    assert env.reset()[1]["opponent"] == "hard"


class Faulty(Remembering):
    """Answers with `fault(masks)` at its second call of a step, when others have already moved."""

    fault, calls = None, 0

    def act(self, observations, masks, rng, state):
        actions, state = super().act(observations, masks, rng, state)
        self.calls += 1
        return self.fault(masks) if self.fault and self.calls > 1 else actions, state


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda masks: 1 / 0, "Faulty failed in fantan. ZeroDivisionError"),
        (lambda masks: masks.argmin(axis=1), "Faulty moved illegally. Action .* of fantan"),
        (lambda masks: masks.argmax(axis=1) + 99, "outside the range"),
        (lambda masks: masks.argmax(axis=1) * 1.0, "must be integers"),
        (lambda masks: masks.argmax(), "must have shape"),
    ],
)
@pytest.mark.parametrize("mode", [None, *MODES[:2]])
def test_an_opponent_that_fails_changes_nothing(mode, fault, message):
    def make(agent):
        if mode is None:
            return gym.make("FanTan-v0", opponent=agent).unwrapped
        return gym.make_vec("FanTan-v0", 6, opponent=agent, autoreset_mode=mode)

    env, untouched, failures = make(agent := Faulty()), make(Faulty()), 0
    for one in (env, untouched):
        one.reset(seed=0)
    for _ in range(8 if mode is None else 30):
        actions, before = env.action_masks().argmax(axis=-1), env.state()
        agent.fault, agent.calls = fault, 0
        try:
            result = env.step(actions)
        except se.AgentError as error:
            assert re.search(message, str(error))
            assert np.array_equal(env.state(), before)
            agent.fault, failures = None, failures + 1
            result = env.step(actions)
        np.testing.assert_equal(result[:4], untouched.step(actions)[:4])
    assert failures >= 8
