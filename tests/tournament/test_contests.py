"""Contests: the arena's own figures, whatever the entrants do."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest

import sevens_env as se
from helpers.agents import BOT_FILE
from helpers.arenas import COMMAND, LOWEST, at_fault, figures, write
from sevens_env.analysis.records.replaying import replay
from sevens_env.tournament import contestants

TEMPLATES = Path(__file__).parents[2] / "agents"
REMEMBERING = """import numpy as np
class bot:
    observation = "{observation}"
    def __init__(self, rules): pass
    def initial_state(self, n): return {state}
    def act(self, observations, masks, rng, turns):
        return (masks * rng.random(masks.shape)).argmax(axis=1), turns + {step}
"""


def remembering(state="np.zeros(n, int)", step="1", observation="information_state"):
    return REMEMBERING.format(state=state, step=step, observation=observation)


@pytest.fixture(autouse=True)
def in_a_folder_with_no_process_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("bieqi", {"deals": 20}),
        ("sevens", {"wrap": True, "suits": 2, "players": 3, "reward": "win", "deals": 3}),
        ("match", {"rounds": 2, "ranks": (5, 9), "table": True, "deals": 3}),
    ],
)
def test_good_entrants_get_the_arenas_figures(game, options):
    agents = [f"{TEMPLATES}/template.py:mine", *write({"memory.py": remembering()}), "medium"]
    agents.append(BOT_FILE if game == "bieqi" else lambda observation, mask: int(mask.argmax()))
    apart = se.arena(game, agents, contest=True, move_seconds=60, threads=2, **options)
    assert figures(apart) == figures(se.arena(game, agents, **options))
    assert [agent.forfeits for agent in apart.agents] == [0] * 4


def test_every_kind_of_fault_forfeits_and_the_contest_goes_on():
    faulty = {
        "a_syntax.py": ("\ndef bot(:", "SyntaxError", 2),
        "b_raises.py": (at_fault("[][0]"), "IndexError", 4),
        "c_exits.py": (at_fault("sys.exit(0)"), "sys.exit(0)", 4),
        "d_dies.py": (at_fault("os.abort()"), "Aborted", 4),
        "e_illegal.py": (at_fault("return 6"), "♠7, which was illegal", 2),
        "f_loops.py": (at_fault("time.sleep(600)"), "more than 0.5 s", 4),
        "g_state.py": (remembering(state="1 / 0"), "ZeroDivisionError", 5),
        "h_rows.py": (remembering(state="np.zeros(1)"), "with n rows", 6),
        "i_cast.py": (remembering(step="0.5"), "cannot hold 0.5", 6),
        "j_kind.py": (remembering(observation="match"), "Only a match", 6),
    }
    write({f"class/{name}": code for name, (code, *_) in faulty.items()} | {"class/z.py": LOWEST})
    words = "sevens class/*.py:bot --against easy --contest --move-seconds 0.5 --deals 5 --json"
    done = subprocess.run([*COMMAND, *words.split(), "--html", "a.html"], capture_output=True)
    assert done.returncode == 0, done.stderr
    *agents, good = json.loads(done.stdout)["agents"]
    for agent, (name, (_, cause, line)) in zip(agents, faulty.items(), strict=True):
        assert (agent["name"], agent["forfeits"], agent["mean"]) == (f"class/{name}:bot", 20, -1)
        assert (agent["forfeit_file"], agent["forfeit_line"]) == (f"class/{name}", line)
        assert cause in agent["forfeit_cause"]
        assert agent["dismissals"] == (name[0] in "df")
        assert f"(class/{name}, line {line})" in Path("a.html").read_text("utf-8")
    alone = se.arena("sevens", "class/z.py:bot", against="easy", deals=5).agents[0]
    assert (good["forfeits"], good["forfeit_cause"], good["mean"]) == (0, None, alone.mean)


@pytest.mark.parametrize(
    ("game", "options", "least"),
    [("bieqi", {}, -1), ("fantan", {"reward": "win"}, -1 / 3), ("match", {"rounds": 3}, -1)],
)
def test_a_fault_costs_its_own_game_and_no_other(game, options, least):
    (shaky,) = write({"shaky.py": at_fault("raise KeyError", "mask[0] and observation[13]")})
    agents = {"shaky": shaky, "easy": "easy"}
    results = se.arena(game, agents, contest=True, deals=20, record="games.jsonl", **options)
    records = list(se.read_records("games.jsonl"))
    lost = [record for record in records if record.forfeit]
    assert 0 < len(lost) == results.agents[0].forfeits < len(records) / 2
    for record in lost:
        *_, last = replay(record)
        assert record.agents[last.seat[0]] == "shaky"
    if game == "match":
        rounds = Counter(record.match.id for record in records)
        assert all(rounds[record.match.id] == record.match.round for record in lost)
        assert len(records) == sum(agent.games for agent in results.agents)
        return
    for agent, if_forfeited in zip(results.agents, [least, 1], strict=True):
        rewards = [
            if_forfeited if record.forfeit else record.rewards[record.agents.index(agent.name)]
            for record in records
            if record.agents.count(agent.name) == 1
        ]
        assert agent.mean == pytest.approx(np.mean(rewards))


def test_one_overrun_crash_or_bad_reply_is_one_forfeit():
    once = "calls.append(0) or len(calls) == 90 and not os.path.exists(__file__ + '.done')"
    lines = {"a.py": "time.sleep(600)", "b.py": "os._exit(0)", "c.py": "return 'dunno'"}
    mark = "open(__file__ + '.done', 'w').close(); "
    agents = write({n: "calls = []\n" + at_fault(mark + line, once) for n, line in lines.items()})
    results = se.arena("sevens", agents, table=True, players=3, contest=True, deals=9)
    assert [agent.forfeits for agent in results.agents] == [1, 1, 1]
    assert sum(agent.mean for agent in results.agents) == pytest.approx(0)


def test_an_entrant_that_keeps_crashing_is_dismissed_from_that_meeting(monkeypatch):
    monkeypatch.setattr(contestants, "MOST_CRASHES", 5)
    crash = "print(file=open('crashes', 'a'), flush=True); os._exit(1)"
    (agent,) = write({"a.py": at_fault(crash, "mask[0]")})
    results = se.arena("bieqi", ["easy", "hard"], against=agent, contest=True, deals=260)
    (baseline,) = results.baselines
    assert (len(Path("crashes").read_text()), baseline["dismissals"]) == (10, 2)
    assert results.samples["easy", agent][256:].min() == 1
    assert "with status 1" in repr(results)


def test_an_entrants_process_holds_no_game_and_no_seed():
    curious = f"""import gc, os, sys, psutil, sevens_env as se
