"""A spread of tables, and the positions of games at them."""

import random
from contextlib import suppress

import numpy as np

import sevens_env as se
from sevens_env.rules import default_options

TABLES = [
    *map(se.Rules, se.GAMES),
    se.Rules("sevens", 3, must_play=True),
    se.Rules("joker", 3, must_play=True, passes=6),
    se.Rules("joker", 8, joker="anytime", passes=1),
    se.Rules("bieqi", 5),
    se.Rules("bieqi-draw", 4),
    se.Rules("fantan", 6, lead="7H", penalty="pips"),
    se.Rules("paiqi", 7),
    se.Rules("sevens", wrap=True),
    se.Rules("sevens", 3, wrap=True, must_play=True, passes=7, suits=3),
    se.Rules("joker", 3, suits=2, ranks=(3, 9)),
    se.Rules("bieqi-draw", 3, suits=3, ranks=(5, 13), hand_size=2),
    se.Rules("paiqi", 3, suits=2, ranks=(4, 10)),
]
VALUES = {
    "players": range(2, 9),
    "reward": ["place", "win"],
    "passes": range(8),
    "must_play": [False, True],
    "wrap": [False, True],
    "joker": ["when_stuck", "anytime"],
    "tiebreak": ["cards_played", "none"],
    "hand_size": range(1, 11),
    "lead": [None, 6, 19, 32, 45],
    "penalty": ["cards", "pips"],
    "suits": range(1, 5),
    "ranks": [(1, 13)] * 20 + [(low, high) for low in range(1, 8) for high in range(7, 14)],
}


def sampled_rules(count, seed=0):
    """Each game in turn, with every option drawn at random."""
    chance, found = random.Random(seed), []
    while len(found) < count:
        game = se.GAMES[len(found) % len(se.GAMES)]
        with suppress(ValueError):
            options = {name: chance.choice(VALUES[name]) for name in default_options(game)}
            found.append(se.Rules(game, **options))
    return found


def rng(seed=0):
    return np.random.default_rng(seed)


def every_position(rules, num_games=24):
    """One engine with every position of some games, the last included."""
    games, bot = se.Engine(rules, num_games, seed=1), se.load_agent("medium", rules)
    rows = [games.rows.copy()]
    while (live := ~games.done).any():
        games.step(bot.choose(games))
        rows.append(games.rows[live])
    return games.with_rows(np.concatenate(rows))
