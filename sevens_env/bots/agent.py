"""What an agent is, and the checks around one."""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import PASS, is_whole_number
from sevens_env.engine.batch import Engine
from sevens_env.engine.match_views import round_part
from sevens_env.rules import Rules


@runtime_checkable
class Agent(Protocol):
    """Chooses moves from observations and masks alone, so it cannot see a hidden card.

    It may have a ``name``. An agent with memory also has ``initial_state(num_games)``, which
    returns an array with a row for each game. Its `act` then takes the rows of the games in the
    batch as a fourth argument, and returns ``(actions, new_rows)``.
    """

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] actions for [N, F] observations and [N, A] masks."""
        ...


class AgentError(ValueError):
    """An agent raised or moved illegally. `position` is an engine of one game at which it did."""

    def __init__(self, message: str, position: Engine | None = None, summary: str = "") -> None:
        super().__init__(message)
        self.summary = summary
        """Who did what, without the details, which can name its cards."""
        self.position = position


def agent_name(agent: object) -> str:
    """What to call an agent in reports."""
    return str(getattr(agent, "name", None) or type(agent).__name__)


def checked_batch(
    observations: Any, masks: Any, rules: Rules, observation_size: int
) -> tuple[Array, Array]:
    """The arguments of `act` as C-ordered int8 and bool matrices of the right widths.

    A match's observations lose the cells for its score.
    """
    given = round_part(np.asarray(observations), rules)
    observations = np.ascontiguousarray(given, np.int8)
    if given.dtype != np.int8 and not np.array_equal(observations, given):
        raise ValueError("An agent takes observations as they come: whole numbers, not rescaled.")
    masks = np.ascontiguousarray(masks, np.bool_)
    size = len(observations)
    if observations.shape != (size, observation_size) or masks.shape != (size, rules.num_actions):
        raise ValueError(
            f"An agent for {rules} takes observations of shape (N, {observation_size}) and masks"
            f" of shape (N, {rules.num_actions}), not {observations.shape} and {masks.shape}."
        )
    # Most games always allow the pass, which is far quicker to check.
    if np.count_nonzero(masks[:, PASS]) < size and not masks.any(axis=1).all():
        raise ValueError("A mask allows no action. Ask an agent only for the seat that is to move.")
    return observations, masks


class FunctionAgent:
    """A function ``(observation, mask) -> action``, called once for each game."""

    def __init__(self, function: Callable[[Array, Array], int]) -> None:
        self.function = function
        self.name = getattr(function, "__name__", type(function).__name__)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """Ask the function about each game in turn."""
        actions = list(map(self.function, observations, masks))
        for action in actions:
            # SB3's predict gives an array of no dimensions.
            if not is_whole_number(action[()] if isinstance(action, np.ndarray) else action):
                raise TypeError(f"{self.name} must return an action's number, not {action!r:.60}.")
        return np.array(actions, np.int64)
