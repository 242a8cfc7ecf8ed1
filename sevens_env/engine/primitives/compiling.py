"""Marking functions as rules, and running a kernel over a batch in either way."""

import functools
import hashlib
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.extending import lower_builtin, overload, register_jitable, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules allocate nothing and never divide by zero, so they need neither of Numba's checks.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_NUMPY_BLOCK = 16_384
_rule_modules: set[str] = set()


def rule(function: Function) -> Function:
    """Let kernels call this function. From Python it stays an ordinary function."""
    _rule_modules.add(function.__module__)
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def fused(primitive: Callable[..., Any], result: Any) -> Callable[[Function], Function]:
    """Register the decorated function as the emitter of a primitive's LLVM instructions.

    `result` is the Numba type returned, or a function from the arguments' types to it. An
    overload would be shorter, but each one costs a compilation of its own.
    """

    def result_type(*arguments: Any) -> Any:
        return result if isinstance(result, types.Type) else result(*arguments)

    result_type.__signature__ = inspect.signature(primitive)  # type: ignore[attr-defined]
    type_callable(primitive)(lambda context: result_type)

    def register(emit: Function) -> Function:
        lower_builtin(primitive, types.VarArg(types.Any))(emit)
        return emit

    return register


def each(start: int, stop: int) -> Iterable[int]:
    """A kernel's loop: one game at a time when fused, one block of games at a time in NumPy."""
    blocks = range(start, stop, _NUMPY_BLOCK)
    return cast(Iterable[int], (slice(at, min(at + _NUMPY_BLOCK, stop)) for at in blocks))


overload(each, strict=False)(lambda start, stop: lambda start, stop: range(start, stop))


class Kernel:
    """Decorates ``function(start, stop, *arrays)``, a loop over `each` game that calls rules.

    The function may return a count. ``numpy`` runs it as it is, and ``fused`` compiled.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.numpy = function

    @functools.cached_property
    def fused(self) -> Callable[..., Any]:
        # Numba's disk cache watches only the kernel's own file; the name covers the rest.
        self.numpy.__qualname__ = f"{self.numpy.__name__}_{_digest(self.numpy.__module__)}"
        return cast(Callable[..., Any], numba.njit(nogil=True, cache=True, **_OPTIONS)(self.numpy))

    def run(self, games: int, *arrays: Any, jit: bool = True, threads: int = 1) -> int:
        """Run over all the games, shared evenly between threads, and sum the counts returned."""
        function = self.fused if jit else self.numpy
        if threads == 1:
            return function(0, games, *arrays) or 0
        first, *rest = pairwise(games * part // threads for part in range(threads + 1))
        futures = [_pool(os.getpid()).submit(function, *span, *arrays) for span in rest]
        try:
            counted = function(*first, *arrays) or 0
        finally:
            wait(futures)
        return int(counted + sum(future.result() or 0 for future in futures))


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Worker threads. They do not survive a fork, so each process makes its own."""
    return ThreadPoolExecutor(thread_name_prefix="sevens")


@functools.cache
def _digest(module: str) -> str:
    """A hash of all the source that a module's kernels can reach."""
    reached, waiting = set(), {module}
    while waiting:
        reached.add(name := waiting.pop())
        homes = {getattr(value, "__module__", "") for value in vars(sys.modules[name]).values()}
        waiting |= (homes & _rule_modules) - reached
    primitives = Path(__file__).parent
    engine, package = primitives.parents[:2]
    files = {Path(inspect.getfile(sys.modules[name])) for name in reached}
    files |= {engine / "state.py", engine / "layout.py", *primitives.glob("*.py")}
    files |= {package / "cards.py", package / "presets.py"}
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]
