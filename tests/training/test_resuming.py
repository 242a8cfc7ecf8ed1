"""A run's folder: stopping, resuming and replacing a run lose nothing."""

import dataclasses
import errno
import math
import re
import runpy
import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import sevens_env as se
from helpers.commands import output_of
from helpers.training import TINY
from sevens_env.training import folder
from sevens_env.training.ppo import LeaguePPO
from sevens_env.training.recipe import Recipe
from sevens_env.training.run import train
from sevens_env.training.trainer import Trainer

pytestmark = pytest.mark.usefixtures("own_folder")


def test_an_earlier_run_is_replaced_only_on_request(earlier):
    before = folder.packed(earlier)
    (earlier / "notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match=r"--resume.*--overwrite"):
        train("bieqi", TINY, earlier)
    with pytest.raises(ValueError, match="Unknown agent"):
        output_of("train bieqi --out a --overwrite --opponent nobody")
    assert folder.packed(earlier) == before

    train("bieqi", TINY, earlier, overwrite=True, progress=False)
    assert not before.items() & folder.packed(earlier).items()
    assert (earlier / "notes.txt").read_text() == "mine"


def test_an_interrupted_update_waits_for_the_critic(monkeypatch):
    interrupted, finished = threading.Event(), []

    def interrupt(_):
        interrupted.set()
        raise KeyboardInterrupt

    def linger(*_):
        interrupted.wait()
        time.sleep(0.3)
        finished.append(True)

    monkeypatch.setattr(LeaguePPO, "train", interrupt)
    monkeypatch.setattr(LeaguePPO, "_fit_critic", linger)
    monkeypatch.setattr(folder, "write_checkpoint", lambda *_: finished.append(False))
    with pytest.raises(KeyboardInterrupt):
        train("bieqi", TINY, threads=2, progress=False)
    assert finished == [False, True, False]


def test_two_runs_cannot_share_a_folder(earlier):
    with folder.claimed(earlier), pytest.raises(FileExistsError, match="right now"):
        train("bieqi", TINY, earlier, overwrite=True)


def test_a_restored_trainer_holds_the_same_weights_and_history(finished):
    rules, state = se.Rules("bieqi"), folder.read_checkpoint(finished)
    opponents = [se.load_agent(name, rules) for name in TINY.opponents]
    again = Trainer(rules, TINY, opponents, 3, "cpu", state).state()
    assert (again["steps"], again["checks"]) == (state["steps"], state["checks"])
    pairs = [
        (again["policy"], state["policy"]),
        *((again["snapshots"][at], past) for at, past in state["snapshots"].items()),
    ]
    moments = state["optimizer"]["state"]
    assert len(moments) == len(state["policy"])
    pairs += [(again["optimizer"]["state"][at], kept) for at, kept in moments.items()]
    assert all(new[name].equal(old[name]) for new, old in pairs for name in old)


@pytest.fixture
def ctrl_c(monkeypatch):
    """Runs a command up to the first update of a seed, and gives the line that carries it on."""
    update = Trainer.update

    def interrupt(line, seed=None):
        def interrupted(trainer):
            update(trainer)
            if seed in (None, trainer.seed):
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(Trainer, "update", interrupted)
            return output_of(line).partition("To carry on: sevens ")[2].strip()

    return interrupt


@pytest.fixture
def quick(monkeypatch):
    """Makes the commands' recipes tiny."""
    build = Recipe.__init__
    tiny = {name: getattr(TINY, name) for name in ("games", "checks", "check_deals")}
    monkeypatch.setattr(Recipe, "__init__", lambda self, **given: build(self, **(tiny | given)))


def test_ctrl_c_saves_and_prints_the_command_that_carries_on(earlier, ctrl_c):
    before = folder.read_checkpoint(earlier)["steps"]
    again = ctrl_c("train bieqi --out a --resume --steps 4000 --deals 4")
    assert again == "train bieqi --out a --steps 4000 --seed 3 --resume --deals 4"
    assert before < folder.read_checkpoint(earlier)["steps"] < 4000
    output_of(again)
    assert se.load_agent("a/bot.onnx", "bieqi").metadata["recipe"]["trained_steps"] >= 4000


@pytest.mark.parametrize(
    "line",
    [
        "train sevens --out 'a b' --seconds 1234.5678 --seed 7 --players 3 --option passes=2"
        " --opponent random --opponent medium --resume --seeds 2 --deals 9",
        "exploit easy --game sevens --option passes=2 --out a --steps 9000 --seed 7 --resume",
    ],
)
def test_the_command_that_carries_on_has_every_argument(line, ctrl_c, quick):
    assert ctrl_c(line.replace("--resume", "--overwrite")) == line
    assert ctrl_c(line) == line


def test_a_script_prints_the_command_that_carries_on(monkeypatch, capsys, quick):
    def interrupted(trainer):
        raise KeyboardInterrupt

    script = str(Path(__file__).parents[2] / "train/bieqi.py")
    monkeypatch.setattr(Trainer, "update", interrupted)
    monkeypatch.setattr(sys, "argv", [script, "--seed", "5", "--steps", "70"])
    with pytest.raises(SystemExit, match="130"):
        runpy.run_path(script, run_name="__main__")
    printed = shlex.split(capsys.readouterr().err.partition("To carry on:")[2])
    assert printed[:2] == ["python", script]
    assert shlex.join(printed[2:]) == "--out runs/bieqi --steps 70 --seed 5 --resume"


def test_no_command_is_offered_that_would_carry_on_the_earlier_run(earlier, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "__init__", interrupted)
    assert output_of("train bieqi --out a --overwrite") == "Interrupted.\n"
    assert folder.latest(earlier) == earlier


@pytest.mark.parametrize("command", ["train bieqi --opponent", "exploit"])
def test_a_run_can_replace_the_bot_that_it_trains_against(command, earlier, ctrl_c, quick):
    before = folder.packed(earlier)
    again = ctrl_c(f"{command} a/bot.onnx --out a --overwrite --steps 900 --deals 4")
    assert folder.packed(earlier) == before
    output_of(again)
    assert not before.items() & folder.packed(earlier).items()
    assert not (earlier / folder.REPLACEMENT).exists()
    # A longer budget goes on against the first bot, and not against the one now at that path.
    ctrl_c(again.replace("900", "9000"))
    assert folder.read_checkpoint(earlier)["bot_files"] == {"a/bot.onnx": before["bot.onnx"]}


def test_fewer_seeds_replace_all_the_earlier_ones_and_only_at_the_end(finished, ctrl_c, quick):
    before, old = folder.packed(finished), [Path("a"), *(Path(f"a/seed-{n}") for n in (0, 6, 7))]
    for each in old:
        folder.unpack(before, each)
    Path("a/seed-7/notes.txt").write_text("mine")
    line = "train bieqi --out a --seed 5 --seeds 2 --steps 900 --deals 4 --overwrite"
    again = ctrl_c(f"{line} --opponent a/seed-0/bot.onnx", seed=6)
    assert all(folder.packed(each) == before for each in old)
    assert "run[1] is a/seed-6/bot.onnx" in output_of(again)
    bots = sorted(Path("a").rglob("bot.onnx"))
    assert bots == [Path("a/seed-5/bot.onnx"), Path("a/seed-6/bot.onnx")]
    assert [se.load_agent(bot, "bieqi").metadata["seed"] for bot in bots] == [5, 6]
    assert not Path("a/seed-0").exists()
    assert Path("a/seed-7/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("interrupt", [False, True])
def test_a_run_that_is_no_longer_finite_stops_at_once_with_its_last_good_checkpoint(
    interrupt, monkeypatch
):
    update, reached = Trainer.update, []

    def spoiled(trainer):
        update(trainer)
        reached.append(trainer.steps)
        if len(reached) == 3:
            next(trainer.ppo.networks.parameters()).data.fill_(math.nan)
            if interrupt:
                raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "update", spoiled)
    with pytest.raises(ValueError, match="no longer finite"):
        train("bieqi", dataclasses.replace(TINY, steps=10**6, checkpoint_seconds=0), "a")
    state = folder.read_checkpoint(Path("a"))
    assert (len(reached), state["steps"]) == (3, reached[1])
    assert all(weights.isfinite().all() for weights in state["policy"].values())


def test_a_killed_run_resumes_from_its_last_checkpoint():
    recipe = dataclasses.replace(TINY, steps=10**9, checkpoint_seconds=0.0)
    code = f"from sevens_env.training.run import *; train('bieqi', {recipe!r}, 'a')"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        try:
            give_up = time.monotonic() + 600
            while (
                not Path("a/checkpoint.pt").exists()
                or not folder.read_checkpoint(Path("a"))["steps"]
            ):
                assert process.poll() is None
                assert time.monotonic() < give_up
                time.sleep(0.1)
        finally:
            process.send_signal(signal.SIGKILL)
    saved = folder.read_checkpoint(Path("a"))["steps"]
    run = train("bieqi", dataclasses.replace(recipe, steps=saved + 1), "a", resume=True)
    assert saved < run.steps < saved + 2 * recipe.games * recipe.turns
    assert not list(Path("a").glob(".partial*"))


def test_a_budget_cut_to_below_what_is_spent_ends_the_run_with_the_latest_weights(monkeypatch):
    update = Trainer.update

    def interrupted(trainer):
        update(trainer)
        if trainer.checks:
            raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "update", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("bieqi", dataclasses.replace(TINY, steps=10**9), "a", progress=False)
    run = train("bieqi", dataclasses.replace(TINY, steps=1), "a", resume=True, progress=False)
    assert se.load_agent(run.bot, "bieqi").metadata["recipe"]["kept_at_step"] == run.steps


def test_a_full_disk_leaves_the_last_checkpoint_whole(earlier, monkeypatch):
    before = folder.packed(earlier)

    def half_written(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(OSError, match="No space"):
        output_of("train bieqi --out a --resume --steps 9000")
    assert folder.packed(earlier) == before


@pytest.mark.parametrize("cut_short", [True, False])
def test_a_damaged_checkpoint_is_named(earlier, cut_short):
    data = (earlier / "checkpoint.pt").read_bytes()
    weights = folder.read_checkpoint(earlier)["policy"]["actor.moves.weight"].numpy().tobytes()
    damaged = data[:999] if cut_short else data.replace(weights, weights[::-1])
    (earlier / "checkpoint.pt").write_bytes(damaged)
    with pytest.raises(ValueError, match=r"checkpoint\.pt is damaged"):
        output_of("train bieqi --out a --resume")


def test_several_seeds_resume_where_they_stopped_and_end_with_their_table(finished):
    folder.unpack(folder.packed(finished), Path("a/seed-3"))
    with pytest.raises(FileExistsError, match="seed-3"):
        output_of("train bieqi --out a --seed 2 --seeds 2")
    with pytest.raises(ValueError, match="has rules"):
        output_of("train joker --out a --seed 2 --seeds 1 --resume")
    with pytest.raises(FileNotFoundError, match="give --seeds"):
        output_of("train bieqi --out a --resume")
    assert not Path("a/seed-2").exists()

    output = output_of("train bieqi --out a --seeds 2 --resume --deals 20")
    assert re.search(r"run\[0\] +[-+]\d", output)
    assert re.search(r"run\[1\] +[-+]\d", output)
    assert "run[1] is a/seed-4/bot.onnx" in output
    assert Path("a/seed-3/bot.onnx").read_bytes() == (finished / "bot.onnx").read_bytes()
