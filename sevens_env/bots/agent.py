"""What an agent is, and the checks around one."""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

import numpy as np

from sevens_env.backend import Array
from sevens_env.cards import PASS, is_whole_number
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import PLAIN, Layout, layout, layouts_by_size
from sevens_env.rules import Rules


@runtime_checkable
class Agent(Protocol):
    """Chooses moves from observations and masks alone, so it cannot see a hidden card.

    It may have these attributes:

    - ``name``, which appears in infos and reports.
    - ``observation``, the kind that it is given, if not the plain one. It refuses any other kind,
      but ignores a match's scores that it did not ask for.
    - ``initial_state(num_games)``, which gives it memory. That returns an array with a row for each
      game. `act` then takes the rows of its batch as a fourth argument, and returns ``(actions,
      new_rows)``. New rows are stored with the dtype and shape of the first ones.
    """

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] integer actions, for int8 [N, F] observations and bool [N, A] masks.

        Take all randomness from `rng`, and a seed repeats the games.
        """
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


def wanted_layout(agent: object, rules: Rules) -> Layout:
    """The layout of the observations that an agent asks for."""
    try:
        return layout(rules, observation=getattr(agent, "observation", PLAIN))
    except ValueError as error:
        raise ValueError(f"{agent_name(agent)} cannot play. {error}") from None


def _as_wanted(given: Array, rules: Rules, wanted: Layout) -> Array:
    """An agent that does not ask for a match's scores ignores them. Other kinds are refused."""
    parts = layouts_by_size(rules).get(given.shape[-1] if given.ndim else 0, wanted)
    if parts.has_history != wanted.has_history or parts.has_scores < wanted.has_scores:
        raise ValueError(
            f"This agent takes the kind of observation {wanted.kind!r}, of {wanted.size} cells, but"
            f" was given {parts.kind!r}, of {parts.size}."
        )
    return given if parts.size == wanted.size else np.delete(given, parts.score_cells, axis=-1)


def require_whole(given: Array, as_int8: Array) -> None:
    """Refuse observations that int8 does not hold."""
    if given.dtype != np.int8 and not np.array_equal(as_int8, given):
        raise ValueError("An agent takes observations as they come: whole numbers, not rescaled.")


def checked_batch(
    observations: Any, masks: Any, rules: Rules, wanted: Layout
) -> tuple[Array, Array]:
    """The arguments of `act` as C-ordered int8 and bool matrices of the right widths."""
    given, observation_size = np.asarray(observations), wanted.size
    if given.shape[1:] != (observation_size,):
        given = _as_wanted(given, rules, wanted)
    observations = np.ascontiguousarray(given, np.int8)
    require_whole(given, observations)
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
        self.observation = getattr(function, "observation", PLAIN)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """Ask the function about each game in turn."""
        actions = list(map(self.function, observations, masks))
        for action in actions:
            # SB3's predict gives an array of no dimensions.
            if not is_whole_number(action[()] if isinstance(action, np.ndarray) else action):
                raise TypeError(f"{self.name} must return an action's number, not {action!r:.60}.")
        return np.array(actions, np.int64)
