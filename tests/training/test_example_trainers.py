"""The example trainers in train/."""

import ast
import runpy
import sys
from pathlib import Path

import gymnasium as gym
import pytest
import torch

import sevens_env as se
from helpers.agents import finish

TRAIN = Path(__file__).parents[2] / "train"
SCRIPTS = ["maskable_ppo.py", "self_play_ppo.py", "recurrent_ppo.py"]
PUBLIC = {"GAMES", "Rules", "Engine", "make_sb3_env", "export", "arena"}
ENGINE = {"rules", "seat", "done", "observe", "state", "masks", "step", "rewards", "reset"}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_uses_public_names_only(script):
    nodes = list(ast.walk(ast.parse((TRAIN / script).read_text())))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
    assert [line for line in imports if "sevens_env" in line] == ["import sevens_env as se"]
    used = {(ast.unparse(n.value), n.attr) for n in nodes if isinstance(n, ast.Attribute)}
    assert {name for owner, name in used if owner == "se"} <= PUBLIC
    assert {name for owner, name in used if owner == "games"} <= ENGINE
    assert {name for _, name in used if name.startswith("_")} <= {"__init__"}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_writes_an_opponent_and_keeps_an_earlier_one(script, tmp_path, monkeypatch):
    def run():
        try:
            runpy.run_path(str(TRAIN / script), run_name="__main__")
        except SystemExit as exit:
            return exit.code

    out = tmp_path / "bot.onnx"
    monkeypatch.setattr(sys, "argv", [script, "--game=paiqi", "--seconds=0", f"--out={out}"])
    assert not run()
    assert finish(gym.make("PaiQi-v0", opponent=out))[-1]["place"] in range(1, 5)
    written = out.stat().st_mtime_ns
    assert run()
    assert out.stat().st_mtime_ns == written


@pytest.fixture(scope="module")
def self_play():
    return runpy.run_path(str(TRAIN / "self_play_ppo.py"))


def test_returns_stop_at_the_end_of_a_game(self_play):
    rewards = torch.tensor([[[0.0, 0]], [[1, -1]], [[0, 0]]])
    values = torch.tensor([[[9.0, 9]], [[0.5, 0]], [[7, 7]]])
    done, last = torch.tensor([[False], [True], [False]]), torch.tensor([[0.25, -0.25]])
    returns = self_play["seat_returns"](rewards, done, values, last, 0.5)
    assert returns[:, 0].tolist() == [[0.75, -0.5], [1, -1], [0.25, -0.25]]


def test_every_move_is_credited_with_its_own_seats_final_reward(self_play):
    # In Sevens, seats go out at different times, and one move ends the game for all.
    games, replay = se.Engine("sevens", 8, seed=0), se.Engine("sevens", 8, seed=0)
    rollout = self_play["play"](games, self_play["Networks"](games, 8), 70)
    values = rollout.values
    returns = self_play["seat_returns"](rollout.rewards, rollout.done, values, values[-1], 1.0)
    credited = returns.gather(2, rollout.movers[..., None])[..., 0]
    moves = []
    for step, actions in enumerate(rollout.actions.numpy()):
        moves += [(step, game, replay.seat[game]) for game in range(8) if not replay.done[game]]
        replay.step(actions)
    assert replay.done.all()
    for step, game, seat in moves:
        assert credited[step, game] == pytest.approx(replay.rewards[game, seat])


def test_the_critics_first_output_is_the_movers_and_the_actor_sees_no_hidden_card(self_play):
    games = se.Engine("sevens", 1, seed=0)
    networks, states = self_play["Networks"](games, 8), torch.tensor(games.state())
    networks.critic[-1].bias.data = torch.arange(4.0)
    assert networks.values(states, torch.tensor([1])).tolist() == [[3, 0, 1, 2]]
    assert states[:, : networks.visible].tolist() == games.observe().tolist()


def test_the_cloning_script_learns_its_teachers_moves(tmp_path):
    clone = runpy.run_path(str(TRAIN / "clone.py"))["main"]
    clone("bieqi", "trained", tmp_path / "a", moves=12_000, deals=20)
    moves = se.read_records(tmp_path / "a/games.jsonl").arrays("teacher")
    chosen = se.load_agent(tmp_path / "a/bot.onnx", "bieqi").act(*moves[:2], None)
    by_chance = (1 / moves.masks.sum(1)).mean()
    assert (chosen == moves.actions).mean() > by_chance + 0.2
