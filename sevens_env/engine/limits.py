"""Checking a count that the caller gives."""

from typing import Any

from sevens_env.cards import is_whole_number


def checked_count(name: str, value: Any, least: int, most: int) -> int:
    """The value as an int, if it is a whole number within these limits."""
    if not is_whole_number(value) or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
