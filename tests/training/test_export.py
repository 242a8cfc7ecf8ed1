"""`se.export` and `sevens export`."""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from torch import nn

import sevens_env as se
from helpers.agents import BIEQI, moves_of, positions
from sevens_env.cli.main import main

SIZE = se.layout(BIEQI).size


def network(rules=BIEQI, outputs=None):
    torch.manual_seed(0)
    return nn.Sequential(
        nn.Linear(se.layout(rules).size, 16),
        nn.BatchNorm1d(16),
        nn.Dropout(),
        nn.Tanh(),
        nn.Linear(16, outputs or rules.num_actions),
    )


class Ending(nn.Module):
    """A linear layer, and then a function of its output."""

    def __init__(self, function):
        super().__init__()
        self.layer, self.function = nn.Linear(SIZE, 53), function

    def forward(self, observations):
        return self.function(self.layer(observations))


class Forgetful(nn.Module):
    """Keeps its state in an attribute, which holds the result of a call in training."""

    def __init__(self, resizes):
        super().__init__()
        self.cell, self.resizes, self.state = nn.GRUCell(SIZE, 53), resizes, None
        self(torch.zeros(2, SIZE))

    def forward(self, observations):
        if self.resizes and self.state is not None and len(self.state) != len(observations):
            self.state = None
        self.state = self.cell(observations, self.state)
        return self.state


@pytest.mark.parametrize("game", se.GAMES)
def test_a_file_gives_torchs_scores(tmp_path, game):
    module = network(rules := se.Rules(game))
    path = se.export(module, game, tmp_path / "new" / "b.onnx", recipe=[1], seed=np.int64(4))
    assert module.training
    bot, (observations, _) = se.load_agent(path, rules), positions(rules)
    expected = module.eval()(torch.tensor(observations).float()).detach().numpy()
    np.testing.assert_allclose(bot.scores(observations), expected, atol=1e-5)
    assert (bot.metadata["recipe"], bot.metadata["seed"]) == ([1], 4)
    assert list(path.parent.iterdir()) == [path]


def test_a_joker_bot_reads_a_matchs_observation(tmp_path):
    rules, (observation, info) = se.Rules("joker"), gym.make("SevensMatch-v0").reset(seed=0)
    bot = se.load_agent(se.export(network(rules), rules, tmp_path / "bot.onnx"), rules)
    whole, part = observation[None], observation[None, : se.layout(rules).size]
    assert whole.size > part.size
    masks = np.ones_like(info["action_mask"])[None]
    assert np.array_equal(bot.probabilities(whole, masks), bot.probabilities(part, masks))


def test_one_network_always_gives_the_same_bytes(tmp_path):
    first, second = (se.export(network(), BIEQI, tmp_path / name) for name in ("a.onnx", "b.onnx"))
    assert first.read_bytes() == second.read_bytes()


def test_compiled_parts_and_kept_results_change_nothing(tmp_path):
    plain, module = se.export(network(), BIEQI, tmp_path / "plain.onnx"), network()
    module.last_output = module(torch.zeros(2, SIZE))
    module[1].reset_running_stats()
    module[0] = torch.compile(module[0])
    path = se.export(torch.compile(module), BIEQI, tmp_path / "compiled.onnx")
    assert path.read_bytes() == plain.read_bytes()


def test_an_operation_that_tracing_lacks_exports_with_no_path_inside(tmp_path, capfd):
    module = Ending(torch.sinh)
    path = se.export(module, BIEQI, tmp_path / "bot.onnx")
    assert capfd.readouterr().out == ""
    assert moves_of(se.load_agent(path, BIEQI))
    for text in (Path(__file__).parent, sys.prefix, tmp_path, '.py"'):
        assert str(text).encode() not in path.read_bytes()


@pytest.mark.parametrize(
    ("module", "error", "message"),
    [
        (nn.Linear(5, 53), ValueError, rf"\[N, {SIZE}\].*raised RuntimeError"),
        (nn.Linear(SIZE, 52), ValueError, r"\[N, 53\].*\[N, 9\].*gives \[2, 52\]"),
        (Ending(lambda scores: (scores, scores)), ValueError, "returns a tuple"),
        (Ending(lambda scores: scores * torch.nan), ValueError, "include NaN"),
        (Ending(lambda s: s + torch.rand_like(s)), ValueError, "more than its arguments"),
        (Ending(lambda s: s - s.mean(0)), ValueError, "mix the games of a batch"),
        (Forgetful(resizes=True), ValueError, "keep a state in an attribute"),
        (Forgetful(resizes=False), ValueError, "keep a state in an attribute"),
        (Ending(lambda s: s if len(s) == 2 else -s), ValueError, "differ from torch's|cannot turn"),
        ({"weight": 1}, TypeError, "torch.nn.Module or an SB3 model"),
    ],
)
def test_a_network_that_cannot_be_a_bot_leaves_the_old_file(tmp_path, module, error, message):
    (path := tmp_path / "bot.onnx").write_text("earlier")
    with pytest.raises(error, match=message):
        se.export(module, BIEQI, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def write_half(path, data):
        path.write_text("half")
        raise OSError("No space left on device")

    (path := tmp_path / "bot.onnx").write_text("earlier")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        se.export(network(), BIEQI, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(ValueError, match=r"ends in \.onnx"):
        se.export(network(), BIEQI, tmp_path / "bot.pt")
    with pytest.raises(TypeError, match="recipe must be something that JSON can hold"):
        se.export(network(), BIEQI, tmp_path / "bot.onnx", recipe={1})
    with pytest.raises(TypeError, match="seed must be a whole number"):
        se.export(network(), BIEQI, tmp_path / "bot.onnx", seed=0.5)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def sevens(tmp_path, monkeypatch):
    """Runs a command line, and returns its message of failure, or 0."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["sevens", *line.split()])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code

    return run


def test_the_command_exports_an_sb3_model(sevens):
    rules = se.Rules("sevens", 3, passes=1)
    model = PPO("MlpPolicy", se.make_sb3_env(rules), seed=0)
    model.save("model")
    line = "export sevens sb3:model.zip --players 3 -o passes=1 --seed 5"
    assert sevens(line) == 0
    bot = se.load_agent("bot.onnx", rules)
    assert moves_of(bot, rules) == moves_of(se.load_agent(model, rules), rules)
    assert bot.metadata["seed"] == 5
    assert "pass --overwrite" in sevens(line)
    assert sevens(f"{line} --overwrite") == 0
    assert "made for observations of shape" in sevens("export bieqi sb3:model.zip --out b.onnx")


def test_the_command_exports_a_torch_network_and_names_mistakes(sevens):
    Path("net.py").write_text(f"import torch\nactor = torch.nn.Linear({SIZE}, 53)")
    assert "'sb3:model.zip'" in sevens("export bieqi model.zip")
    assert "Unknown model 'weights.pt'" in sevens("export bieqi weights.pt")
    assert "torch.nn.Module or an SB3 model" in sevens("export bieqi net.py:torch")
    assert sevens("export bieqi net.py:actor") == 0
    assert moves_of(se.load_agent("bot.onnx", BIEQI))


def test_the_command_exports_for_the_match_and_its_information_state(sevens):
    rules, kind = se.Rules("joker", 3), "match_information_state"
    size = se.layout(rules, observation=kind).size
    Path("net.py").write_text(f"import torch\nactor = torch.nn.Linear({size}, 105)")
    assert f"'{kind}' ({size} cells)" in sevens("export match net.py:actor --players 3")
    assert sevens("export match net.py:actor --players 3 --observation information-state") == 0
    assert se.load_agent("bot.onnx", rules).observation == kind
