"""Seeds, copies, returned arrays and failed calls, through every interface."""

import copy
import pickle
import random
from itertools import combinations

import numpy as np
import pytest

import sevens_env as se
from helpers.env_drivers import (
    AEC,
    Single,
    Vector,
    every_game,
    every_interface,
    every_table,
    frozen,
    illegal_card,
    leaves,
    pick,
    rules_of,
    run,
    short,
)

pytestmark = pytest.mark.filterwarnings("ignore:An illegal action")


class Forgetful:
    """An opponent with a memory and randomness, both of which a copy must carry."""

    def initial_state(self, games):
        return np.zeros(games, np.int64)

    def act(self, observations, masks, rng, turns):
        return np.where(turns % 2, masks.argmax(1), pick(masks, rng)), turns + 1


@every_interface
@every_table
def test_returned_arrays_never_change_and_share_no_memory(interface, game, players):
    driver, rng = interface(game, players=players, **short(game)), np.random.default_rng(0)
    results = [driver.reset(0)]
    as_returned = [frozen(results[0])]
    for _ in range(30):
        results.append((driver.advance(rng), driver.core.state()))
        as_returned.append(frozen(results[-1]))
    assert list(map(frozen, results)) == as_returned
    arrays = [leaf for leaf in leaves(results[-2:]) if isinstance(leaf, np.ndarray)]
    assert not any(np.shares_memory(*pair) for pair in combinations(arrays, 2))


@every_interface
def test_writing_into_returned_arrays_changes_no_game(interface):
    clean, spoiled = interface("match", rounds=2), interface("match", rounds=2)
    expected, result = clean.reset(0), spoiled.reset(0)
    rng = np.random.default_rng(0)
    for _ in range(8):
        assert frozen(result) == frozen(expected)
        for leaf in leaves(result):
            if isinstance(leaf, np.ndarray):
                leaf[...] = 0
        action = pick(clean.mask, rng)
        expected, result = clean.step(action), spoiled.step(action)


@every_interface
@every_table
def test_copies_continue_alike_and_apart(interface, game, players):
    driver = interface(game, players=players, opponent="medium", **short(game))
    driver.reset(0)
    run(driver, 3)
    copies = [copy.deepcopy(driver), pickle.loads(pickle.dumps(driver))]
    expected = frozen(run(driver, 30))
    for other in copies:
        assert frozen(run(other, 30)) == expected


@every_interface
@pytest.mark.parametrize("opponent", [Forgetful(), lambda observation, mask: int(mask.argmax())])
@pytest.mark.parametrize("game", ["bieqi-draw", "match"])
def test_a_pickle_carries_an_opponent_written_in_python(interface, opponent, game):
    driver = interface(game, opponent=opponent)
    driver.reset(0)
    run(driver, 3)
    restored = pickle.loads(pickle.dumps(driver))
    assert frozen(run(driver, 25)) == frozen(run(restored, 25))


@every_interface
@every_table
def test_a_seed_restarts_everything_even_after_an_illegal_move(interface, game, players):
    arguments = {"players": players, "reward": "win", "opponent": "easy", **short(game)}
    fresh, used = interface(game, **arguments), interface(game, **arguments)
    used.reset(1)
    run(used, 2)
    used.step(illegal_card(used.mask))
    assert frozen([used.reset(9), run(used, 30)]) == frozen([fresh.reset(9), run(fresh, 30)])
    assert used.core.rules == rules_of(game, players=players, reward="win")


@every_interface
def test_no_global_random_state_is_read_or_set(interface):
    played = []
    for global_seed in (1, 2):
        random.seed(global_seed)
        np.random.seed(global_seed)  # noqa: NPY002
        before = frozen([random.getstate(), np.random.get_state()])  # noqa: NPY002
        driver = interface("joker", opponent=Forgetful())
        driver.reset()
        played.append(frozen([driver.reset(5), run(driver, 20)]))
        assert frozen([random.getstate(), np.random.get_state()]) == before  # noqa: NPY002
    assert played[0] == played[1]


@every_table
def test_neighbouring_seeds_share_no_deals(game, players):
    driver, deals = Vector(game, players=players, **short(game)), []
    for seed in range(4):
        for later in range(4):
            driver.reset(None if later else seed)
            deals += map(bytes, driver.core.games.per_seat("dealt"))
    assert len(set(deals)) == len(deals) == 48


@pytest.mark.parametrize("interface", [Vector, AEC])
@every_game
def test_numpy_alone_plays_the_same_games(interface, game):
    drivers = [interface(game, jit=jit, opponent="hard", **short(game)) for jit in (True, False)]
    fused, plain = (frozen([driver.reset(2), run(driver, 12)]) for driver in drivers)
    assert fused == plain


@every_interface
@every_game
def test_a_deal_or_a_position_can_be_given(interface, game):
    model, rng = se.Engine(rules_of(game), seed=8), np.random.default_rng(0)
    deal = model.deal()
    for _ in range(6):
        model.step(pick(model.masks(), rng))
    seat = {} if issubclass(interface, AEC) else {"seat": int(model.seat[0])}
    driver = interface(game, **seat)
    driver.reset(options={"deal": deal})
    assert driver.core.games.deal(-1) == deal
    driver.reset(options={"position": model.position()})
    assert np.array_equal(driver.core.games.state()[-1], model.state()[0])


@every_interface
@pytest.mark.parametrize("game", ["paiqi", "match"])
def test_a_refused_call_changes_nothing(interface, game):
    driver = interface(game, illegal="raise")
    driver.reset(0)
    untouched = copy.deepcopy(driver)
    for action in (illegal_card(driver.mask), 105, -1, 2.0, True):
        with pytest.raises((ValueError, TypeError), match=rules_of(game).game):
            driver.step(action)
    for seed, options in (-1, None), (1, {"deal": {"hands": []}}), (1, {"position": {"seat": 0}}):
        with pytest.raises(ValueError):
            driver.reset(seed, options)
    assert frozen(run(driver, 20)) == frozen(run(untouched, 20))


@pytest.mark.parametrize("interface", [Single, Vector, AEC])
@pytest.mark.parametrize("game", ["sevens", "match"])
def test_a_step_in_which_an_opponent_fails_can_be_repeated(interface, game, tmp_path):
    calls = []

    def steady(observation, mask):
        return int(mask.argmax())

    def flaky(observation, mask):
        calls.append(mask)
        if failing and len(calls) % 3 == 0:
            raise RuntimeError("not now")
        return steady(observation, mask)

    flaky.__name__ = steady.__name__
    failing, failures, rng = False, 0, np.random.default_rng(0)
    files = [tmp_path / name for name in ("steady.jsonl", "flaky.jsonl")]
    drivers = [
        interface(game, players=3, opponent=opponent, record=file, **short(game))
        for opponent, file in zip((steady, flaky), files, strict=True)
    ]
    assert frozen(drivers[0].reset(0)) == frozen(drivers[1].reset(0))
    for _ in range(90):
        if drivers[0].over:
            assert frozen(drivers[0].reset()) == frozen(drivers[1].reset())
        action, failing = pick(drivers[0].mask, rng), True
        try:
            result = drivers[1].step(action)
        except se.AgentError:
            failing, failures = False, failures + 1
            result = drivers[1].step(action)
        failing = False
        assert frozen(result) == frozen(drivers[0].step(action))
    assert failures > 5
    assert files[1].read_text() == files[0].read_text() != ""
