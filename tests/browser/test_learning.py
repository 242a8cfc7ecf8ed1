"""What the page teaches, and how it words things."""

import re

import numpy as np
from playwright.sync_api import expect

import sevens_env as se
from helpers.browsing import (
    cards,
    deal,
    play,
    play_out,
    saved_records,
    words,
)
from helpers.web_client import rig
from sevens_env.analysis.mistakes import find_mistakes
from sevens_env.analysis.records import replay

PASS_FIRST = "#pass:enabled"


def test_the_rules_teach_the_block_and_the_hints(page):
    deal(page, "Bieqi Draw")
    page.click("#show-rules")
    rules = words(page, "#game-rules")
    for taught in ("Why pass?", "Play ♠4 and you lose", "Tips", "“opens 3”", "29% chance"):
        assert taught in rules


def test_red_cards_in_draw_say_how_much_they_open(page, monkeypatch):
    rig(monkeypatch, "4S 2H", "AS KD", stock=["2S", "3S", "AH"])
    deal(page, "Bieqi Draw", options={"Cards in hand": "2"})
    expect(page.locator(".is-red .hint")).to_have_text(["opens 3 40%", "opens 1 40%"])


def test_a_pass_that_lets_the_leader_end_the_game_is_warned_of(page, monkeypatch):
    rig(monkeypatch, "2S AH", "AS", pass_run=2)
    deal(page)
    expect(page.locator("#status")).to_contain_text(
        "lets the computer end the game with you behind"
    )
    expect(page.locator("#pass")).to_have_text("Pass at a risk")


def test_advice_says_whose_it_is(page, restart, tmp_path):
    (tmp_path / "plain.py").write_text("bot = lambda seen, mask: mask.argmax()\n")
    restart([f"{tmp_path / 'plain.py'}:bot"])
    deal(page)
    page.click("#advice")
    expect(page.locator("#adviser")).to_have_text("Advice from the trained bot")
    deal(page, options={"Suits": "2"})
    expect(page.locator("#adviser")).to_have_text("Advice from Hard (no trained bot here)")


def test_the_review_and_the_steps_agree_with_the_record(page):
    deal(page, opponent="Easy")
    for _ in range(20):
        play_out(page)
        (record,) = saved_records(page)
        you, mistakes = record.agents.index("you"), find_mistakes(record)
        if len(own := [slip for slip in mistakes if slip.seat == you]) > 1:
            break
        play(page, "#go-on")
    assert len(own) > 1
    page.click("#review")
    expect(page.locator("#verdict")).not_to_be_empty()
    for slip in own:
        assert f"on move {slip.move + 1}: {slip.verdict}" in words(page, "#verdict")
    numbering = page.locator("#log").evaluate("it => [it.reversed, it.children.length]")
    assert numbering == [True, len(record.actions)]
    expect(page.locator("#log")).to_have_css("list-style-type", "decimal")

    page.click("#step-through")
    expect(page.locator("#log .slip")).to_have_count(len(mistakes))
    positions = list(replay(record))
    for slip in [slip for slip in mistakes if slip.move][:2]:
        page.click("#next-slip")
        status = words(page, "#status")
        assert status.startswith(f"Move {slip.move + 1} of") and status.endswith(slip.verdict)
        for seat, holder in enumerate(("yours", "theirs")):
            hand = np.flatnonzero(positions[slip.move].hands[0, (you + seat) % 2]).tolist()
            assert cards(page, f"#board .{holder}") == hand
            shown = words(page, f"#hands li:nth-child({seat + 1}) .held").split()
            assert list(map(se.card, shown)) == hand
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#status")).to_contain_text(f"Move {slip.move} of")
    page.keyboard.press("Escape")
    expect(page.locator("#ending")).to_be_visible()


