"""Memory for the large arrays that an engine returns.

The system takes a large array's memory back when it is dropped, and clears it again for the next.
That costs more than writing an observation does, so an engine keeps such memory for itself.
"""

from collections import deque

import numpy as np

from sevens_env.backend import Array

# Below this the C library reuses memory by itself.
LEAST_BYTES_KEPT = 1 << 24


class _Loan:
    """The base of one array and of all its views, so it dies only when the last of them has."""

    def __init__(self, memory: Array, spares: deque[Array]) -> None:
        self._memory, self._spares = memory, spares
        self.__array_interface__ = memory.__array_interface__

    def __del__(self) -> None:
        self._spares.append(self._memory)


class Outputs:
    """Gives int8 matrices that nothing else refers to, and keeps one spare of each large shape."""

    def __init__(self) -> None:
        self._spares: dict[tuple[int, int], deque[Array]] = {}

    def empty(self, rows: int, cells: int) -> Array:
        """A matrix whose every cell is still to be written."""
        shape = rows, cells
        if rows * cells < LEAST_BYTES_KEPT:
            return np.empty(shape, np.int8)
        spares = self._spares.setdefault(shape, deque(maxlen=1))
        try:
            memory = spares.pop()
        except IndexError:
            memory = np.empty(shape, np.int8)
        return np.asarray(_Loan(memory, spares))

    def __reduce__(self) -> tuple[type["Outputs"], tuple[()]]:
        return Outputs, ()
