"""Starting from a given position, and reading one back."""

import json

import numpy as np
import pytest

import sevens_env as se
from helpers.tables import TABLES, every_position
from sevens_env.engine import kernels


def hands(*texts):
    return [text.split() for text in texts]


def started(rules, position):
    games = se.Engine(rules, seed=0)
    games.reset(positions=[position])
    return games


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_a_position_survives_json_and_plays_on_alike(rules):
    games = every_position(rules, 4)
    games = games.take(games.done | (np.arange(len(games)) % 5 == 0))
    positions = json.loads(json.dumps([games.position(i) for i in range(len(games))]))
    copy = se.Engine(rules, len(games), seed=9, jit=rules.players != 4)
    copy.reset(positions=positions)
    assert [copy.position(i) for i in range(len(games))] == positions
    bot = se.load_agent("medium", rules)
    for _ in range(12):
        assert np.array_equal(copy.state(), games.state())
        assert np.array_equal(copy.rewards, games.rewards)
        actions = bot.choose(games)
        games.step(actions)
        copy.step(actions)


@pytest.mark.parametrize("game", se.GAMES)
def test_a_forfeited_game_survives_too(game):
    games = se.Engine(game, seed=0)
    games.run(kernels.apply, games.checked_moves([games.masks()[0].argmin()], forfeit=True))
    assert sorted(games.rewards[0])[:2] == [-1, 0]
    assert np.array_equal(started(game, games.position()).rewards, games.rewards)
    assert np.array_equal(games.resample(1, np.random.default_rng(0)).rewards, games.rewards)


def test_hands_and_seat_are_enough():
    games = started("bieqi", {"hands": hands("2S KH", "AS QH KD"), "seat": 1})
    view = se.decode(games.observe()[0], "bieqi")
    assert (str(view.plays), len(view.table), view.played) == ("♥Q ♦K", 47, (21, 22))
    for action in se.card("QH"), se.card("KH"), se.PASS, se.card("2S"):
        games.step([action])
    assert games.rewards.tolist() == [[1, -1]]


def test_a_pass_run_counts_towards_the_end():
    games = started("bieqi", {"hands": hands("KH", "AS KD"), "seat": 0, "pass_run": 3})
    assert games.position()["passes"] == [1, 2]
    games.step([se.PASS])
    assert games.places.tolist() == [[1, 2]]


def test_seats_that_are_out_take_their_places():
    position = {"hands": hands("", "3S", "", "KH Joker", ""), "seat": 1, "passes": [0, 0, 4, 0, 0]}
    found = started(se.Rules("joker", 5), position).position()
    assert found["places"] == [1, 0, 4, 0, 2]
    assert found["laid"] == [se.card("AS"), se.card("2S")]
    assert started(se.Rules("joker", 5), {**position, "places": [2, 0, 4, 0, 1]}).places[0, 0] == 2


def test_a_stock_is_drawn_in_order_or_else_at_random():
    position = se.Engine("bieqi-draw", seed=3).position()
    games = started("bieqi-draw", {key: position[key] for key in ("hands", "seat", "stock")})
    assert games.position() == position
    games = se.Engine("bieqi-draw", 2, seed=0)
    games.reset(positions=[{key: position[key] for key in ("hands", "seat", "table")}] * 2)
    first, second = (games.position(index)["stock"] for index in range(2))
    assert first != second
    assert sorted(first) == sorted(second) == sorted(position["stock"])


def test_only_the_selected_games_start_there_and_later_deals_are_as_ever():
    games, plain = (se.Engine("bieqi", 2, seed=0, history=True) for _ in range(2))
    games.reset([False, True], positions=[{"hands": hands("KH AH", "AS"), "seat": 0}])
    plain.reset([False, True])
    assert games.position(0) == plain.position(0)
    games.step([se.PASS, se.card("KH")])
    assert games.history(1) == [se.card("KH")]
    games.reset()
    plain.reset()
    assert np.array_equal(games.hands, plain.hands)


FOUR = {"hands": hands("AS", "KS", "AH", "KH"), "seat": 0}
TWO = {"hands": hands("AS 2S", "KS"), "seat": 0}
WITH_JOKER = {"hands": hands("AS Joker", "KS", "AH", "KH"), "seat": 0}
NOTHING_PLAYED = [list(range(first, 52, 4)) for first in range(4)]


