"""Bad input gets one error that names the cause and the valid choices, and changes no game."""

import copy

import numpy as np
import pytest

import sevens_env as se
from helpers.literal_games import ACTION_NAMES, choose, deal_of
from helpers.reference import GAMES


def assert_refused(call, *words):
    """Each word must be in the message; "a|b" asks for either."""
    with pytest.raises((ValueError, TypeError)) as refusal:
        call()
    message = str(refusal.value)
    missing = [w for w in words if not any(part in message for part in w.split("|"))]
    assert not missing, message
    assert len(message) < 600


def assert_refused_unchanged(games, call, *words):
    untouched = copy.deepcopy(games)
    assert_refused(call, *words)
    assert np.array_equal(games.state(), untouched.state())
    assert np.array_equal(choose("random", games), choose("random", untouched))
    games.reset()
    untouched.reset()
    assert np.array_equal(games.state(), untouched.state())


def under_way(game, jit=True):
    games = se.Engine(se.Rules(game), num_games=3, seed=0, jit=jit)
    # A random first move could end a game of bieqi-draw, which would then ignore its action.
    games.step(np.full(3, 52) if game == "bieqi-draw" else choose("easy", games))
    return games


both_modes = pytest.mark.parametrize("jit", [True, False], ids=["fused", "numpy"])


@pytest.mark.parametrize("game", ["poker", "", None, 7, ["bieqi"]])
def test_unknown_game(game):
    assert_refused(lambda: se.Rules(game), repr(game), *GAMES)


@pytest.mark.parametrize(
    ("game", "option", "value", "offered"),
    [
        ("sevens", "pases", 3, "passes must_play"),
        ("sevens", "joker", "when_stuck", "passes must_play"),
        ("joker", "lead", None, "passes must_play"),
        ("bieqi", "passes", 3, ""),
        ("bieqi", "tiebreak", "none", ""),
        ("bieqi-draw", "must_play", False, "tiebreak"),
        ("fantan", "must_play", True, "lead penalty"),
        ("paiqi", "penalty", "pips", ""),
    ],
)
def test_option_that_the_game_does_not_have(game, option, value, offered):
    words = [game, option, "players", "reward", *offered.split()]
    assert_refused(lambda: se.Rules(game, **{option: value}), *words)


@pytest.mark.parametrize(
    ("game", "option", "values", "offered"),
    [
        ("sevens", "players", [1, 9, -4, 3.5, "4", True], "2 8"),
        ("joker", "players", [2, 9], "3 8"),
        ("bieqi-draw", "players", [1, 5], "2 4"),
        ("sevens", "passes", [-1, 8, 1.5, "3", True, None], "0 7"),
        ("sevens", "must_play", ["False", 2, None], "True False"),
        ("joker", "joker", ["never", True], "when_stuck anytime"),
        ("bieqi-draw", "tiebreak", ["pips", None], "cards_played none"),
        ("fantan", "lead", [5, 52, -1, "S6", "Joker", "seven", 6.5], "7"),
        ("fantan", "penalty", ["points", ["pips"]], "cards pips"),
        ("paiqi", "reward", ["score", 1], "place win"),
    ],
)
def test_wrong_option_value(game, option, values, offered):
    for value in values:
        words = [option, str(value), *offered.split()]
        assert_refused(lambda value=value: se.Rules(game, **{option: value}), *words)


@pytest.mark.parametrize("name", ["", "S", "S1", "S11", "X7", "77", "SS", "7SH", "pass"])
def test_unknown_card_name(name):
    assert_refused(lambda: se.card(name), repr(name), "suit|♠")


@pytest.mark.parametrize(
    ("argument", "values"),
    [("num_games", [0, -1, 2.5, "4"]), ("seed", [-1, 0.5, "0"]), ("threads", [0, -1, 1.5])],
)
def test_wrong_engine_argument(argument, values):
    for value in values:
        arguments = {"num_games": 2, "seed": 0, argument: value}
        assert_refused(lambda a=arguments: se.Engine(se.Rules("bieqi"), **a), argument, str(value))


def test_unknown_bot():
    words = ["expert", "random", "easy", "medium", "hard"]
    assert_refused(lambda: se.load_agent("expert", se.Rules("bieqi")), *words)


def with_first_hand(hand):
    """A two-player deal in which seat 0 ought to hold just ♠A and ♠2."""
    return {"hands": [hand, deal_of("bieqi", "SA S2", ...)["hands"][1]]}


