"""The trained bots that ship, and the scripts in train/ that make and study them."""

import importlib
import shlex
from pathlib import Path

import pytest

import sevens_env as se
from sevens_env.bots.shipped import SHIPPED, shipped_path
from sevens_env.cli.options import rules_from
from sevens_env.tournament.duplicate import mean_reward

every_bot = pytest.mark.parametrize("rules", SHIPPED, ids=SHIPPED.get)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "train")
    return importlib.import_module


@every_bot
def test_a_shipped_bot_is_small_and_beats_hard(rules):
    assert shipped_path(rules).stat().st_size <= 1_000_000
    assert mean_reward("trained", "hard", rules, deals=2000, seed=7).low > 0


@every_bot
def test_a_shipped_bot_was_made_by_the_recipe_in_its_script(rules, script):
    module, made = (
        script(SHIPPED[rules].replace("-", "_")),
        se.load_agent("trained", rules).metadata,
    )
    assert rules == module.RULES
    assert module.RECIPE.to_dict().items() <= made["recipe"].items()
    assert made["seed"] == 0
    assert not {"perfect", "search"} & set(module.RECIPE.opponents)


def test_a_table_with_no_bot_gets_the_command_that_trains_one():
    rules = se.Rules("sevens", players=5, must_play=True)
    with pytest.raises(ValueError, match="No trained bot ships") as refusal:
        se.load_agent("trained", rules)
    command = shlex.split(str(refusal.value).rpartition(": ")[2])
    assert command == ["sevens", "train", "sevens", "--players", "5", "-o", "must_play=True"]
    assert rules_from(command[2], int(command[4]), command[6:]) == rules


def test_the_bieqi_bot_wins_by_blocking(script):
    blocking, bot = script("blocking"), se.load_agent("trained", "bieqi")
    watched = blocking.Watched(bot)
    whole = blocking.deal_rewards(watched, "hard", 300, seed=0).mean()
    assert watched.keeps("only red") > 0.1
    for cut in (blocking.WithoutPasses, blocking.WithoutChoice):
        assert blocking.deal_rewards(cut(bot), "hard", 300, seed=0).mean() < whole - 0.1


def test_the_blocking_count_knows_the_habits_of_the_rule_bots(script):
    blocking = script("blocking")
    easy, hard = (blocking.Watched(se.load_agent(name, "bieqi")) for name in ("easy", "hard"))
    for watched in (easy, hard):
        blocking.deal_rewards(watched, "easy", 20, seed=0)
    assert (easy.keeps("only red"), hard.keeps("green too")) == (0, 1)


def test_the_demo_tells_a_game_in_which_the_bot_holds_back(script):
    lines, holds, _ = script("demo").played_game(shipped_path(se.Rules("bieqi")), seed=0)
    assert holds == sum("bot: pass  holds back" in line for line in lines) > 0
