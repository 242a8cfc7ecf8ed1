"""The arena's intervals and ratings, against known truths."""

import numpy as np
import pytest
from scipy import special, stats

import sevens_env as se
from sevens_env.tournament.duplicate import mean_reward
from sevens_env.tournament.intervals import across_seeds, estimate
from sevens_env.tournament.ratings import ELO_PER_LOGIT, fit_ratings

REWARDS = np.array([-1, -0.5, 0, 0.5, 1])
SHAPES = {
    "even": [0.1, 0.2, 0.4, 0.2, 0.1],
    "all or nothing": [0.5, 0, 0, 0, 0.5],
    "lopsided": [0, 0.005, 0.1, 0.07, 0.825],
    "nearly always won": [0, 0, 0.01, 0.01, 0.98],
    "rarely but wholly lost": [0.02, 0, 0, 0, 0.98],
    "nearly always level": [0, 0, 0.95, 0.04, 0.01],
}


def coverage(estimates, truth):
    return np.mean([found.low <= truth <= found.high for found in estimates])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("deals", [3, 10, 30, 100, 1000])
def test_intervals_cover_the_truth(shape, deals):
    runs = np.random.default_rng(deals).choice(REWARDS, (1000, deals), p=SHAPES[shape])
    covered = coverage([estimate(run, -1, 1) for run in runs], REWARDS @ SHAPES[shape])
    # Three deals can end in so few ways that no interval covers exactly 95%.
    assert (0.9 if deals == 3 else 0.92) <= covered <= (0.975 if deals == 1000 else 1)


@pytest.mark.parametrize(("game", "opponent"), [("bieqi", "easy"), ("sevens", "medium")])
def test_intervals_cover_the_truth_in_real_games(game, opponent):
    (rewards,) = se.arena(game, "hard", against=opponent, deals=40_000).samples.values()
    for deals in 10, 50:
        found = [estimate(run, -1, 1) for run in rewards.reshape(-1, deals)]
        assert 0.925 <= coverage(found, rewards.mean()) <= 0.995


def test_wins_and_losses_give_jeffreys_interval():
    found = estimate(np.array([1.0] * 17 + [0.0] * 3), 0, 1)
    assert found == pytest.approx((0.85, *stats.beta.ppf([0.025, 0.975], 17.5, 3.5)))


def test_many_deals_give_the_normal_interval():
    rewards = np.random.default_rng(0).choice(REWARDS, 50_000, p=SHAPES["even"])
    normal = stats.norm.interval(0.95, rewards.mean(), stats.sem(rewards))
    assert estimate(rewards, -1, 1)[1:] == pytest.approx(normal, abs=1e-5)


def test_a_few_wins_are_not_certainty():
    mean, low, high = estimate(np.ones(5), -1, 1)
    assert (mean, high) == (1, 1)
    assert low < 0.5


def test_intervals_across_seeds_cover_the_recipe():
    rng, plain, widened = np.random.default_rng(0), [], []
    for _ in range(600):
        luck_of_deals = rng.uniform(-0.4, 0.4, 200)
        seeds = 0.1 + rng.normal(0, 0.05, (4, 1)) + luck_of_deals + rng.uniform(-0.2, 0.2, (4, 200))
        plain.append(estimate(seeds.mean(axis=0), -1, 1))
        widened.append(across_seeds(plain[-1], [seeds.mean(axis=1)], -1, 1))
    assert coverage(plain, 0.1) < 0.85
    assert 0.93 <= coverage(widened, 0.1) <= 0.99


@pytest.mark.parametrize(("players", "reward"), [(2, "place"), (4, "place"), (4, "win")])
def test_ratings_recover_known_strengths(players, reward):
    rules, rng = se.Rules("sevens", players, reward=reward), np.random.default_rng(1)
    strengths = np.array([0.8, -0.1, -0.7])
    lost, rivals = (-1 / 3, 3) if reward == "win" else (-1, 1)
    fits = []
    for _ in range(200):
        samples = {}
        for a, b in (0, 1), (0, 2), (1, 2), (1, 0), (2, 0), (2, 1):
            won = rng.random(300) < special.expit(strengths[a] - strengths[b] - np.log(rivals))
            samples[a, b] = -samples[b, a] if players == 2 and a > b else np.where(won, 1.0, lost)
        fits.append(fit_ratings(samples, 3, rules))
    truths = ELO_PER_LOGIT * strengths
    assert np.mean(fits, axis=0)[:, 0] == pytest.approx(truths, abs=3)
    covered = [coverage(own, truth) for *own, truth in zip(*fits, truths, strict=True)]
    assert 0.92 <= np.mean(covered) <= 0.98


def test_an_unbeaten_agent_has_a_finite_and_uncertain_rating():
    first, second = fit_ratings({(0, 1): np.ones(50), (1, 0): -np.ones(50)}, 2, se.Rules("bieqi"))
    assert first.mean == -second.mean == pytest.approx(200 * np.log10(101), abs=0.01)
    assert first.high - first.low > 200


def test_the_quick_estimate_is_the_arenas():
    (hard,) = se.arena("fantan", "hard", against="easy", deals=5000, seed=3).agents
    found = mean_reward("hard", "easy", "fantan", 5000, seed=3)
    assert found == pytest.approx((hard.mean, hard.low, hard.high))
