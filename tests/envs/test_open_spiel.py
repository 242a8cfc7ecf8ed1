"""Our games under OpenSpiel's tests and algorithms, and its players in our arena."""

import copy
import importlib
import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import (
    cfr,
    exploitability,
    external_sampling_mccfr,
    ismcts,
    mcts,
    outcome_sampling_mccfr,
)

import sevens_env as se
from helpers.small_games import SMALL, TINY, each_small_game

TABLES = [
    *map(se.Rules, se.GAMES),
    se.Rules("sevens", 5, wrap=True, must_play=True),
    se.Rules("joker", 7, passes=1, joker="anytime"),
    se.Rules("fantan", 3, lead="7H"),
    se.Rules("bieqi-draw", 4, hand_size=3),
    *SMALL,
]
each_table = pytest.mark.parametrize("rules", TABLES, ids=str)


def turns(game, seed):
    """The states of a random game at which a player moves, and the last."""
    state, rng = game.new_initial_state(), np.random.default_rng(seed)
    while not state.is_terminal():
        if state.is_chance_node():
            actions, chances = zip(*state.chance_outcomes(), strict=True)
            state = state.child(rng.choice(actions, p=chances))
        else:
            yield state
            state = state.child(rng.choice(state.legal_actions()))
    yield state


@each_table
def test_random_sim_test(rules):
    pyspiel.random_sim_test(se.open_spiel_game(rules), num_sims=2, serialize=True, verbose=False)


@each_table
def test_a_game_is_the_engines(rules):
    *states, last = turns(se.open_spiel_game(rules), 0)
    games = se.Engine(rules, history=True)
    games.reset(deals=[last.node.games.deal()])
    moves = [move.action for move in last.full_history() if move.player >= 0]
    for state, action in zip(states, moves, strict=True):
        assert state.current_player() == games.seat[0]
        assert state.legal_actions_mask() == games.masks()[0].tolist()
        assert state.observation_tensor(1) == games.observe(1)[0].tolist()
        assert state.information_state_tensor() == games.information_state()[0].tolist()
        games.step([action])
    assert last.returns() == games.rewards[0].tolist()


@each_table
def test_a_resampled_state_looks_the_same_and_can_come_about(rules):
    game, sampler = se.open_spiel_game(rules), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    for turn, state in enumerate(list(turns(game, 1))[::-3]):
        player = turn % rules.players
        other = state.resample_from_infostate(player, sampler)
        assert other.information_state_string(player) == state.information_state_string(player)
        assert len(other.history()) == len(state.history())


def test_resampling_deals_the_hidden_cards_anew():
    state = next(turns(se.open_spiel_game("fantan"), 0))
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    assert len({str(state.resample_from_infostate(0, sampler)) for _ in range(5)}) == 5


def test_games_and_states_load_and_pickle():
    importlib.import_module("sevens_env.envs.open_spiel")
    game = pyspiel.load_game("sevens_env_bieqi_draw(suits=1,low_rank=5,high_rank=9,hand_size=1)")
    assert game.rules == pickle.loads(pickle.dumps(game)).rules == TINY
    state = next(turns(game, 0))
    for other in pickle.loads(pickle.dumps(state)), copy.deepcopy(state):
        assert (other.history(), str(other)) == (state.history(), str(state))
    with pytest.raises(ValueError, match="cannot come next"):
        state.apply_action(0)
    with pytest.raises(ValueError, match="not the match"):
        se.open_spiel_game("match")


def test_a_program_that_made_a_game_exits_cleanly():
    code = "import sevens_env as se; state = se.open_spiel_game('bieqi').new_initial_state()"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("solver", "method", "rounds", "bound"),
    [
        (cfr.CFRPlusSolver, "evaluate_and_update_policy", 15, 0.05),
        (pyspiel.CFRPlusSolver, "evaluate_and_update_policy", 8, 0.15),
        (external_sampling_mccfr.ExternalSamplingSolver, "iteration", 300, 0.4),
        (outcome_sampling_mccfr.OutcomeSamplingSolver, "iteration", 1000, 0.7),
    ],
)
def test_solvers_near_an_equilibrium(solver, method, rounds, bound):
    np.random.seed(0)  # noqa: NPY002
    solving = solver(se.open_spiel_game(TINY))
    for _ in range(rounds):
        getattr(solving, method)()
    assert se.exploitability(solving.average_policy(), TINY).nash_conv < bound


@each_small_game
def test_a_policy_has_the_same_figure_here_as_there(rules):
    game = se.open_spiel_game(rules)
    table = policy.TabularPolicy(game)
    rows = table.action_probability_array
    rows *= np.random.default_rng(0).random(rows.shape)
    rows /= rows.sum(axis=1, keepdims=True)
    there = exploitability.nash_conv(game, table, use_cpp_br=True)
    assert se.exploitability(table, rules).nash_conv == pytest.approx(there)


def test_is_mcts_beats_random_in_the_arena():
    game, rng = se.open_spiel_game(TINY), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 20, random_state=rng)
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, sampler))
    [row] = se.arena(TINY, [bot], against=["random"], deals=40).pairings
    assert row.mean > 0.15


@pytest.mark.parametrize("rules", TABLES[:10], ids=str)
def test_bots_play_at_full_size(rules):
    bots = [pyspiel.make_uniform_random_bot(player, 0) for player in range(rules.players)]
    games = se.Engine(rules, 2, seed=0)
    se.play_out(games, se.open_spiel_agent(bots, rules))
    assert games.done.all()


def test_guests_that_cannot_play_are_told_why():
    class Following(pyspiel.Bot):
        def inform_action(self, state, player, action):
            pass

    with pytest.raises(ValueError, match="inform_action"):
        se.load_agent(Following(), TINY)
    with pytest.raises(ValueError, match="was made for"):
        se.load_agent(policy.UniformRandomPolicy(se.open_spiel_game("bieqi")), TINY)
    with pytest.raises(se.AgentError, match="go in a list"):
        se.play_out(se.Engine(TINY, 8, seed=0), pyspiel.make_uniform_random_bot(0, 0))
    games = se.Engine(SMALL[2])
    games.reset(deals=[{"hands": [["6S", "8S", "9S"], ["5S"]]}])
    with pytest.raises(se.AgentError, match="No random deal"):
        se.play_out(games, policy.UniformRandomPolicy(se.open_spiel_game(SMALL[2])))
