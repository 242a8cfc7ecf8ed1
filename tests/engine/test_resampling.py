"""`resample` keeps what a seat knows, and is uniform over the rest."""

from collections import Counter
from itertools import permutations
from math import comb

import numpy as np
import pytest
from scipy.special import chdtrc

import sevens_env as se
from helpers import reference
from helpers.tables import TABLES, every_position, rng


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_a_seat_notices_nothing(rules):
    games = every_position(rules)
    for seat in range(rules.players):
        other = games.resample(seat, rng(seat))
        assert np.array_equal(other.observe(seat), games.observe(seat))
        assert np.array_equal(other.seat, games.seat)
        assert np.array_equal(other.rewards, games.rewards)
    other = games.resample(None, rng())
    assert np.array_equal(other.masks(), games.masks())
    assert all(map(np.array_equal, se.hints(other), se.hints(games)))
    nothing_hidden = rules == se.Rules("bieqi")
    assert np.array_equal(other.hands, games.hands) == nothing_hidden


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_samples_depend_on_nothing_hidden(rules):
    games = every_position(rules, 6)
    twin = games.resample(1, rng(1))
    assert np.array_equal(games.resample(1, rng(2)).rows, twin.resample(1, rng(2)).rows)


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_samples_are_possible_positions_and_alike_in_both_modes(rules):
    games = every_position(rules, 3)
    seen = games.observe()[~games.done]
    fused = se.Engine.from_observations(rules, seen, rng())
    plain = se.Engine.from_observations(rules, seen, rng(), jit=False)
    assert np.array_equal(fused.rows, plain.rows)
    assert not fused.seat.any()
    assert np.array_equal(fused.masks(), games.masks()[~games.done])
    some = fused.take(range(0, len(fused), 5))
    some.reset(positions=[some.position(index) for index in range(len(some))])
    assert np.array_equal(some.observe(), seen[::5])


def open_facts(game):
    sizes = [len(hand) for hand in game.hands]
    return game.seat, sizes, sorted(game.table), list(game.places)


def replayed(rules, hands, actions, expected):
    """The reference game after these actions, if it could have looked the same to everyone."""
    if any(not set(hand) - {reference.JOKER} for hand in hands):
        return None
    game = reference.Game(rules.game, {"hands": hands}, **rules.options)
    for action, facts in zip(actions, expected, strict=False):
        if open_facts(game) != facts or action not in game.legal():
            return None
        game.step(action)
    return game if open_facts(game) == expected[-1] else None


def placement(hands, discards):
    return tuple(sum(1 << card for card in pile) for pile in (*hands, *discards))


SHARES = {3: [(1, 2, 3), (0, 4, 5)], 4: [(1, 2), (0, 3, 4), (5,)]}


def small_game(rules, seed):
    """A deal in which seat 0 has all but six cards, and random moves until they have shown some."""
    chance = rng(seed)
    near = [c for c in range(52) if abs(reference.rank(c) - 7) == 1]
    far = [c for c in range(52) if abs(reference.rank(c) - 7) in (2, 5)]
    hidden = chance.permutation([*chance.permutation(near)[:2], *chance.permutation(far)[:4]])
    hidden = hidden.tolist()
    if rules.joker and seed % 4:
        hidden[0] = reference.JOKER
    if rules.game in ("fantan", "paiqi") and seed % 4 == 0:
        hidden[0] = reference.SPADE_SEVEN
    hands = [sorted(set(reference.deck(rules.game)) - set(hidden))]
    hands += [[hidden[at] for at in seat] for seat in SHARES[rules.players]]
    game = reference.Game(rules.game, {"hands": hands}, **rules.options)
    actions, facts = [], [open_facts(game)]
    clues = seed % 5
    while clues and len(actions) < 12 and not game.done:
        actions.append(int(chance.choice(sorted(game.legal()))))
        held = any(map(game.playable, range(1, rules.players)))
        clues -= game.seat > 0 and actions[-1] >= reference.PASS and held
        game.step(actions[-1])
        facts.append(open_facts(game))
    return hands, actions, facts, game


