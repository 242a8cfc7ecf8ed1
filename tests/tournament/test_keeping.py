"""``keep``: only what is missing is played, and the figures are those of an unbroken run."""

import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import sevens_env as se
from helpers.agents import first_legal
from helpers.arenas import COMMAND, LOWEST, at_fault, figures, write
from helpers.processes import survivors
from sevens_env.tournament.meetings import Referee

FIXTURE = Path(__file__).parents[1] / "fixtures" / "kept-games-v1.json"
DRAWING = "import sevens_env as se\nbot = se.bot(lambda view, rng: rng.choice(view.legal))\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # an edit within a second would be missed


@pytest.fixture
def run(monkeypatch):
    """An arena that keeps. It gives the figures, and the names at each table that was played."""
    play, tables = Referee.__call__, []

    def noting(referee, job):
        tables.append(" ".join(referee.entrants[index].name for index in job.meeting.entrants))
        return play(referee, job)

    def arena(agents, game="bieqi", deals=4, keep="kept", **arguments):
        tables.clear()
        return figures(se.arena(game, agents, deals=deals, keep=keep, **arguments)), sorted(tables)

    monkeypatch.setattr(Referee, "__call__", noting)
    return arena


@pytest.mark.parametrize("contest", [False, True])
def test_a_late_entrant_plays_only_its_own_games(run, contest):
    write({"c/a.py": DRAWING, "c/z.py": at_fault("1 / 0", "mask[0]") if contest else LOWEST})
    run("c/*.py:bot", contest=contest)
    write({"c/m.py": DRAWING})
    resumed, played = run("c/*.py:bot", contest=contest)
    assert played == ["c/a.py:bot c/m.py:bot", "c/m.py:bot c/z.py:bot"]
    assert resumed == run("c/*.py:bot", contest=contest, keep=None)[0]
    assert resumed["agents"][0]["worst"] and (resumed["agents"][2]["forfeits"] > 0) == contest


def test_an_entrant_plays_again_once_any_of_its_files_changes(run):
    own = {
        "c/top.py": "from pack import inner\n",
        "c/pack/__init__.py": "",
        "c/pack/inner.py": "from .deep import *\n",
        "c/pack/deep.py": "",
        "c/late.py": "",
        "c/named.py": "",
        "lib/far.py": "",
        "c/weights.txt": "",
        "c/bot.py": "import importlib, pathlib, sys, top\n"
        "here = pathlib.Path(__file__).parent\n"
        "sys.path.append(str(here.parent / 'lib'))\n"
        "far, weights = __import__('f' + 'ar'), (here / 'weights.txt').read_text()\n"
        "def bot(observation, mask):\n"
        "    import late\n"
        "    importlib.import_module('named')\n"
        "    return int(mask.argmax())\n",
    }
    write(own | {"c/other.py": LOWEST})
    agents = {"mine": "c/bot.py:bot", "other": "c/other.py:bot"}
    try:
        assert run(agents, against="easy")[1] == ["mine easy", "other easy"]
        del sys.modules["far"]  # as in the next command's process
        assert run(agents, against="easy")[1] == []
        for name, code in own.items():
            del sys.modules["far"]
            write({name: code + "# changed\n"})
            assert run(agents, against="easy")[1] == ["mine easy"], name
    finally:
        sys.modules.pop("far", None)
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(str(Path.cwd()))]


def test_a_contest_sees_a_changed_helper_too(run):
    (agent, _) = write({"c/a.py": "from mind import bot\n", "c/mind.py": "def bot(:"})
    assert run(agent, against="easy", contest=True)[0]["agents"][0]["forfeits"] == 8
    write({"c/mind.py": LOWEST})
    assert run(agent, against="easy", contest=True)[0]["agents"][0]["forfeits"] == 0


