"""`Reader`: from observations to the floats that the network of ``sevens train`` reads."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from sevens_env.backend import CAN_COMPILE, MAX_THREADS, Array, Kernel
from sevens_env.bots.agent import require_whole
from sevens_env.bots.arm_codes import NUM_ARMS, arm_code, pips_count
from sevens_env.engine.limits import thread_limit
from sevens_env.engine.observation.layout import layout
from sevens_env.rules import Rules

# A network takes about a microsecond a game, so far fewer games than an engine's pay for a thread.
_GAMES_PER_THREAD = 64


class Reader(ABC):
    """Gives `size` floats: each arm's code, each arm's `num_marks` marks, and then numbers."""

    def __init__(self, rules: Rules, num_marks: int, size: int, table: tuple[Any, ...]) -> None:
        self.num_marks, self.size, self._width = num_marks, size, layout(rules).size
        self.table = table
        """What its kernel takes before the observations."""
        code = arm_code(rules)
        self.num_codes = (1 + pips_count(rules)) * code.base ** code.arms.shape[1]
        self.num_numbers = size - NUM_ARMS * (1 + num_marks)

    def __call__(self, observations: Array) -> Array:
        """[N, size] for the movers' [N, F] int8 observations."""
        given = np.asarray(observations)
        seen = np.ascontiguousarray(given, np.int8)
        if seen.shape[1:] != (self._width,):
            raise ValueError(f"Observations must have shape (N, {self._width}), not {seen.shape}.")
        require_whole(given, seen)
        out = np.empty((len(seen), self.size), np.float32)
        self._write(seen, out)
        return out

    @abstractmethod
    def _write(self, observations: Array, out: Array) -> None: ...


def run_costly(kernel: Kernel, games: int, *arrays: Any, threads: int = 0) -> int:
    """Run a network's kernel, or one as slow, on these threads or else on `thread_limit`."""
    if games >= 2 * _GAMES_PER_THREAD and CAN_COMPILE:
        threads = min(threads or thread_limit.get(), games // _GAMES_PER_THREAD, MAX_THREADS)
        if threads > 1:
            return kernel.share(games, threads, *arrays)
    return kernel.fused(0, games, *arrays) or 0
