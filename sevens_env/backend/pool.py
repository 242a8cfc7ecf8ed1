"""The process's pool of threads, which a forked child starts afresh."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

MAX_THREADS = 64
"""For one call. The pool has room for a kernel's and a network's at once."""


def in_threads(function: Callable[[Any], Result], shares: Sequence[Any]) -> list[Result]:
    """``map`` with a thread for each share, the caller's first, for work that frees the GIL."""
    futures = [None, *(start_in_thread(function, share) for share in shares[1:])]
    started = zip(futures, shares, strict=True)
    return [function(share) if future is None else future.result() for future, share in started]


def start_in_thread(function: Callable[[Any], Result], argument: Any) -> Future[Result] | None:
    """``None`` once the main thread has ended, for the pool then takes no work."""
    try:
        return _pool().submit(function, argument)
    except RuntimeError:
        return None


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2 * MAX_THREADS, thread_name_prefix="sevens")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
