"""Where a move's time goes, in nanoseconds on one thread."""

import random
import time
import timeit
from collections.abc import Callable
from itertools import repeat
from typing import Any

import gymnasium as gym
import numpy as np
from interfaces import SETTLING_MOVES
from peers import any_legal
from timing import seconds_per_call

import sevens_env as se
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.kernels import NO_MOVE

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


def _nanoseconds(call: Callable[[], object]) -> float:
    return 1e9 * min(timeit.repeat(call, number=5000, repeat=9)) / 5000


def one_game() -> dict[str, dict[str, float]]:
    """The parts of a step in `gym.make` and in `parallel_env`, each timed by itself."""
    env: Any = gym.make("BieqiDraw-v0")
    cells, rng = env.reset(seed=0)[0].astype(np.int8), random.Random(0)
    mask, table = env.action_masks().view(np.int8), se.parallel_env("joker")
    seen = table.reset(seed=0)[0]
    return {
        "gym.make, bieqi-draw": {
            "choosing": _nanoseconds(lambda: any_legal(mask, rng)),
            "the kernel's call": _nanoseconds(lambda: env.seating.play_one(NO_MOVE)),
            "new arrays": _nanoseconds(lambda: (cells.astype(env.dtype), mask.copy())),
            "a reset": _nanoseconds(env.reset),
        },
        "parallel_env, joker": {
            "choosing": _nanoseconds(
                lambda: {who: any_legal(seen[who]["action_mask"], rng) for who in seen}
            ),
            "the kernel's call": _nanoseconds(lambda: table.seating.play_one(NO_MOVE)),
            "observations and infos": _nanoseconds(
                lambda: (table._observations(), table._infos_in_play())
            ),
        },
    }


def measure() -> dict[str, Any]:
    """`Engine` in and out of the cache and without Numba, and the least that SB3's infos cost."""
    empty_infos = seconds_per_call(lambda: [{} for _ in repeat(None, 4096)])
    return one_game() | {
        "4,096 games": engine_calls(4096),
        "262,144 games": engine_calls(262_144),
        "1,048,576 games": engine_calls(1_048_576),
        "16,384 games, jit=False": engine_calls(16384, jit=False),
        "an empty dict": 1e9 * empty_infos / 4096,
    }
