"""Training runs as a user meets them: learning, seeds, threads and settings."""

import dataclasses
import math
import re
import threading
from pathlib import Path

import gymnasium as gym
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import sevens_env as se
from helpers.commands import output_of
from helpers.training import TINY
from sevens_env.tournament.duplicate import mean_reward
from sevens_env.training import folder
from sevens_env.training.ppo import LeaguePPO
from sevens_env.training.recipe import Recipe
from sevens_env.training.run import saved_run, train
from sevens_env.training.trainer import Trainer

pytestmark = pytest.mark.usefixtures("own_folder")


def test_a_short_run_learns_to_block_and_its_printed_line_loads_it():
    output = output_of("train bieqi --steps 200000 --deals 500")
    scores = dict(re.findall(r"(easy|hard) +│ ([-+][\d.]+)", output))
    assert float(scores["easy"]) > 0.9
    assert float(scores["hard"]) > 0
    env = eval(output.splitlines()[-1], {"gym": gym})
    assert env.reset(seed=0)[0].shape == env.observation_space.shape

    assert Path("runs/bieqi/curve.png").read_bytes().startswith(b"\x89PNG")
    curve = EventAccumulator("runs/bieqi/tensorboard").Reload().Scalars("score/hard")
    assert curve[0].value < 0 < curve[-1].value


@pytest.mark.parametrize(
    "rules", [se.Rules("paiqi", players=3), se.Rules("joker", players=8, reward="win")], ids=str
)
def test_games_with_special_moves_train_and_export(rules):
    run = train(rules, TINY, "a", progress=False)
    assert run.steps >= TINY.steps
    assert se.load_agent(run.bot, rules).metadata["recipe"]["trained_steps"] == run.steps


def test_a_seed_gives_the_same_file_again_and_another_seed_does_not(finished):
    same, other = (train("bieqi", TINY, seed=seed, progress=False).bot for seed in (3, 4))
    assert (same.parent.name, other.parent.name) == ("bieqi", "bieqi-2")
    assert same.read_bytes() == (finished / "bot.onnx").read_bytes()
    weights = [folder.read_checkpoint(bot.parent)["policy"] for bot in (same, other)]
    assert not weights[0]["actor.moves.weight"].equal(weights[1]["actor.moves.weight"])


def test_a_named_agent_plays_in_the_league():
    turns = []

    def first_legal(observation, mask):
        turns.append(1)
        return int(mask.argmax())

    recipe = dataclasses.replace(TINY, opponents={first_legal: 1.0, "easy": 0.1})
    run = train("bieqi", recipe, progress=False)
    assert len(turns) > 300
    assert list(run.checks[-1].scores) == ["easy"]


@pytest.mark.parametrize("threads", [2, 5])
def test_a_seed_gives_the_same_bot_again_on_as_many_threads(threads, tmp_path):
    recipe, before = dataclasses.replace(TINY, games=600), torch.get_num_threads()
    runs = (train("sevens", recipe, tmp_path / at, threads=threads, progress=False) for at in "ab")
    assert len({run.bot.read_bytes() for run in runs}) == 1
    assert torch.get_num_threads() == before


@pytest.mark.parametrize(("threads", "apart"), [(1, False), (2, True)])
def test_the_critic_learns_on_a_thread_of_its_own_if_there_is_one(threads, apart, monkeypatch):
    used = set()
    monkeypatch.setattr(LeaguePPO, "_fit_critic", lambda *_: used.add(threading.current_thread()))
    output_of(f"train bieqi --steps 1 --deals 2 --threads {threads}")
    assert len(used) == 1
    assert (threading.current_thread() not in used) == apart


def test_an_earlier_snapshot_is_kept_when_the_last_is_clearly_worse():
    rules, recipe = se.Rules("bieqi"), dataclasses.replace(TINY, check_deals=40)
    opponents = [se.load_agent(name, rules) for name in recipe.opponents]
    trainer = Trainer(rules, recipe, opponents, 0, "cpu")
    for eagerness_to_pass in (-50, 50):
        trainer.ppo.networks.actor.passing.bias.data.fill_(eagerness_to_pass)
        trainer.ppo.num_timesteps += recipe.steps // 2
        trainer.check()
    assert trainer.best()[1] is trainer.checks[0]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("batch_size", 1), ("games", 2.5), ("seconds", "60"), ("opponents", ["hard"])],
        *(("learning_rate", v) for v in (math.nan, (-1e-3, 0), (1e9, 0), (1e-3,), "0.1", None)),
        *[("entropy", (math.inf, 0)), ("entropy", -1), ("gae_lambda", 1.5), ("gae_lambda", None)],
        *[("clip_range", 0), ("clip_range", math.nan), ("checkpoint_seconds", math.nan)],
    ],
)
def test_a_setting_that_cannot_train_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        Recipe(**{"seconds": 1, name: value})


def test_the_smallest_batches_train_and_one_number_is_a_level_schedule():
    recipe = dataclasses.replace(TINY, steps=150, games=3, batch_size=2, learning_rate=1e-3)
    run = train("bieqi", recipe, "a", progress=False)
    assert run.steps >= 150
    assert saved_run(Path("a"))[1].learning_rate == (1e-3, 1e-3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train poker", "The games are"),
        ("train bieqi --seconds 5 --steps 5", "one of the two"),
        ("train bieqi --seconds nan", "above 0"),
        ("train bieqi --device toaster", "choose cpu"),
        ("train bieqi --ray local", "--seeds"),
        ("train bieqi --resume", "needs --out"),
        ("train bieqi --out a/curve.png", "must be a folder"),
        ("train bieqi --out ~nobody-at-all/a --resume", "no run to resume"),
        ("train bieqi --out b --resume", "no run to resume"),
        ("train bieqi --out a --resume --seeds 2", "no run of several seeds"),
        ("train bieqi --out a --resume --overwrite", "Choose one"),
        ("train bieqi --out a --resume --seed 4", "has seed 3, not 4"),
        ("train joker --out a --resume", "has rules .*bieqi.*, not .*joker"),
        ("train bieqi --out a --seeds 2", "holds an earlier run"),
        ("exploit nobody", "Unknown agent"),
        ("exploit a/bot.onnx --game joker", "was made for"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(earlier, line, message):
    before = folder.packed(earlier)
    with pytest.raises((ValueError, OSError), match=message):
        output_of(line)
    assert folder.packed(earlier) == before
    assert list(Path().iterdir()) == [earlier]


def test_exploit_finds_the_weakness_of_a_bot_that_never_holds_back():
    output = output_of("exploit easy --steps 120000 --deals 300")
    gain = mean_reward("runs/exploit-bieqi/bot.onnx", "easy", "bieqi", 300)
    assert gain.low > 0.5
    assert f"gains {gain} a game" in output
