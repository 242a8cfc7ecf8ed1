"""The games on which a network is compared with its copies."""

import functools

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine
from sevens_env.rules import Rules

_GAMES, _STRETCHES, _MOVES = 8, 6, 8


@functools.lru_cache(maxsize=16)
def trial_games(rules: Rules) -> tuple[Array, Array]:
    """Observations [moves, N, F] and masks [moves, N, A]: stretches of successive moves.

    They come from every stage of a game, and lie side by side so that they take few calls.
    """
    # So few moves are over sooner in NumPy than they could be compiled.
    games, bot, seen = Engine(rules, _GAMES, seed=0, jit=False), RuleBot("easy", rules), []
    for _ in range(_STRETCHES * _MOVES):
        seen.append((games.observe(), games.masks()))
        games.step(bot.choose(games))
    observations, masks = (
        np.hstack(np.split(np.stack(arrays), _STRETCHES)) for arrays in zip(*seen, strict=True)
    )
    return observations, masks


def scale_of(scores: Array) -> float:
    """The size of a network's scores, those with which it rules an action out aside."""
    return float(np.abs(scores[np.abs(scores) < 1e6]).max(initial=0.0))


def same_scores(scores: Array, expected: Array) -> bool:
    """Whether they differ by no more than rounding explains."""
    tolerance = 1e-4 * scale_of(expected) + 1e-6
    return scores.shape == expected.shape and np.allclose(scores, expected, 1e-3, tolerance)
