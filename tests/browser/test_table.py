"""The page, played as a person plays it."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import sevens_env as se
from helpers.browsing import (
    MOVES,
    cards,
    choose,
    deal,
    games_counted,
    next_turn,
    play,
    play_out,
    saved_records,
    settle,
    turn,
)
from helpers.web_client import rig, write_bot_file

OWN_BOT = f"{Path(__file__).parents[1] / 'helpers' / 'web_client.py'}:LinearBot"


@pytest.mark.parametrize(
    ("title", "game", "opponent", "shown"),
    [
        ("Bieqi Classic", "bieqi", "Perfect", "Passes in a row: [01] of 4"),
        ("Bieqi Draw (a modern variant)", "bieqi-draw", "Trained", "Stock: 2[78]"),
        ("Traditional Sevens", "sevens", "Hard", "3 passes left"),
        ("Joker Sevens", "joker", "Medium", "3 passes left"),
        ("Fan-Tan", "fantan", "Trained", "13 cards"),
        ("Pai Qi", "paiqi", "Easy", "13 cards"),
    ],
)
def test_a_whole_game(page, title, game, opponent, shown):
    deal(page, title, opponent=opponent)
    expect(page.locator("#title")).to_have_text(title)
    expect(page.locator("#felt")).to_contain_text(re.compile(shown))
    play_out(page)

    (record,) = saved_records(page)
    games, you = se.Engine(record.rules), record.agents.index("you")
    games.reset(deals=[record.deal])
    for action in record.actions:
        games.step([action])
    assert record.rules.game == game
    assert record.agents[you - 1].startswith(opponent.lower())
    assert cards(page, "#board .card") == games.table[0].nonzero()[0].tolist()
    assert cards(page, "#hand .card") == games.hands[0, you].nonzero()[0].tolist()
    expect(page.locator(".ranking .you b")).to_contain_text(str(record.places[you]))
    expect(page.locator("#reason")).not_to_be_empty()

    assert games_counted(page) == 1
    page.reload()
    expect(page.locator("#ending")).to_be_visible()
    assert games_counted(page) == 1
    play(page, "#go-on")
    expect(page.locator("#ending")).to_be_hidden()


def sheet(page):
    rows = page.locator("#scores tr").all_inner_texts()[1:]
    return [[int(cell) for cell in row.split("\t")[1:]] for row in rows]


def test_a_whole_match(page):
    page.clock.set_fixed_time(1000)
    deal(page, "Joker Match", options={"Rounds": "2"})
    while not page.locator("#hand button").count():
        play(page)
    expect(page.locator("#clock b")).to_have_text("+10")
    page.clock.set_fixed_time(now := 1001.7)
    expect(page.locator("#clock b")).to_have_text("+7")
    page.reload()
    expect(page.locator("#clock b")).to_have_text("+7")
    for hide, show in (("#show-rules", "#rules button"), ("#new-game", "#resume")):
        page.click(hide)
        expect(page.locator(show)).to_be_visible()
        page.clock.set_fixed_time(now := now + 60)
        page.click(show)
        expect(page.locator("#clock b")).to_have_text("+7")
    page.clock.set_fixed_time(now + 0.5)
    expect(page.locator("#clock b")).to_have_text("+6")
    play(page)
    own_scores = page.locator("#scores tr", has_text="You").locator("td")
    expect(own_scores).to_have_text(["You", "6", "0"])

    paid = []
    for number in (1, 2):
        expect(page.locator("#scores h2")).to_have_text(f"Round {number} of 2")
        play_out(page)
        assert games_counted(page) == (number == 2)
        paid.append(sheet(page))
        if number < 2:
            play(page, "text=Next round")
    points = []
    for record, shown in zip(saved_records(page), paid, strict=True):
        you = record.agents.index("you")
        points.append(np.roll(record.match.points, -you))
        bonuses = points[-1] - 100 * (4 - np.roll(record.places, -you))
        assert shown == np.transpose([bonuses, *points, sum(points)]).tolist()
    expect(page.locator(".ranking .you span")).to_have_text(f"{sum(points)[0]} points")


def test_an_elimination_lays_the_hand_down(page):
    deal(page, "Traditional Sevens", opponent="Easy")
    hand = cards(page, "#hand .card")
    for _ in range(3):
        play(page, "#pass")
    expect(page.locator("#you")).to_contain_text("0 passes left")
    play(page, "text=Pass and drop out")
    laid = page.locator("#board .laid").evaluate_all("all => all.map(c => +c.dataset.card)")
    assert set(hand) <= set(laid)
    expect(page.locator(".ranking .you")).to_contain_text("eliminated")
    expect(page.locator("#reason")).to_contain_text("You were eliminated")


def test_a_reload_resumes_and_tabs_keep_their_own_games(page, context):
    deal(page)
    play(page)
    first = page.inner_text("#game")

    # A tab that another opens gets a copy of its session storage, as a duplicated one does.
    with context.expect_page() as opened:
        page.evaluate("open('/')")
    other = opened.value
    deal(other, players=2)
    play(other)
    assert turn(other).split("/")[0] != turn(page).split("/")[0]
    second = other.inner_text("#game")
    for tab, text in ((page, first), (other, second)):
        tab.reload()
        expect(tab.locator("#game")).to_have_text(text, use_inner_text=True)
    play_out(other)
    expect(page.locator("#tally")).to_have_text(other.inner_text("#tally"))
    assert games_counted(page) == 1
    play(page)


def test_a_game_by_keyboard_alone(page):
    press, focused = page.keyboard.press, page.locator(":focus")
    expect(page.locator("#games :checked")).to_be_focused()
    settle(page)
    press("ArrowDown")
    expect(page.locator("#lobby-rules")).to_contain_text("modern variant")
    with next_turn(page):
        press("Enter")
    press("r")
    expect(page.get_by_role("dialog")).to_contain_text("modern variant")
    press("Escape")
    expect(page.locator(MOVES).first).to_be_focused()
    press("ArrowLeft")
    expect(page.locator("#pass")).to_be_focused()
    press("ArrowRight")
    expect(page.locator(MOVES).first).to_be_focused()
    with next_turn(page):
        press("p")
    expect(page.locator("#log")).to_contain_text("You pass.")
    while not page.is_visible("#ending"):
        card = focused.get_attribute("data-card")
        with next_turn(page):
            press("Enter")
        assert card is None or int(card) in cards(page, "#board .card")
    last = turn(page)
    press("Enter")
    press("Tab")
    expect(focused).to_have_text("Play again")
    assert page.evaluate("document.body.className") == ""  # no request is under way
    assert turn(page) == last
    press("n")
    expect(page.locator("#lobby")).to_be_visible()


def test_hints_and_probabilities(page, restart):
    restart([OWN_BOT])
    deal(page)
    outlines = {}
    while len(outlines) < 2:
        for kind, label in (("green", "safe"), ("red", re.compile(r"opens \d"))):
            if (card := page.locator(f"#hand .is-{kind}").first).count():
                expect(card).to_contain_text(label)
                outlines[kind] = card.evaluate("card => getComputedStyle(card).outlineStyle")
        play(page)
        if page.get_by_role("button", name="Play again").is_visible():
            with next_turn(page):
                page.get_by_role("button", name="Play again").click()
    assert outlines == {"green": "solid", "red": "dashed"}

    expect(page.locator(".chance")).to_have_count(0)
    page.click("#advice")
    for _ in range(2):
        expect(page.locator(".chance")).to_have_count(page.locator(MOVES).count())
        expect(page.locator("#adviser")).to_have_text(f"Advice from {OWN_BOT}")
        percents = [int(text[:-1]) for text in page.locator(".chance").all_inner_texts()]
        assert abs(sum(percents) - 100) <= len(percents) / 2
        play(page)


def test_moves_are_shown_one_at_a_time(page):
    page.evaluate("localStorage['sevens.pause'] = '280'")
    page.reload()
    deal(page, "Pai Qi", players=6)
    logged = page.locator("#log li").count()
    # The page notes its own states, so that a slow test cannot miss one.
    watch = """moves => {
        window.states = [];
        const count = (selector) => document.querySelectorAll(selector).length;
        const busy = "#game[aria-busy=true]";
        const note = () => states.push([count("#log li"), count(moves), count(busy)]);
        new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    }"""
    page.evaluate(watch, MOVES)
    with next_turn(page):
        page.locator(MOVES).first.click()
    expect(page.locator("#log li")).to_have_count(logged + 6)
    between = {tuple(state) for state in page.evaluate("states") if 0 < state[0] - logged < 6}
    assert between == {(logged + shown, 0, 1) for shown in range(1, 6)}


def test_a_double_click_makes_one_move(page):
    deal(page)
    play(page, "#pass")
    page.dispatch_event("#pass", "click", {"detail": 2})  # on the next turn, which is shown already
    assert page.evaluate("document.body.className") == ""
    page.reload()
    expect(page.locator("#log li", has_text="You pass.")).to_have_count(1)


def test_the_page_recovers_when_the_server_disagrees(page):
    deal(page)
    table = f"/api/tables/{turn(page).split('/')[0]}"
    page.request.post(f"{table}/moves", data={"version": 1, "action": se.PASS})
    play(page)
    expect(page.get_by_role("alert")).to_contain_text("moved on")
    page.request.delete(table)
    page.click("#pass")
    expect(page.get_by_role("alert")).to_contain_text("no longer has this game")
    deal(page)
    expect(page.locator("#problem")).to_be_hidden()


def test_an_agents_name_stays_text(page, restart, tmp_path):
    name = "<img id=injected src=x>"
    restart([write_bot_file(tmp_path / f"{name}.onnx", se.Rules("bieqi"))])
    expect(page.locator("#opponents")).to_contain_text(name)
    deal(page)
    page.click("#advice")
    for selector in ("#against", "#adviser"):
        expect(page.locator(selector)).to_contain_text(name)
    play_out(page)
    choose(page, "Fan-Tan")
    expect(page.locator("#unable")).to_contain_text(name)
    expect(page.locator("#injected")).to_have_count(0)


@pytest.mark.parametrize(("options", "columns"), [({"suits": 2, "ranks": (4, 9)}, 6), ({}, 13)])
def test_the_board_is_the_deck(page, restart, options, columns):
    restart([], "sevens", options)
    deal(page)
    suits, first = options.get("suits", 4), options.get("ranks", [1])[0] - 1
    expected = [13 * suit + first + rank for suit in range(suits) for rank in range(columns)]
    assert cards(page, "#board > *") == expected
    tops = page.locator("#board > *").evaluate_all("all => all.map(place => place.offsetTop)")
    assert [tops.count(top) for top in sorted(set(tops))] == [columns] * suits


def test_with_the_wrap_an_ace_follows_its_king(page, monkeypatch):
    rig(monkeypatch, "AS 5S", "2S 3S 4S")
    deal(page, "Traditional Sevens", 2, options={"Ace joins king": "yes"})
    assert cards(page, "#board .open") == cards(page, "#hand button") == [0, 4]
