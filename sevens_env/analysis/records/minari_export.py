"""Recorded episodes as a Minari data set."""

import os
import shutil
import warnings
from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np

from sevens_env.analysis.records.arrays import Episode
from sevens_env.engine.observation.layout import INFORMATION_STATE, PLAIN, Layout
from sevens_env.engine.rules.match import MATCH
from sevens_env.registration import ENV_IDS
from sevens_env.rules import Rules
from sevens_env.support import require_extra

require_extra("minari", "minari", "h5py")

import minari  # noqa: E402
from minari.data_collector import EpisodeBuffer  # noqa: E402
from minari.dataset.minari_dataset import parse_dataset_id  # noqa: E402
from minari.storage import get_dataset_path  # noqa: E402

_ROOT = "MINARI_DATASETS_PATH"


def environment(rules: Rules, parts: Layout, rounds: int) -> gymnasium.Env[Any, Any]:
    """The environment that shows a seat what the episodes hold."""
    options: dict[str, Any] = rules.options | ({"rounds": rounds} if parts.has_scores else {})
    return gymnasium.make(
        ENV_IDS[MATCH if parts.has_scores else rules.game],
        observation=INFORMATION_STATE if parts.has_history else PLAIN,
        dtype="int8",
        **options,
    )


def write_minari(dataset_id: str, episodes: Iterable[Episode], arguments: dict[str, Any]) -> Any:
    """Make a new data set: all of it, or none. `arguments` go to Minari."""
    parse_dataset_id(dataset_id)  # before it is taken for a path
    folder = get_dataset_path(dataset_id)
    is_new = not folder.exists()
    if root := os.environ.get(_ROOT):  # with a relative one, Minari fails after writing everything
        os.environ[_ROOT] = os.path.abspath(root)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"`\w+` is set to None")  # optional credits
            buffers: Any = map(_buffer, episodes)
            return minari.create_dataset_from_buffers(dataset_id, buffers, **arguments)
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    finally:
        if root:
            os.environ[_ROOT] = root


def _buffer(episode: Episode) -> EpisodeBuffer:
    is_last = np.arange(len(episode.actions)) == len(episode.actions) - 1
    fields: dict[str, Any] = {
        "observations": episode.observations,
        "actions": episode.actions,
        "rewards": np.where(is_last, episode.reward, 0.0),
        "terminations": is_last,
        "truncations": np.zeros_like(is_last),
        "infos": {"action_mask": episode.masks.view(np.int8)},
        "options": {"game": episode.game, "seat": episode.seat},
    }
    return EpisodeBuffer(**fields)