@pytest.mark.parametrize(
    ("game", "position", "words"),
    [
        ("bieqi", {"hands": TWO["hands"]}, "'hands' and 'seat'"),
        ("bieqi", {**TWO, "stock": []}, "no key 'stock'. Its keys are hands, seat, table"),
        ("bieqi", {**TWO, "seat": 2}, "seat must be a whole number from 0 to 1"),
        ("bieqi", FOUR, "list of 2 entries"),
        ("bieqi", {**TWO, "hands": [0, 12]}, r"hands\[0\] must be a list of cards"),
        ("bieqi", {**TWO, "hands": hands("AS", "1S")}, "'1S' is not a card"),
        ("bieqi", {**TWO, "hands": hands("AS", "AS KS")}, "repeats ♠A"),
        ("bieqi", {**TWO, "hands": hands("AS", "Joker")}, "must not hold Joker"),
        ("bieqi", {**TWO, "hands": hands("AS", "QS")}, "♠K cannot be on the table"),
        ("bieqi", {**TWO, "hands": hands("AS", "7S")}, "♠7 must be on the table"),
        ("bieqi", {**TWO, "table": list(range(2, 12))}, "lacks ♥A"),
        ("bieqi", {**TWO, "hands": hands("AS", "")}, "already over: a hand is empty"),
        ("bieqi", {**TWO, "pass_run": 4}, "already over: there were 4 passes"),
        ("bieqi", {**TWO, "pass_run": 2, "passes": [0, 0]}, "at least that many passes"),
        ("bieqi", {**TWO, "played": [1, 1]}, "the table shows 45"),
        ("bieqi", {**TWO, "places": [1, 2]}, r"places can be \[0, 0\]"),
        ("bieqi", {**TWO, "last_moves": ["KS", None]}, "last played ♠K"),
        ("bieqi", {**TWO, "declined": hands("AS", "")}, "♠A, which was never playable"),
        ("bieqi", {**TWO, "forfeited": "no"}, "True or False"),
        ("bieqi-draw", {**TWO, "stock": ["AH"]}, "seat 0 holds 2 cards"),
        ("sevens", {**FOUR, "hands": hands("3S", "KS", "AH", "KH")}, "♠A ♠2 can only have been"),
        ("sevens", {**FOUR, "passes": [0, 4, 0, 0], "laid": ["2S"]}, "cannot hold ♠K"),
        ("sevens", {**FOUR, "hands": hands("", "KS", "AH", "KH")}, "seat 0 is out"),
        ("sevens", {**FOUR, "hands": hands("AS", "", "", "")}, "already over"),
        ("sevens", {**FOUR, "hands": hands("", "", "", "")}, "before its last hand is empty"),
        ("joker", FOUR, "lacks Joker"),
        ("joker", {**WITH_JOKER, "stuck_on": hands("", "KS", "", "")}, "seat 1 holds ♠K"),
        ("fantan", {**FOUR, "pass_run": 1}, "seat 3 holds ♥K"),
        ("fantan", {**FOUR, "declined": hands("KS", "AS", "", "")}, "of ♠A ♠K, whoever"),
        ("paiqi", {"hands": NOTHING_PLAYED, "seat": 0}, "holder of ♠7 moves first"),
        ("paiqi", {**FOUR, "declined": hands("KS", "", "", "")}, "too few discards"),
        (
            "paiqi",
            {**FOUR, "discards": hands("KD", "", "", ""), "declined": hands("KD", "", "", "")},
            "cannot have discarded ♦K",
        ),
    ],
)
def test_an_impossible_position_is_refused_and_changes_nothing(game, position, words):
    games = se.Engine(game, 2, seed=0)
    before = games.rows.copy()
    with pytest.raises(ValueError, match=words):
        games.reset(positions=[games.position(1), position], seed=5)
    assert np.array_equal(games.rows, before)


def test_reset_wants_one_position_for_each_game_and_no_deals():
    games = se.Engine("bieqi", seed=0)
    with pytest.raises(ValueError, match="one position for each of 1 games"):
        games.reset(positions=TWO)
    with pytest.raises(ValueError, match="only one"):
        games.reset(positions=[TWO], deals=[games.deal()])


def test_none_in_a_list_of_seeds_leaves_that_stream_running():
    games, unseeded = se.Engine("bieqi", 2, seed=0), se.Engine("bieqi", 2, seed=0)
    games.reset(seed=[7, None])
    unseeded.reset()
    assert games.deal(0) == se.Engine("bieqi", seed=7).deal()
    assert games.deal(1) == unseeded.deal(1)


def test_take_copies_games_and_names_its_mistakes():
    games = se.Engine("sevens", 3, seed=0)
    taken = games.take([2, -1, 0])
    assert np.array_equal(taken.hands, games.hands[[2, 2, 0]])
    assert np.array_equal(games.take([True, False, True]).hands, games.hands[::2])
    taken.step([se.PASS] * 3)
    assert games.position(0)["pass_run"] == 0
    for bad in (1, [], [0.5], [[0]], "0", [False] * 3, [True]):
        with pytest.raises(ValueError, match="Games are"):
            games.take(bad)
    for read in (games.position, games.deal, lambda index: games.take([0, index])):
        with pytest.raises(IndexError, match="no game 3: this engine's are 0 to 2"):
            read(3)
