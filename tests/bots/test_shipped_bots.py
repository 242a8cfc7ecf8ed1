"""The trained bots that ship, and the scripts in train/ that make and study them."""

import importlib
import runpy
from pathlib import Path

import pytest

import sevens_env as se
from sevens_env.bots.coverage import all_tables, every_table
from sevens_env.bots.loading import pinned_name
from sevens_env.bots.shipped import FIRST_BOTS, shipped_path
from sevens_env.cli.options import rules_from
from sevens_env.tournament.duplicate import mean_reward

ROOT = Path(__file__).parents[2]
every_game = pytest.mark.parametrize("game", se.GAMES)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "train")
    return importlib.import_module


def test_the_bots_are_small():
    assert sum(path.stat().st_size for path in ROOT.glob("agents/**/*.onnx")) < 10_000_000


@every_game
def test_a_bot_ships_for_every_table_and_its_file_says_so(game):
    tables = every_table(se.Rules(game), all_tables(game))
    assert all(map(shipped_path, tables))
    for rules in tables[:: len(tables) // 5]:
        assert se.load_agent("trained", rules).rules == rules


@every_game
def test_it_beats_hard_at_a_small_table_with_the_other_reward(game):
    rules = se.Rules(game, players=3, reward="win")
    assert mean_reward("trained", "hard", rules, deals=1000, seed=7).low > 0


def test_two_players_meet_the_same_bot_under_either_reward():
    bots = [se.load_agent("trained", se.Rules("bieqi", reward=way)) for way in ("place", "win")]
    assert bots[0].sha256 == bots[1].sha256


def test_it_plays_the_match():
    assert "trained" in str(se.arena("match", ["trained", "easy"], players=5, deals=2))


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("agents/**/*.onnx")), ids=lambda path: path.parent.name + path.stem
)
def test_a_shipped_bot_was_made_by_the_recipe_in_its_script(path):
    stem = path.relative_to(ROOT / "agents").with_suffix("").as_posix().replace("-", "_")
    found = runpy.run_path(str(ROOT / "train" / f"{stem}.py"))
    made, recipe = se.load_agent(path, found["RULES"]).metadata, found["RECIPE"]
    settings = {name: value for name, value in made["recipe"].items() if name in vars(recipe)}
    settings = {"momentum": 0.9} | settings  # which was not yet a setting
    assert (se.Recipe(**settings), made["seed"]) == (recipe, 0)
    assert not {"perfect", "search"} & set(recipe.opponents)
    if recipe.tables:
        assert recipe.self_play + recipe.past_selves > sum(recipe.opponents.values())


def test_the_first_bots_keep_their_name_and_their_bytes():
    digests = [se.load_agent("trained-v0", rules).sha256[:6] for rules in FIRST_BOTS]
    assert digests == ["2b50fd", "47423d", "b3bfc9", "fa89ee", "a501fe", "94ff6c", "663975"]
    pinned = [pinned_name(name) for name in ("trained", "Trained-v0", "search", "hard")]
    assert pinned == ["trained-v1", "trained-v0", "search-v1", "hard-v0"]
    guides = [se.load_agent("search-v0", se.Rules("joker", n)).guide.name for n in (4, 5)]
    assert guides == ["trained-v0", "hard"]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("trained", {"players": 5, "wrap": True}, "does not play with wrap=True"),
        ("trained", {"suits": 2, "ranks": (3, 9)}, "does not play with suits=2 or ranks=3-9"),
        ("trained-v0", {"players": 5, "must_play": True}, "trained-v0 does not play"),
    ],
)
def test_a_table_with_no_bot_gets_the_command_that_trains_one(name, options, cause):
    rules = se.Rules("sevens", **options)
    with pytest.raises(ValueError, match=cause) as refusal:
        se.load_agent(name, rules)
    command = str(refusal.value).rpartition(": ")[2].replace("--players ", "-o players=").split()
    assert command[:3] == ["sevens", "train", "sevens"]
    assert rules_from(command[2], None, command[4::2]) == rules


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
