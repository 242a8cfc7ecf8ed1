"""`Seeded`: how Gymnasium's ``np_random`` and ``np_random_seed`` decide the deals."""

from typing import Any

import gymnasium
import numpy as np

from sevens_env.cards import is_whole_number

ASSIGNED = -1
"""Gymnasium's ``np_random_seed`` for a generator that the user has assigned."""


def drawn_seed(rng: np.random.Generator) -> int:
    """A seed that follows from a generator's state."""
    return int(rng.integers(2**63))


class Seeded:
    """The engine deals from streams of its own. This says when a reset restarts them, and how."""

    # Gymnasium's own properties, which draw entropy on first use. PettingZoo has none.
    np_random: Any = vars(gymnasium.Env)["np_random"]
    np_random_seed: Any = vars(gymnasium.Env)["np_random_seed"]
    _np_random: np.random.Generator | None = None
    _np_random_seed: Any = None
    _started = False

    def _seed_for(self, seed: Any) -> Any:
        """The seed with which a reset deals. ``None`` leaves the streams running."""
        if seed is not None:
            return seed
        if self._np_random_seed == ASSIGNED:
            return drawn_seed(self.np_random)
        # Not before the first reset, or copies of a new environment would share their deals.
        return None if self._started else self.np_random_seed

    def _note_reset(self, seed: Any) -> None:
        """Call after a reset has succeeded, with the seed or the list that it was given."""
        self._started = True
        if isinstance(seed, list | tuple):
            if given := [one for one in seed if is_whole_number(one)]:
                self._np_random, self._np_random_seed = np.random.default_rng(given), tuple(seed)
        elif is_whole_number(seed):
            self._np_random, self._np_random_seed = np.random.default_rng(seed), int(seed)
