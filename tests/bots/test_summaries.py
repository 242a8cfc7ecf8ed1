"""The summary of an observation, which the bots for several tables read."""

from pathlib import Path

import numpy as np
import pytest

import sevens_env as se
from sevens_env.bots.arm_codes import arm_code
from sevens_env.bots.coverage import all_tables, every_table
from sevens_env.bots.summaries import FIRST_NUMBER, summariser
from sevens_env.bots.trial_games import trial_games
from sevens_env.engine.limits import may_compile

DECLINED_BY_NEXT, HELD_BY_NEXT, HELD_BY_PREVIOUS, IN_NO_HAND = 1, 10, 11, 15


def observations(rules):
    return np.concatenate(trial_games(rules)[0])


def marks(rules, seen):
    return summariser(rules)(seen)[:, 8:FIRST_NUMBER].reshape(len(seen), 8, -1)


@pytest.mark.parametrize("game", se.GAMES)
def test_every_table_of_a_game_has_the_same_cells(game):
    tables = every_table(se.Rules(game), all_tables(game))
    assert len({summariser(rules).size for rules in tables[:: len(tables) // 12]}) == 1


@pytest.mark.parametrize("game", se.GAMES)
def test_python_gives_the_compiled_summary(game):
    rules = se.Rules(game, players=3)
    seen = observations(rules)[::20]
    compiled, mode = summariser(rules)(seen), may_compile.set(False)
    plain = summariser(rules)(seen)
    may_compile.reset(mode)
    assert plain == pytest.approx(compiled, abs=1e-6)
    assert np.abs(compiled[:, FIRST_NUMBER:]).max() <= 1 + 1e-6


def test_the_chances_for_an_unseen_card_sum_to_one():
    rules = se.Rules("paiqi", players=3)
    seen = observations(rules)
    parts, found = se.layout(rules).split(seen), marks(rules, seen)
    unseen = parts["playable"] * (1 - parts["hand"] - parts["discards"])
    chances = found[..., [HELD_BY_NEXT, HELD_BY_PREVIOUS, IN_NO_HAND]].sum(-1)
    assert chances == pytest.approx(unseen[:, arm_code(rules).arms].sum(-1), abs=1e-6)
    assert found[..., IN_NO_HAND].max() == 1


def test_a_seat_that_had_to_play_does_not_hold_what_it_declined():
    rules = se.Rules("fantan")
    found = marks(rules, observations(rules))
    declined = found[..., DECLINED_BY_NEXT] == 1
    assert declined.any()
    assert not found[..., HELD_BY_NEXT][declined].any()


def test_observations_of_another_table_are_refused():
    with pytest.raises(ValueError, match=r"must have shape \(N, "):
        summariser(se.Rules("bieqi", players=8))(se.Engine("bieqi").observe())


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("sevens", (48391, 5097.16)),
        ("joker", (49094, 5207.69)),
        ("bieqi", (58834, 3521.86)),
        ("bieqi-draw", (18339, 3859.83)),
        ("fantan", (100981, 4356.34)),
        ("paiqi", (1508360, 5160.87)),
    ],
)
def test_version_0_stays_as_stored_bots_know_it(game, expected):
    games = se.Engine(game, 16, seed=0)
    for _ in range(30):
        games.step(games.masks().argmax(1))
    summaries = summariser(games.rules)(games.observe()).astype(float)
    weighted = np.abs(summaries[:, 8:]).mean(0) @ np.arange(summaries.shape[1] - 8)
    assert (summaries[:, :8].sum(), weighted) == pytest.approx(expected, abs=0.01)


def test_a_stored_bot_for_two_tables_opens():
    path = Path(__file__).parents[1] / "fixtures/bot_with_tables.onnx"
    assert [se.load_agent(path, se.Rules("bieqi", n)).rules.players for n in (2, 3)] == [2, 3]
