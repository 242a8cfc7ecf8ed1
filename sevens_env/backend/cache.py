"""Numba's disk cache, made so that a full, damaged or unwritable one costs only time."""

import hashlib
import pickle
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Machine code with a checksum, since running it damaged could do anything."""

    def save(self, key: Any, data: Any) -> None:
        code = self._dump(data)
        super().save(key, (code, self._checksum(key, code)))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling can raise anything
            code, checksum = super().load(key)
            return pickle.loads(code) if checksum == self._checksum(key, code) else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}

    def _checksum(self, key: Any, code: bytes) -> bytes:
        # An index that was saved without its data points at code that was made for something else.
        return hashlib.sha256(repr((key, self._source_stamp)).encode() + code).digest()


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def keep_on_disk(dispatcher: Any) -> None:
    """Cache what this Numba function compiles, as far as the disk allows."""
    # Numba refuses to cache where it can write neither beside the package nor under the home.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func)
