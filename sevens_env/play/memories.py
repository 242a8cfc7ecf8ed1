"""The rows that an agent with memory has for each game and seat."""

from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import agent_name
from sevens_env.support import exit_is_an_error


def blank_memory(agent: Any, games: int, players: int) -> Array:
    """[games, players, …]: an agent's memory of games that have just been dealt."""
    with exit_is_an_error(agent_name(agent)):
        state = np.array(agent.initial_state(games * players))
    if state.shape[:1] != (games * players,):
        raise ValueError(f"{agent_name(agent)}.initial_state(n) must return an array with n rows.")
    return state.reshape(games, players, *state.shape[1:])


def as_stored(new_rows: Any, old_rows: Array) -> Array:
    """An agent's new rows in the dtype of its old ones, unless that would change what they say."""
    given = np.asarray(new_rows)
    if given.shape != old_rows.shape:
        raise ValueError(f"Its new memory has shape {given.shape}, not {old_rows.shape}.")
    if given.dtype == old_rows.dtype:
        return given
    with np.errstate(all="ignore"):
        stored = given.astype(old_rows.dtype)
    if given.dtype.kind == stored.dtype.kind == "f" and stored.itemsize >= 4:
        kept = np.isfinite(stored) == np.isfinite(given)  # rounding is what floats are for
    else:
        kept = (stored == given) | ((stored != stored) & (given != given))
    if not kept.all():
        raise ValueError(
            f"Its memory is {stored.dtype}, as initial_state made it, and that cannot hold"
            f" {given[~kept][0]}. Make initial_state return {given.dtype}."
        )
    return stored
