"""Checking many deals at once gives what checking each one gives."""

import numpy as np
import pytest

import sevens_env as se
from sevens_env.cards import cards_in
from sevens_env.engine.description import describe
from sevens_env.engine.positions import many_deals
from sevens_env.engine.positions.deals import check_deal

SMALL = {"suits": 1, "ranks": (4, 10)}
TABLES = [*(se.Rules(game, 3, **SMALL) for game in se.GAMES if game != "bieqi-draw")]
TABLES.append(se.Rules("bieqi-draw", hand_size=2, **SMALL))


def outcome(check, *arguments):
    try:
        return check(*arguments)
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_any_split_of_the_deck_and_any_wrong_card(rules):
    described, rng, kinds = describe(rules), np.random.default_rng(0), set()
    right = se.Engine(rules, 8, seed=0).deals(np.arange(8))
    assert many_deals._plainly_right(right, described) is not None
    for _ in range(400):
        cards = rng.permutation(cards_in(described.deck)).tolist()
        if rng.random() < 0.3:
            cards[0] = [cards[1], 51, -1, 300, True, float(cards[0]), "6S", None][rng.integers(8)]
        piles = rules.players + bool(rules.hand_size)
        cuts = [0, *sorted(rng.integers(len(cards) + 1, size=piles - 1)), len(cards)]
        hands = [cards[cuts[pile] : cuts[pile + 1]] for pile in range(piles)]
        deal = {"stock": hands.pop()} if rules.hand_size else {}
        deals = right.copy()
        deals.insert(rng.integers(9), deal | {"hands": hands})
        expected = outcome(lambda deals: [check_deal(d, described) for d in deals], deals)
        assert outcome(many_deals.check_deals, deals, described) == expected
        kinds.add(type(expected))
    assert kinds == {list, str}
