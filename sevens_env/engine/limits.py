"""Checking the counts and the choices of games that a caller gives, and limits on threads."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
from numba import config
from numpy.typing import ArrayLike

from sevens_env.backend import Array
from sevens_env.cards import is_whole_number

MAX_GAMES = 1 << 22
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


def checked_selection(where: ArrayLike, num_games: int) -> Array:
    """A new array with a bool for each game."""
    selected = np.array(where)
    if selected.dtype != np.bool_ or selected.shape != (num_games,):
        raise ValueError(
            f"Games are selected by a bool array of shape ({num_games},),"
            f" not {selected.dtype} of shape {selected.shape}."
        )
    return selected


def checked_indices(indices: ArrayLike, num_games: int) -> Array:
    """Checked indices, from a list of them or from a bool for each game."""
    chosen = np.asarray(indices)
    if chosen.dtype == np.bool_ and chosen.ndim == 1:
        chosen = np.flatnonzero(checked_selection(chosen, num_games))
    if chosen.dtype.kind not in "iu" or chosen.ndim != 1 or not 1 <= len(chosen) <= MAX_GAMES:
        raise ValueError(
            f"Games are named by a list of 1 to {MAX_GAMES:,} whole numbers, or by a bool for"
            f" each game, of which one at least is True; not by {indices!r:.60}."
        )
    for index in (int(chosen.min()), int(chosen.max())):
        if not -num_games <= index < num_games:
            raise IndexError(f"There is no game {index}: this engine's are 0 to {num_games - 1}.")
    return chosen


def one_each(noun: str, given: Any, indices: Array) -> Sequence[Any]:
    """The deals or the positions for these games, or none if none were given."""
    listed = isinstance(given, list | tuple)
    if given is not None and (not listed or len(given) != len(indices)):
        raise ValueError(
            f"{noun}s must be a list with one {noun} for each of {len(indices)} games selected,"
            f" not {f'a list of {len(given)}' if listed else f'a {type(given).__name__}'}."
        )
    return given or ()
