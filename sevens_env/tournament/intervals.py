"""A mean with its 95% interval, for samples that lie between known limits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array
from sevens_env.rules import Rules

TAILS = 0.025, 0.975
_FADING = 5
"""The added sample counts for half once the real ones vary as much as this many like it would."""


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

    The usual t interval knows nothing of an outcome that has not come up yet. So each end allows
    for one more sample at its own limit, which fades as the real samples vary more. The end is
    read from the beta distribution with the mean and the variance of the Bayesian bootstrap. With
    many samples that is the normal interval.
    """
    size, mean = len(samples), float(np.mean(samples, dtype=np.float64))
    variance = float(np.var(samples, dtype=np.float64))
    low = _end(size, mean, variance, least, float(np.max(samples)))
    high = _end(size, mean, variance, most, float(np.min(samples)))
    return Estimate(mean, min(mean, low), max(mean, high))


def _end(size: int, mean: float, variance: float, limit: float, furthest: float) -> float:
    """The interval's end towards a limit, given the sample that is furthest from that limit."""
    from scipy.special import betaincinv

    if abs(width := furthest - limit) < 1e-9:
        return limit
    share, spread = (mean - limit) / width, variance / width**2
    added = 1 / (1 + size * spread / share**2 / _FADING)
    total = size + added
    centre = size * share / total
    squares = size * (spread + (share - centre) ** 2) + added * centre**2
    weight = centre * (1 - centre) * total * (total + 1) / squares - 1
    return limit + width * float(betaincinv(weight * centre, weight * (1 - centre), TAILS[0]))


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
