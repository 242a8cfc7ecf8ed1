"""What runs in an `IsolatedAgent`'s own process: it loads the agent, and answers for it."""

import faulthandler
import gc
import math
import mmap
import os
import pickle
import random
import signal
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from sevens_env.analysis.views import View
from sevens_env.backend import Array
from sevens_env.bots.agent import FunctionAgent, agent_name
from sevens_env.bots.card_bots import CardAgent
from sevens_env.bots.faults import Place, definition_of, fault_from
from sevens_env.bots.loading import load_agent
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.nursery import take_orders
from sevens_env.bots.python_names import names_python_object, python_object
from sevens_env.bots.sources import noting_reads
from sevens_env.cards import is_whole_number
from sevens_env.engine.batch import Engine
from sevens_env.rules import Rules

# The board is memory that both sides share, so that it outlives a process that is killed. It has
# when the present move is due, its row in the batch, and the actions so far.
DUE, ROW = range(2)
MOST_ROWS = 4096
BOARD_BYTES = 8 * (2 + MOST_ROWS)
SHOW_STACK = getattr(signal, "SIGUSR1", 0)
"""At this signal, and at a crash, the process writes its stack behind the board."""
SECONDS_TO_COMPILE = 300
_BYTES_FOR_A_SEED = 4096


class Traits(NamedTuple):
    """What the other side needs to know of a loaded agent."""

    name: str
    attributes: dict[str, str]
    methods: list[str]
    is_network: bool
    goes_by_row: bool
    definition: list[Place]
    opened: set[str]
    """The files that it read while it loaded."""


def main() -> None:
    """The nursery's program."""
    orders = Connection(int(sys.argv.pop()))
    sys.stdout = sys.stderr
    with suppress(EOFError):
        if (rules := orders.recv()) is not None:
            _ = View(Engine(rules, jit=False).observe()[0], rules).hints
        gc.freeze()  # or a collection in each fork would copy every page
        take_orders(orders, lambda channel, board: _Side(channel, board).serve())
    os._exit(0)  # there is nothing to tidy, and the owner is waiting


