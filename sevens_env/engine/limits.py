"""Limits on the counts that a caller gives, and on threads."""

from contextvars import ContextVar
from typing import Any

from numba import config

from sevens_env.cards import is_whole_number

CORES: int = config.NUMBA_NUM_THREADS
thread_limit = ContextVar("thread_limit", default=CORES)
"""The most threads that an agent may use: an engine's own limit, while it asks one for moves."""
may_compile = ContextVar("may_compile", default=True)
"""Whether an agent may run fused kernels: an engine's own `jit`, while it asks one for moves."""


def checked_count(name: str, value: Any, least: int, most: int) -> int:
    """The value as an int, if it is a whole number within these limits."""
    if not is_whole_number(value) or not least <= value <= most:
        raise ValueError(
            f"{name} must be a whole number from {least} to {most:,}, not {value!r:.60}."
        )
    return int(value)


def checked_threads(threads: Any) -> int:
    """A ``threads`` argument as a number. ``None`` is one for each core."""
    return CORES if threads is None else checked_count("threads", threads, 1, 1024)
