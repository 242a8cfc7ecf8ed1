"""How large a game's tree is, without walking it, and which smaller games there are."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from sevens_env.engine.batch import Engine
from sevens_env.play.all_deals import all_deals
from sevens_env.play.tree import Histories
from sevens_env.rules import Rules

MAX_HISTORIES = 50_000_000
_SAMPLE = 1000  # a larger engine would compile kernels of its own
_NEAR, _MORE_CARE = 2, 20
_RANKS = [(7 - size // 2, 7 + (size + 1) // 2) for size in range(1, 13)]


def estimated_histories(rules: Rules, limit: float = MAX_HISTORIES) -> float:
    """The tree's size, or any number past the limit. Near the limit it takes more care."""
    rough = _estimate(rules, 1, _NEAR * limit)
    return _estimate(rules, _MORE_CARE, limit) if limit / _NEAR < rough < _NEAR * limit else rough


def _estimate(rules: Rules, samples: int, enough: float) -> float:
    """The size, from a random sample of each level. It stops once it is past `enough`."""
    total: float = all_deals(rules).count
    if total > enough:
        return total
    size, rng = samples * _SAMPLE, np.random.default_rng(0)
    hands = [Engine(rules, _SAMPLE, seed).per_seat("dealt") for seed in range(samples)]
    batch, each = Histories.dealt(rules, np.concatenate(hands)), total / size
    while batch.size and total <= enough:
        level = batch.level()
        total += each * level.children
        batch = batch.grow(level, np.ones(len(level.actions)), np.zeros(rules.players))[0]
        if (stride := batch.size / size) > 1:
            picks = (np.arange(size) + rng.random(size)) * stride
            batch, each = batch.take(picks.astype(np.int64)), each * stride
    return total


def require_small(rules: Rules, limit: int) -> None:
    """Raise, with settings that would do, if the tree has more histories than this."""
    if estimated_histories(rules, limit) <= limit:
        return
    advice = "".join(
        f"\n  {_as_typed(small)}  (about {float(f'{size:.2g}'):,.0f})"
        for small, size in _smaller_games(rules, limit).items()
    )
    raise ValueError(
        f"{rules} is too large for exact exploitability: its tree has more than {limit:,}"
        f" histories.{' Try one of these:' if advice else ''}{advice}"
    )


def _smaller_games(rules: Rules, limit: int) -> dict[Rules, float]:
    """The largest that fit, at the most players at which any does."""
    found: dict[Rules, float] = {}
    for players in range(rules.players, rules.preset.player_counts[0] - 1, -1):
        for options in _cuts(rules):
            fitting = {}
            for small in _growing_decks(rules, options | {"players": players}):
                if (size := estimated_histories(small, limit)) > limit:
                    break
                fitting = {small: size}
            found |= fitting
        if found:
            break
    return found


def _cuts(rules: Rules) -> Iterator[dict[str, Any]]:
    """Ways to make a game smaller, besides its ranks."""
    shorter: list[dict[str, Any]] = [{}]
    if rules.hand_size:
        shorter = [{"hand_size": size} for size in (1, 2) if size <= rules.hand_size]
    elif rules.passes and rules.passes > 1:
        shorter.append({"passes": 1})
    for suits, options in itertools.product(range(1, min(rules.suits, 2) + 1), shorter):
        yield {"suits": suits, **options}


def _growing_decks(rules: Rules, options: dict[str, Any]) -> Iterator[Rules]:
    # These two need cards that a small deck may lack.
    kept = {n: v for n, v in rules.options.items() if n not in ("wrap", "lead", "ranks")}
    for ranks in _RANKS:
        with suppress(ValueError):  # too few cards for the table
            yield Rules(rules.game, ranks=ranks, **kept | options)


def _as_typed(rules: Rules) -> str:
    """The settings that differ from the game's own, as the command line takes them."""
    options = rules.changed_options
    if "ranks" in options:
        options["ranks"] = "{}-{}".format(*rules.ranks)
    return " ".join(
        f"--players {value}" if name == "players" else f"-o {name}={value}"
        for name, value in options.items()
    )
