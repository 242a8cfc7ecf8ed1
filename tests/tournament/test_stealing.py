"""The search for stolen games at two-player Classic."""

import numpy as np
import pytest

import sevens_env as se
from helpers.agents import BIEQI
from sevens_env.tournament.stealing import raids

PARTS = se.layout(BIEQI)


class Grudging:
    """Plays perfectly, unless the other seat opens with two passes. Then it only passes."""

    def __init__(self, rules):
        self.rules = rules

    def initial_state(self, num_games):
        return np.zeros(num_games, bool)

    def act(self, observations, masks, rng, upset):
        parts = PARTS.split(observations)
        upset = upset | (parts["passes"][:, 1] >= 2) & (parts["played"][:, 1] == 0)
        games = se.Engine.from_observations(self.rules, observations, np.random.default_rng(0))
        return np.where(upset, se.PASS, se.action_values(games).argmax(axis=1)), upset


def searched(agent, deals, beam):
    found = [
        raid for both in raids(se.load_agent(agent, BIEQI), BIEQI, deals, beam, 0) for raid in both
    ]
    names = "results", "due", "stolen", "at_stake"
    return [np.concatenate([getattr(raid, name) for raid in found]) for name in names]


def test_a_flaw_that_perfect_play_never_meets_is_found():
    [row] = se.arena(BIEQI, ["perfect"], against=[Grudging], deals=8).pairings
    results, due, stolen, at_stake = searched(Grudging, 8, 64)
    assert row.mean == 0
    assert stolen.sum() > at_stake.sum() / 2
    assert results.mean() == pytest.approx((results - due).mean())


def test_nothing_is_stolen_from_perfect():
    results, due, *_ = searched("perfect", 16, 8)
    assert np.array_equal(results, due)


@pytest.mark.parametrize("agent", ["hard", "trained@0.97", "perfect@0.97"])
def test_no_result_is_risked_on_a_reply_that_may_not_come(agent):
    results, due, stolen, _ = searched(agent, 48, 8)
    assert (results >= due).all()
    assert stolen.any()
