"""From a user's seed to the stream of deals of each game."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from sevens_env.backend import Array, as_field
from sevens_env.cards import is_whole_number
from sevens_env.engine.chance import branch

Seed: TypeAlias = int | np.random.SeedSequence | None
"""``None`` takes fresh entropy. A `SeedSequence` with a spawn key never meets a plain seed."""


def seed_sequence(seed: Seed) -> np.random.SeedSequence:
    """Check a seed, and spread it so that neighbouring seeds have nothing in common."""
    if isinstance(seed, np.random.SeedSequence):
        return seed
    if seed is not None and (not is_whole_number(seed) or seed < 0):
        raise ValueError(f"seed must be None or a whole number of at least 0, not {seed!r}.")
    return np.random.SeedSequence(seed)


def streams(seed: Seed | Sequence[Seed], num_games: int) -> Array:
    """A stream for each game. With a seed each, a game plays as it would alone with that seed."""
    if isinstance(seed, list | tuple):
        if len(seed) != num_games:
            raise ValueError(
                f"Give one seed, or one for each of {num_games} games: got {len(seed)}."
            )
        return np.concatenate([streams(own, 1) for own in seed])
    root: Any = seed_sequence(cast(Seed, seed)).generate_state(1, np.uint64).view(np.int64)
    return cast(Array, branch(root, as_field(np.arange(num_games))))
