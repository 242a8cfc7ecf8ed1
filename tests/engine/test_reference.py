"""Both engine modes agree with the plain reference on every move of seeded games."""

import functools
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import sevens_env as se
from helpers.reference import BIEQI, GAMES, JAPANESE, JOKER, PASS, SEVENS, Game, deck
from helpers.reference_bots import easy
from helpers.tables import sampled_rules

GAMES_PER_TABLE = 18


def options_to_cover():
    """Every value of every option, and every player count, in varied combinations."""
    for i in range(8):
        yield "sevens", {"players": 2 + i % 7, "passes": (3 + 5 * i) % 8, "must_play": i % 3 == 1}
    for i in range(12):
        joker = "anytime" if i % 4 in (0, 3) else "when_stuck"
        options = {"players": 3 + i % 6, "passes": 3 * i % 8, "must_play": i % 5 in (1, 3)}
        yield "joker", {**options, "joker": joker}
    for players in range(2, 9):
        yield "bieqi", {"players": players}
        yield "paiqi", {"players": players}
        lead = [None, 6, 19, 32, 45][players % 5]
        penalty = "pips" if players in (2, 5, 6) else "cards"
        yield "fantan", {"players": players, "lead": lead, "penalty": penalty}
    for players in range(2, 5):
        for tiebreak in ("cards_played", "none"):
            yield "bieqi-draw", {"players": players, "tiebreak": tiebreak}


TABLES = [
    (game, {**options, "reward": "win" if i % 4 == 2 else "place"})
    for i, (game, options) in enumerate(options_to_cover())
]
TABLES += [(rules.game, rules.options) for rules in sampled_rules(36, seed=1)]
TABLES += [
    ("sevens", {"players": n, "reward": "place", "passes": n, "must_play": False, "wrap": True})
    for n in (2, 5)
]
RARE_EVENTS = {
    "sevens": ["eliminated", "jump", "seat skipped", "wrap"],
    "joker": [
        "eliminated",
        "eliminated with the Joker",
        "jump",
        "exchange",
        "Joker jump",
        "only the Joker by own play",
        "only the Joker by exchange",
        "last players out together",
    ],
    "bieqi": ["empty hand", "run of passes", "tie"],
    "bieqi-draw": ["empty hand", "run of passes", "nobody can play", "stock runs out", "tie"],
    "fantan": ["empty hand", "tie"],
    "paiqi": ["seat skipped", "tie"],
}


def uniformly_random(game, rng):
    return rng.choice(sorted(game.legal()))


def never_holding_back(game, rng):
    return rng.choice(sorted(easy(game)))


def pass_heavy(game, rng):
    return PASS if rng.random() < 0.6 and PASS in game.legal() else uniformly_random(game, rng)


STYLES = [uniformly_random, never_holding_back, pass_heavy]


def uneven_deal(name, options, rng):
    """Hands of any size that the game allows."""
    players, size = options["players"], options.get("hand_size", 10)
    while True:
        cards = rng.sample(deck(name, **options), len(deck(name, **options)))
        if name == "bieqi-draw":
            hands = [cards[size * seat : size * seat + size] for seat in range(players)]
            deal = {"hands": hands, "stock": cards[size * players :]}
        else:
            cuts = [0, *sorted(rng.sample(range(1, len(cards)), players - 1)), len(cards)]
            deal = {"hands": [cards[start:end] for start, end in pairwise(cuts)]}
        game = Game(name, deal, **options)
        stillborn = name in BIEQI and game.is_over()
        if not stillborn and all(hand - {JOKER} for hand in game.hands):
            return deal


def as_bits(sets, width):
    bits = np.zeros((len(sets), width), bool)
    bits[[row for row, s in enumerate(sets) for _ in s], [i for s in sets for i in s]] = True
    return bits


