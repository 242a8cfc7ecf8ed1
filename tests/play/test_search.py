"""The `search` agent."""

import tracemalloc

import cloudpickle
import numpy as np
import pytest

import sevens_env as se
from helpers.tables import every_position, rng
from sevens_env.bots.network import NetworkAgent
from sevens_env.play import search
from sevens_env.play.inference import plausibility
from sevens_env.play.search import SearchAgent
from sevens_env.tournament.duplicate import mean_reward


@pytest.mark.parametrize("game", se.GAMES)
def test_its_moves_are_legal_and_a_seed_repeats_them(game):
    games = every_position(se.Rules(game), 1)
    agent, seen = SearchAgent(game, playouts=100), (games.observe(), games.masks())
    actions = agent.act(*seen, rng())
    assert seen[1][np.arange(len(games)), actions].all()
    assert np.array_equal(cloudpickle.loads(cloudpickle.dumps(agent)).act(*seen, rng()), actions)


@pytest.mark.parametrize("rules", [se.Rules("sevens", 5), se.Rules("paiqi", 3)], ids=repr)
def test_it_beats_the_rule_bot_that_guides_it(rules):
    agent = SearchAgent(rules, playouts=1000, guide="hard")
    assert SearchAgent(se.Rules(rules.game, suits=3)).guide.name == "hard"
    assert mean_reward(agent, "hard", rules, deals=40).low > 0


def test_it_overrules_its_guide_to_win():
    """With ♠Q first, the other seat goes out on ♠K. With ♥K first, it must pass."""
    games = se.Engine(se.Rules("fantan", 2))
    games.reset(positions=[{"hands": [["QS", "KH"], ["KS"]], "seat": 0}])
    agent = SearchAgent(games.rules, 200, guide=lambda observation, mask: int(mask.argmax()))
    assert agent.act(games.observe(), games.masks(), rng()).tolist() == [se.card("KH")]


def test_with_too_few_playouts_to_compare_it_follows_its_guide():
    games = every_position(se.Rules("bieqi"), 2)
    guide = se.load_agent(lambda observation, mask: int(mask.argmax()), games.rules)
    actions = SearchAgent("bieqi", 1, guide).act(games.observe(), games.masks(), rng())
    assert np.array_equal(actions, games.masks().argmax(axis=1))


@pytest.mark.parametrize("guide", ["hard", "trained"])
def test_it_keeps_to_its_budget(guide, monkeypatch):
    games, played = se.Engine("sevens", seed=0), []
    monkeypatch.setattr(search, "play_out", lambda *a: (played.append(len(a[0])), se.play_out(*a)))
    SearchAgent("sevens", 300, guide).act(games.observe(), games.masks(), rng())
    assert 0 < sum(played) <= 300


@pytest.mark.parametrize(("num_games", "playouts"), [(200, 2000), (1, 1_000_000)])
def test_memory_is_bounded(num_games, playouts):
    games, agent = se.Engine("sevens", num_games, seed=0), SearchAgent("sevens", playouts, "hard")
    seen = games.observe(), games.masks()
    SearchAgent("sevens", 100, "hard").act(*seen, rng())  # compiles
    tracemalloc.start()
    agent.act(*seen, rng())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6


class Eager(NetworkAgent):
    """Passes only when it must."""

    def scores(self, observations):
        return np.tile(-20.0 * (np.arange(53) == se.PASS), (len(observations), 1))


@pytest.mark.parametrize("jit", [True, False])
def test_a_pass_makes_it_unlikely_that_an_eager_player_could_play(jit):
    games = se.Engine(se.Rules("sevens", 3), 2, jit=jit)
    stuck, able = [["KH"], ["QS"], ["KS"]], [["KH"], ["KS"], ["QS"]]
    games.reset(positions=[{"hands": h, "seat": 0, "pass_run": 1} for h in (stuck, able)])
    before = games.rows.copy()
    assert plausibility(games, Eager(games.rules, "eager")).tolist() == [1, pytest.approx(0.03)]
    assert np.array_equal(games.rows, before)


@pytest.mark.parametrize("game", se.GAMES)
def test_the_true_deal_is_more_plausible_than_others(game):
    trained, games = se.load_agent("trained", game), se.Engine(game, 600, seed=0)
    for _ in range(4 if game.startswith("bieqi") else 20):
        games.step(trained.act(games.observe(), games.masks(), rng()))
    games = games.take(~games.done & (games.seat == 0))
    true, sampled = (plausibility(g, trained).mean() for g in (games, games.resample(0, rng())))
    assert true == sampled if game == "bieqi" else true > sampled


def test_bad_settings_are_refused():
    for playouts in (0, 1.5, 10**9):
        with pytest.raises(ValueError, match="playouts must be a whole number from 1"):
            SearchAgent("sevens", playouts, "hard")
    guide = Eager(se.Rules("sevens"), "eager")
    guide.initial_state = np.zeros
    with pytest.raises(ValueError, match="eager has memory"):
        SearchAgent("sevens", guide=guide)
