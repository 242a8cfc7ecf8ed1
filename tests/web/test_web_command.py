"""``sevens play``: its arguments, and the table in the terminal."""

import socket
import sys

import pytest
import uvicorn
from typer.testing import CliRunner

import sevens_env as se
from helpers.web_client import ask, deal, offer, serve, write_bot_file
from sevens_env.cli.main import app
from sevens_env.web import terminal
from sevens_env.web.roster import Roster


def run(*arguments, typed=""):
    return CliRunner().invoke(app, ["play", *arguments], input=typed, catch_exceptions=False)


def test_text_needs_no_extra(monkeypatch):
    for module in ("fastapi", "uvicorn"):
        monkeypatch.setitem(sys.modules, module, None)
    for module in [name for name in sys.modules if name.startswith("sevens_env.web")]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.delattr(se, "web")
    result = run("--text", "--seed", "0", typed="7s\nbanana\n\x1b[2J\nrules\n PASS \n")
    assert result.exit_code == 0
    for words in ("╭", "not a legal move", "'banana' is not a move", "4 passes", "You pass."):
        assert words in result.output
    assert "\x1b" not in result.output
    with pytest.raises(ModuleNotFoundError, match=r'(?s)pip install "\.\[play\]".*--text'):
        run()


@pytest.mark.parametrize("game", [*se.GAMES, "match"])
def test_a_whole_game_in_the_terminal(game, monkeypatch, capsys, tmp_path):
    saved, printed = tmp_path / "my game.jsonl", []
    afterwards = iter(["review", f"save {saved}", f"save {saved}", "again", "quit"])

    def player(prompt):
        printed.append(capsys.readouterr().out)
        if "Your moves: " in printed[-1] and "".join(printed).count("You are Seat") == 1:
            first = printed[-1].split("Your moves: ")[1].split(",")[0]
            return first.removeprefix("discard ").split()[0]
        return "" if "next round" in prompt else next(afterwards)

    monkeypatch.setattr("builtins.input", player)
    terminal.play_in_terminal(Roster(["hard"], game, {"rounds": 2} if game == "match" else {}), 0)
    assert len(se.read_records(saved)) == (2 if game == "match" else 1)
    assert "exists already" in printed[-2]
    assert "You are Seat" in printed[-1]
    assert "1st" in "".join(printed)


def test_the_terminal_follows_a_smaller_deck():
    options = "-o suits=1 -o ranks=5-9 -o hand_size=2"
    output = run("bieqi-draw", "--text", "--seed", "0", *options.split(), typed="8h\n").output
    assert output.count("│ ♠") == 1
    assert "♥" not in output
    assert "not a legal move" in output


def test_a_bot_file_opens_at_its_own_rules(tmp_path):
    path = write_bot_file(tmp_path / "bot.onnx", se.Rules("sevens", players=3, passes=1))
    with serve(Roster([path])) as client:
        start = client.get("/api/menu").json()["start"]
        assert (start["game"], start["players"]) == ("sevens", 3)
        state = deal(client, **start)
        assert (state["scene"]["passes"], state["adviser"]) == (1, path)
        chances = [
            move["probability"] for move in ask(client, state, "probabilities").json()["moves"]
        ]
        assert chances == pytest.approx([1 / len(state["moves"])] * len(state["moves"]))
        reason = offer(client, game="bieqi", players=2)["opponents"][-1]["reason"]
        assert reason == "It was made for Traditional Sevens for 3 (passes: 1)."
    with pytest.raises(ValueError, match="was made for"):
        run("bieqi", "--text", "--opponent", path)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["poker"], "Unknown game 'poker'"),
        (["--opponent", "hardest"], "Unknown agent"),
        (["--opponent", "missing.onnx"], "no bot file"),
        (["--opponent", "missing.py:bot"], "no file 'missing.py'"),
        (["--opponent", "sb3:missing.zip"], "missing.zip"),
        (["--opponent", "hard@2"], "from 0 to 1"),
        (["-o", "passes=2"], "no option 'passes'"),
        (["match", "-o", "rounds=0"], "rounds must be"),
    ],
)
def test_a_mistake_is_reported_before_anything_starts(arguments, words):
    with pytest.raises((ValueError, OSError), match=words):
        run(*arguments)


def test_the_server_listens_on_loopback_and_opens_the_browser(monkeypatch):
    bound, opened = [], []
    monkeypatch.setattr(
        uvicorn.Server, "run", lambda _, sockets: bound.extend(sockets[0].getsockname())
    )
    monkeypatch.setattr("sevens_env.web.server.open_in_browser", opened.append)
    output = run("--port", "0").output
    assert bound[0] == "127.0.0.1"
    assert opened == [f"http://127.0.0.1:{bound[1]}/"]
    assert opened[0] in output
    run("bieqi", "-o", "suits=2", "--port", "0", "--no-browser")
    assert len(opened) == 1


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="--port 0"):
        run("--port", str(taken.getsockname()[1]))
