"""Where a move's time goes, in nanoseconds on one thread."""

import time
from itertools import repeat
from typing import Any

import numpy as np
from interfaces import SETTLING_MOVES
from timing import seconds_per_call

import sevens_env as se
from sevens_env.bots.rule_bots import RuleBot

TIMED_MOVES = 40


def engine_calls(games: int, jit: bool = True) -> dict[str, float]:
    """Each call of `interfaces.engine` on Sevens, and the mere writing of as many bytes."""
    batch = se.Engine("sevens", games, seed=0, jit=jit, threads=1)
    bot, marks = RuleBot("random", batch.rules), []
    for _ in range(SETTLING_MOVES + TIMED_MOVES):
        mark = [time.perf_counter()]
        for call in (batch.observe, batch.masks):
            call()
            mark.append(time.perf_counter())
        actions = bot.choose(batch)
        mark.append(time.perf_counter())
        batch.step(actions)
        mark.append(time.perf_counter())
        batch.reset(batch.done)
        marks.append([*mark, time.perf_counter()])
    calls = "observe", "masks", "choose", "step", "reset"
    seconds = dict(zip(calls, np.median(np.diff(marks[SETTLING_MOVES:]), 0), strict=True))
    cells = np.ones((games, batch.observation_size + batch.num_actions), np.int8)
    seconds["filling the bytes"] = seconds_per_call(lambda: cells.fill(0))
    return {name: 1e9 * float(taken) / games for name, taken in seconds.items()}


def measure() -> dict[str, Any]:
    """`Engine` in and out of the cache and without Numba, and the least that SB3's infos cost."""
    empty_infos = seconds_per_call(lambda: [{} for _ in repeat(None, 4096)])
    return {
        "4,096 games": engine_calls(4096),
        "262,144 games": engine_calls(262_144),
        "1,048,576 games": engine_calls(1_048_576),
        "16,384 games, jit=False": engine_calls(16384, jit=False),
        "an empty dict": 1e9 * empty_infos / 4096,
    }