def bot(observation, mask):
    gc.unfreeze()
    assert not any(isinstance(found, se.Engine) for found in gc.get_objects())
    told = [sys.argv, os.environ, psutil.Process().cmdline(), psutil.Process().parent().cmdline()]
    frame = sys._getframe()
    while frame := frame.f_back:
        told.append(frame.f_locals)
    assert str({9**19} // 3) not in repr(told)
    return 52
"""
    words = f"bieqi --against easy --contest --move-seconds 60 --deals 1 --seed {9**19 // 3} --json"
    game, *rest = words.split()
    done = subprocess.run([*COMMAND, game, *write({"a.py": curious}), *rest], capture_output=True)
    (agent,) = json.loads(done.stdout)["agents"]
    assert (agent["forfeit_cause"], agent["moves"] > 0) == (None, True)


def test_a_damaged_bot_file_forfeits():
    Path("bot.onnx").write_bytes(BOT_FILE.read_bytes()[:500])
    damaged, easy = se.arena("bieqi", ["bot.onnx", "easy"], contest=True, deals=2).agents
    assert (damaged.forfeits, damaged.mean, easy.mean) == (4, -1, 1)
    assert "bot.onnx" in damaged.forfeit_cause


@pytest.mark.parametrize(
    ("agent", "arguments", "message"),
    [
        ("easy", {"move_seconds": 1}, "needs a contest"),
        ("easy", {"contest": True, "move_seconds": 0}, "above 0"),
        ("easy", {"contest": True, "move_seconds": float("nan")}, "above 0"),
        ("easy", {"contest": True, "ray": "local"}, "cannot be played on Ray"),
        ("hardd", {"contest": True}, "Unknown agent"),
        ("lost.py:bot", {"contest": True}, "no file 'lost.py'"),
        ("lost/*.py:bot", {"contest": True}, "No file matches"),
    ],
)
def test_an_organisers_mistake_is_refused(agent, arguments, message):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        se.arena("bieqi", [agent, "hard"], **arguments)
