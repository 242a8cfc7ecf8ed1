"""How every figure is taken."""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

WINDOWS = 3
WINDOW_SECONDS = 0.25


def rate(work: Callable[[], float], warm_up: int = 1) -> float:
    """Units a second, the median of a few windows. `work` returns how many units it did."""
    for _ in range(warm_up):
        work()
    rates = []
    for _ in range(WINDOWS):
        done, start = 0.0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < WINDOW_SECONDS:
            done += work()
        rates.append(done / elapsed)
    return statistics.median(rates)


def medians(rounds: list[Any]) -> Any:
    """Each figure's median, in nested dicts of one form. ``None``, for never, counts as highest."""
    if isinstance(rounds[0], dict):
        return {key: medians([figures[key] for figures in rounds]) for key in rounds[0]}
    return sorted(rounds, key=lambda figure: (figure is None, figure))[len(rounds) // 2]


def seconds_per_call(call: Callable[[], object]) -> float:
    """The time that one call takes."""

    def once() -> int:
        call()
        return 1

    return 1 / rate(once)


def in_processes(copies: int, function: Callable[..., Result], *arguments: Any) -> list[Result]:
    """Call a function in new processes at once, so that no library's threads outlive its turn."""
    with ProcessPoolExecutor(copies, multiprocessing.get_context("spawn")) as pool:
        futures = [pool.submit(function, *arguments) for _ in range(copies)]
        return [future.result() for future in futures]


def alone(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function in one new process."""
    return in_processes(1, function, *arguments)[0]
