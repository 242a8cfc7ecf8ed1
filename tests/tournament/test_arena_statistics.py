"""The arena's intervals and ratings, against known truths."""

from itertools import product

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
    assert 0.93 <= covered <= (0.98 if deals == 1000 else 1)


@pytest.mark.parametrize("deals", [30, 300])
@pytest.mark.parametrize(("usual", "other"), [(0, 1), (0, -0.25), (0.5, 1), (1, 0.5), (0.9, 1)])
def test_intervals_cover_a_mean_that_a_rare_loss_decides(deals, usual, other):
    """Every way in which the deals can end is weighed by its chance, so this is exact."""
    counts = np.array([(a, b, deals - a - b) for a in range(20) for b in range(15) if a + b <= 30])
    _, lows, highs = np.array([estimate(np.repeat([-1, other, usual], n), -1, 1) for n in counts]).T
    for losses, others in product(np.arange(0.2, 8, 0.2), [0, 1, 4]):
        chances = np.array([losses, others, deals - losses - others]) / deals
        truth = chances @ [-1, other, usual]
        covering = counts[(lows <= truth) & (truth <= highs)]
        assert stats.multinomial.pmf(covering, deals, chances).sum() >= 0.93


@pytest.mark.parametrize(("game", "opponent"), [("bieqi", "easy"), ("sevens", "medium")])
def test_intervals_cover_the_truth_in_real_games(game, opponent):
    (rewards,) = se.arena(game, "hard", against=opponent, deals=40_000).samples.values()
    for deals, most in (10, 1), (50, 0.995):  # ten deals cannot rule out a rare disaster
        found = [estimate(run, -1, 1) for run in rewards.reshape(-1, deals)]
        assert 0.93 <= coverage(found, rewards.mean()) <= most


def test_all_wins_give_clopper_and_pearsons_interval():
    exact = stats.binomtest(20, 20).proportion_ci()
    assert estimate(np.ones(20), 0, 1) == pytest.approx((1, *exact))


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


@pytest.mark.parametrize(
    ("game", "bots"), [("bieqi", "random easy hard perfect"), ("sevens", "random medium hard")]
)
def test_ratings_cover_the_truth_at_thirty_real_deals(game, bots):
    names, rules = bots.split(), se.Rules(game)
    results = se.arena(rules, names, deals=30 * 400)
    samples = {tuple(map(names.index, pair)): run for pair, run in results.samples.items()}
    fits = [
        fit_ratings({pair: run[at : at + 30] for pair, run in samples.items()}, len(names), rules)
        for at in range(0, results.deals, 30)
    ]
    for *own, agent in zip(*fits, results.agents, strict=True):
        assert 0.93 <= coverage(own, agent.rating) <= 0.995


@pytest.mark.parametrize("lost", [0, -1])
def test_ratings_cover_a_lopsided_pair_at_thirty_deals(lost):
    runs = [np.repeat([1.0, lost], [30 - losses, losses]) for losses in range(31)]
    fits = [fit_ratings({(0, 1): run, (1, 0): -run}, 2, se.Rules("bieqi"))[0] for run in runs]
    _, lows, highs = np.array(fits).T
    for chance in np.arange(0.01, 0.99, 0.01):
        truth = ELO_PER_LOGIT * special.logit(1 - chance * (1 - lost) / 2) / 2
        (covering,) = np.nonzero((lows <= truth) & (truth <= highs))
        assert stats.binom.pmf(covering, 30, chance).sum() >= 0.93


def test_an_unbeaten_agent_has_a_finite_and_uncertain_rating():
    first, second = fit_ratings({(0, 1): np.ones(50), (1, 0): -np.ones(50)}, 2, se.Rules("bieqi"))
    assert first.mean == -second.mean == pytest.approx(200 * np.log10(101), abs=0.01)
    assert first.high - first.low > 200


def test_the_quick_estimate_is_the_arenas():
    (hard,) = se.arena("fantan", "hard", against="easy", deals=5000, seed=3).agents
    found = mean_reward("hard", "easy", "fantan", 5000, seed=3)
    assert found == pytest.approx((hard.mean, hard.low, hard.high))
