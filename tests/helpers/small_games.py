"""A small version of each game, with uneven deals and deals that are dealt again among them."""

import pytest

import sevens_env as se

TINY = se.Rules("bieqi-draw", suits=1, ranks=(5, 9), hand_size=1)
SMALL = [
    se.Rules("sevens", 3, suits=1, ranks=(5, 9), passes=0, reward="win"),
    se.Rules("joker", 3, suits=1, ranks=(5, 8), passes=1, joker="anytime"),
    se.Rules("bieqi", 2, suits=1, ranks=(5, 9)),
    TINY,
    se.Rules("fantan", 2, suits=2, ranks=(6, 8), penalty="pips"),
    se.Rules("paiqi", 3, suits=1, ranks=(5, 9)),
]
each_small_game = pytest.mark.parametrize("rules", SMALL, ids=lambda rules: rules.game)
