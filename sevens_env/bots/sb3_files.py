"""Reading a file that an SB3 model's ``save`` wrote."""

import json
import os
import zipfile
from types import SimpleNamespace
from typing import Any

from sevens_env.support import printable, require_extra

require_extra("train", "stable_baselines3")

import torch  # noqa: E402
from stable_baselines3.common.save_util import load_from_zip_file  # noqa: E402

_POLICY = ("policy_class", "policy_kwargs", "observation_space", "action_space")
_TRACES_OF_TRAINING = ("num_timesteps", "_last_obs", "_last_original_obs")


def read_model(path: str) -> Any:
    """What `sb3_scorer` needs of a saved model. This unpickles, and so runs the file's code."""
    found = next(filter(os.path.isfile, (path, f"{path}.zip")), None)
    if found is None:
        raise FileNotFoundError(f"There is no SB3 model {path!r:.200}.")
    try:
        return _read(found)
    except Exception as error:  # unpickling can raise anything
        cause = f"{type(error).__name__}: {error!s:.200}"
        raise ValueError(
            printable(f"{found} is not a model that SB3 can load ({cause}).")
        ) from error


def _read(path: str) -> SimpleNamespace:
    # The rest, such as a schedule, may come from a module that only the training had.
    with zipfile.ZipFile(path) as archive:
        unread = set(json.loads(archive.read("data"))) - {*_POLICY, *_TRACES_OF_TRAINING}
    data: Any
    weights: Any
    data, weights, _ = load_from_zip_file(path, custom_objects=dict.fromkeys(unread), device="cpu")
    # An algorithm's own `load` must be told the class, allocates its buffers, and seeds every
    # global generator. Building only the policy draws from torch's, which is put back.
    with torch.random.fork_rng(devices=[]):
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], _no_rate, **data["policy_kwargs"]
        )
    # torch.compile puts this in the names of the weights that it wraps.
    policy.load_state_dict({k.replace("_orig_mod.", ""): v for k, v in weights["policy"].items()})
    return SimpleNamespace(policy=policy, **{name: data.get(name) for name in _TRACES_OF_TRAINING})


def _no_rate(progress: float) -> float:
    return 0.0
