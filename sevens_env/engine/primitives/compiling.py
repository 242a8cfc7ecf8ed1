"""Marking functions as rules, and running a kernel over a batch in either way."""

import contextlib
import functools
import hashlib
import inspect
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.extending import lower_builtin, overload, register_jitable, type_callable

from sevens_env.engine.primitives.threads import MAX_THREADS, crew, entry_point

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules allocate nothing and never divide by zero, so they need neither of Numba's checks.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_NUMPY_BLOCK = 16_384


def rule(function: Function) -> Function:
    """Let kernels call this function. From Python it stays an ordinary function."""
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
        """The compiled function."""
        # Numba's disk cache watches only the kernel's own file; the name covers the rest.
        self.numpy.__qualname__ = f"{self.numpy.__name__}_{_DIGEST}"
        return _compile(self.numpy)

    @functools.cached_property
    def _shared(self) -> Callable[..., int]:
        return _compile(entry_point(self.fused, f"shared_{self.numpy.__qualname__}"))

    def run(self, games: int, *arrays: Any, jit: bool = True, threads: int = 1) -> int:
        """Run over all the games and return the count. Only fused kernels use threads."""
        if jit and threads > 1:
            return crew(_compile).run(self._shared, min(threads, MAX_THREADS), games, *arrays)
        return (self.fused if jit else self.numpy)(0, games, *arrays) or 0


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # Numba refuses to cache where it can write neither beside the package nor under the home.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Callable[..., Any], compiled)


def source_digest(package: Path) -> str:
    """A hash of all the source that a kernel can reach."""
    digest = hashlib.sha256()
    for file in sorted(package.rglob("*.py")):
        source, top = file.read_bytes(), file.relative_to(package).parts[0]
        if top in ("engine", "cards.py", "presets.py") or re.search(rb"\n@(rule|Kernel)", source):
            digest.update(source)
    return digest.hexdigest()[:12]


# Taken on import: a file that is edited later is not the one that this process runs.
_DIGEST = source_digest(Path(__file__).parents[2])
