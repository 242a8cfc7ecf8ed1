"""Information states, decks, tables, data sets, contests and exploitability, small and large."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import contest
import interfaces

import sevens_env as se

SMALL_DECK: dict[str, Any] = {"suits": 2, "ranks": (4, 10)}
ODD_TABLES: dict[str, dict[str, Any]] = {
    "joker": {"players": 8, "passes": 1, "joker": "anytime"},
    "paiqi": {"players": 2, "reward": "win"},
    "bieqi": {"players": 5},
}


def seconds(call: Callable[[], object]) -> float:
    """The shorter of two calls. The first may compile."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return min(times)


def environments() -> dict[str, dict[str, float]]:
    """Moves a second, in `gym.make` and in `gym.make_vec`."""
    tables = {
        "sevens": ("sevens", {}),
        "sevens, information states": ("sevens", {"observation": "information_state"}),
        "sevens, 14 cards": ("sevens", SMALL_DECK),
    }
    for game, options in ODD_TABLES.items():
        tables[f"{game} for {options['players']}, against trained"] = (
            game,
            options | {"opponent": "trained"},
        )
    return {
        label: {"one game": interfaces.single(game, **given)}
        | {f"{n:,} games": interfaces.vector(game, n, **given) for n in (64, 32_768)}
        for label, (game, given) in tables.items()
    }


def data_sets(folder: Path) -> dict[str, dict[str, float]]:
    """Moves a second, written and then read as arrays."""
    path, rates = folder / "games.jsonl", dict[str, dict[str, float]]()

    def write(game: str, agent: str, moves: int) -> None:
        path.unlink(missing_ok=True)
        se.write_dataset(game, agent, path, moves)

    for game, agent in ("sevens", "hard"), ("sevens", "trained"), ("bieqi-draw", "trained"):
        found = rates[f"a data set of {agent} in {game}"] = {}
        for moves in 1000, 1_000_000:
            found[f"{moves:,} moves written"] = moves / seconds(partial(write, game, agent, moves))
            found[f"{moves:,} read"] = moves / seconds(lambda: se.read_records(path).arrays())
    return rates


def contests(folder: Path) -> dict[str, dict[str, float]]:
    """Games a second in `sevens`, with the entrants' start-up."""
    rates: dict[str, dict[str, float]] = {}
    for style in contest.STYLES:
        found = rates[f"a contest of {style} entrants"] = {}
        for entrants, deals in (2, 10), (4, 500):
            agents = contest.written(folder, contest.good(entrants, [style]))
            games = entrants * (entrants - 1) * deals * 4
            played = partial(se.arena, "sevens", agents, deals=deals, contest=True)
            found[f"{games:,} games"] = games / seconds(played)
    return rates


def exploitability() -> dict[str, dict[str, float]]:
    """Histories a second."""
    small = se.Rules("bieqi-draw", suits=1, ranks=(5, 9), hand_size=1)
    large = se.Rules("fantan", 3, suits=2, ranks=(5, 9))
    lowest = se.bot(lambda view, rng: view.legal[0])
    agents = {
        "hard": "hard",
        "a function": lambda seen, mask: int(mask.argmax()),
        "@se.bot": lowest,
    }
    rates: dict[str, dict[str, float]] = {}
    for name, agent in agents.items():
        found = rates[f"exploitability of {name}"] = {}
        for rules in small, large:
            size = se.exploitability(agent, rules).histories
            found[f"{size:,} histories"] = size / seconds(partial(se.exploitability, agent, rules))
    return rates


def measure() -> dict[str, dict[str, float]]:
    """All of them."""
    with tempfile.TemporaryDirectory() as name:
        return environments() | data_sets(Path(name)) | contests(Path(name)) | exploitability()
