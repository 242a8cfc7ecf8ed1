"""Running jobs on a Ray cluster. Ray does the scheduling and any retrying."""

import logging
import os
import pickle
import socket
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import cloudpickle

from sevens_env.bots.own_modules import folder_of
from sevens_env.support import require_extra

Job = TypeVar("Job")
Result = TypeVar("Result")

SECONDS_TO_ANSWER = 3
# Despite its name, the first setting holds on Linux too: each process then takes 127.0.0.1 for
# its address, instead of finding one by opening a socket towards a public server.
_SETTINGS = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_HTTP2_GREETING, _HTTP2_SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"
_ADDRESSES = "A Ray address is 'local', 'auto', HOST:PORT or ray://HOST:PORT"


@contextmanager
def on_loopback() -> Iterator[Any]:
    """Gives the `ray` module. A node started in the block contacts nothing beyond this machine."""
    require_extra("ray", "ray")
    import ray
    from ray._private import ray_constants, services

    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which
    # asks three clouds' metadata servers where it is. No setting stops that, so it is not started.
    replaced = [
        (ray_constants, "ENABLE_RAY_CLUSTER", False),
        (services, "start_api_server", lambda *_, **__: (None, None)),
    ]
    with ExitStack() as undo:
        undo.callback(_restore_environment, dict(os.environ))
        os.environ.update(_SETTINGS)
        for module, name, value in replaced:
            # Should Ray rename one, `getattr` raises before a node can start.
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        yield ray


def _restore_environment(before: dict[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before)


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join the cluster at this address, or with "local" start one, for the length of the block.

    A process that is connected to Ray already keeps that connection.

    A local cluster contacts nothing beyond 127.0.0.1. That takes three changes while Ray starts:

    - Ray finds its address by opening a socket towards a public DNS server, and listens on every
      interface. ``RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0``, which holds on Linux too, stops both.
    - Ray may report usage. ``RAY_USAGE_STATS_ENABLED=0`` stops that.
    - The dashboard's process asks the metadata servers of three clouds where it runs, even with the
      dashboard and usage reports off. Ray has no setting for this, so a private function of Ray's
      is replaced, and that process is not started. This is tested with the version in
      ``tests/frameworks/requirements.txt``.

    On a machine with TPUs, Ray still asks Google's metadata server for their type. Ray keeps its
    access token in ``~/.ray``, and makes one if there is none. A cluster that you start yourself
    has the settings that you give it.
    """
    if not isinstance(address, str):
        raise TypeError(f"{_ADDRESSES}, not {address!r:.60}.")
    if (address := address.strip()) not in ("local", "auto"):
        _check_answers(address)
    with ExitStack() as cleanup:
        with on_loopback() as ray:
            if not ray.is_initialized():
                cleanup.callback(ray.shutdown)
                ray.init(address, include_dashboard=False, logging_level=logging.WARNING)
        yield


def _check_answers(address: str) -> None:
    """Ray itself keeps trying a dead address for minutes."""
    try:
        parts = urlsplit(address if address.startswith("ray://") else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise ValueError(f"{_ADDRESSES}, not {address!r:.80}.")
    try:
        with socket.create_connection((host, port), SECONDS_TO_ANSWER) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                connection.sendall(_HTTP2_GREETING)
                if connection.recv(9)[3:4] != _HTTP2_SETTINGS:
                    raise ConnectionError("something else listens there")
    except OSError as error:
        raise ConnectionError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). Give the address"
            " that `ray start --head` printed, or 'local' to start a cluster on this machine."
        ) from None


def cluster_map(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    cpus: float = 1,
    folders: Iterable[Path] = (),
) -> Generator[Result, None, None]:
    """``map(function, jobs)`` on the `connected` cluster. What a job raises is raised here.

    The function travels once, with all that it holds. So does the code that it uses from the
    working folder, from the script's, and from `folders`: the workers need not share a disk.
    """
    import ray

    with _own_code_by_value({Path(), Path(sys.path[0]), *folders}):
        sent = ray.put(_pickled(function))
        task = ray.remote(_run).options(num_cpus=cpus)
        waiting = deque(task.remote(sent, _pickled(job)) for job in jobs)
    try:
        while waiting:
            yield ray.get(waiting[0])
            waiting.popleft()
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise ConnectionError(f"The Ray cluster could not finish a job: {error}") from error
    finally:
        for reference in waiting if ray.is_initialized() else ():
            ray.cancel(reference)


def _run(function: bytes, job: bytes) -> Any:
    return pickle.loads(function)(pickle.loads(job))


def _pickled(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"What goes to a Ray cluster, agents too, must pickle: {error}.") from None


@contextmanager
def _own_code_by_value(folders: set[Path]) -> Iterator[None]:
    """Pickle these folders' modules whole, where pickle would send only their names."""
    roots = {folder.resolve() for folder in folders}
    with ExitStack() as cleanup:
        for name, module in list(sys.modules.items()):
            if name not in ("__main__", "sevens_env") and folder_of(name, module) in roots:
                cloudpickle.register_pickle_by_value(module)
                cleanup.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