STUCK_HANDS = ("S4 SA S2 S3 HA H2 H3 DA D2 D3", "SK SQ SJ HK HQ HJ DK DQ DJ CK")
OPEN_HANDS = (STUCK_HANDS[0].replace("S4", "S6"), STUCK_HANDS[1])
WRONG_DEALS = {
    "not a dict": ("bieqi", [[0], [1]], "hands"),
    "no hands": ("bieqi", {}, "hands"),
    "hands not a list": ("bieqi", {"hands": 2}, "hands"),
    "hand not a list": ("bieqi", with_first_hand(0), "hand"),
    "unknown key": ("bieqi", {**with_first_hand([0, 1]), "table": []}, "table hands"),
    "too many hands": ("bieqi", deal_of("bieqi", "SA", "S2", ...), "2 hands"),
    "missing card": ("bieqi", with_first_hand([0]), "♠2"),
    "card twice in a hand": ("bieqi", with_first_hand([0, 1, "2S"]), "♠2"),
    "card in two hands": ("bieqi", with_first_hand([0, 1, 51]), "♣K"),
    "seven in bieqi": ("bieqi", with_first_hand([0, 1, 6]), "♠7"),
    "Joker in bieqi": ("bieqi", with_first_hand([0, 1, 52]), "Joker"),
    "id too high": ("bieqi", with_first_hand([0, 65]), "65"),
    "negative id": ("bieqi", with_first_hand([0, -51]), "-51"),
    "fractional id": ("bieqi", with_first_hand([0, 1.5]), "1.5"),
    "bool for an id": ("bieqi", with_first_hand([0, True]), "True"),
    "unknown name": ("bieqi", with_first_hand([0, "Z2"]), "Z2"),
    "empty hand": ("bieqi", deal_of("bieqi", "", ...), "empty"),
    "stock in bieqi": ("bieqi", {**with_first_hand([0]), "stock": [1]}, "stock"),
    "no sevens": ("sevens", deal_of("bieqi", "SA", "S2", "S3", ...), "♠7 ♦7"),
    "only sevens": ("sevens", deal_of("sevens", "S7 H7", "S2", "S3", ...), "empty"),
    "no Joker": ("joker", deal_of("sevens", "SA", "S2", "S3", ...), "Joker"),
    "only the Joker": ("joker", deal_of("joker", "S7 Joker", "S2", "S3", ...), "Joker"),
    "empty fantan hand": ("fantan", deal_of("fantan", "SA", "", "S3", ...), "empty"),
    "empty paiqi hand": ("paiqi", deal_of("paiqi", "SA", "S2", "", ...), "empty"),
    "short draw hand": ("bieqi-draw", deal_of("bieqi-draw", "S6", STUCK_HANDS[1], stock=""), "10"),
    "no stock": (
        "bieqi-draw",
        {"hands": deal_of("bieqi-draw", *OPEN_HANDS, stock="")["hands"]},
        "stock",
    ),
    "nobody can play": ("bieqi-draw", deal_of("bieqi-draw", *STUCK_HANDS, stock=""), "playable"),
}


@pytest.mark.parametrize("fault", WRONG_DEALS)
def test_wrong_deal_beside_good_ones(fault):
    game, deal, words = WRONG_DEALS[fault]
    good = se.Engine(se.Rules(game), num_games=1, seed=1).deal(0)
    games = under_way(game)
    assert_refused_unchanged(games, lambda: games.reset(deals=[good, good, deal]), *words.split())


@pytest.mark.parametrize("count", [0, 1, 3])
def test_wrong_number_of_deals(count):
    games, where = under_way("bieqi"), np.array([True, False, True])
    deals = [with_first_hand([0, 1])] * count
    assert_refused_unchanged(games, lambda: games.reset(where=where, deals=deals), "2", "deal")


@pytest.mark.parametrize("where", [[True, False], [[True] * 3], [0, 1, 2], "all"])
def test_wrong_selection_of_games(where):
    games = under_way("bieqi")
    assert_refused_unchanged(games, lambda: games.reset(where=where), "bool", "(3,)")


@pytest.mark.parametrize("seat", [-1, 2, 0.5, "0"])
def test_wrong_seat(seat):
    games = under_way("bieqi")
    assert_refused_unchanged(games, lambda: games.observe(seat=seat), "seat", str(seat), "1")


@both_modes
@pytest.mark.parametrize(
    ("actions", "words"),
    [
        (52, ["3"]),
        (np.zeros(0, int), ["3"]),
        ([52, 52], ["2", "3"]),
        ([52] * 4, ["4", "3"]),
        ([[52]] * 3, ["(3, 1)"]),
        ([52.0] * 3, ["float", "integer"]),
        ([52, 52, float("nan")], ["float", "integer"]),
        ([True] * 3, ["bool", "integer"]),
        (["pass"] * 3, ["integer"]),
        ([52, 52, None], ["integer"]),
        ([52, 52, -1], ["-1", "52"]),
        ([52, 52, 53], ["53", "52"]),
        # These become the pass if narrowed, or used as a shift, before they are checked.
        ([52, 52, 52 + 64], ["116", "52"]),
        ([52, 52, 52 + 256], ["308", "52"]),
        ([52, 52, 52 + 2**32], [str(52 + 2**32), "52"]),
    ],
)
def test_actions_of_the_wrong_shape_type_or_range(jit, actions, words):
    games = under_way("bieqi", jit)
    assert_refused_unchanged(games, lambda: games.step(actions), *words)


@pytest.mark.parametrize("convert", [list, np.int8, np.uint8, np.int32, np.uint64])
def test_actions_of_any_integer_type_are_accepted(convert):
    games, expected = under_way("paiqi"), under_way("paiqi")
    actions = choose("easy", games)
    games.step(convert(actions.tolist()))
    expected.step(actions)
    assert np.array_equal(games.state(), expected.state())


@both_modes
@pytest.mark.parametrize("game", GAMES)
def test_every_masked_action_is_refused_and_no_game_moves(game, jit):
    games = under_way(game, jit)
    rules, before, masks = se.Rules(game), games.state(), games.masks()
    legal = [se.action_name(action, rules) for action in np.flatnonzero(masks[2])]
    for action in np.flatnonzero(~masks[2]):
        actions = [*masks[:2].argmax(axis=1), action]
        words = ["game 2", se.action_name(action, rules), *legal]
        assert_refused(lambda actions=actions: games.step(actions), *words)
        assert np.array_equal(games.state(), before), ACTION_NAMES[action]


@pytest.mark.parametrize("part", ["hands", "table"])
def test_hands_and_table_are_read_only(part):
    with pytest.raises(ValueError, match="read-only"):
        getattr(under_way("bieqi"), part)[0] = True
