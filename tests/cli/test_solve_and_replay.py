"""Typed positions, and the commands `sevens solve` and `sevens replay`."""

import json
from pathlib import Path

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import sevens_env as se
from sevens_env.analysis.explanations import explain
from sevens_env.analysis.mistakes import find_mistakes
from sevens_env.analysis.typed_positions import format_position, parse_position
from sevens_env.cli import replay
from sevens_env.cli.main import app

FIXTURE = Path(__file__).parents[1] / "fixtures" / "records-v1.jsonl"
HANDS = ("2S", "10H", "KH", "AS", "JH", "QH")
TABLE = " ".join(se.card_name(c) for c in range(52) if c not in map(se.card, HANDS))


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.mark.parametrize(
    "text",
    [
        "2S 10H KH / AS JH QH / passes 1",
        "s2,h10,hk/sa,hj,hq/PASSES=1",
        "♠2, ♥T, ♥K | A♠, J♥, Q♥; passes: 1",
        "\ufeff ♠\ufe0f2\tTH\xa0K♡ /\r\n as jh qh passes 1\r\n",
        "２Ｓ，１０Ｈ、ＫＨ／ＡＳ，ＪＨ，ＱＨ；passes：１",
        "passes 1 / other: AS JH QH / hand: 2S TH KH",
        "['2S', 'TH', 'KH'] / ['AS', 'JH', 'QH'] / passes 1",
        f"2S TH KH / table {TABLE} / passes 1",
        f"2S TH KH / AS JH QH / table {TABLE.replace('♠7', '')} / passes 1",
    ],
)
def test_a_position_as_people_type_it(text):
    assert format_position(parse_position(text)) == "2S 10H KH / AS JH QH / passes 1"


def test_a_printed_position_reads_back():
    games, bot = se.Engine("bieqi", 6, seed=0), se.load_agent("random", "bieqi")
    hand = format_position(games).partition("/")[0]
    assert (parse_position(hand).hands[0] == games.hands[0]).all()
    while not games.done.all():
        for index in np.flatnonzero(~games.done):
            again = parse_position(format_position(games, index))
            assert (again.hands[0, 0] == games.hands[index, games.seat[index]]).all()
            assert (se.action_values(again)[0] == se.action_values(games)[index]).all()
        games.step(bot.choose(games))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AS 1S / KH", "'1S' is not a card"),
        ("AS AS / KH", "repeats ♠A"),
        ("AS KH / KH", "repeats ♥K"),
        ("2S / KH", "♠A cannot be on the table"),
        ("AS 7D / KH", "♦7 is in a hand"),
        ("AS joker / KH", "no Joker"),
        ("AS / table 5S", "♠5 cannot be on the table"),
        ("6S / table 6S", "repeats ♠6"),
        ("AS / KH / table 6S", "lacks ♠2"),
        ("AS KH", "needs 24 cards, not 2"),
        ("AS / other", "hand is empty"),
        ("AS / KH / AD", "'AD' follows both hands"),
        ("AS / KH / passes 4", "from 0 to 3, not '4'"),
        ("AS / KH / passes 1 passes 2", "'passes' twice"),
        ("", "no hand"),
        pytest.param("AS " * 1000, "2,000 characters", id="long"),
    ],
)
def test_an_impossible_position_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_position(text)


@pytest.mark.parametrize(
    ("text", "result", "reason"),
    [
        ("3S KD / 2S AS", "win", "you end 1 card ahead"),
        ("2S AS / 3S KD", "loss", "you end 1 card behind"),
        ("3S 2H AH / 2S AS 3H", "draw", "costs too much"),
        ("2S KH / AS QH", "draw", "each of you"),
        ("2S KH / AS", "win", "only you"),
        ("AS / 2S KH", "loss", "only they"),
        ("AS / KH", "win", "nobody blocks"),
        ("AS / 2S KH / passes 3", "win", "1 card in your hand to their 2"),
    ],
)
def test_the_reason_given(text, result, reason):
    verdict, why, *_ = explain(parse_position(text)).splitlines()
    assert f"is a {result} for you" in verdict and reason in why


def test_solve_lists_the_moves_best_first_with_their_hints():
    lines = run("solve", "2S", "KH", "KD", "/", "AS QH AD").splitlines()
    assert "Best: ♦K, pass" in lines
    assert [line.split() for line in lines[-3:]] == [
        ["♦K", "draw", "0", "green:", "opens", "nothing", "for", "them"],
        ["pass", "draw", "0"],
        ["♠2", "loss", "0", "red:", "opens", "1", "card", "of", "theirs"],
    ]


def test_mistakes_are_found_only_where_the_solver_applies():
    records = se.read_records(FIXTURE)
    (found,) = find_mistakes(records[6])
    facts = found.move, found.seat, found.action, found.before, found.after, found.best
    assert facts == (0, 0, se.card("2S"), 0, -1, [se.PASS])
    assert find_mistakes(records[1]) == []


def test_replay_prints_every_move_and_marks_the_mistakes():
    output = run("replay", FIXTURE, "--game", 7)
    assert output.count("Mistake") == 1
    assert "seat 0: ♠2\nMistake: ♠2 turns a draw into a loss. Best: pass.\n" in output
    assert "seat 0: place 2, reward -1, went wrong at move 1\n" in output
    output = run("replay", FIXTURE)
    assert output.count(", move ") == sum(len(r.actions) for r in se.read_records(FIXTURE))
    assert "(round 2 of 4)" in output and "seat 1 forfeited" in output
    with pytest.raises(ValueError, match="choose from 1 to 8"):
        run("replay", FIXTURE, "--game", 9)


def test_replay_keeps_names_as_text(tmp_path):
    record = json.loads(FIXTURE.read_text().splitlines()[6]) | {"agents": ["\x1b[2J", "[red]b"]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    output = run("replay", tmp_path / "a.jsonl")
    assert "\x1b" not in output and r"(\x1b[2J)" in output and "([red]b)" in output


@pytest.mark.parametrize(
    ("keys", "shown", "goes_on"),
    [(["", "", "", ""], "0123", True), (["b", "m", "b", "Q"], "0021", False), (["n"], "0", True)],
)
def test_stepping(keys, shown, goes_on, monkeypatch, capsys):
    typed = iter(keys)
    monkeypatch.setattr(typer, "prompt", lambda *text, **options: next(typed))
    assert replay._step_through(["0", "1", "2\nMistake: ", "3"]) == goes_on
    assert "".join(filter(str.isdigit, capsys.readouterr().out)) == shown
