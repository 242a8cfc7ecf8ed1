"""The list of deals is the engine's own distribution."""

import math
from collections import Counter

import pytest
from scipy.stats import chisquare

import sevens_env as se
from helpers.small_games import SMALL
from sevens_env.cards import card_set
from sevens_env.play.all_deals import all_deals

# Two seats get a spare card, and 7s alone can fill a hand.
UNEVEN = se.Rules("sevens", 4, suits=2, ranks=(6, 8))
each_table = pytest.mark.parametrize("rules", [*SMALL, UNEVEN], ids=str)


@each_table
def test_the_engine_makes_these_deals_and_each_as_often(rules):
    listed = list(map(tuple, all_deals(rules).hands().tolist()))
    assert len(set(listed)) == len(listed) == all_deals(rules).count
    games, made = se.Engine(rules, 1000, seed=0), Counter()
    for _ in range(30):
        made.update(map(tuple, games.per_seat("dealt").tolist()))
        games.reset()
    assert made.keys() == set(listed)
    assert chisquare(list(made.values())).pvalue > 0.001


@each_table
def test_card_by_card_every_deal_is_as_likely(rules):
    deals, ways = all_deals(rules), {(): 1.0}
    for _ in deals.cards:
        ways = {(*w, pile): p * q for w, p in ways.items() for pile, q in deals.chances(w)}
    assert list(ways.values()) == pytest.approx([1 / deals.count] * deals.count)
    assert all(map(deals.has, ways))
    hands = sorted(list(map(card_set, deals.deal(way)["hands"])) for way in ways)
    assert hands == sorted(deals.hands().tolist())


def test_counts_at_full_size():
    assert all_deals(se.Rules("bieqi")).count == math.comb(48, 24)
    every, stuck = math.comb(48, 20), math.comb(40, 20)
    assert all_deals(se.Rules("bieqi-draw")).count == (every - stuck) * math.comb(20, 10)
