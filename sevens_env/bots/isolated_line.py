"""`Line`: our end of one agent's process, with the clock that it answers against."""

import multiprocessing
import os
import pickle
import select
import signal
import tempfile
import time
from contextlib import suppress
from typing import Any

import numpy as np

from sevens_env.bots.faults import Fault, dumped_places
from sevens_env.bots.isolated_side import BOARD_BYTES, DUE, ROW, SHOW_STACK, shared_board
from sevens_env.bots.nursery import Nursery

_LONGEST_WAIT = 0.1
_TRIES_FOR_A_STACK, _STACK_BYTES = 100, 1 << 16


class Line:
    """A new process. After a question, `row`, `actions` and `faults` tell how far it got."""

    def __init__(self, nursery: Nursery) -> None:
        self._nursery = nursery
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._file.write(bytes(BOARD_BYTES))
        self._board, actions = shared_board(self._file.fileno())
        self.actions = np.asarray(actions)
        self._channel, theirs = multiprocessing.Pipe()
        with theirs:
            self._pid = nursery.start(theirs.fileno(), self._file.fileno())
        self._status = 0
        self._waiter = select.poll()
        self._waiter.register(self._channel, select.POLLIN)
        self.is_stopped, self.row = False, 0
        self.faults: list[tuple[int, Fault]] = []

    def ask(self, method: str, seconds: float, arguments: tuple[Any, ...]) -> Any:
        """The result, or a `Fault`. A process that does not answer is stopped."""
        request, self._answered = pickle.dumps((method, seconds, arguments), 5), False
        try:
            return self._answer(request, seconds, "to load" if method == "load" else "for a move")
        finally:
            if not self._answered:  # after an interrupt, its answer would meet the next question
                self.stop()

    def _answer(self, request: bytes, seconds: float, task: str) -> Any:
        board, self.faults = self._board, []
        # It sets the clock itself, once it has the question.
        board[DUE], board[ROW] = time.monotonic() + seconds + 1, 0
        try:
            self._channel.send_bytes(request)
            while True:
                # In this order, a row is never blamed for the time of the one before it.
                self.row, now = int(board[ROW]), time.monotonic()
                left = board[DUE] - now
                if self._waiter.poll(1000 * min(max(left, 0), seconds, _LONGEST_WAIT)):
                    row, result = self._reply()
                    if row is None:
                        self._answered, self.row = True, int(board[ROW])
                        return result
                    self.faults.append((row, result))
                elif left < 0:
                    return self._overran(seconds, task)
        except (EOFError, ConnectionError):
            self.row = int(board[ROW])
            return self._crashed()

    def _reply(self) -> Any:
        reply = self._channel.recv_bytes()
        try:
            return pickle.loads(reply)
        except Exception as error:  # it may hold a class that only the agent's process has
            return None, Fault("raised", f"Its answer cannot be read: {error!s:.200}")

    def _overran(self, seconds: float, task: str) -> Fault:
        with suppress(ProcessLookupError):
            os.kill(self._pid, SHOW_STACK)
        for _ in range(_TRIES_FOR_A_STACK):
            time.sleep(0.002)
            if b" in take_orders" in self._stack():  # which lies below all of the agent's frames
                break
        fault = Fault("overran", f"It took more than {seconds:g} s {task}.")
        return fault.at(dumped_places(self._stack()))

    def _crashed(self) -> Fault:
        places, status = dumped_places(self._stack()), self.stop()
        how = f"by a signal: {signal.strsignal(-status)}" if status < 0 else f"with status {status}"
        return Fault("crashed", f"Its process ended {how}.").at(places)

    def _stack(self) -> bytes:
        return os.pread(self._file.fileno(), _STACK_BYTES, BOARD_BYTES)

    def stop(self) -> int:
        """End the process, and return its exit status."""
        if not self.is_stopped:
            self.is_stopped = True
            with self._file, self._channel:
                self._status = self._nursery.stop(self._pid)
        return self._status