def enumerate_by_replaying(rules, hands, actions, facts, game):
    """Swap the cards that seat 0 has not seen in every way, and keep what can be replayed.

    Also count the placements that there would be with no history to fit.
    """
    unseen = set().union(*game.hands[1:], *game.discards[1:])
    exchanged = rules.joker and any(action >= reference.SPECIAL for action in actions)
    went_out = any(hand == {reference.JOKER} for hand in game.hands)
    unseen = sorted(unseen - {reference.JOKER} if exchanged or went_out else unseen)
    tried, fitting, all_ways = set(), set(), set()
    for order in permutations(unseen):
        swap = dict(zip(unseen, order, strict=True))
        dealt = tuple(frozenset(swap.get(card, card) for card in hand) for hand in hands)
        moves = tuple(53 + swap[a - 53] if a - 53 in swap else a for a in actions)
        if (dealt, moves) not in tried:
            tried.add((dealt, moves))
            piles = [[swap.get(card, card) for card in pile] for pile in game.hands + game.discards]
            all_ways.add(placement(piles, []))
            if end := replayed(rules, dealt, moves, facts):
                fitting.add(placement(end.hands, end.discards))
    return fitting, len(all_ways)


def assert_uniform(games, fitting, draws=100):
    samples = games.take([0] * draws * len(fitting)).resample(0, rng())
    piles = np.hstack([samples.per_seat("hand"), samples.per_seat("discards")])
    counts = Counter(map(tuple, piles.tolist()))
    assert set(counts) == fitting
    misfit = sum((n - draws) ** 2 / draws for n in counts.values())
    assert len(fitting) == 1 or chdtrc(len(fitting) - 1, misfit) > 1e-5


SMALL_TABLES = [
    se.Rules("sevens", 3, must_play=True),
    se.Rules("joker", 4),
    se.Rules("joker", 3, must_play=True),
    se.Rules("fantan", 4, lead="7S"),
    se.Rules("paiqi", 3),
]


@pytest.mark.parametrize("rules", SMALL_TABLES, ids=repr)
def test_it_matches_enumeration_by_replaying(rules, seeds=range(20)):
    narrowed = 0
    for seed in seeds:
        hands, actions, facts, game = small_game(rules, seed)
        games = se.Engine(rules)
        games.reset(deals=[{"hands": hands}])
        for action in actions:
            games.step([action])
        fitting, all_ways = enumerate_by_replaying(rules, hands, actions, facts, game)
        assert_uniform(games, fitting)
        narrowed += len(fitting) < all_ways
    assert narrowed >= 3


@pytest.mark.parametrize("game", ["fantan", "paiqi"])
def test_the_places_of_a_finished_game_follow_from_the_sampled_pips(game):
    rules = se.Rules(game, **{"penalty": "pips"} if game == "fantan" else {})
    games = every_position(rules)
    ended = games.take(games.done).resample(0, rng())
    piles = ended.per_seat("hand" if game == "fantan" else "discards")
    assert not np.array_equal(ended.state(0), games.take(games.done).state(0))
    for row, places in zip(piles.tolist(), ended.places.tolist(), strict=True):
        pips = [reference.pips(c for c in range(52) if pile >> c & 1) for pile in row]
        assert reference.places_by(pips) == places


