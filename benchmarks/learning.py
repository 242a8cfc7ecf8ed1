"""`sevens train` on every core, against MaskablePPO with its defaults on one game, in Bieqi."""

import math
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
from timing import alone

import sevens_env as se
from sevens_env.tournament.duplicate import mean_reward

PATIENCE_SECONDS = 45.0


def _until_level(learn: Callable[[], object], agent: Callable[[], Any]) -> tuple[float, bool]:
    """The seconds of learning until the agent scores 0 against `hard`, and whether it did."""
    spent = 0.0
    while spent < PATIENCE_SECONDS:
        start = time.perf_counter()
        learn()
        spent += time.perf_counter() - start
        if mean_reward(agent(), "hard", "bieqi", 1000).mean >= 0:
            return spent, True
    return spent, False


def ours() -> dict[str, float | None]:
    """The rate of a whole run with its checks and logs, and the median time of three seeds."""
    import torch
    from stable_baselines3.common.logger import Logger

    from sevens_env.training.league import Snapshot
    from sevens_env.training.trainer import Trainer

    with tempfile.TemporaryDirectory() as folder:
        se.train("bieqi", se.Recipe(steps=1), f"{folder}/warm", progress=False)
        run = se.train("bieqi", se.Recipe(seconds=10), f"{folder}/timed", progress=False)
    torch.set_num_threads(1)
    rules, recipe = se.Rules("bieqi"), se.Recipe(seconds=60)

    def seconds(seed: int) -> float:
        trainer = Trainer(
            rules, recipe, [se.load_agent(o, rules) for o in recipe.opponents], seed, "cpu"
        )
        trainer.ppo.set_logger(Logger(None, []))
        spent, level = _until_level(
            trainer.update, lambda: Snapshot(trainer.ppo.networks.actor, rules)
        )
        return spent if level else math.inf

    median = statistics.median(map(seconds, range(3)))
    return {
        "steps/s": run.steps / run.seconds,
        "seconds to score 0": median if median < math.inf else None,
    }


def stock() -> dict[str, float | None]:
    """It trains against `hard` itself."""
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.logger import Logger

    torch.set_num_threads(1)
    env = gym.make("Bieqi-v0", opponent="hard")
    env.reset()
    model = MaskablePPO("MlpPolicy", env, seed=0, device="cpu")
    model.set_logger(Logger(None, []))
    spent, level = _until_level(lambda: model.learn(8192, reset_num_timesteps=False), lambda: model)
    return {
        "steps/s": model.num_timesteps / spent,
        "seconds to score 0": spent if level else None,
        "seconds tried": spent,
    }


def measure() -> dict[str, Any]:
    """Both, each in a process of its own."""
    return {"sevens train": alone(ours), "MaskablePPO": alone(stock)}
