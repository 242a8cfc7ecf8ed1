"""The `search` agent."""

import tracemalloc

import cloudpickle
import numpy as np
import pytest
from test_resampling import every_position, rng

import sevens_env as se
from sevens_env.bots.search import SearchAgent
from sevens_env.tournament.duplicate import mean_reward


class Counting:
    """Plays as `hard` does, and remembers the largest batch that it was asked about."""

    def __init__(self, rules):
        self.bot, self.largest = se.load_agent("hard", rules), 0

    def act(self, observations, masks, rng):
        self.largest = max(self.largest, len(masks))
        return self.bot.act(observations, masks, rng)


@pytest.mark.parametrize("game", se.GAMES)
def test_its_moves_are_legal_and_a_seed_repeats_them(game):
    games = every_position(se.Rules(game), 1)
    agent, seen = SearchAgent(game, playouts=48), (games.observe(), games.masks())
    actions = agent.act(*seen, rng())
    assert seen[1][np.arange(len(games)), actions].all()
    assert np.array_equal(cloudpickle.loads(cloudpickle.dumps(agent)).act(*seen, rng()), actions)


@pytest.mark.parametrize("rules", [se.Rules("sevens", 5), se.Rules("paiqi", 3)], ids=repr)
def test_it_beats_the_rule_bot_that_guides_it(rules):
    agent = SearchAgent(rules, playouts=400)
    assert agent.guide.name == "hard"
    assert mean_reward(agent, "hard", rules, deals=40).low > 0


def test_it_overrules_its_guide_to_win():
    """With ♠Q first, the other seat goes out on ♠K. With ♥K first, it must pass."""
    games = se.Engine(se.Rules("fantan", 2))
    games.reset(positions=[{"hands": [["QS", "KH"], ["KS"]], "seat": 0}])
    agent = SearchAgent(games.rules, 60, guide=lambda observation, mask: int(mask.argmax()))
    assert agent.act(games.observe(), games.masks(), rng()).tolist() == [se.card("KH")]


def test_with_too_few_playouts_to_compare_it_follows_its_guide():
    games = every_position(se.Rules("bieqi"), 2)
    guide = se.load_agent(lambda observation, mask: int(mask.argmax()), games.rules)
    actions = SearchAgent("bieqi", 1, guide).act(games.observe(), games.masks(), rng())
    assert np.array_equal(actions, games.masks().argmax(axis=1))


def test_it_keeps_to_its_budget():
    games = se.Engine("sevens", seed=0)
    guide = Counting(games.rules)
    SearchAgent("sevens", 90, guide).act(games.observe(), games.masks(), rng())
    assert 15 < guide.largest <= 90 // 2


@pytest.mark.parametrize(("num_games", "playouts"), [(300, 1000), (1, 300_000)])
def test_memory_is_bounded(num_games, playouts):
    games, agent = se.Engine("sevens", num_games, seed=0), SearchAgent("sevens", playouts, "hard")
    seen = games.observe(), games.masks()
    agent.act(*(array[:1] for array in seen), rng())
    tracemalloc.start()
    agent.act(*seen, rng())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_bad_settings_are_refused():
    for playouts in (0, 1.5, 10**9):
        with pytest.raises(ValueError, match="playouts must be a whole number from 1"):
            SearchAgent("sevens", playouts, "hard")
    guide = Counting(se.Rules("sevens"))
    guide.initial_state = np.zeros
    with pytest.raises(ValueError, match="Counting has memory"):
        SearchAgent("sevens", guide=guide)
