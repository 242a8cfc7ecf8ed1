"""Dealing is uniform, and depends on the seed alone."""

import numpy as np
import pytest

import sevens_env as se
from helpers.reference import GAMES, SEVENS, Game, deck

DEALS = 40_000


def dealt(game, count=DEALS, seed=0, *, jit=True, threads=None, **options):
    rules = se.Rules(game, **options)
    return se.Engine(rules, num_games=count, seed=seed, jit=jit, threads=threads)


def deals_of(games):
    return [games.deal(i) for i in range(len(games.done))]


def assert_frequencies(counts, trials, chance):
    """Each count lies within five standard deviations, and together they spread as chance does."""
    z = (np.asarray(counts) - trials * chance) / np.sqrt(trials * chance * (1 - chance))
    assert np.abs(z).max() < 5
    if z.size >= 90:
        assert 0.5 < np.mean(z**2) < 1.6


def cards_in_hands(game):
    on_table = SEVENS if game in ("sevens", "joker") else ()
    return [card for card in deck(game) if card not in on_table]


@pytest.mark.parametrize(
    ("game", "players"),
    [("sevens", 3), ("joker", 4), ("bieqi", 2), ("bieqi", 7), ("fantan", 8), ("paiqi", 5)],
)
def test_each_card_goes_to_each_seat_equally_often(game, players):
    hands = dealt(game, players=players).hands[:, :, cards_in_hands(game)]
    assert (hands.sum(axis=1) == 1).all()
    assert_frequencies(hands.sum(axis=0), DEALS, 1 / players)


@pytest.mark.parametrize(("game", "size"), [("bieqi", 24), ("fantan", 13)])
def test_each_pair_of_cards_shares_a_hand_equally_often(game, size):
    cards = deck(game)
    hands = dealt(game).hands[:, :, cards].reshape(-1, len(cards)).astype(np.float32)
    assert (hands.sum(axis=1) == size).all()
    together = (hands.T @ hands)[np.triu_indices(len(cards), k=1)]
    assert_frequencies(together, DEALS, (size - 1) / (len(cards) - 1))


@pytest.mark.parametrize(
    ("game", "players"), [("fantan", 3), ("paiqi", 5), ("fantan", 6), ("bieqi", 7), ("paiqi", 8)]
)
def test_extra_cards_favour_no_seat(game, players):
    size, extra = divmod(len(deck(game)), players)
    sizes = dealt(game, players=players).hands.sum(axis=2)
    assert np.unique(sizes).tolist() == [size, size + 1]
    assert_frequencies((sizes > size).sum(axis=0), DEALS, extra / players)


@pytest.mark.parametrize(("game", "players"), [("sevens", 3), ("joker", 4), ("paiqi", 7)])
def test_each_seat_starts_equally_often(game, players):
    assert_frequencies(np.bincount(dealt(game, players=players).seat), DEALS, 1 / players)


@pytest.mark.parametrize(("players", "stock"), [(2, 28), (3, 18), (4, 8)])
def test_draw_deals_ten_each_and_always_leaves_a_playable_card(players, stock):
    games = dealt("bieqi-draw", players=players)
    sixes_and_eights = [seven + side for seven in SEVENS for side in (-1, 1)]
    assert (games.hands.sum(axis=2) == 10).all()
    assert games.hands[:, :, sixes_and_eights].any(axis=(1, 2)).all()
    assert not games.done.any()
    assert len(games.deal(0)["stock"]) == stock


def test_the_stock_is_in_random_order():
    # With four players a deal is almost never redone, so all 48 cards are alike.
    count = 2000
    games = dealt("bieqi-draw", count, players=4)
    stocks = np.array([deal["stock"] for deal in deals_of(games)])
    at_position = [np.bincount(cards, minlength=52)[deck("bieqi")] for cards in stocks.T]
    assert_frequencies(at_position, count, 1 / 48)
    assert_frequencies((stocks[:, :-1] < stocks[:, 1:]).sum(axis=0), count, 1 / 2)
    assert_frequencies(games.hands[:, :, deck("bieqi")].sum(axis=0), count, 10 / 48)


@pytest.mark.parametrize("game", GAMES)
def test_a_games_deals_do_not_depend_on_batch_size_or_mode(game):
    large = dealt(game, 50, seed=5)
    small = [dealt(game, count, seed=5, jit=jit) for count in (1, 4) for jit in (True, False)]
    for redeal in range(3):
        expected = [large.deal(i) for i in range(4)]
        for games in small:
            assert deals_of(games) == expected[: len(games.done)]
            games.reset()
        # How often the other games are dealt must not matter either.
        large.reset(where=np.arange(50) < 4 + 20 * redeal)


@pytest.mark.parametrize("game", ["joker", "bieqi-draw"])
def test_deals_do_not_depend_on_threads(game):
    one, three = (dealt(game, 20_000, threads=threads) for threads in (1, 3))
    for games in (one, three):
        games.reset(where=np.arange(20_000) % 3 > 0)
    assert np.array_equal(one.state(), three.state())


def test_neighbouring_seeds_and_later_deals_share_no_deal():
    seen = set()
    for seed in range(5):
        games = dealt("fantan", 1000, seed)
        for _ in range(3):
            seen |= {hands.tobytes() for hands in games.hands}
            games.reset()
    assert len(seen) == 5 * 3 * 1000


@pytest.mark.parametrize("game", GAMES)
def test_a_reported_deal_can_be_given_back(game):
    games, copy = dealt(game, 20, seed=1, players=3), dealt(game, 20, seed=2, players=3)
    copy.reset(deals=deals_of(games))
    assert np.array_equal(copy.state(), games.state())
    assert [Game(game, deal, players=3).seat for deal in deals_of(copy)] == games.seat.tolist()
