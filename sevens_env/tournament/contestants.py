"""A contest's entrant at the table, where each of its faults costs it one game."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.faults import Fault
from sevens_env.bots.isolated import Answers, FaultError, IsolatedAgent
from sevens_env.engine.observation.layout import PLAIN
from sevens_env.play.memories import as_stored

# Waiting out an entrant that loops in every game would take days. So it is dismissed from a meeting
# after this many overruns, or crashes, or of both together before its first good move.
MOST_OVERRUNS, MOST_CRASHES, MOST_FALSE_STARTS = 10, 100, 3


@dataclass
class Conduct:
    """How one entrant behaved. Conducts add up."""

    forfeits: int = 0
    first: Fault | None = None
    dismissals: int = 0
    good_moves: int = 0
    overruns: int = 0
    crashes: int = 0

    def __add__(self, later: "Conduct") -> "Conduct":
        counts = {n: own + vars(later)[n] for n, own in vars(self).items() if n != "first"}
        return Conduct(first=self.first or later.first, **counts)


@dataclass(frozen=True)
class Absent:
    """Takes the place of an entrant that did not load."""

    name: str
    fault: Fault


class Contestant:
    """An entrant during one run of deals. It answers with an illegal move where it has failed.

    Args:
        earlier: Its conduct in the earlier runs of this meeting.
    """

    forfeits_if_illegal = True

    def __init__(self, agent: IsolatedAgent | Absent, earlier: Conduct) -> None:
        self.conduct, self._earlier = Conduct(), earlier
        self._agent: Any = agent
        self._barred = earlier.first if earlier.dismissals else getattr(agent, "fault", None)
        self._blank: Array | None = None
        self._lost_in_batch = 0
        self.observation = getattr(agent, "observation", PLAIN)
        self.initial_state = self._initial_state if hasattr(agent, "initial_state") else None

    def _initial_state(self, size: int) -> Array:
        if not self._barred:
            try:
                state = self._agent.initial_state(size)
            except FaultError as error:
                self._barred = error.fault
                self._go_on(0, error.fault)
            else:
                blank = state if self._blank is None else self._blank
                if state.ndim and state.shape == (size, *blank.shape[1:]):
                    self._blank = blank
                    return np.asarray(state)
                self._barred = self._misfit("initial_state(n) must return an array with n rows.")
        if self._blank is None:
            return np.zeros(size)
        return np.zeros_like(self._blank, shape=(size, *self._blank.shape[1:]))

    def _misfit(self, cause: str) -> Fault:
        return Fault("raised", cause).at(self._agent.traits.definition)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator, *memory: Any) -> Any:
        """[N] actions and, for an agent with memory, its new rows."""
        size, self._lost_in_batch = len(masks), 0
        if self._barred:
            everywhere = dict.fromkeys(range(size), self._barred)
            answers = Answers(np.zeros(size, np.int64), list(memory), everywhere)
        else:
            answers = self._agent.attempt(observations, masks, rng, *memory, go_on=self._go_on)
        actions, remembered, faults = answers
        if memory:
            remembered = [self._stored(remembered[0], memory[0], faults)]
        self.conduct.good_moves += size - len(faults)
        if faults:
            rows = sorted(faults)
            actions[rows] = masks[rows].argmin(axis=1)
            self.conduct += Conduct(len(rows), faults[rows[0]])
        return (actions, *remembered) if memory else actions

    def _stored(self, new: Array, old: Array, faults: dict[int, Fault]) -> Array:
        """A row that its dtype cannot hold is one more fault."""
        if new.dtype == old.dtype:
            return new
        try:
            return as_stored(new, old)
        except (ValueError, TypeError):
            stored = old.copy()
        for row in range(len(old)):
            try:
                stored[row : row + 1] = as_stored(new[row : row + 1], old[row : row + 1])
            except (ValueError, TypeError) as error:
                faults.setdefault(row, self._misfit(str(error)))
        return stored

    def _go_on(self, row: int, fault: Fault) -> bool:
        """Count a fault that cost it its process, and say whether it is to be asked again."""
        self.conduct.overruns += fault.kind == "overran"
        self.conduct.crashes += fault.kind == "crashed"
        self._lost_in_batch += 1
        total = self._earlier + self.conduct
        has_moved = total.good_moves or row >= self._lost_in_batch
        if (
            fault.kind == "load"
            or total.overruns >= MOST_OVERRUNS
            or total.crashes >= MOST_CRASHES
            or (total.overruns + total.crashes >= MOST_FALSE_STARTS and not has_moved)
        ):
            self._barred, self.conduct.dismissals = fault, 1
        return not self._barred
