"""Who can play a table, whose advice is shown, and where the results are counted."""

import hashlib

import numpy as np
import psutil
import pytest

import sevens_env as se
from helpers import advisers
from helpers.advisers import Summing
from helpers.web_client import ask, deal, move, offer, play_out, serve, write_bot_file
from sevens_env.presets import PRESETS
from sevens_env.web import opponents
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.sitting import Sitting


def sit(roster, **changes):
    return Sitting(roster, roster.start._replace(**changes), np.random.SeedSequence(0))


@pytest.mark.parametrize("kind", ["observation", "information_state", "match"])
def test_a_network_with_memory_advises_as_if_it_had_sat_in_your_seat(kind, monkeypatch):
    monkeypatch.setattr(opponents, "load_agent", lambda name, rules: Summing(rules, kind))
    table = sit(Roster(["hard"], "match", {"rounds": 2}))
    network, parts = Summing(table.rules, kind), se.layout(table.rules, observation=kind)
    while not table.over:
        total = 0
        while not table.view.done:
            seen = table._episodes.seen_by(table.seat, parts, table.games, slice(1))
            total = total + network.scores(seen)[0]
            weights = np.exp(total[list(table.view.legal)])
            for _ in range(2):  # asking must not add to its memory
                assert list(table.probabilities().values()) == pytest.approx(
                    weights / weights.sum(), abs=1e-5
                )
            table.play(table.view.legal[0])
        if not table.over:
            table.next_round()


def test_python_bots_advise_if_they_can_and_say_why_not():
    roster = Roster(
        [f"{advisers.__file__}:{name}" for name in ("Summing", "Diarist", "Peeker", "OfTheMatch")]
    )
    summing, diarist, peeker, of_the_match = roster.strengths
    for key in (summing, peeker):
        table = sit(roster, opponent=key)
        for _ in range(3):
            assert sum(table.probabilities().values()) == pytest.approx(1)
            table.play(table.view.legal[0])
        assert table.adviser.name == roster.opponents[key].label

    adviser = sit(roster, opponent=diarist).adviser
    assert adviser.name == "the trained bot"
    assert adviser.note.endswith("Diarist remembers its own moves, not yours")
    with serve(roster) as client:
        assert "only the match" in offer(client, game="joker", players=4)["opponents"][-1]["reason"]
        wish = {"game": "match", "players": 4, "opponent": of_the_match}
        state = deal(client, **offer(client, **wish)["choice"])
        assert ask(client, state, "probabilities").json()["moves"]
    roster.close()


def test_finished_and_abandoned_games_leave_one_process(tmp_path):
    (tmp_path / "bot.py").write_text("bot = lambda seen, mask: mask.argmax()\n")
    others = set(psutil.Process().children(recursive=True))
    roster = Roster([f"{tmp_path / 'bot.py'}:bot"], "bieqi", {"suits": 1})

    def processes():
        return len(set(psutil.Process().children(recursive=True)) - others) - 1  # bar the nursery

    with serve(roster) as client:
        states = [deal(client, **roster.start._asdict()) for _ in range(3)]
        assert processes() == 3
        play_out(client, states[0])
        for state in states[1:]:
            client.delete(f"/api/tables/{state['id']}")
        assert processes() == 1
    roster.close()


def test_a_python_bot_that_cannot_play_the_first_table_is_greyed_out(tmp_path, capsys):
    source = tmp_path / "bot.py"
    source.write_text(
        "class Bot:\n"
        "    def __init__(self, rules): assert rules.players == 3, 'three only'\n"
        "    def act(self, seen, masks, rng): return masks.argmax(1)\n"
    )
    with serve(Roster([f"{source}:Bot"])) as client:
        assert offer(client)["choice"]["opponent"] == "medium"
        assert offer(client, players=3)["choice"]["opponent"].startswith("own-")
    assert capsys.readouterr().err.count("three only") == 1
    with pytest.raises(ValueError, match="has no 'Bott'"):
        Roster([f"{source}:Bott"])


def test_draw_is_played_as_published_unless_the_opponent_cannot(tmp_path):
    path = write_bot_file(tmp_path / "bot.onnx", se.Rules("bieqi-draw"))
    roster = Roster([path])
    assert sit(roster).rules.tiebreak == "cards_played"
    assert sit(roster, opponent="hard").rules.tiebreak == "none"
    assert sit(roster, opponent="hard", options={"tiebreak": "cards_played"}).rules == se.Rules(
        "bieqi-draw"
    )


def test_the_dial_turns_an_opponent_down():
    roster = Roster(["perfect@0"])
    assert roster.start == Choice("bieqi", 2, "perfect", {}, 0.0)
    with serve(roster) as client:
        state = deal(client, **roster.start._asdict())
        for _ in range(3):
            state = move(client, state)
        state = play_out(client, state)[-1]
        assert state["against"] == "Perfect at 0%"
        assert "holding back" not in " ".join(state["log"])
        assert "perfect@0" in ask(client, state, "record").json()["agents"]


def tally(*arguments, **wish):
    with serve(Roster(*arguments)) as client:
        return offer(client, **wish)["tally"]


def test_a_bot_is_counted_by_what_is_in_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bot_file(tmp_path / "a.onnx", se.Rules("sevens", passes=1))
    first = tally(["a.onnx"])
    assert first["key"] == tally(["./a.onnx"])["key"]
    assert first["variant"] == first["former_variant"] == "passes=1"
    for typed in ("'a.onnx'", "'./a.onnx'"):
        former = "sevens.4.own-" + hashlib.sha256(typed.encode()).hexdigest()[:12]
        assert former in first["former_keys"]
    write_bot_file(tmp_path / "a.onnx", se.Rules("sevens", passes=1), seed=1)
    assert tally(["a.onnx"])["key"] != first["key"]


def test_a_python_bot_that_is_edited_is_loaded_again_and_counted_apart(tmp_path):
    (tmp_path / "bot.py").write_text("from policy import bot\n")
    (source := tmp_path / "policy.py").write_text("bot = lambda seen, mask: 52\n")
    roster = Roster([f"{tmp_path / 'bot.py'}:bot"])
    _, before = roster.try_out(roster.start)
    source.write_text("bot = lambda seen, mask: mask.argmax()\n")
    table = sit(roster)
    table.play(se.PASS)
    assert table.identity != before
    assert table.view.played[1] > 0
    roster.close()


def test_a_count_keeps_its_place_when_a_game_gains_an_option(monkeypatch):
    wish = {"game": "match", "players": 3, "options": {"passes": 2, "rounds": 2}, "strength": 0.5}
    before = tally(**wish)
    assert (before["key"], before["variant"]) == (
        "match.3.medium",
        "passes=2;rounds=2;strength=0.5",
    )
    monkeypatch.setitem(PRESETS["joker"].defaults, "wrap", False)
    assert tally(**wish) == before
    assert tally(**wish | {"options": {"wrap": True}})["variant"] == "strength=0.5;wrap=True"
