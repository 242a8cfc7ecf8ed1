"""Stable-Baselines3 models as agents."""

import os
from types import SimpleNamespace
from typing import Any

from sevens_env.backend import Array
from sevens_env.bots.network import NetworkAgent
from sevens_env.rules import Rules
from sevens_env.support import printable, require_extra

require_extra("train", "stable_baselines3")

import torch  # noqa: E402
from stable_baselines3.common.save_util import load_from_zip_file  # noqa: E402

from sevens_env.bots.torch_networks import Scorer, sb3_network  # noqa: E402


class SB3Agent(NetworkAgent):
    """A MaskablePPO, PPO, A2C or DQN model as it is now: further training leaves this one alone."""

    def __init__(self, model: Any, rules: Rules, *, sample: bool = False, name: str = "") -> None:
        super().__init__(rules, name or type(model).__name__, sample)
        self._scorer = Scorer(sb3_network(model, rules), rules)

    def scores(self, observations: Array) -> Array:
        """[N, A] the policy's logits, or a DQN's values."""
        return self._scorer.scores(observations)


def read_model(path: str) -> Any:
    """What `sb3_network` needs of a saved model. This unpickles, and so runs the file's code."""
    found = next(filter(os.path.isfile, (path, f"{path}.zip")), None)
    if found is None:
        raise FileNotFoundError(f"There is no SB3 model {path!r:.200}.")
    # An algorithm's own `load` must be told the class, allocates its buffers, and seeds every
    # global generator. Building only the policy draws from torch's, which is put back.
    try:
        data: Any
        data, weights, _ = load_from_zip_file(found, device="cpu")
        with torch.random.fork_rng(devices=[]):
            policy = data["policy_class"](
                data["observation_space"], data["action_space"], _no_rate, **data["policy_kwargs"]
            )
        policy.load_state_dict(weights["policy"])
    except Exception as error:  # unpickling can raise anything
        cause = f"{type(error).__name__}: {error!s:.200}"
        raise ValueError(
            printable(f"{found} is not a model that SB3 can load ({cause}).")
        ) from error
    return SimpleNamespace(policy=policy, _last_obs=data.get("_last_obs"))


def _no_rate(progress: float) -> float:
    return 0.0


def load_sb3(path: str, rules: Rules, *, sample: bool = False) -> SB3Agent:
    """The agent in a file that ``model.save`` wrote."""
    return SB3Agent(read_model(path), rules, sample=sample, name=f"sb3:{path}")
