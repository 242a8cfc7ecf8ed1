"""`Nursery`: a clean process that forks agents' processes, and ends them when its owner is gone.

A fork of the owner would hold every hand, and a fresh Python takes a second and 100 MB. The
nursery pays that once. `multiprocessing`'s own fork server would not do: it runs the user's script
again, hands on the command line with its seed, and leaves a looping child behind after a kill.
"""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any, Self

import psutil

from sevens_env.rules import Rules

_STANDARD_ERROR = 2
_SECONDS_TO_END, _OPEN_FILES = 2, 2048
_PROGRAM = "from sevens_env.bots.isolated_side import main; main()"


class Nursery:
    """Starts and stops processes for any number of `IsolatedAgent`s. Threads may share it.

    Given `rules`, it loads their hints once for all the agents.
    """

    def __init__(self, rules: Rules | None = None) -> None:
        if os.name != "posix":
            raise OSError("An agent in a process of its own needs Linux or macOS, or else WSL.")
        _allow_many_open_files()
        self._orders, theirs = multiprocessing.Pipe()
        self._lock = threading.Lock()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,  # Ctrl-C is for the owner alone
            )
        self.close = weakref.finalize(self, _close, self._orders, process, os.getpid())
        """End every process, and wait until they are gone."""
        self._orders.send(rules)

    def start(self, channel: int, board: int) -> int:
        """The id of a new process that has these two file descriptors."""
        return self._order(None, channel, board)

    def stop(self, pid: int) -> int:
        """End a process with all that it started, and return its exit status."""
        return self._order(pid)

    def _order(self, pid: int | None, *descriptors: int) -> int:
        try:
            with self._lock:
                self._orders.send(pid)
                for descriptor in descriptors:
                    send_handle(self._orders, descriptor, 0)
                return int(self._orders.recv())
        except (EOFError, OSError):
            raise ConnectionError("The process that starts the agents' own has ended.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


def _allow_many_open_files() -> None:
    """Each agent takes three, and macOS begins with 256."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with suppress(ValueError):  # beyond the hard limit
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, hard))


def _close(orders: Connection, process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:
        return
    # Unlike closing, this also wakes a thread that waits, and counts for a fork's copy.
    with socket.socket(fileno=os.dup(orders.fileno())) as line, suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:  # it is still starting
        _kill_family(process.pid)
        process.wait()


def take_orders(orders: Connection, serve: Callable[[int, int], None]) -> None:
    """The nursery's own loop. Each new process runs ``serve(channel, board)``."""

    def begin(*descriptors: int) -> None:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        orders.close()
        serve(*descriptors)

    children: dict[int | None, BaseProcess] = {}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        with suppress(EOFError, OSError):
            while True:
                if (pid := orders.recv()) is not None:
                    orders.send(_end(children.pop(pid)))
                    continue
                descriptors = recv_handle(orders), recv_handle(orders)
                child = multiprocessing.get_context("fork").Process(target=begin, args=descriptors)
                child.start()
                children[child.pid] = child
                for descriptor in descriptors:
                    os.close(descriptor)
                orders.send(child.pid)
    finally:
        for left in children.values():
            _end(left)


def _end(child: BaseProcess) -> int | None:
    assert child.pid
    # Once it has been waited for, a living process with its id is somebody else's.
    if child.exitcode is None or not psutil.pid_exists(child.pid):
        _kill_family(child.pid)
    child.join()
    status = child.exitcode
    child.close()
    return status


def _kill_family(pid: int) -> None:
    """Its descendants may have left its group, and its group may hold orphans."""
    family = []
    with suppress(psutil.Error):
        family = [head := psutil.Process(pid), *head.children(recursive=True)]
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
