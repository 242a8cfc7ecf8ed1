"""The rule bots choose as their plain descriptions do, and keep their published strength."""

import functools

import numpy as np
import pytest

import sevens_env as se
from helpers.literal_games import ACTION_NAMES, Table, choose
from helpers.reference import PASS, Game
from helpers.reference_bots import chances

BOTS = ["random", "easy", "medium", "hard"]
WAYS = ["act", "fused", "numpy"]
TABLES = [
    ("sevens", {}),
    ("sevens", {"players": 3, "passes": 5}),
    ("sevens", {"players": 6, "must_play": True}),
    ("joker", {}),
    ("joker", {"players": 3, "passes": 1, "joker": "anytime"}),
    ("bieqi", {}),
    ("bieqi", {"players": 5}),
    ("bieqi-draw", {}),
    ("bieqi-draw", {"players": 3}),
    ("bieqi-draw", {"players": 4, "tiebreak": "none"}),
    ("fantan", {}),
    ("fantan", {"players": 3, "lead": 32, "penalty": "pips"}),
    ("paiqi", {}),
    ("paiqi", {"players": 7}),
]


@functools.cache
def decisions(table, count=16):
    """For each bot and way to run it: (the plain bot's chances, the action) over whole games."""
    name, options = TABLES[table]
    rules, rng = se.Rules(name, **options), np.random.default_rng(table)
    fused, plain = (se.Engine(rules, num_games=count, seed=table, jit=j) for j in (True, False))
    games = [Game(name, fused.deal(i), **options) for i in range(count)]
    made = {(bot, way): [] for bot in BOTS for way in WAYS}
    while live := [i for i, game in enumerate(games) if not game.done]:
        moves = np.full(count, PASS)
        for turn, bot in enumerate(BOTS):
            agent = se.load_agent(bot, rules)
            acted = agent.act(fused.observe(), fused.masks(), rng)
            by_way = {"act": acted, "fused": agent.choose(fused), "numpy": agent.choose(plain)}
            expected = [chances(bot, games[i]) for i in live]
            for way, actions in by_way.items():
                made[bot, way] += zip(expected, actions[live].tolist(), strict=True)
            # Each bot steers a quarter of the games, so all meet positions they would avoid.
            moves[turn :: len(BOTS)] = acted[turn :: len(BOTS)]
        for i in live:
            games[i].step(int(moves[i]))
        fused.step(moves)
        plain.step(moves)
    return made


@pytest.mark.parametrize("table", range(len(TABLES)), ids=[name for name, _ in TABLES])
def test_bots_choose_only_what_their_plain_versions_may(table):
    made = decisions(table)
    for key, choices in made.items():
        assert [(key, chance, action) for chance, action in choices if not chance[action]] == []
    for bot in BOTS:
        assert made[bot, "fused"] == made[bot, "numpy"]


@pytest.mark.parametrize("way", ["act", "fused"])
@pytest.mark.parametrize("bot", BOTS)
def test_bots_break_ties_evenly(bot, way):
    """A random point in the chosen action's slice of [0, 1) is uniform only if the odds hold."""
    rng = np.random.default_rng(0)
    points = [
        sum(p for other, p in chance.items() if other < action) + chance[action] * rng.random()
        for table in range(len(TABLES))
        for chance, action in decisions(table)[bot, way]
        if len(chance) > 1
    ]
    assert len(points) > 1000
    counts, _ = np.histogram(points, bins=10, range=(0, 1))
    chi_square = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
    assert chi_square < 33.7  # exceeded once in 10,000 by chance


def shares(table, bot, count=4000):
    observations = np.repeat(table.engine.observe(), count, axis=0)
    masks = np.repeat(table.engine.masks(), count, axis=0)
    actions = se.load_agent(bot, table.rules).act(observations, masks, np.random.default_rng(0))
    return {ACTION_NAMES[action]: np.mean(actions == action) for action in np.unique(actions)}


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        ("random", {"S6": 1 / 3, "H8": 1 / 3, "pass": 1 / 3}),
        ("easy", {"S6": 1 / 2, "H8": 1 / 2}),
        ("medium", {"S6": 1 / 4, "H8": 1 / 4, "pass": 1 / 2}),
        ("hard", {"pass": 1}),
    ],
)
def test_bots_in_the_lead_with_only_red_cards(bot, expected):
    assert shares(Table("bieqi", "S6 H8", ...), bot) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("game", "hands", "options", "moves", "expected"),
    [
        ("bieqi", ("S6 S5 H8", ...), {}, "", {"S6"}),
        ("bieqi", ("S6 S4 H8", "CK", ...), {}, "", {"S6"}),
        ("sevens", ("D7 S6 SA H8", ...), {}, "", {"S6"}),
        ("sevens", ("D7 H8", ...), {"passes": 2}, "", {"pass"}),
        ("sevens", ("D7 H8", ...), {"passes": 1}, "", {"H8"}),
        ("joker", ("D7 S6 S5 H8", "CK", ...), {}, "", {"H8"}),
        ("joker", ("D7 S6 S5 H8 Joker", "CK", ...), {}, "", {"S6"}),
        ("joker", ("D7 S6 H9 Joker", "CK", ...), {"joker": "anytime"}, "", {"+H9"}),
        ("paiqi", (..., "H2 D3 D2 CK"), {}, "S7", {"+H2", "+D2"}),
    ],
)
def test_hard_in_literal_positions(game, hands, options, moves, expected):
    assert set(shares(Table(game, *hands, **options).play(moves), "hard")) == expected


def hard_against_easy(game, count):
    """Mean reward of `hard`, which takes each seat in turn, with `easy` in the others."""
    games = se.Engine(se.Rules(game), num_games=count, seed=0)
    seats = np.arange(count) % games.hands.shape[1]
    while not games.done.all():
        games.step(np.where(games.seat == seats, choose("hard", games), choose("easy", games)))
    return games.rewards[np.arange(count), seats].mean()


@pytest.mark.parametrize(
    ("game", "score"),
    [
        ("sevens", 0.68),
        ("joker", 0.05),
        ("bieqi", 0.86),
        ("bieqi-draw", 0.35),
        ("fantan", 0.38),
        ("paiqi", 0.38),
    ],
)
def test_hard_keeps_its_score_against_easy(game, score):
    assert hard_against_easy(game, 40_000) == pytest.approx(score, abs=0.02)


@pytest.mark.parametrize(("tiebreak", "ties"), [("none", 0.61), ("cards_played", 0.08)])
def test_how_often_draw_is_tied_when_nobody_holds_back(tiebreak, ties):
    games = se.Engine(se.Rules("bieqi-draw", tiebreak=tiebreak), num_games=20_000, seed=0)
    while not games.done.all():
        games.step(choose("easy", games))
    assert (games.places == 1).all(axis=1).mean() == pytest.approx(ties, abs=0.02)