class _Side(event.Listener):  # type: ignore[misc]
    """Each request names a method. The replies are ``(row, fault)``, then ``(None, result)``."""

    def __init__(self, channel: int, board: int) -> None:
        os.set_inheritable(channel, False)
        self._channel, (self._board, self._actions) = Connection(channel), shared_board(board)
        faulthandler.enable(board, all_threads=False)
        faulthandler.register(SHOW_STACK, board, all_threads=False)
        self._rng, self._modules = np.random.default_rng(0), ExitStack()
        self._time_left: list[float] = []
        event.register("numba:compiler_lock", self)

    def on_start(self, _: Any) -> None:
        """The clock stops while Numba compiles, which is no fault of the agent's."""
        self._time_left.append(self._board[DUE] - time.monotonic())
        self._board[DUE] = time.monotonic() + SECONDS_TO_COMPILE

    def on_end(self, _: Any) -> None:
        """Start the clock again."""
        self._board[DUE] = time.monotonic() + self._time_left.pop()

    def serve(self) -> None:
        """Answer until the other side hangs up."""
        with suppress(EOFError, ConnectionError):
            while True:
                request = self._channel.recv_bytes()
                # So that an agent which draws from these repeats too.
                random.seed(seed := zlib.crc32(request[:_BYTES_FOR_A_SEED]))
                np.random.seed(seed)  # noqa: NPY002
                method, self._seconds, arguments = pickle.loads(request)
                self._board[DUE] = time.monotonic() + self._seconds
                try:
                    reply = pickle.dumps((None, getattr(self, method)(*arguments)), 5)
                except BaseException as error:
                    reply = pickle.dumps((None, fault_from(error, loading=method == "load")))
                self._board[DUE] = math.inf
                self._channel.send_bytes(reply)

    def load(self, spec: str | bytes, rules: Rules) -> Traits:
        """Load the agent from its name, or from its pickle."""
        with noting_reads() as opened:
            found = pickle.loads(spec) if isinstance(spec, bytes) else spec
            if isinstance(found, str) and names_python_object(found):
                found, modules = python_object(found)
                self._modules.enter_context(modules)  # for good, as no other agent comes here
            self._agent: Any = (agent := load_agent(found, rules))
        return Traits(
            agent_name(agent),
            {n: str(getattr(agent, n)) for n in ("observation", "sha256") if hasattr(agent, n)},
            [n for n in ("initial_state", "probabilities") if callable(getattr(agent, n, None))],
            isinstance(agent, NetworkAgent),
            type(agent) in (FunctionAgent, CardAgent),
            definition_of(agent),
            opened,
        )

    def call(self, method: str, *arguments: Any) -> Array:
        """One of the agent's other methods."""
        return np.asarray(getattr(self._agent, method)(*arguments))

    def _generator(self, state: dict[str, Any]) -> np.random.Generator:
        if type(self._rng.bit_generator).__name__ != state["bit_generator"]:
            self._rng = np.random.Generator(getattr(np.random, state["bit_generator"])(0))
        self._rng.bit_generator.state = state
        return self._rng

    def whole_batch(self, state: dict[str, Any], *batch: Any) -> Any:
        """Write the actions on the board. Return the generator's state, and any new memory."""
        seen, masks, *memory = map(unpacked, batch)
        rng, shapes = self._generator(state), [rows.shape for rows in memory]
        answer = self._agent.act(seen, masks, rng, *memory)
        actions, *remembered = map(np.asarray, answer if memory else [answer])
        if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
            raise TypeError(
                f"act must return an integer for each of {len(masks)} games, not {actions.dtype}"
                f" of shape {actions.shape}."
            )
        if (given := [rows.shape for rows in remembered]) != shapes:
            raise ValueError(f"Its new memory has the shape {given}, not {shapes}.")
        for old, new in zip(memory, remembered, strict=True):
            np.promote_types(old.dtype, new.dtype)  # raises if they have nothing in common
        np.asarray(self._actions)[: len(actions)] = actions
        return rng.bit_generator.state, *map(packed, remembered)

    def row_by_row(self, state: dict[str, Any], *batch: Any) -> Any:
        """Write the actions on the board, each against the clock. Return the generator's state."""
        rng, board, seconds, now = (
            self._generator(state),
            self._board,
            self._seconds,
            time.monotonic,
        )
        seen, masks = map(unpacked, batch)
        row, size, actions = 0, len(masks), self._actions
        while row < size:
            try:
                for action in self._choices(seen[row:], masks[row:], rng):
                    actions[row] = action if type(action) is int else self._number(action)
                    row += 1
                    board[DUE], board[ROW] = now() + seconds, row
                if row < size:  # `map` takes this for the end of its input
                    raise StopIteration
            except BaseException as error:
                board[DUE] = math.inf
                self._channel.send((row, fault_from(error)))
                row += 1
                board[DUE], board[ROW] = now() + seconds, row
        return rng.bit_generator.state

    def _choices(self, seen: Array, masks: Array, rng: np.random.Generator) -> Iterator[Any]:
        if type(self._agent) is CardAgent:
            return self._agent.choices(seen, masks, rng)
        return map(self._agent.function, seen, masks)

    def _number(self, action: Any) -> int:
        if not is_whole_number(action[()] if isinstance(action, np.ndarray) else action):
            raise TypeError(f"It must return an action's number, not {action!r:.60}.")
        return int(action)


def packed(array: Array) -> Any:
    """For a pickle. NumPy's own way costs as much as the rest of a question and its answer."""
    if array.dtype.kind not in "biuf" or not array.flags.carray:
        return array
    return array.shape, array.dtype.str, pickle.PickleBuffer(array.data)


def unpacked(sent: Any) -> Array:
    """The array that was `packed`."""
    return np.ndarray(*sent) if type(sent) is tuple else sent


def shared_board(descriptor: int) -> "tuple[memoryview[float], memoryview[int]]":
    """The board in an open file: its first two cells, and the actions."""
    cells = memoryview(mmap.mmap(descriptor, BOARD_BYTES))
    return cells[:16].cast("d"), cells[16:].cast("q")
