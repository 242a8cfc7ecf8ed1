"""Ratings on the Elo scale, fitted to how each agent did alone against copies of each other."""

from collections.abc import Mapping

import numpy as np

from sevens_env.backend import Array
from sevens_env.rules import Rules
from sevens_env.tournament.intervals import TAILS, Estimate, reward_limits

ELO_PER_LOGIT = 400 / np.log(10)


def fit_ratings(
    samples: Mapping[tuple[int, int], Array], agents: int, rules: Rules
) -> list[Estimate]:
    """Ratings that average 0, from each deal's reward for every ``(agent, opponent)``.

    The model is Bradley and Terry's: a lead in rating adds to the log-odds of the reward, scaled
    to lie between 0 and 1. The intervals come from how the deals vary, and so allow for every
    pair having played the same ones.
    """
    from scipy.special import expit, logit, stdtrit

    least, most = reward_limits(rules)
    width, deals = most - least, len(next(iter(samples.values())))
    even = logit(-least / width)
    # All that the fit needs of a deal is what each agent took, less what was taken from it.
    net = np.zeros((agents, deals))
    for (agent, opponent), rewards in samples.items():
        net[agent] += rewards
        net[opponent] -= rewards
    net /= width
    # One even deal, shared among an agent's opponents, keeps an unbeaten agent's rating finite.
    added = 1 / (agents - 1)
    ratings = _fitted(net.sum(axis=1) / (deals + added), even)

    expected = expit(ratings[:, None] - ratings + even)
    slopes = expected * (1 - expected)
    pulls = np.linalg.inv(_laplacian(slopes) + 1) - 1 / agents**2
    # The variance allows for a win and a loss that have not come up yet. With two players, the
    # two orders of a pair are the same games.
    unseen = added * (expected**2 + (1 - expected) ** 2) * (2 if rules.players == 2 else 1)
    squares = deals * np.var(pulls @ net, axis=1) * deals / max(deals - 1, 1)
    squares += np.einsum("ij,ji->i", pulls @ _laplacian(unseen), pulls)
    margins = stdtrit(deals, TAILS[1]) * np.sqrt(squares) / (deals + added)
    # The curve flattens towards certain victory or defeat, so on that side a margin goes further.
    bends = slopes * (2 * expected - 1)
    bend = (bends - bends.T).sum(axis=1) / (slopes + slopes.T).sum(axis=1)
    further = bend * margins**2 * agents / (agents - 1)
    lows, highs = ratings - margins + further.clip(max=0), ratings + margins + further.clip(min=0)
    ends = np.stack([ratings, lows, highs], axis=1)
    return [Estimate(*row) for row in ((ELO_PER_LOGIT * ends).round(2) + 0.0).tolist()]


def _fitted(net: Array, even: float) -> Array:
    """The log-odds at which each agent is expected to take what it took."""
    from scipy.optimize import minimize
    from scipy.special import expit

    # The square of the ratings' sum is added to the loss, which pins their mean at 0.
    def loss(ratings: Array) -> float:
        odds = ratings[:, None] - ratings + even
        return float(np.logaddexp(0, odds).sum() - net @ ratings + ratings.sum() ** 2 / 2)

    def slope(ratings: Array) -> Array:
        expected = expit(ratings[:, None] - ratings + even)
        return np.asarray((expected - expected.T).sum(axis=1) - net + ratings.sum())

    def curvature(ratings: Array) -> Array:
        expected = expit(ratings[:, None] - ratings + even)
        return _laplacian(expected * (1 - expected)) + 1

    start = np.zeros(len(net))
    return minimize(loss, start, method="trust-exact", jac=slope, hess=curvature, tol=1e-10).x


def _laplacian(weights: Array) -> Array:
    """The matrix of the sum of ``weights[a, b] * (x[a] - x[b]) ** 2``."""
    both = weights + weights.T
    return np.asarray(np.diag(both.sum(axis=1)) - both)