def test_nothing_is_taken_from_another_kind_of_arena(run):
    def choosing(action):
        return lambda observation, mask: action if mask[action] else 52

    usual = {"agents": ["easy", "hard"], "game": "sevens", "players": 2}
    others = [
        {"seed": 1},
        {"deals": 5},
        {"wrap": True},
        {"game": "fantan"},
        {"agents": ["easy", "hard@0.5"]},
        {"agents": [first_legal, "hard"]},
        {"agents": [choosing(5), "hard"]},
        {"agents": [choosing(7), "hard"]},
        {"agents": "easy", "against": "hard"},
    ]
    for expected in 1, 0:
        assert {len(run(**usual | changed)[1]) for changed in [{}, *others]} == {expected}
    assert run(**usual | {"agents": {"new name": "easy-v0", "hard": "Hard"}})[1] == []


def test_a_damaged_file_is_played_again(run):
    agents = ["random", "easy", "medium", "hard"]
    whole = run(agents)[0]
    cut, flipped, other, *_ = sorted(Path("kept").rglob("*.gz"))
    cut.write_bytes(cut.read_bytes()[:50])
    flipped.write_bytes((data := flipped.read_bytes())[:60] + bytes([data[60] ^ 1]) + data[61:])
    other.write_bytes(gzip.compress(b"[]"))
    again, played = run(agents)
    assert (again, len(played)) == (whole, 3)


@pytest.mark.parametrize("game", ["bieqi", "match"])
def test_the_records_are_those_of_an_unbroken_run(run, game):
    def lines(name):
        return sorted(Path(name).read_bytes().splitlines())

    run(["easy", "hard"], game)
    assert run(["easy", "hard"], game, record="a.jsonl")[1]
    Path("a.jsonl").write_bytes(Path("a.jsonl").read_bytes()[:-900])
    with pytest.warns(UserWarning, match="cut short"):
        assert run(["easy", "hard"], game, record="a.jsonl")[1] == []
    run(["random", "easy", "hard"], game, record="a.jsonl")
    run(["random", "easy", "hard"], game, record="b.jsonl", keep=None)
    assert lines("a.jsonl") == lines("b.jsonl")


def test_records_that_another_tool_rewrote_are_not_added_again(run):
    run(["easy", "hard"], record="a.jsonl")
    records = map(json.loads, Path("a.jsonl").read_text().splitlines())
    rewritten = "".join(json.dumps(record, sort_keys=True) + "\r\n" for record in records)
    Path("a.jsonl").write_bytes(saved := rewritten.encode("utf-8-sig"))
    run(["easy", "hard"], record="a.jsonl")
    assert Path("a.jsonl").read_bytes() == saved


def test_a_stored_file_of_format_1_opens(run):
    expected = run(["easy", "hard"], record="a.jsonl")[0]
    (kept,) = Path("kept").rglob("*.gz")
    kept.write_bytes(gzip.compress(FIXTURE.read_bytes()))
    assert run(["easy", "hard"], record="b.jsonl") == (expected, [])
    assert len(se.read_records("b.jsonl")) == 8


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_contest_that_is_cut_short_resumes_and_leaves_no_process(run, ending):
    stall = at_fault("print('stuck'); time.sleep(600)", "os.path.exists('stall')")
    agents = write({"a.py": DRAWING, "b.py": DRAWING, "c.py": stall})
    Path("stall").touch()
    words = "--against easy --contest --move-seconds 500 --deals 4 --threads 1 --keep kept"
    with psutil.Popen(
        [*COMMAND, "bieqi", *agents, *words.split()], stderr=subprocess.PIPE
    ) as arena:
        assert arena.stderr.readline() == b"stuck\n"
        family = arena.children(recursive=True)
        arena.send_signal(ending)
        assert len(family) == 4 and not survivors([*family, arena])
    Path("stall").unlink()
    same = {"against": "easy", "contest": True, "move_seconds": 500}
    resumed, played = run(agents, **same)
    assert "c.py:bot easy" in played and len(played) < 3
    assert resumed == run(agents, keep=None, **same)[0]


def test_a_file_is_no_folder(run):
    Path("kept").write_text("mine")
    with pytest.raises(NotADirectoryError, match="kept is a file"):
        run(["easy", "hard"])
