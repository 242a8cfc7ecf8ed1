"""Nine actions that serve every game: one for each of the eight arms, and the pass.

An arm's action plays the arm's next card, with the Joker if need be. A 7 is the first card of
its suit's lower arm. Where the mover must discard, it discards their furthest card on the arm,
which is the one that strands no other card of theirs.
"""

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import NUM_CARDS, rank_of
from sevens_env.engine.description import describe
from sevens_env.engine.rules.board import ARM_OF, ARMS
from sevens_env.rules import Rules

ARM_PASS = len(ARMS)
NUM_ARM_ACTIONS = ARM_PASS + 1
ARM_OF_ACTION = np.array([*ARM_OF, ARM_PASS, *ARM_OF])
"""The arm action under which each ordinary action falls."""

_DISTANCES = np.array([abs(rank_of(card) - 7) for card in range(NUM_CARDS)])
_PRIORITY = 1 + np.array([*_DISTANCES, 0, *_DISTANCES], np.uint8)
_PRIORITIES = (np.arange(NUM_ARM_ACTIONS)[:, None] == ARM_OF_ACTION) * _PRIORITY
"""[9, 105]: of the legal actions, an arm action stands for the highest above 0 in its row."""
UNPLAYABLE = -1


def require_arm_actions(rules: Rules) -> None:
    """Raise unless an arm stands for one card under these rules."""
    if option := describe(rules).second_end:
        raise ValueError(
            f"Arm actions cannot follow the option {option}, with which an arm can have two"
            " playable cards. Use the game's own actions, with their mask."
        )


def moves_for(arm_actions: Array, masks: Array) -> Array:
    """[N] the ordinary action that each arm action stands for, or `UNPLAYABLE`."""
    priorities = _PRIORITIES[arm_actions, : masks.shape[1]] * masks
    moves = priorities.argmax(axis=1)
    return np.where(priorities[np.arange(len(moves)), moves], moves, UNPLAYABLE)


def arm_masks(masks: Array) -> Array:
    """[..., 9] bool: the arm actions that stand for a legal action."""
    membership = _PRIORITIES[:, : masks.shape[-1]].T.astype(np.float32)
    return np.asarray(masks.astype(np.float32) @ membership > 0)
