"""Choosing a table, and the count of results."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import sevens_env as se
from helpers.browsing import (
    choose,
    deal,
    games_counted,
    option,
    play_out,
    saved_records,
    settle,
)
from helpers.web_client import write_bot_file

RELEASED_COUNTS = Path(__file__).parents[1] / "fixtures" / "win_counts_1.json"
COUNTS = RELEASED_COUNTS.with_name("win_counts_2.json")


def chosen(page, group):
    return page.locator(f"#{group} label:has(:checked)")


@pytest.fixture
def my_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_bot_file(Path("my.onnx"), se.Rules("bieqi"))


def test_an_opponent_that_cannot_play_is_greyed_out_and_says_why(page, restart, my_bot):
    restart([my_bot, "perfect", "trained"], "bieqi", {"players": 3, "suits": 2})
    for label in (my_bot, "Perfect", "Trained"):
        expect(page.get_by_role("radio", name=label)).to_be_disabled()
        expect(page.locator("#unable")).to_contain_text(f"{label}: ")
    expect(page.locator("#unable")).to_contain_text("It was made for Bieqi Classic for 2.")
    expect(page.locator("#unable")).not_to_contain_text(re.compile("[=']"))
    deal(page)
    expect(page.locator("#against")).to_have_text("Against Medium")


def test_a_bot_with_an_option_of_its_own_opens_at_it(page, restart, tmp_path):
    restart([write_bot_file(tmp_path / "win.onnx", se.Rules("bieqi", reward="win"))])
    expect(option(page, "Bots play for")).to_have_value("first place only")
    deal(page)
    expect(page.locator("#against")).to_contain_text("win.onnx")


def test_the_choice_outlasts_another_game_and_a_restart(page, restart, my_bot):
    restart([my_bot])
    choose(page, "Fan-Tan")
    expect(page.locator("#opponent-note")).to_contain_text("so Medium stands in")
    deal(page, "Bieqi Classic")
    expect(page.locator("#against")).to_have_text(f"Against {my_bot}")

    choose(page, "Traditional Sevens", 3, "Hard", {"Passes": "5"})
    restart()
    for group, label in (("games", "Traditional"), ("players", "3"), ("opponents", "Hard")):
        expect(chosen(page, group)).to_contain_text(label)
    expect(option(page, "Passes")).to_have_value("5")
    restart([my_bot])  # but the command line comes first
    expect(chosen(page, "opponents")).to_have_text(my_bot)
    restart()
    expect(chosen(page, "opponents")).to_have_text("Medium")


def test_the_lobby_sets_the_options_and_the_strength(page):
    choose(page, "Bieqi Draw", opponent="Hard")
    expect(option(page, "Equal hands")).to_have_value("tie")
    choose(page, options={"Suits": "1"})
    expect(page.locator("#clash")).to_contain_text("with 2 players and hands of 10 needs 20 cards")
    expect(page.locator("#deal")).to_be_disabled()
    choose(page, options={"Cards in hand": "2", "Lowest card": "4"})
    page.locator("#strength").fill("70")
    deal(page)
    expect(page.locator("#against")).to_have_text("Against Hard at 70%")
    play_out(page)
    (record,) = saved_records(page)
    options = {"tiebreak": "none", "suits": 1, "hand_size": 2, "ranks": (4, 13)}
    assert record.rules == se.Rules("bieqi-draw", **options)
    assert set(record.agents) == {"you", "hard@0.7"}
    choose(page)
    page.click("#usual")
    expect(option(page, "Suits")).to_have_value("4")


def test_results_are_counted_by_the_bot_and_the_options(page, restart, my_bot):
    restart([my_bot])
    deal(page)
    play_out(page)
    restart([f"./{my_bot}"])
    choose(page)
    assert games_counted(page) == 1
    write_bot_file(Path(my_bot), se.Rules("bieqi"), seed=1)
    restart([my_bot])
    choose(page)
    assert games_counted(page) == 0

    deal(page, opponent="Easy", options={"Suits": "1"})
    play_out(page)
    assert games_counted(page) == 1
    choose(page, options={"Suits": "2"})
    assert games_counted(page) == 0
    expect(page.locator("#other-results")).to_contain_text("1")


def test_a_game_that_a_copied_tab_shows_too_counts_once(page, context):
    deal(page, options={"Suits": "1"})
    copied = page.evaluate("({ ...sessionStorage })")
    play_out(page)
    page.close()
    copy = context.new_page()
    copy.add_init_script(f"if (location.port) Object.assign(sessionStorage, {json.dumps(copied)})")
    copy.goto("/")
    expect(copy.locator("#ending")).to_be_visible()
    assert games_counted(copy) == 1


@pytest.mark.parametrize("stored", [RELEASED_COUNTS, COUNTS], ids=["first", "second"])
def test_stored_counts_carry_over(page, restart, my_bot, stored):
    settle(page)
    page.evaluate("counts => Object.assign(localStorage, counts)", json.loads(stored.read_text()))
    restart([my_bot])
    tally = page.locator("#tally")
    if stored == RELEASED_COUNTS:  # which counted my.onnx and ./my.onnx apart
        expect(tally).to_have_text("Won 3 · Tied 0 · Lost 9")
    choose(page, "Bieqi Draw", opponent="Hard")
    expect(page.locator("#other-results")).to_contain_text("Won 4 · Tied 1 · Lost 6")
    choose(page, options={"Equal hands": "more played wins"})
    expect(tally).to_have_text("Won 4 · Tied 1 · Lost 6")
    deal(page, "Bieqi Classic", opponent="Medium")
    expect(tally).to_have_text("Won 5 · Tied 2 · Lost 3")
    play_out(page)
    page.reload()
    expect(page.locator("#ending")).to_be_visible()
    assert games_counted(page) == 11
