"""A mean with its 95% interval, for samples that lie between known limits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.rules import Rules

TAILS = 0.025, 0.975


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:+.3f} [{self.low:+.3f}, {self.high:+.3f}]"


def reward_limits(rules: Rules) -> tuple[float, float]:
    """The least and the most that a game can give."""
    return (-1 / (rules.players - 1) if rules.reward == "win" else -1.0), 1.0


def estimate(samples: Array, least: float, most: float) -> Estimate:
    """The mean of independent samples, none of which could fall outside these limits.

    The usual t interval shrinks to a point when a few deals all end alike. So half a sample is
    added at each limit, and the interval is that of the beta distribution with the mean and the
    variance of the Bayesian bootstrap. For wins and losses alone that is Jeffreys' interval, and
    with many samples it is the normal one.
    """
    from scipy.special import betaincinv

    size, width = len(samples), most - least
    mean = float(np.mean(samples, dtype=np.float64))
    share, spread = (mean - least) / width, float(np.var(samples, dtype=np.float64)) / width**2
    centre = (size * share + 0.5) / (size + 1)
    squares = size * (spread + (share - centre) ** 2) + (centre**2 + (1 - centre) ** 2) / 2
    weight = centre * (1 - centre) * (size + 1) * (size + 2) / squares - 1
    low, high = least + width * betaincinv(weight * centre, weight * (1 - centre), TAILS)
    return Estimate(mean, min(mean, float(low)), max(mean, float(high)))


def across_seeds(
    over_deals: Estimate, groups: Sequence[Array], least: float, most: float
) -> Estimate:
    """Widen an interval from these very bots to their recipes, by each group of seeds' means.

    Every seed played the same deals, so the spread of the seeds hides the luck of those deals.
    The two margins therefore add, as those of independent errors do.
    """
    from scipy.special import stdtrit

    margins = [
        stdtrit(len(means) - 1, TAILS[1]) * np.std(means, ddof=1) / np.sqrt(len(means))
        for means in groups
        if len(means) > 1
    ]
    mean, low, high = over_deals
    below, above = math.hypot(mean - low, *margins), math.hypot(high - mean, *margins)
    return Estimate(mean, max(least, mean - below), min(most, mean + above))