def test_a_declined_card_is_among_the_earlier_discards_only():
    """Seat 1 made one discard before ♠5 and ♠9 were playable, so it can have buried only one."""
    hidden = [se.card(name) for name in ("5S", "9S", "AH", "2H", "3H", "4H")]
    own = sorted(set(range(52)) - set(hidden) - {5, 6, 7})
    games = se.Engine(se.Rules("paiqi", 3))
    position = {
        "hands": [own, ["AH"], ["5S", "9S"]],
        "seat": 0,
        "discards": [[], ["2H", "3H", "4H"], []],
        "declined": [[], ["5S", "9S"], []],
        "discards_before": [[0] * 8, [1, 1, 0, 0, 0, 0, 0, 0], [0] * 8],
    }
    games.reset(positions=[position])
    fitting = {
        placement([own, order[:1], order[4:]], [[], order[1:4], []])
        for order in permutations(hidden)
        if not {order[0], *order[2:4]} & set(hidden[:2])
    }
    assert_uniform(games, fitting)


def draw_position(own, other, **more):
    return {"hands": [own.split(), other.split()], "seat": 0, "table": [6, 19, 32, 45], **more}


def test_somebody_holds_a_playable_card_while_bieqi_draw_goes_on():
    games, draws = se.Engine("bieqi-draw"), 40_000
    own, other = "AS 2S 3S 4S AH 2H 3H 4H AD 2D", "6S KS QS KH QH KD QD KC QC JC"
    games.reset(positions=[draw_position(own, other)])
    hands = games.take([0] * draws).resample(0, rng()).hands[:, 1]
    held = np.bincount(hands[:, [5, 7, 18, 20, 31, 33, 44, 46]].sum(axis=1), minlength=9)
    ways = np.array([comb(8, k) * comb(30, 10 - k) for k in range(1, 9)])
    expected = draws * ways / ways.sum()
    assert held[0] == 0
    assert (abs(held[1:] - expected) < 4 * np.sqrt(expected) + 1).all()


def test_every_playable_card_is_in_the_stock_once_bieqi_draw_has_run_dry():
    games = se.Engine("bieqi-draw")
    own, other = "AS 2S 3S 4S AH 2H 3H 4H AD 2D", "JS KS QS KH QH KD QD KC QC JC"
    games.reset(positions=[draw_position(own, other, places=[1, 1])])
    hands = games.take([0] * 500).resample(0, rng()).hands[:, 1]
    assert not hands[:, [5, 7, 18, 20, 31, 33, 44, 46]].any()
    assert hands.any(axis=0).sum() == 30


def test_a_given_stock_and_the_later_deals_are_forgotten():
    games = se.Engine("bieqi-draw", seed=0, history=True)
    games.reset(deals=[games.deal()])
    games.step(games.masks().argmax(axis=1))
    before = games.rows.copy()
    samples = games.take([0] * 300).resample(0, rng())
    assert len({samples.position(index)["stock"][0] for index in range(300)}) > 30
    assert samples.history(0) == games.history(0)
    assert samples.deal(0)["hands"][0] == games.deal()["hands"][0]
    assert len({str(samples.deal(index)["hands"][1]) for index in range(300)}) == 300
    samples.reset()
    assert len(np.unique(samples.per_seat("hand"), axis=0)) == 300
    assert np.array_equal(games.rows, before)


@pytest.mark.parametrize("jit", [True, False])
def test_an_impossible_observation_is_refused(jit):
    rules = se.Rules("fantan")
    seen = se.Engine(rules, 3, seed=0).observe()

    def refused(observations, words):
        with pytest.raises(ValueError, match=words):
            se.Engine.from_observations(rules, observations, rng(), jit=jit)

    refused(seen[0], r"shape \(N, ")
    refused(seen[:0], "number of games")
    refused(seen - 1, "not a whole number from 0 to 1")
    refused(seen / 2, "is 0.5")
    refused(seen * 0, "contradicts itself")
    se.layout(rules).split(seen)["hand_size"][1, 2] += 1
    refused(seen, "contradicts itself")


def test_resample_checks_its_arguments():
    games = se.Engine("sevens", seed=0)
    with pytest.raises(ValueError, match="seat must be a whole number from 0 to 3"):
        games.resample(4, rng())
    with pytest.raises(TypeError, match="default_rng"):
        games.resample(0, 7)
