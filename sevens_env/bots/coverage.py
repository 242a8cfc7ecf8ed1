"""The tables that one bot plays: its rules, with other values for some of their options."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from sevens_env.rules import Rules, as_rules, default_options, option_values

Tables: TypeAlias = Mapping[str, Sequence[Any]]
"""Values for some options, ``players`` among them. It stands for every combination."""

# These change the board, which a network's arms follow.
_BOARD_OPTIONS = "suits", "ranks", "wrap"


def all_tables(game: Rules | str) -> dict[str, tuple[Any, ...]]:
    """Every player count and option of a game, with the full deck and no ``wrap``."""
    rules = as_rules(game)
    names = (name for name in default_options(rules.game) if name not in _BOARD_OPTIONS)
    return {name: tuple(option_values(rules.game, name)) for name in names}


def checked_tables(rules: Rules, tables: Tables) -> dict[str, list[Any]]:
    """The values as `Rules` holds them, once each, if one bot can play them and `rules` too."""
    checked = {}
    for name in _BOARD_OPTIONS if tables else ():
        if name in tables or name in rules.changed_options:
            raise ValueError(
                f"A bot for several tables plays the standard board, so {name} cannot change."
                " Train a bot for that table alone."
            )
    for name, values in tables.items():
        held = (getattr(as_rules(rules, **{name: value}), name) for value in values)
        checked[name] = list(dict.fromkeys(held))
        if getattr(rules, name, None) not in checked[name]:
            raise ValueError(f"The values of {name}, {checked[name]}, leave out that of {rules}.")
    return checked


def every_table(rules: Rules, tables: Tables) -> list[Rules]:
    """These rules with every combination of these values."""
    return [
        as_rules(rules, **dict(zip(tables, values, strict=True)))
        for values in itertools.product(*tables.values())
    ]


def covers(rules: Rules, tables: Tables, other: Rules) -> bool:
    """Whether `other` is among ``every_table(rules, tables)``."""
    return other.game == rules.game and all(
        getattr(other, name) in tables.get(name, [getattr(rules, name)])
        for name in default_options(rules.game)
    )
