"""What all the environments share: their spaces, and what an illegal action does."""

import operator
import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from sevens_env.engine.observation.layout import Layout
from sevens_env.rules import Rules


class IllegalActionWarning(UserWarning):
    """An illegal action lost a game."""


def checked_dtype(dtype: Any) -> np.dtype[Any]:
    """An environment's ``dtype`` argument."""
    if dtype not in ("int8", "float32", np.int8, np.float32):
        raise ValueError(f"dtype must be 'int8' or 'float32', not {dtype!r:.60}.")
    return np.dtype(np.int8 if dtype in ("int8", np.int8) else np.float32)


def observation_box(layout: Layout, dtype: np.dtype[Any]) -> spaces.Box:
    """The space of arrays with this layout."""
    return spaces.Box(np.zeros_like(layout.high), layout.high, dtype=dtype.type)


def checked_action(action: Any, rules: Rules) -> int:
    """One action as an int, if it is in the action space."""
    try:
        if isinstance(action, bool):
            raise TypeError
        number = operator.index(action)
    except TypeError:
        raise TypeError(
            f"An action in {rules.game} is one integer from 0 to {rules.num_actions - 1},"
            f" not {action!r:.60}."
        ) from None
    if not 0 <= number < rules.num_actions:
        raise ValueError(
            f"Action {number} is outside the range 0 to {rules.num_actions - 1} of {rules.game}."
        )
    return number


class IllegalActions:
    """An environment's ``illegal`` argument: "forfeit" loses the game, and "raise" raises."""

    def __init__(self, illegal: str) -> None:
        if illegal not in ("forfeit", "raise"):
            raise ValueError(f"illegal must be 'forfeit' or 'raise', not {illegal!r}.")
        self.forfeit = illegal == "forfeit"
        self._warned = False

    def warn_once(self) -> None:
        """Say, the first time only, how to avoid forfeits."""
        if not self._warned:
            self._warned = True
            warnings.warn(
                "An illegal action ended the game with a reward of -1. Choose among the actions in"
                " the action_mask, as MaskablePPO does. Stock evaluate_policy and EvalCallback drop"
                " masks: use those of sb3_contrib.common.maskable. For a learner without masks, use"
                " sevens_env.ArmActions. To raise instead, pass illegal='raise'.",
                IllegalActionWarning,
                stacklevel=3,
            )
