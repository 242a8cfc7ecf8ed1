"""Memory for the large arrays that an engine returns.

The system takes a large array's memory back when it is dropped, and clears it again for the next.
That costs more than writing an observation does, so an engine keeps such memory for itself.
"""

import weakref
from collections import deque

import numpy as np

from sevens_env.backend import Array

# Below this the C library reuses memory by itself.
LEAST_BYTES_KEPT = 1 << 24


class _Loan:
    """The base of one array and of all its views, so it dies only when the last of them has."""

    def __init__(self, memory: Array) -> None:
        self._memory, self.__array_interface__ = memory, memory.__array_interface__


class Outputs:
    """Gives int8 matrices that nothing else refers to, reusing the last two of each large shape."""

    def __init__(self) -> None:
        # No code may run when a loan dies, for Python drops a Ctrl-C that lands in a finaliser.
        self._lent: dict[tuple[int, int], deque[tuple[weakref.ref[_Loan], Array]]] = {}

    def empty(self, rows: int, cells: int) -> Array:
        """A matrix whose every cell is still to be written."""
        shape = rows, cells
        if rows * cells < LEAST_BYTES_KEPT:
            return np.empty(shape, np.int8)
        lent = self._lent.setdefault(shape, deque(maxlen=2))
        if lent and lent[-1][0]() is None:
            _, memory = lent.pop()
        elif lent and lent[0][0]() is None:
            _, memory = lent.popleft()
        else:
            memory = np.empty(shape, np.int8)
        loan = _Loan(memory)
        lent.append((weakref.ref(loan), memory))
        return np.asarray(loan)

    def __reduce__(self) -> tuple[type["Outputs"], tuple[()]]:
        return Outputs, ()
