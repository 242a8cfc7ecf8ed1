"""The games on which a network is compared with its copies."""

import functools

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine
from sevens_env.engine.kernels import MOVER
from sevens_env.engine.observation.layout import PLAIN, layout
from sevens_env.engine.observation.schema import Sheet
from sevens_env.engine.observation.writing import score_cells
from sevens_env.engine.rules.match import POINTS_PER_PLACE, ROUNDS
from sevens_env.rules import Rules

_GAMES, _STRETCHES, _MOVES = 8, 6, 8


@functools.lru_cache(maxsize=16)
def trial_games(rules: Rules, observation: str = PLAIN) -> tuple[Array, Array]:
    """Observations [moves, N, F] and masks [moves, N, A]: stretches of successive moves.

    They come from every stage of a game, and lie side by side so that they take few calls.
    """
    parts, bot, seen = layout(rules, observation=observation), RuleBot("easy", rules), []
    # So few moves are over sooner in NumPy than they could be compiled.
    games = Engine(rules, _GAMES, seed=0, jit=False, history=parts.has_history)
    for _ in range(_STRETCHES * _MOVES):
        cells = np.array(games.view_of(MOVER, parts))
        if parts.has_scores:
            cells[:, parts.score_cells] = _score_cells(rules.players)[np.arange(_GAMES), games.seat]
        seen.append((cells, games.masks()))
        games.step(bot.choose(games))
        games.reset(where=games.done)
    observations, masks = (
        np.hstack(np.split(np.stack(arrays), _STRETCHES)) for arrays in zip(*seen, strict=True)
    )
    return observations, masks


def _score_cells(players: int) -> Array:
    """[games, observers, cells] for matches that are at different rounds."""
    rng, played = np.random.default_rng(0), np.arange(_GAMES) % ROUNDS
    totals = rng.integers(POINTS_PER_PLACE * players, size=(_GAMES, players)) * played[:, None]
    return score_cells(Sheet(ROUNDS, played, totals, rng.integers(100, size=totals.shape)))


def scale_of(scores: Array) -> float:
    """The size of a network's scores, those with which it rules an action out aside."""
    return float(np.abs(scores[np.abs(scores) < 1e6]).max(initial=0.0))


def same_scores(scores: Array, expected: Array) -> bool:
    """Whether they differ by no more than rounding explains."""
    tolerance = 1e-4 * scale_of(expected) + 1e-6
    return scores.shape == expected.shape and np.allclose(scores, expected, 1e-3, tolerance)
