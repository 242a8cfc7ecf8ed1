"""`--device cuda`: the run learns there, and what it writes needs no GPU."""

import dataclasses
import os
import subprocess

import pytest
import torch

import sevens_env as se
from helpers.commands import SEVENS, sevens
from sevens_env.tournament.duplicate import mean_reward
from sevens_env.training.folder import read_checkpoint
from sevens_env.training.ppo import LeaguePPO

TINY = se.Recipe(steps=6000, games=128, arm_width=8, width=12, checks=2, check_deals=4)


def train(game, out, device, resume=False, **settings):
    recipe = dataclasses.replace(TINY, **settings)
    return se.train(game, recipe, out, device=device, resume=resume, progress=False)


def test_the_command_learns_to_block_with_the_networks_there(device, tmp_path, monkeypatch):
    places, improve = set(), LeaguePPO.improve

    def noting(self, *given):
        places.update(weight.device.type for weight in self.networks.parameters())
        improve(self, *given)

    monkeypatch.setattr(LeaguePPO, "improve", noting)
    sevens("train", "bieqi", "--steps=300000", "--deals=50", "--device", device, "--out", tmp_path)
    assert places == {torch.device(device).type}
    assert mean_reward(tmp_path / "bot.onnx", "hard", "bieqi", 2000).low > 0


@pytest.mark.parametrize("tables", [{}, {"players": [3, 4]}], ids=["one table", "two"])
def test_a_seed_gives_the_same_file_again(device, tables, tmp_path):
    first, second = (train("paiqi", tmp_path / at, device, tables=tables).bot for at in "ab")
    assert first.read_bytes() == second.read_bytes()


def test_the_first_update_is_the_cpus(device, tmp_path):
    def weights(where, name, rate):
        train("sevens", tmp_path / name, where, steps=1, learning_rate=rate)
        return torch.cat([w.flatten() for w in read_checkpoint(tmp_path / name)["policy"].values()])

    start, here = weights("cpu", "start", 0), weights("cpu", "here", 1e-3)
    assert (weights(device, "there", 1e-3) - here).norm() < 0.05 * (here - start).norm()


def test_a_run_moves_between_the_devices(device, tmp_path):
    steps = 0
    for where in (device, "cpu", device, device):
        run = train("sevens", tmp_path, where, resume=bool(steps), steps=steps + 2000)
        assert run.steps >= steps + 2000
        steps = run.steps


def test_a_machine_without_one_resumes_the_run(device, tmp_path):
    steps = train("sevens", tmp_path, device).steps + 2000
    line = ["train", "sevens", "--resume", f"--steps={steps}", "--deals=2", f"--out={tmp_path}"]
    command = [*SEVENS, *line]
    subprocess.run(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, check=True)
    assert read_checkpoint(tmp_path)["steps"] >= steps


def test_it_fine_tunes_a_bot(device, tmp_path):
    run = train("sevens", tmp_path, device, init="trained", steps=20_000)
    assert mean_reward(run.bot, "hard", "sevens", 500).low > 0.1


def test_it_learns_from_a_teacher(device, tmp_path):
    settings = {"steps": 40_000, "games": 256, "arm_width": 16, "width": 24, "learning_rate": 0}
    run = train("fantan", tmp_path, device, teacher="trained-v0", **settings)
    assert mean_reward(run.bot, "easy", "fantan", 500).low > 0.2


def test_a_best_response_is_trained_there(device, tmp_path):
    line = "exploit easy --game bieqi --steps 200000 --deals 50"
    sevens(*line.split(), "--device", device, "--out", tmp_path)
    assert mean_reward(tmp_path / "bot.onnx", "easy", "bieqi", 500).low > 0.8


def test_a_gpu_that_is_not_there_is_refused(device, tmp_path):
    with pytest.raises(ValueError, match="Cannot train on device 'cuda:99': choose cpu"):
        train("bieqi", tmp_path / "run", "cuda:99")
    assert not (tmp_path / "run").exists()
