"""Kernels that are shared between threads give the games of one thread."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sevens_env as se


def play(threads, pause=0.0):
    games, bot = se.Engine("joker", 5001, seed=3, threads=threads), se.load_agent("medium", "joker")
    seen = 0
    for _ in range(70):
        seen = seen * 3 + games.observe()[:, ::7]
        games.step(bot.choose(games))
        games.reset(games.done)
        time.sleep(pause)
    return np.concatenate([seen, games.state()], axis=1)


@pytest.fixture(scope="module")
def alone():
    return play(1)


@pytest.mark.parametrize(("threads", "pause"), [(2, 0), (4, 0), (3, 0.005)])
def test_threads_change_nothing_whether_workers_are_awake_or_asleep(alone, threads, pause):
    assert np.array_equal(play(threads, pause), alone)


def test_engines_on_several_python_threads_do_not_disturb_each_other(alone):
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(result, alone) for result in pool.map(play, [2, 3, 4]))


def test_a_thread_plays_on_after_the_main_thread_has_ended():
    code = """
import threading, gymnasium as gym
envs = gym.make_vec("sevens_env:Bieqi-v0", 2048, opponent="trained", threads=2)
def play(infos):
    for _ in range(100):
        *_, infos = envs.step(infos["action_mask"].argmax(1))
    print("finished")
threading.Thread(target=play, args=envs.reset(seed=0)[1:]).start()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "finished\n"


def test_an_illegal_action_in_a_workers_share_is_found():
    games = se.Engine("bieqi", 4096, seed=0, threads=4)
    actions, before = np.full(4096, se.PASS), games.state()
    actions[4000] = se.card("7S")
    with pytest.raises(se.IllegalActionError, match="game 4000"):
        games.step(actions)
    assert np.array_equal(games.state(), before)


def test_play_out_seats_each_agent_where_it_is_listed():
    games = se.Engine("bieqi", 2000, seed=0)
    se.play_out(games, ["easy", "hard"])
    assert games.done.all()
    assert games.rewards[:, 1].mean() > 0.7
    with pytest.raises(ValueError, match="2 seats, not 3"):
        se.play_out(games, ["easy"] * 3)
