"""Slips on the command line, awkward terminals and files, and cards as people write them."""

import errno
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.commands import SEVENS
from sevens_env.cli.main import main
from sevens_env.support import atomic_path

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def in_a_folder_with_work_to_lose(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mon run").mkdir()
    Path("mon run/bot.onnx").write_bytes((FIXTURES / "bot_format_1.onnx").read_bytes())
    Path("~été.jsonl").write_bytes((FIXTURES / "records-v1.jsonl").read_bytes())
    Path("notes.txt").write_text("precious")


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def terminal(monkeypatch, encoding, typed=b""):
    """Replace the standard streams. The function returned reads what was printed."""
    screen = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed), encoding))
    return lambda: screen.buffer.getvalue().decode(encoding)


def sevens(monkeypatch, line):
    """The command's status, or the message with which Python exits with status 1."""
    monkeypatch.setattr(sys, "argv", ["sevens", *shlex.split(line)])
    with pytest.raises(SystemExit) as ended:
        main()
    return ended.value.code


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("arena hard easy bieqi", "Unknown game 'hard'"),
        ("arena bieqi hard 'mon run'", "Name its bot: 'mon run/bot.onnx'"),
        ("arena bieqi hard easy -o seed=3", "no option 'seed'"),
        ("arena bieqi hard easy -o threads=1", "no option 'threads'"),
        ("play --text -o game=sevens", "no option 'game'"),
        ("play sevens --text --players 3 -o players=5", "players is given twice"),
        ("export sevens a.py:net -o passes=1 -o passes=2", "passes is given twice"),
        ("replay ~nowhere/a.jsonl", "~nowhere/a.jsonl: No such file or directory."),
        ("replay 'mon run'", "mon run: Is a directory."),
        ("replay notes.txt", "notes.txt, line 1"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_no_file(monkeypatch, line, words):
    before = files()
    message = sevens(monkeypatch, line)
    assert message.startswith("Error: ") and words in message and message.isprintable()
    assert files() == before


@pytest.mark.parametrize(
    ("line", "words"),
    [("--version", se.__version__), ("-h", "Commands"), ("arena -h", "--deals")],
)
def test_the_usual_ways_of_asking(monkeypatch, capsys, line, words):
    assert sevens(monkeypatch, line) == 0
    assert words in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["latin-1", "gbk"])
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("solve 2S KH KD / AS QH AD", "Best: DK, pass"),
        ("solve --help", "S6"),
        ("replay ~été.jsonl --game 1", "the end"),
        ("arena bieqi hard 🂡=easy --deals 2", r"\U0001f0a1"),
        ("play --text --seed 0", "You pass."),
    ],
)
def test_a_terminal_that_is_not_utf_8(monkeypatch, encoding, line, words):
    printed = terminal(monkeypatch, encoding, typed=b"\x81\xff\npass\n")
    assert sevens(monkeypatch, line) == 0
    assert words in printed() and r"\u2" not in printed()


def test_the_human_render_mode_draws_an_aligned_table_in_ascii(monkeypatch):
    printed = terminal(monkeypatch, "ascii")
    gym.make("Bieqi-v0", render_mode="human").reset(seed=0)
    table = [line for line in printed().splitlines() if line.startswith(("|", "+"))]
    assert "".join(line[2] for line in table) == "-SHDC-" and len(set(map(len, table))) == 1


def test_a_closed_pipe_ends_a_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [*SEVENS, "version"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with open(writing, "wb") as pipe:
        result = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, env=buffered)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.mark.parametrize("name", ["notes.txt", "new.txt"])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_write_that_is_cut_short_leaves_nothing_and_names_the_file(name, fault):
    before = files()
    with pytest.raises(type(fault)) as raised, atomic_path(name) as partial:
        partial.write_text("half")
        raise fault
    assert files() == before
    assert getattr(raised.value, "filename", name) == name


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_rewritten_file_keeps_its_permissions(mode):
    def permissions():
        status = os.stat("notes.txt")
        return status.st_mode, status.st_uid, status.st_gid

    Path("notes.txt").chmod(mode)
    if os.geteuid() == 0:
        os.chown("notes.txt", 1234, 4321)
    before = permissions()
    with atomic_path("notes.txt") as partial:
        partial.write_text("new")
        assert partial.stat().st_mode & 0o777 & ~mode == 0
    assert permissions() == before


def test_a_new_file_has_the_usual_permissions():
    with atomic_path("new.txt") as partial:
        partial.write_text("new")
    assert os.stat("new.txt").st_mode == os.stat("notes.txt").st_mode


QUITTERS = """import sys
def move(observation, mask): sys.exit()
class Built:
    def __init__(self, rules): sys.exit(0)
class Remembering:
    def __init__(self, rules): pass
    def initial_state(self, games): sys.exit()
    def act(self, observations, masks, rng, memory): pass
"""