def assert_agree(engines, games):
    name, players = games[0].name, games[0].players
    cards = 53 if name == "joker" else 52
    done = np.array([game.done for game in games])
    seats = np.array([game.seat for game in games])
    masks = as_bits([game.legal() for game in games], 105 if name in ("joker", "paiqi") else 53)
    hands = as_bits([hand for game in games for hand in game.hands], cards)
    tables = as_bits([game.table for game in games], cards)
    places = [game.places for game in games if game.done]
    rewards = np.reshape([game.rewards() for game in games if game.done], (-1, players))
    for engine in engines:
        assert np.array_equal(engine.done, done)
        assert np.array_equal(engine.seat[~done], seats[~done])
        assert np.array_equal(engine.masks(), masks)
        assert np.array_equal(engine.hands, hands.reshape(-1, players, cards))
        assert np.array_equal(engine.table, tables)
        assert engine.places[done].tolist() == places
        assert np.allclose(engine.rewards[done], rewards, rtol=0, atol=1e-6)


def move_once(engines, games, rng):
    """One move in each game, in a style that depends on its index."""
    actions = []
    for i, game in enumerate(games):
        actions.append(PASS if game.done else STYLES[i % len(STYLES)](game, rng))
        if not game.done:
            game.step(actions[-1])
    for engine in engines:
        engine.step(np.array(actions))
    assert_agree(engines, games)


def both_modes(name, options, count, seed):
    rules = se.Rules(name, **options)
    return [se.Engine(rules, num_games=count, seed=seed, jit=jit) for jit in (True, False)]


def play_table(name, options, count, seed):
    """Play the engine's own deals beside given ones, and return the events reached."""
    rng = random.Random(seed)
    engines = both_modes(name, options, count, seed)
    given = np.arange(count) % 2 == 1
    deals = [
        uneven_deal(name, options, rng) if given[i] else engines[0].deal(i) for i in range(count)
    ]
    for engine in engines:
        engine.reset(where=given, deals=deals[1::2])
    games = [Game(name, deal, **options) for deal in deals]
    assert_agree(engines, games)
    while not all(game.done for game in games):
        move_once(engines, games, rng)
    return sum((game.events for game in games), Counter())


@functools.cache
def events_at(table):
    return play_table(*TABLES[table], count=GAMES_PER_TABLE, seed=table)


@pytest.mark.parametrize(
    "table",
    range(len(TABLES)),
    ids=["-".join(map(str, [name, *options.values()])) for name, options in TABLES],
)
def test_engine_agrees_with_reference(table):
    events_at(table)


@pytest.mark.parametrize("name", GAMES)
def test_compared_games_reach_the_rare_events(name):
    tables = [i for i, (game, _) in enumerate(TABLES) if game == name]
    events = sum(map(events_at, tables), Counter())
    assert [event for event in RARE_EVENTS[name] if not events[event]] == []


@pytest.mark.parametrize("name", GAMES)
def test_compared_games_cover_every_option_value(name):
    values = {
        "players": {"joker": range(3, 9), "bieqi-draw": range(2, 5)}.get(name, range(2, 9)),
        "reward": ["place", "win"],
    }
    if name in JAPANESE:
        values |= {"passes": range(8), "must_play": [False, True]}
    values |= {
        "joker": {"joker": ["when_stuck", "anytime"]},
        "bieqi-draw": {"tiebreak": ["cards_played", "none"]},
        "fantan": {"lead": [None, *SEVENS], "penalty": ["cards", "pips"]},
    }.get(name, {})
    for option, expected in values.items():
        assert {options[option] for game, options in TABLES if game == name} == set(expected)


@pytest.mark.parametrize("name", GAMES)
def test_a_redealt_game_keeps_nothing_of_the_last_and_leaves_its_neighbours_alone(name):
    rng = random.Random(0)
    engines = both_modes(name, {}, count=6, seed=0)
    games = [Game(name, engines[0].deal(i)) for i in range(6)]
    finished = np.zeros(6, int)
    while finished.min() < 2:
        move_once(engines, games, rng)
        done = np.array([game.done for game in games])
        if done.any():
            for engine in engines:
                engine.reset(where=done)
            for i in np.flatnonzero(done):
                games[i] = Game(name, engines[0].deal(i))
            assert_agree(engines, games)
            finished += done
