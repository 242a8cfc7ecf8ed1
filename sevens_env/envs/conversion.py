"""Lets Gymnasium's `NumpyToTorch` and `ArrayConversion` carry the opponents' names in infos.

They raise on an array of objects, and turn a string into the ``repr`` of a generator. Gymnasium's
own vector environments build such arrays, so a type of ours would not do.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled

from sevens_env.backend import Array


def register_conversions() -> None:
    """Have strings stay as they are, and arrays of objects be converted an item at a time."""
    # Where this import fails, so does that of the wrappers.
    with suppress(ImportError, DependencyNotInstalled):
        from gymnasium.wrappers.array_conversion import array_conversion

        convert_numbers = array_conversion.dispatch(np.ndarray)

        def convert_array(value: Array, xp: Any, device: Any = None) -> Any:
            if value.dtype != object:
                return convert_numbers(value, xp, device)
            items = (array_conversion(item, xp, device) for item in value.flat)
            return np.fromiter(items, object, value.size).reshape(value.shape)

        array_conversion.register(np.ndarray, convert_array)
        array_conversion.register(str, lambda value, xp, device=None: value)
