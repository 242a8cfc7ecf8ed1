"""An actor as a bot file, and the weights in such a file as an actor again."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from sevens_env.bots.coverage import Tables
from sevens_env.bots.files import FileAgent, metadata_text
from sevens_env.bots.loading import load_agent
from sevens_env.bots.stored_actors import stored_arrays
from sevens_env.bots.trial_games import same_scores, trial_games
from sevens_env.rules import Rules
from sevens_env.support import atomic_path
from sevens_env.training.export import converted, export, finished
from sevens_env.training.league import Snapshot
from sevens_env.training.networks import Actor, Weights


def write_actor(bot: Snapshot, tables: Tables, path: Path, recipe: Any, seed: int) -> None:
    """Write the bot file of an actor that plays these tables."""
    actor, rules = bot.actor, bot.rules
    if not actor.summaries:
        export(actor, rules, path, recipe=recipe, seed=seed)
        return
    example = actor.reader.at(rules)(trial_games(rules)[0][0])
    model = converted(Snapshot(actor, rules).actor.cpu(), example, example[:, :0], dynamo=False)
    data = finished(model, metadata_text(rules, recipe, seed, tables=tables))
    if not _play_alike(bot, FileAgent(data, rules, "The exported network")):
        raise ValueError("The exported network's scores differ from torch's.")
    with atomic_path(path) as partial:
        partial.write_bytes(data)


def read_weights(name: str, rules: Rules) -> Weights:
    """The weights of ``trained``, or of a bot file that training made."""
    bot = load_agent(name, rules)
    refusal = ValueError(
        f"A run cannot start from {name!r:.200}: only from trained, or from a bot file that"
        " `sevens train` made."
    )
    if not isinstance(bot, FileAgent):
        raise refusal
    try:
        tensors = {name: torch.tensor(held) for name, held in stored_arrays(bot.data)[0].items()}
        weights = Weights(tensors, "summary_version" in bot.metadata)
        with torch.random.fork_rng(devices=[]):
            actor = Actor.of(weights, rules)
    except (LookupError, TypeError, ValueError, RuntimeError):
        raise refusal from None
    if not _play_alike(Snapshot(actor, rules), bot):
        raise refusal
    return weights


def _play_alike(snapshot: Snapshot, bot: FileAgent) -> bool:
    observations, masks = map(np.concatenate, trial_games(bot.rules))
    return same_scores(bot.graph_scores(observations)[masks], snapshot.scores(observations)[masks])