def test_a_deal_that_was_lost_from_the_start_is_called_so(page):
    deal(page, opponent="Perfect")
    for _ in range(20):
        play_out(page, PASS_FIRST)
        (record,) = saved_records(page)
        dealt, you = next(replay(record)), record.agents.index("you")
        if lost := se.solve(dealt)[0] == (-1 if you == 0 else 1):
            break
        play(page, "#go-on")
    assert lost
    page.click("#review")
    expect(page.locator("#verdict")).to_contain_text("lost from the start")
    expect(page.locator("#verdict")).not_to_contain_text("no mistake")


def test_any_game_can_be_stepped_through(page):
    deal(page, "Pai Qi", 3, "Easy")
    play_out(page)
    page.click("#step-through")
    expect(page.locator("#hands .named")).to_have_count(52)
    page.locator("#log li").first.click()
    page.click("#step-on")
    expect(page.locator("#status")).to_have_text("The end.")
    on_the_table = page.locator("#board .card").count()
    expect(page.locator("#hands .named")).to_have_count(52 - on_the_table)


def test_a_win_is_explained_as_a_win(page, monkeypatch):
    rig(monkeypatch, "AS", "AH", "KD KC")
    deal(page, "Traditional Sevens", 3, "Easy")
    play(page)
    expect(page.locator("#ending h2")).to_have_text("You win!")
    expect(page.locator("#reason")).to_have_text("You went out first.")


def test_holding_back_is_called_a_pass(page, monkeypatch):
    rig(monkeypatch, "AS 2S 3S KH", "4S", mover=1)
    monkeypatch.setattr("sevens_env.bots.rule_bots.RuleBot.choose", lambda *_: np.array([se.PASS]))
    deal(page)
    expect(page.locator("#status")).to_contain_text("The computer passes, holding back a card.")


def test_taking_the_joker_stays_in_the_status_line(page, monkeypatch):
    rig(monkeypatch, "3S KH KC", "2S AS Joker", "QH KD", mover=1)
    deal(page, "Joker Sevens", 3, "Hard")
    status = words(page, "#status")
    assert re.fullmatch(
        r"You take the Joker in exchange for ♠3\. Bot 2 plays .* Your turn\.", status
    )


def test_being_eliminated_stays_while_the_others_finish(page, monkeypatch):
    rig(monkeypatch, "AS", "AH 2H 3H", "AD 2D 3D")
    deal(page, "Traditional Sevens", 3, "Easy", {"Passes": "0"})
    page.select_option("#speed", label="Fast")
    page.evaluate(
        """() => {
          const status = document.getElementById("status");
          window.said = [];
          const note = () => said.push(status.textContent);
          new MutationObserver(note).observe(status, { childList: true });
        }"""
    )
    play(page, "#pass")
    said = page.evaluate("said")
    assert len(said) > 5
    assert all("You are eliminated" in line for line in said)


def test_the_status_line_says_why_pass_is_greyed_out(page, monkeypatch):
    rig(monkeypatch, "AS KS", "AH KH")
    deal(page, "Fan-Tan", 2)
    expect(page.locator("#pass")).to_be_disabled()
    expect(page.locator("#status")).to_contain_text("You can play, so you must.")


def test_the_jokers_two_warnings(page, monkeypatch):
    for hands, label in ((["3S 2S", "AS Joker"], "Joker risk"), (["AS Joker", "KS"], "last place")):
        rig(monkeypatch, *hands, "KH")
        deal(page, "Joker Sevens", 3)
        expect(page.locator(".is-red .hint")).to_have_text(label)
        assert f"“{label}”: " in words(page, "#game-rules")


def test_pai_qi_shows_as_open_only_what_can_be_played(page, monkeypatch):
    deal(page, "Pai Qi", 2)
    play_out(page)
    page.click("#step-through")
    expect(page.locator("#status")).to_contain_text("Move 1 of")
    assert cards(page, "#board .open") == [se.card("7S")]

    rig(monkeypatch, "2S", "", discards=["KH", "AS"])
    deal(page)
    assert cards(page, "#board .open") == [se.card("2S")]
    assert cards(page, "#board .dead") == [se.card("KH")]
    expect(page.locator("#hand .hint")).to_have_text("safe")
