"""A user's own networks and tensors on a GPU, where SB3 puts them unasked."""

import copy
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers.vector import NumpyToTorch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from torch import nn

import sevens_env as se
from helpers.agents import BIEQI, finish
from helpers.networks import SIZE, Remembering

ALGORITHMS = {
    "MaskablePPO": partial(MaskablePPO, "MlpPolicy", n_steps=32),
    "PPO": partial(PPO, "MlpPolicy", n_steps=32),
    "DQN": partial(DQN, "MlpPolicy", buffer_size=256, learning_starts=32),
    "RecurrentPPO": partial(RecurrentPPO, "MlpLstmPolicy", n_steps=32),
}


def game_against(opponent):
    infos = finish(gym.make("Bieqi-v0", opponent=opponent), seed=1)
    return [info["action_mask"].tolist() for info in infos]


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.filterwarnings("ignore:You are trying to run .* on the GPU")
def test_an_sb3_model_plays_alike_live_saved_and_exported(device, name, tmp_path):
    envs = se.ArmActions(se.make_sb3_env("bieqi", 4, opponent="easy"))
    model = ALGORITHMS[name](envs, device=device, seed=0).learn(128)
    model.save(tmp_path / "model")
    played = game_against(model)
    assert game_against(f"sb3:{tmp_path}/model.zip") == played
    assert game_against(se.export(model, BIEQI, tmp_path / "bot.onnx")) == played
    assert {weight.device.type for weight in model.policy.parameters()} == {model.device.type}


@pytest.mark.parametrize(
    "make", [partial(nn.Linear, SIZE, BIEQI.num_actions), partial(Remembering, nn.LSTM)]
)
def test_a_module_exports_as_from_the_cpu_and_stays_where_it_is(device, make, tmp_path):
    here = make()
    there = copy.deepcopy(here).to(device)
    first, second = (
        se.export(it, BIEQI, tmp_path / "bot.onnx").read_bytes() for it in (here, there)
    )
    assert first == second
    assert {weight.device.type for weight in there.parameters()} == {torch.device(device).type}


def test_numpy_to_torch_keeps_a_learners_side_there(device):
    plain, wrapped = (gym.make_vec("Bieqi-v0", 64, opponent="trained") for _ in range(2))
    wrapped = NumpyToTorch(wrapped, device=torch.device(device))
    (_, ours), (_, theirs) = plain.reset(seed=0), wrapped.reset(seed=0)
    for _ in range(40):
        expected, *_, ours = plain.step(ours["action_mask"].argmax(1))
        observations, *_, theirs = wrapped.step(theirs["action_mask"].argmax(1))
        assert observations.device.type == torch.device(device).type
        assert np.array_equal(observations.cpu(), expected)


def test_a_contest_runs_an_entrant_there_after_this_process_has_used_it(device, tmp_path):
    torch.ones(1, device=device)
    (tmp_path / "mine.py").write_text(
        "import torch\n"
        "def bot(observation, mask):\n"
        f"    return int(torch.tensor(mask, device={device!r}).int().argmax())\n"
    )
    entrants = [f"{tmp_path}/mine.py:bot", "hard"]
    apart = se.arena(BIEQI, entrants, deals=20, contest=True, move_seconds=30)
    together = se.arena(BIEQI, entrants, deals=20)
    assert np.array_equal([*apart.samples.values()], [*together.samples.values()])