@pytest.mark.parametrize(("name", "line"), [("move", 2), ("Built", 4), ("Remembering", 7)])
def test_an_agent_that_exits_has_failed(monkeypatch, name, line):
    Path("quit.py").write_text(QUITTERS)
    agent, words = f"quit.py:{name}", rf"called sys\.exit\(0?\) in \S*quit\.py, line {line}\."
    terminal(monkeypatch, "utf-8", b"pass\n" * 3)
    assert re.search(words, sevens(monkeypatch, f"arena bieqi easy {agent}"))
    assert sevens(monkeypatch, f"play bieqi --text --opponent {agent}").startswith("Error: ")
    for call in (
        lambda: se.arena("bieqi", ["easy", agent], deals=2),
        lambda: gym.make("Bieqi-v0", opponent=agent, seat=1).reset(),
        lambda: gym.make_vec("Bieqi-v0", 2, opponent=agent, seat=1).reset(),
        lambda: se.play_out(se.Engine("bieqi"), agent),
    ):
        with pytest.raises(ValueError, match=words):
            call()


def test_no_exit_from_inside_a_command_passes_for_success(monkeypatch):
    monkeypatch.setattr("sevens_env.tournament.api.arena", lambda *_, **__: sys.exit())
    assert f"called sys.exit() in {__file__}" in sevens(monkeypatch, "arena bieqi easy hard")
    assert [sevens(monkeypatch, line) for line in ("version", "--version", "arena -h")] == [0] * 3


def test_a_link_is_written_through():
    Path("latest.txt").symlink_to("notes.txt")
    with atomic_path("latest.txt") as partial:
        partial.write_text("new")
    assert Path("latest.txt").is_symlink() and Path("notes.txt").read_text() == "new"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mon run", "is a folder"),
        ("pipe", "or a pipe"),
        ("notes.txt", "read-only"),
        ("notes.txt/a.csv", "Not a directory: 'notes.txt/a.csv'"),
    ],
)
def test_what_a_new_file_must_not_replace(monkeypatch, name, words):
    os.mkfifo("pipe")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to a read-only file
    before = files()
    with pytest.raises(OSError, match=words), atomic_path(name) as partial:
        partial.write_text("new")
    assert files() == before


WAYS_TO_WRITE_CARDS = {
    "spaces": lambda ids: " ".join(map(se.card_name, ids)),
    "commas": lambda ids: "\t" + ", ".join(map(se.card_name, ids)).lower() + ",\r\n",
    "a set": set,
    "a CardSet": se.CardSet,
    "an array of ids": np.array,
    "an array of names": lambda ids: np.array(list(map(se.card_name, ids))),
    "a row of bools": lambda ids: np.isin(np.arange(53), ids),
}


@pytest.mark.parametrize("way", WAYS_TO_WRITE_CARDS)
def test_hands_as_people_write_them(way):
    expected, games = se.Engine("joker", seed=0), se.Engine("joker", seed=1)
    for argument, start in ("deals", expected.deal()), ("positions", expected.position()):
        hands = tuple(map(WAYS_TO_WRITE_CARDS[way], start["hands"]))
        games.reset()
        games.reset(**{argument: [start | {"hands": hands}]})
        assert games.position() == expected.position()


def test_an_engines_own_arrays_make_a_position():
    expected, games = se.Engine("sevens", seed=0), se.Engine("sevens", seed=1)
    start = {"hands": expected.hands[0], "table": expected.table[0], "seat": expected.seat[0]}
    games.reset(positions=[start])
    assert np.array_equal(games.state(), expected.state())


def test_a_stock_needs_an_order():
    games = se.Engine("bieqi-draw", seed=0)
    for argument, start in ("deals", games.deal()), ("positions", games.position()):
        with pytest.raises(ValueError, match="drawn in order"):
            games.reset(**{argument: [start | {"stock": set(start["stock"])}]})


def test_a_wrong_count_is_given_beside_the_right_one():
    games = se.Engine("bieqi", 3, seed=0)
    with pytest.raises(ValueError, match=r"shape \(3,\).*not \(0,\)"):
        games.step([])
    with pytest.raises(ValueError, match="each of 3 games selected, not a list of 2"):
        games.reset(deals=[games.deal()] * 2)
    with pytest.raises(ValueError, match="not a dict"):
        games.reset(positions=games.position())


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"seat": np.ones((4, 53), bool)}, "seat must be a whole number"),
        ({"last_moves": [np.ones(2), None, None, None]}, "is not an action"),
        ({"hands": np.array(4)}, "hands must be a list"),
    ],
)
def test_an_array_in_the_wrong_place_gets_a_short_message(fault, words):
    games = se.Engine("paiqi", seed=0)
    with pytest.raises(ValueError, match=words) as refusal:
        games.reset(positions=[games.position() | fault])
    assert len(str(refusal.value)) < 200
