"""Masked self-play with Tianshou's DQN, on the turn-by-turn PettingZoo environment.

python train/tianshou_example.py --game sevens --iterations 30
"""

import logging
from pathlib import Path

import numpy as np
import torch
import typer
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import sevens_env as se

GAMES_AT_ONCE, UPDATES, BATCH = 32, 8, 512
# The next observation in Tianshou's buffer is the next player's, so its value is no estimate of
# the mover's. With a horizon longer than a game, each move learns from the final reward instead.
HORIZON = 128


def main(
    game: str = "sevens",
    iterations: int = 30,
    seed: int = 0,
    out: Path = Path("runs/tianshou/bot.onnx"),
    record: Path | None = None,
) -> None:
    """Train one network for all the seats on 64 games an iteration."""
    if out.exists() or out.suffix != ".onnx":
        raise typer.BadParameter(f"--out must be a new .onnx file, and {out} is not.")
    # Its collector warns each time that a game has more than one reward.
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 - Tianshou explores with NumPy's global generator
    rules = se.Rules(game)

    def make_env() -> PettingZooEnv:
        return PettingZooEnv(se.aec_env(rules, illegal="raise", record=record))

    env, envs = make_env(), DummyVectorEnv([make_env] * GAMES_AT_ONCE)
    envs.seed(seed * GAMES_AT_ONCE)
    inputs = se.layout(rules).size
    network = Net(state_shape=inputs, action_shape=rules.num_actions, hidden_sizes=[128, 128])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
    adam = AdamOptimizerFactory(lr=1e-3)
    shared = DQN(policy=policy, optim=adam, gamma=1.0, n_step_return_horizon=HORIZON)
    seats = MultiAgentOffPolicyAlgorithm(algorithms=[shared] * rules.players, env=env)
    buffer = VectorReplayBuffer(50_000, GAMES_AT_ONCE)
    collector = Collector(seats, envs, buffer, exploration_noise=True)

    collector.reset()
    for iteration in range(1, iterations + 1):
        with policy_within_training_step(seats.policy), policy_within_training_step(policy):
            played = collector.collect(n_episode=2 * GAMES_AT_ONCE)
            for _ in range(UPDATES):
                seats.update(buffer=buffer, sample_size=BATCH)
        print(f"Iteration {iteration}: {played.n_collected_steps:,} moves")

    se.export(network.model, rules, out, recipe={"script": "tianshou_example.py"}, seed=seed)
    se.arena(rules, [out], against=["random", "easy"], deals=500).show()


if __name__ == "__main__":
    typer.run(main)
