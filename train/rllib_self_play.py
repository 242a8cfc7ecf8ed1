"""Masked self-play with RLlib: one PPO policy takes every seat, and then meets the rule bots.

python train/rllib_self_play.py --game sevens --iterations 30
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
import typer
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

import sevens_env as se
from sevens_env.tournament.cluster import connected


def mlp(inputs: int, outputs: int) -> nn.Module:
    """Two hidden layers."""
    layers = nn.Linear(inputs, 128), nn.Tanh(), nn.Linear(128, 128), nn.Tanh()
    return nn.Sequential(*layers, nn.Linear(128, outputs))


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """An actor that gives illegal actions no chance, and a critic."""

    def setup(self) -> None:
        (inputs,) = self.observation_space["observations"].shape
        self.actor, self.critic = mlp(inputs, int(self.action_space.n)), mlp(inputs, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits = self.actor(seen["observations"].float())
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.critic(batch[Columns.OBS]["observations"].float()).squeeze(-1)


def main(
    game: str = "sevens",
    iterations: int = 30,
    seed: int = 0,
    runners: int = 0,
    out: Path = Path("runs/rllib/bot.onnx"),
    record: Path | None = None,
) -> None:
    """Train on 4,000 moves an iteration. With no --runners, this process plays the games."""
    if out.exists() or out.suffix != ".onnx":
        raise typer.BadParameter(f"--out must be a new .onnx file, and {out} is not.")
    rules = se.Rules(game)
    options = {"observation_key": "observations", "illegal": "raise", "record": record}
    config = (
        PPOConfig()
        # The check would send an action that the mask forbids.
        .environment("sevens", disable_env_checking=True)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        # The one reward comes at the end: learn from whole games, and do not discount it.
        .env_runners(num_env_runners=runners, batch_mode="complete_episodes")
        .training(gamma=1.0, lambda_=0.95, lr=1e-3, entropy_coeff=0.01, use_kl_loss=False)
        .training(train_batch_size_per_learner=4000, minibatch_size=256, num_epochs=3)
        .debugging(seed=seed)
    )
    # Left to itself, RLlib would start a Ray that listens on every network interface.
    with connected("local"), TemporaryDirectory() as scratch:
        register_env("sevens", lambda _: PettingZooEnv(se.aec_env(rules, **options)))
        # It would also leave an empty folder in ~/ray_results, and has no setting for that.
        with patch("ray.tune.trainable.trainable.DEFAULT_STORAGE_PATH", scratch):
            algorithm = config.build_algo()
        for iteration in range(1, iterations + 1):
            moves = algorithm.train()["env_runners"]["num_env_steps_sampled_lifetime"]
            print(f"Iteration {iteration}: {moves:,.0f} moves")
        actor = algorithm.get_module("shared").actor
        se.export(actor, rules, out, recipe={"script": "rllib_self_play.py"}, seed=seed)
        algorithm.stop()
    se.arena(rules, [out], against=["random", "easy"], deals=500).show()


if __name__ == "__main__":
    typer.run(main)
