"""How likely any agent is to make each move."""

import pickle
import random
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import agent_name
from sevens_env.bots.network import NetworkAgent

# Half-precision floats are this far out.
_TOLERANCE = 2e-3


class UnstatedChancesError(ValueError):
    """An agent draws at random, and does not say how."""


def move_chances(agent: Any, observations: Array, masks: Array, *memory: Array) -> Array:
    """[N, A]: an agent's `probabilities`, or a 1 at the move that it is sure to make."""
    # A network has probabilities even when it only ever plays the likeliest move.
    greedy = isinstance(agent, NetworkAgent) and not agent.sample
    if not greedy and getattr(agent, "probabilities", None) is not None:
        stated = agent.probabilities(*_copies(observations, masks, *memory))
        return _checked(np.asarray(stated, np.float64), masks)
    generators = _shared_generators()
    actions, _, drew = _acted(agent, 0, observations, masks, memory)
    if not greedy:
        again = _acted(agent, 1, observations, masks, memory)[0]
        if drew or generators != _shared_generators() or not np.array_equal(actions, again):
            raise UnstatedChancesError(
                f"{agent_name(agent)} draws its moves at random, but does not state their chances."
                " Give it a method probabilities(observations, masks) that returns them."
            )
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        raise TypeError(
            f"It must return an integer for each of {len(masks)} games, not {actions.dtype} of"
            f" shape {actions.shape}."
        )
    chosen = actions[:, None] == np.arange(masks.shape[1])
    if (illegal := ~(chosen & masks).any(axis=1)).any():
        raise ValueError(f"It chose the illegal action {actions[illegal][0]}.")
    return np.asarray(chosen, np.float64)


def next_memory(agent: Any, observations: Array, masks: Array, memory: Array) -> Array:
    """An agent's rows after a turn. They must not depend on which move it draws."""
    rows = np.array(_acted(agent, 0, observations, masks, (memory,))[1])
    if not isinstance(agent, NetworkAgent):
        again = np.asarray(_acted(agent, 1, observations, masks, (memory,))[1])
        if not np.array_equal(rows, again, equal_nan=rows.dtype.kind == "f"):
            raise UnstatedChancesError(
                f"{agent_name(agent)} remembers what it draws at random, so its probabilities do"
                " not say how it plays. Its own past moves are in the information_state."
            )
    return rows


def _acted(
    agent: Any, seed: int, observations: Array, masks: Array, memory: tuple[Array, ...]
) -> tuple[Array, Any, bool]:
    """Its actions, its new rows, and whether it used its generator."""
    rng = np.random.default_rng(seed)
    unused = rng.bit_generator.state
    answer = agent.act(*_copies(observations, masks), rng, *_copies(*memory))
    actions, rows = answer if memory else (answer, None)
    return np.array(actions), rows, rng.bit_generator.state != unused


def _copies(*arrays: Array) -> list[Array]:
    """An agent may write into its arguments, and these are needed again."""
    return [np.array(array) for array in arrays]


def _shared_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002


def _checked(chances: Array, masks: Array) -> Array:
    if chances.shape != masks.shape:
        raise ValueError(f"Its probabilities have shape {chances.shape}, not {masks.shape}.")
    legal = np.where(masks, chances, 0.0)
    sums = legal.sum(axis=1, keepdims=True)
    strays = np.abs(sums[:, 0] - 1) + np.abs(chances - legal).sum(axis=1)
    if (wrong := ~((strays <= _TOLERANCE) & (legal >= 0).all(axis=1))).any():
        row = int(wrong.argmax())
        given = {int(at): float(chances[row, at]) for at in np.flatnonzero(chances[row])}
        raise ValueError(
            "Its probabilities must be 0 or more, and sum to 1 over the legal actions,"
            f" {np.flatnonzero(masks[row]).tolist()}. They are {given!r:.200}."
        )
    return np.asarray(legal / sums)
