"""`Reader`: from observations to the floats that the network of ``sevens train`` reads."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from sevens_env.backend import CAN_COMPILE, MAX_THREADS, Array, Kernel
from sevens_env.bots.arm_codes import NUM_ARMS, arm_code, pips_count
from sevens_env.engine.limits import thread_limit
from sevens_env.engine.observation.layout import layout
from sevens_env.rules import Rules

# With fewer games than this, waking a thread costs more than it saves.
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
        seen = np.ascontiguousarray(observations)
        if seen.shape[1:] != (self._width,) or seen.dtype != np.int8:
            raise ValueError(
                f"Observations must be int8 of shape (N, {self._width}), not {seen.dtype} of shape"
                f" {seen.shape}."
            )
        out = np.empty((len(seen), self.size), np.float32)
        self._write(seen, out)
        return out

    @abstractmethod
    def _write(self, observations: Array, out: Array) -> None: ...


def run_for_agent(kernel: Kernel, games: int, *arrays: Any, threads: int = 0) -> int:
    """Run a kernel fused, on these threads or those that an agent may use. Return its count."""
    if games >= 2 * _GAMES_PER_THREAD and CAN_COMPILE:
        threads = min(threads or thread_limit.get(), games // _GAMES_PER_THREAD, MAX_THREADS)
        if threads > 1:
            return kernel.share(games, threads, *arrays)
    return kernel.fused(0, games, *arrays) or 0
