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
    """Ratings that average 0, from each deal's reward for ``(agent, opponent)``.

    The model is Bradley and Terry's: a lead in rating adds to the log-odds of the reward, scaled
    to lie between 0 and 1. The intervals come from how the deals vary, and so allow for every
    pair having played the same ones.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, logit, ndtri

    least, most = reward_limits(rules)
    width, deals = most - least, len(next(iter(samples.values())))
    even = logit(-least / width)
    # Half a deal won and half a deal lost keep the rating of an unbeaten agent finite.
    shares = np.array([((s.sum() - least * deals) / width + 0.5) for s in samples.values()])
    shares /= deals + 1
    signs = np.zeros((len(samples), agents))
    for row, pair in zip(signs, samples, strict=True):
        row[list(pair)] = 1, -1

    # The square of the ratings' sum is added to the loss, which pins their mean at 0.
    def loss(ratings: Array) -> float:
        odds = signs @ ratings + even
        return float((np.logaddexp(0, odds) - shares * odds).sum() + ratings.sum() ** 2 / 2)

    def slope(ratings: Array) -> Array:
        return np.asarray(signs.T @ (expit(signs @ ratings + even) - shares) + ratings.sum())

    def curvature(ratings: Array) -> Array:
        expected = expit(signs @ ratings + even)
        return np.asarray(signs.T * (expected * (1 - expected)) @ signs + 1)

    start = np.zeros(agents)
    ratings = minimize(loss, start, method="trust-exact", jac=slope, hess=curvature, tol=1e-10).x

    fitted = []
    # With two players the two orders of a pair are the same games, with the same added deal.
    added_deal = (shares**2 + (1 - shares) ** 2) / 2 * (2 if rules.players == 2 else 1)
    for rating, pulls in zip(ratings, np.linalg.solve(curvature(ratings), signs.T), strict=True):
        by_deal = sum(pull / width * s for pull, s in zip(pulls, samples.values(), strict=True))
        error = np.sqrt(deals * np.var(by_deal) + pulls**2 @ added_deal) / (deals + 1)
        spread = rating + error * np.array([0, *ndtri(TAILS)])
        fitted.append(Estimate(*((ELO_PER_LOGIT * spread).round(2) + 0.0).tolist()))
    return fitted
