"""Marking functions as rules, and running a kernel over a batch in either way."""

import functools
import hashlib
import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.extending import lower_builtin, overload, register_jitable, type_callable

from sevens_env.backend.cache import keep_on_disk
from sevens_env.backend.threads import entry_point, workers

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules allocate nothing and never divide by zero, so they need neither of Numba's checks.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_NUMPY_BLOCK = 16_384
CAN_COMPILE = not numba.config.DISABLE_JIT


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

    def __init__(self, function: Callable[..., Any], compiled_in: Sequence[int] = ()) -> None:
        self.numpy, self._compiled_in = function, compiled_in
        self._entries: dict[bytes, Callable[..., int]] = {}

    @classmethod
    def tailored(cls, function: Callable[..., Any]) -> Self:
        """A kernel that large batches compile anew for each value of ``flags`` and ``offsets``.

        Its loops over seats then unroll and its branches on the rules vanish, in about 0.2 s.
        """
        names = list(inspect.signature(function).parameters)[2:]
        return cls(function, [at for at, name in enumerate(names) if name in ("flags", "offsets")])

    @classmethod
    def one_by_one(cls, function: Callable[..., Any]) -> Self:
        """A kernel that loops over ``range(start, stop)``, and so may branch on a game's data.

        Without Numba it is plain Python, and slow.
        """
        kernel = cls(function)
        kernel.numpy = np.errstate(over="ignore")(function)  # single integers warn as they wrap
        return kernel

    @functools.cached_property
    def fused(self) -> Callable[..., Any]:
        """The compiled function."""
        if not CAN_COMPILE:
            return self.numpy
        function: Callable[..., Any] = inspect.unwrap(self.numpy)
        # Numba's disk cache watches only the kernel's own file; the name covers the rest.
        function.__qualname__ = f"{function.__name__}_{_DIGEST}"
        return compiled(function, forceinline=bool(self._compiled_in))

    def run(self, games: int, *arrays: Any, jit: bool = True) -> int:
        """Run over this many games on the caller's thread, and return the count."""
        return (self.fused if jit else self.numpy)(0, games, *arrays) or 0

    def bound(self, games: int, *arrays: Any, jit: bool = True) -> Callable[[], Any]:
        """`run` on these very arrays, again and again. For one game it takes half the time."""
        given, loop = (0, games, *arrays), self.numpy
        if jit:
            loop = self.fused.compile(tuple(map(numba.typeof, given)))  # type: ignore[attr-defined]
        return functools.partial(loop, *given)

    def share(self, games: int, threads: int, *arrays: Any) -> int:
        """Run fused over a large batch, on this many threads, and return the count."""
        key = b""
        for at in self._compiled_in:
            key += arrays[at].tobytes()
        if (entry := self._entries.get(key)) is None:
            fused, constants = self.fused, {at: arrays[at] for at in self._compiled_in}
            name = f"{fused.__qualname__}_{hashlib.sha256(key).hexdigest()[:16]}"
            entry = self._entries[key] = compiled(entry_point(fused, name, constants))
        return workers(compiled).run(entry, threads, games, arrays)


def compiled(function: Function, forceinline: bool = False) -> Function:
    """A loop over arrays, compiled and cached. It frees the GIL, and must allocate nothing."""
    if not CAN_COMPILE:
        return function
    dispatcher = numba.njit(nogil=True, forceinline=forceinline, **_OPTIONS)(function)
    keep_on_disk(dispatcher)
    return cast(Function, dispatcher)


def source_digest(package: Path) -> str:
    """A hash of all the source that a kernel can reach."""
    digest = hashlib.sha256()
    for file in sorted(package.rglob("*.py")):
        source, top = file.read_bytes(), file.relative_to(package).parts[0]
        if top in ("backend", "engine", "cards.py", "presets.py") or re.search(
            rb"\n@(rule|Kernel)", source
        ):
            digest.update(source)
    return digest.hexdigest()[:12]


# Taken on import: a file that is edited later is not the one that this process runs.
_DIGEST = source_digest(Path(__file__).parents[1])
