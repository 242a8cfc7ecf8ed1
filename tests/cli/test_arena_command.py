"""``sevens arena``: its arguments, its outputs, and a cluster that is not there."""

import csv
import hashlib
import json
import socket
import threading

import pytest
from typer.testing import CliRunner

import sevens_env as se
from sevens_env.cli.main import app
from sevens_env.tournament import cluster

BOT = "def play(observation, mask):\n    print('thinking')\n    return int(mask.argmax())\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arena(*words):
    arguments = ["arena", *words, "--deals", "8"]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_json_has_what_it_takes_to_repeat_the_run(tmp_path):
    (tmp_path / "lr=0.1.py").write_text(BOT)
    words = "fantan", "lr=0.1.py:play", "Hard", "--players", "3", "-o", "lead=7H", "--seed", "4"
    data = json.loads(arena(*words, "--json"))
    mine, hard = data["agents"]
    assert mine["sha256"] == hashlib.sha256(BOT.encode()).hexdigest()
    assert (mine["name"], hard["name"], hard["source"]) == ("lr=0.1.py:play", "Hard", "hard-v0")
    assert data["versions"]["sevens-env"] == se.__version__

    sources = [agent["source"] for agent in data["agents"]]
    again = se.arena(se.Rules(**data["rules"]), sources, deals=data["deals"], seed=data["seed"])
    assert (again.rules["players"], again.rules["lead"], again.seed) == (3, se.card("7H"), 4)
    for first, second in zip(data["agents"], again.agents, strict=True):
        assert (first["mean"], first["low"], first["high"]) == (
            second.mean,
            second.low,
            second.high,
        )


@pytest.mark.parametrize(
    "words",
    [
        "--against easy hard",
        "--against=easy hard",
        "--against easy --seed 1 --against hard",
    ],
)
def test_against_takes_several_baselines(words):
    data = json.loads(arena("bieqi", "medium", *words.split(), "--json"))
    assert [agent["name"] for agent in data["agents"]] == ["medium"]
    assert [baseline["name"] for baseline in data["baselines"]] == ["easy", "hard"]


def test_seeds_share_a_name_or_a_pattern(tmp_path):
    from sevens_env.bots.shipped import shipped_path

    bot = shipped_path(se.Rules("bieqi")).read_bytes()
    for seed in range(3):
        (tmp_path / f"seed-{seed}.onnx").write_bytes(bot)
    words = "bieqi", "ppo=seed-*.onnx", "rules=easy", "rules=hard", "--against", "easy"
    data = json.loads(arena(*words, "--json"))
    assert [(row["name"], row["seeds"]) for row in data["candidates"]] == [("ppo", 3), ("rules", 2)]
    assert data["agents"][2]["source"] == "seed-2.onnx"
    assert data["agents"][2]["sha256"] == hashlib.sha256(bot).hexdigest()
    text = arena(*words, "--plot", "seeds.svg")
    assert "across seeds" in text
    assert "ppo − rules" in text
    assert "against easy" in (tmp_path / "seeds.svg").read_text()


def test_a_pattern_of_python_files_names_an_agent_for_each(tmp_path):
    for name in "b.py", "a=1.py", "__init__.py":
        (tmp_path / name).write_text(BOT)

    def names(*words):
        return [agent["name"] for agent in json.loads(arena("bieqi", *words, "--json"))["agents"]]

    assert names("*.py:play") == ["a=1.py:play", "b.py:play"]
    assert names("?.py:play@0.5", "easy") == ["b.py:play@0.5", "easy"]
    assert names("ours=*.py:play") == ["ours[0]", "ours[1]"]


def test_too_many_pairings_for_a_terminal_are_left_to_the_files(monkeypatch):
    monkeypatch.setattr("sevens_env.tournament.terminal._MOST_PAIRINGS", 5)
    lines = arena("bieqi", "easy", "medium", "hard").splitlines()
    assert "By opponent" not in lines
    assert "--html and --csv have the 6 pairings." in lines


def test_every_output_is_written(tmp_path):
    outputs = "--csv", "out/a.csv", "--plot", "out/a.png", "--record", "out/a.jsonl"
    text = arena("bieqi", "easy", "hard", *outputs)
    easy, hard = se.arena("bieqi", ["easy", "hard"], deals=8).agents
    assert f"{hard.mean:+.3f}  [{hard.low:+.3f}, {hard.high:+.3f}]" in text
    assert f"sevens solve {easy.worst[0].position}\n" in text
    with open("out/a.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["kind"] for row in rows] == ["agent", "agent", "pairing", "pairing"]
    assert (rows[0]["name"], float(rows[0]["mean"])) == ("easy", easy.mean)
    assert float(rows[1]["place_1"]) == hard.places[0]
    assert (tmp_path / "out/a.png").read_bytes().startswith(b"\x89PNG")
    assert len(se.read_records("out/a.jsonl")) == 16


def test_files_are_written_though_the_pipe_is_closed(tmp_path, monkeypatch):
    def show(results):
        raise BrokenPipeError

    monkeypatch.setattr("sevens_env.tournament.terminal.show", show)
    CliRunner().invoke(app, ["arena", "bieqi", "easy", "hard", "--csv", "~draft.csv"])
    assert (tmp_path / "~draft.csv").read_text().startswith("kind,name")


def test_names_stay_text(capsys):
    names = ["=1+1", "[bold]x[/red] :smile:", "a\x1b[2J\nb", r"$\oops$", '@a,"b"']
    results = se.arena("bieqi", dict.fromkeys(names, "easy"), against={"[/b]": "hard"}, deals=4)
    results.show()
    text = capsys.readouterr().out
    assert "\x1b" not in text
    assert all(name in text for name in (names[1], r"a\x1b[2J\nb", "copies of [/b]"))
    results.plot("names.svg")
    results.to_csv("names.csv")
    with open("names.csv", encoding="utf-8", newline="") as file:
        cells = [row["name"] for row in csv.DictReader(file)][:5]
    assert cells == ["'=1+1", names[1], r"a\x1b[2J\nb", names[3], "'" + names[4]]
    assert [agent["name"] for agent in results.to_dict()["agents"]] == names


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--plot a.txt", "ends in one of .png"),
        ("--csv notes.txt", "ends in .csv"),
        ("--html notes.txt", "ends in .html"),
        ("--keep notes.txt", "is a file"),
        ("--keep games.jsonl", "a folder of its own"),
        ("--move-seconds 2", "add --contest"),
        ("--csv .", "is a folder"),
        ("--csv notes.txt/a.csv", "Cannot write"),
        ("--csv games.jsonl", "a file of their own"),
        ("runs/*.onnx", "No file matches"),
    ],
)
def test_mistakes_are_refused_before_any_game(words, message, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises((ValueError, OSError), match=message):
        arena("bieqi", "easy", "hard", *words.split(), "--record", "games.jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("server", "reason"),
    [("closed", "refused"), ("silent", "timed out"), ("web", "something else")],
)
def test_an_address_without_a_cluster_is_refused(server, reason, monkeypatch):
    def answer():
        with listener.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 0.1 if server == "silent" else 60)
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        if server != "closed":
            listener.listen()
        if server == "web":
            threading.Thread(target=answer, daemon=True).start()
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(
            ConnectionError, match=f"No Ray cluster answers at {address} .*{reason}"
        ):
            arena("bieqi", "easy", "hard", "--ray", address)
