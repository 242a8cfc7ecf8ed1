"""`Engine.advance` is `step`, `reset` and `observe` in one."""

import copy

import numpy as np
import pytest

import sevens_env as se
from helpers.tables import TABLES


def assert_same_as_separate_calls(games, moves):
    twin, bot, ended = copy.copy(games), se.load_agent("medium", games.rules), 0
    for _ in range(moves):
        actions = bot.choose(twin)
        turn = games.advance(actions)
        twin.step(actions)
        rewards, done = twin.rewards, twin.done
        twin.reset(done)
        expected = twin.observe(), twin.masks(), twin.seat, rewards, done
        for name, found, wanted in zip(turn._fields, turn, expected, strict=True):
            assert found.dtype == wanted.dtype and np.array_equal(found, wanted), name
        ended += done.sum()
    assert ended and np.array_equal(games.rows, twin.rows)


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_it_gives_what_the_separate_calls_do(rules):
    assert_same_as_separate_calls(se.Engine(rules, 16, seed=0, history=True), 130)


@pytest.mark.parametrize(("size", "jit"), [(2048, True), (16, False)])
def test_so_it_does_on_threads_and_in_numpy(size, jit):
    assert_same_as_separate_calls(se.Engine("joker", size, seed=0, jit=jit), 70)


def test_an_illegal_action_changes_no_game():
    games = se.Engine("bieqi", 3, seed=0)
    before = games.state()
    with pytest.raises(se.IllegalActionError, match="game 2"):
        games.advance([se.PASS, se.PASS, se.card("7S")])
    assert np.array_equal(games.state(), before)


def test_a_game_that_was_over_is_dealt_anew_and_pays_nothing_twice():
    games = se.Engine("bieqi", 4, seed=0)
    se.play_out(games, ["hard", "easy"])
    turn = games.advance([0] * 4)
    assert not (turn.done.any() or turn.rewards.any() or games.done.any())
