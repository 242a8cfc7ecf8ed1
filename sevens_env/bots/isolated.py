"""`IsolatedAgent`: an agent in a process of its own, which can fail without taking us with it."""

import functools
import math
import os
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

import cloudpickle
import numpy as np

from sevens_env.actions import action_name
from sevens_env.backend import Array
from sevens_env.bots.faults import Fault
from sevens_env.bots.isolated_line import Line
from sevens_env.bots.isolated_side import MOST_ROWS, Traits, packed, unpacked
from sevens_env.bots.loading import AgentSpec
from sevens_env.bots.nursery import Nursery
from sevens_env.rules import Rules

SECONDS_TO_LOAD = 30.0

GoOn = Callable[[int, Fault], bool]


class FaultError(ValueError):
    """An isolated agent failed."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Answers(NamedTuple):
    """An agent's answers for a batch. A row that has a fault has no meaning."""

    actions: Array
    memory: list[Array]
    faults: dict[int, Fault]


class IsolatedAgent:
    """An `Agent` whose process is sent observations, masks, its memory and `rng`, and nothing else.

    It has ``observation``, ``initial_state`` and ``probabilities`` if the agent has them. A process
    that crashes or overruns is replaced. Threads may share it. This is no sandbox: the agent can do
    all that its user can.

    Args:
        agent: Anything that `load_agent` takes. A Python object must pickle.
        move_seconds: The most that one move may take.
        nursery: One to share with other agents. By default it has its own.

    Raises:
        FaultError: Here if the agent does not load, and from a method in which it fails.
    """

    def __init__(
        self,
        agent: AgentSpec,
        rules: Rules,
        move_seconds: float = math.inf,
        nursery: Nursery | None = None,
    ) -> None:
        self.rules, self.move_seconds = rules, move_seconds
        named = isinstance(agent, str | os.PathLike)
        self._sent = os.fspath(agent).strip() if named else _pickled(agent)
        self._nursery, self._owns_nursery = nursery or Nursery(), nursery is None
        self._lock, self._too_slow_for_batches = threading.RLock(), False
        self._line: Line | None = None
        try:
            self.traits = self._load()
        except BaseException:
            self.close()
            raise
        self.name = self.traits.name
        vars(self).update(self.traits.attributes)
        vars(self).update(
            {name: functools.partial(self._call, name) for name in self.traits.methods}
        )

    def _load(self) -> Traits:
        self._line = Line(self._nursery)
        seconds = max(SECONDS_TO_LOAD, self.move_seconds)
        loaded = self._line.ask("load", seconds, (self._sent, self.rules))
        if isinstance(loaded, Fault):
            self._line.stop()
            file = self._sent.rpartition(":")[0] if isinstance(self._sent, str) else ""
            raise FaultError(loaded.at([(file, None)] if os.path.isfile(file) else []))
        return loaded  # type: ignore[no-any-return]

    def _ask(self, method: str, seconds: float, *arguments: Any) -> Any:
        """The result, or a `Fault`."""
        try:
            if self._is_lost:
                self._load()
        except FaultError as error:
            return error.fault
        assert self._line
        return self._line.ask(method, seconds, arguments)

    @property
    def _is_lost(self) -> bool:
        return self._line is None or self._line.is_stopped

    def _call(self, method: str, *arguments: Any) -> Array:
        with self._lock:
            answer = self._ask("call", self.move_seconds, method, *arguments)
        if isinstance(answer, Fault):
            raise FaultError(answer.at(self.traits.definition))
        return answer  # type: ignore[no-any-return]

    def act(self, observations: Array, masks: Array, rng: np.random.Generator, *memory: Any) -> Any:
        """[N] legal actions and, for an agent with memory, its new rows."""
        actions, remembered, faults = self.attempt(observations, masks, rng, *memory)
        if faults:
            raise FaultError(faults[min(faults)])
        return (actions, *remembered) if memory else actions

    def attempt(
        self,
        observations: Array,
        masks: Array,
        rng: np.random.Generator,
        *memory: Array,
        go_on: GoOn = lambda row, fault: False,
    ) -> Answers:
        """`act`, with each fault laid at the row that caused it.

        ``go_on(row, fault)`` is asked whenever a process is lost. If it says no, the rows that
        are left get the same fault.
        """
        size = len(masks := np.asarray(masks, np.bool_))
        answers = Answers(np.zeros(size, np.int64), [rows.copy() for rows in memory], {})
        asked = [np.asarray(observations), masks, *memory]
        with self._lock:
            if self.traits.goes_by_row:
                self._in_turn(self._rows_from, asked, rng, answers, go_on)
            else:
                self._together(asked, rng, answers, go_on)
        actions, faults = answers.actions, answers.faults
        known = actions % masks.shape[1]
        legal = (known == actions) & masks[np.arange(size), known]
        for row in (~legal).nonzero()[0].tolist():
            if row not in faults:
                faults[row] = self._illegal(int(actions[row]))
        for row, fault in faults.items():
            faults[row] = fault.at(self.traits.definition)
        return answers

    def _illegal(self, action: int) -> Fault:
        if 0 <= action < self.rules.num_actions:
            return Fault(
                "illegal", f"It chose {action_name(action, self.rules)}, which was illegal."
            )
        return Fault("illegal", f"It chose {action}, which is no action of {self.rules.game}.")

    def _in_turn(
        self, ask: Any, asked: list[Array], rng: np.random.Generator, answers: Answers, go_on: GoOn
    ) -> None:
        """Go through the rows. `ask` gives the last row that it reached."""
        row, size = 0, len(answers.actions)
        while row < size:
            row = ask(row, asked, rng, answers)
            if self._is_lost and not go_on(row, fault := answers.faults[row]):
                answers.faults.update(dict.fromkeys(range(row, size), fault))
                return
            row += 1

    def _rows_from(
        self, first: int, asked: list[Array], rng: np.random.Generator, answers: Answers
    ) -> int:
        rest = [rows[first : first + MOST_ROWS] for rows in asked]
        state = self._ask(
            "row_by_row", self.move_seconds, rng.bit_generator.state, *map(packed, rest)
        )
        assert self._line
        done, last = self._line.row, min(self._line.row, len(rest[0]) - 1)
        answers.actions[first : first + done] = self._line.actions[:done]
        answers.faults.update((first + at, fault) for at, fault in self._line.faults if at <= last)
        if isinstance(state, Fault):
            answers.faults[first + last] = state
        else:
            rng.bit_generator.state = state
        return first + last

    def _together(
        self, asked: list[Array], rng: np.random.Generator, answers: Answers, go_on: GoOn
    ) -> None:
        """A batch has the time of one move. If it fails, each of its games is asked alone."""
        fault = None
        if (size := len(answers.actions)) > 1 and not self._too_slow_for_batches:
            parts = (slice(first, first + MOST_ROWS) for first in range(0, size, MOST_ROWS))
            fault = next(filter(None, (self._batch(p, asked, rng, answers) for p in parts)), None)
            if fault is None:
                return
        began = time.monotonic()
        self._in_turn(self._one_row, asked, rng, answers, go_on)
        if fault and not answers.faults:
            if fault.kind == "overran" and time.monotonic() - began > self.move_seconds / 2:
                self._too_slow_for_batches = True
            else:  # no game brings it on again, but it did happen
                answers.faults[0] = fault
                if fault.kind in ("overran", "crashed"):
                    go_on(0, fault)

    def _one_row(
        self, row: int, asked: list[Array], rng: np.random.Generator, answers: Answers
    ) -> int:
        if fault := self._batch(slice(row, row + 1), asked, rng, answers):
            answers.faults[row] = fault
        return row

    def _batch(
        self, rows: slice, asked: list[Array], rng: np.random.Generator, answers: Answers
    ) -> Fault | None:
        batch = (packed(part[rows]) for part in asked)
        answer = self._ask("whole_batch", self.move_seconds, rng.bit_generator.state, *batch)
        if isinstance(answer, Fault):
            return answer
        assert self._line
        rng.bit_generator.state, *remembered = answer
        actions = answers.actions[rows]
        actions[:] = self._line.actions[: len(actions)]
        for at, new in enumerate(map(unpacked, remembered)):
            # Whether a wider dtype may be stored is for the keeper of the memory to say.
            wider = np.promote_types(answers.memory[at].dtype, new.dtype)
            answers.memory[at] = answers.memory[at].astype(wider, copy=False)
            answers.memory[at][rows] = new
        return None

    def close(self) -> None:
        """End its process, and any that the agent started."""
        with suppress(ConnectionError):
            if self._line:
                self._line.stop()
        if self._owns_nursery:
            self._nursery.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


def _pickled(agent: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(agent))
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"To run in a process of its own, {agent!r:.60} must pickle: {error}."
            " Or name it as 'file.py:name'."
        ) from None
