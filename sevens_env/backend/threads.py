"""Sharing one kernel call between threads.

A call on a few thousand games lasts about as long as waking a thread does, so the workers wait
for the next call in a compiled loop, and go to sleep only after a fraction of a millisecond
without one. The caller does any share that no worker has taken, so it never waits for a wake-up.
Numba's own ``parallel=True`` would kill any process that is forked after its first use.
"""

import functools
import os
import threading
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from sevens_env.backend.pool import MAX_THREADS, start_in_thread

_PATIENCE = 1000  # looks at an empty slot before a worker sleeps
# A waiting thread offers its core to any other that wants it, so a busy machine loses nothing.
_give_way = types.ExternalFunction(
    "SwitchToThread" if os.name == "nt" else "sched_yield", types.intc()
)

# A worker's slot has a pair of cache lines to itself.
_STATUS, _TASK, _ARGUMENTS, _START, _STOP, _COUNT = range(6)
_SLOT_WORDS = 16
_EMPTY, _POSTED, _TAKEN, _DONE = range(4)

_WORD = ir.IntType(64)
_TASK_TYPE = ir.FunctionType(_WORD, [_WORD] * 3)  # (arguments' address, start, stop) -> count


def _task_maker(kernel: Any, constants: Mapping[int, Any]) -> Any:
    """Make ``as_task(arrays)``, which gives two addresses.

    One is of a C function that calls the kernel, and the other of its arguments on the stack.
    """

    def as_task(typing: Any, arrays: Any) -> Any:
        argument_types = types.int64, types.int64, *arrays
        call = types.Dispatcher(kernel).get_call_type(typing, argument_types, {})
        compiled = kernel.overloads[call.args]

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            context.add_linking_libs([compiled.library])
            stored = cgutils.alloca_once_value(builder, arguments[0])
            task = ir.Function(builder.module, _TASK_TYPE, builder.module.get_unique_name("task"))
            task.linkage = "internal"
            body = ir.IRBuilder(task.append_basic_block())
            address, start, stop = task.args
            values = cgutils.unpack_tuple(body, body.load(body.inttoptr(address, stored.type)))
            for at, constant in constants.items():
                values[at] = context.make_constant_array(body, arrays[at], constant)
            _, count = context.call_internal_no_propagate(
                body, compiled.fndesc, call, [start, stop, *values]
            )
            body.ret(_WORD(0) if call.return_type == types.none else count)
            return cgutils.pack_array(builder, [builder.ptrtoint(p, _WORD) for p in (task, stored)])

        return types.UniTuple(types.int64, 2)(arrays), emit

    return intrinsic(as_task)


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing: Any, task: Any, address: Any, start: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.call(builder.inttoptr(arguments[0], _TASK_TYPE.as_pointer()), arguments[1:])

    return types.int64(*[types.int64] * 4), emit


@intrinsic  # type: ignore[untyped-decorator]
def _change_status(typing: Any, slot: Any, old: Any, new: Any) -> Any:
    """Atomically change a slot's status if it is `old`, and say whether it was."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        status = context.make_array(slot)(context, builder, arguments[0]).data
        changed = cgutils.alloca_once_value(builder, cgutils.false_bit)
        # Looking first leaves the cache line shared while a thread waits.
        seen = builder.load_atomic(status, "monotonic", 8)
        with builder.if_then(builder.icmp_signed("==", seen, arguments[1])):
            outcome = builder.cmpxchg(status, *arguments[1:], "seq_cst")
            builder.store(builder.extract_value(outcome, 1), changed)
        return builder.load(changed)

    return types.boolean(slot, types.int64, types.int64), emit


@register_jitable(_nrt=False)  # type: ignore[untyped-decorator]
def _take_if_posted(slot: Any) -> bool:
    if not _change_status(slot, _POSTED, _TAKEN):
        return False
    slot[_COUNT] = _call(slot[_TASK], slot[_ARGUMENTS], slot[_START], slot[_STOP])
    return bool(_change_status(slot, _TAKEN, _DONE))


@register_jitable(_nrt=False)  # type: ignore[untyped-decorator]
def _share(slots: Any, threads: int, games: int, task: int, arguments: int) -> int:
    for worker in range(1, threads):
        slot = slots[worker]
        slot[_TASK], slot[_ARGUMENTS] = task, arguments
        slot[_START], slot[_STOP] = games * worker // threads, games * (worker + 1) // threads
        _change_status(slot, _EMPTY, _POSTED)
    counted: int = _call(task, arguments, 0, games // threads)
    for worker in range(1, threads):
        _take_if_posted(slots[worker])
    for worker in range(1, threads):
        while not _change_status(slots[worker], _DONE, _EMPTY):
            _give_way()
        counted += slots[worker, _COUNT]
    return counted


def _serve(slot: Any) -> None:
    looks = 0
    while looks < _PATIENCE:
        looks = 0 if _take_if_posted(slot) else looks + 1
        _give_way()


_as_task: Any = None


def _entry(slots: Any, threads: int, games: int, *arrays: Any) -> Any:
    task, arguments = _as_task(arrays)
    return _share(slots, threads, games, task, arguments)


def entry_point(kernel: Any, name: str, constants: Mapping[int, Any]) -> Callable[..., Any]:
    """A function for Numba to compile, which `Workers.run` calls to share out this kernel.

    `constants` are arrays to compile in, by their place among the kernel's arrays.
    """
    # The kernel goes in as a global, because Numba cannot cache a closure over it.
    entry = FunctionType(_entry.__code__, globals() | {"_as_task": _task_maker(kernel, constants)})
    entry.__qualname__ = name
    return entry


class Workers:
    """A process's worker threads."""

    def __init__(self, compile_: Callable[..., Any]) -> None:
        self._serve = compile_(_serve)
        self._slots = np.zeros((MAX_THREADS, _SLOT_WORDS), np.int64)
        self._awake: set[int] = set()
        self._busy = threading.Lock()

    def run(self, entry: Callable[..., int], threads: int, games: int, arrays: Any) -> int:
        """Run a compiled `entry_point`. Calls that need workers take turns."""
        if threads == 1:
            return entry(self._slots, 1, games, *arrays)
        with self._busy:
            for worker in range(1, threads):
                if worker not in self._awake:
                    self._wake(worker)
            return entry(self._slots, threads, games, *arrays)

    def _wake(self, worker: int) -> None:
        # A worker that compiled would hold Numba's lock, perhaps across a fork.
        if not self._serve.signatures:
            self._serve.compile((numba.typeof(self._slots[0]),))
        self._awake.add(worker)
        start_in_thread(self._work, worker)

    def _work(self, worker: int) -> None:
        self._serve(self._slots[worker])
        self._awake.discard(worker)


workers = functools.cache(Workers)
if hasattr(os, "register_at_fork"):
    # Threads do not survive a fork.
    os.register_at_fork(after_in_child=workers.cache_clear)
