"""`se.api_test` over every game and a seeded sample of options, and that it can fail."""

import pytest

import sevens_env as se
from helpers.tables import TABLES, sampled_rules
from sevens_env.analysis import views
from sevens_env.engine.positions import dicts


@pytest.mark.parametrize("rules", [*TABLES, *sampled_rules(30)], ids=repr)
def test_every_game_conforms(rules):
    se.api_test(rules, games=4)


def test_a_position_that_forgets_the_board_fails(monkeypatch):
    monkeypatch.setattr(dicts, "playable_on", lambda rules, table: 0)
    with pytest.raises(AssertionError, match="position"):
        se.api_test("bieqi")


def test_a_view_that_forgets_a_move_fails(monkeypatch):
    monkeypatch.setattr(views, "moves_in", lambda parts: [])
    with pytest.raises(AssertionError, match="history"):
        se.api_test("bieqi")
