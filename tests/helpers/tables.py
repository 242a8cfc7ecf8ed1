"""A spread of tables, and the positions of games at them."""

import numpy as np

import sevens_env as se

TABLES = [
    *map(se.Rules, se.GAMES),
    se.Rules("sevens", 3, must_play=True),
    se.Rules("joker", 3, must_play=True, passes=6),
    se.Rules("joker", 8, joker="anytime", passes=1),
    se.Rules("bieqi", 5),
    se.Rules("bieqi-draw", 4),
    se.Rules("fantan", 6, lead="7H", penalty="pips"),
    se.Rules("paiqi", 7),
]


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
