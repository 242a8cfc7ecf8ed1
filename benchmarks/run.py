"""Time sevens-env and its peers in one run. It prints ratios, and writes JSON and a chart.

Run nothing else on the machine meanwhile.
"""

import importlib.metadata
import json
import os
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import breakdown
import features
import interfaces
import learning
import peers
import processes
import report
import sizes
import typer
from timing import alone, in_processes, medians

import sevens_env as se
from sevens_env.engine.description import describe
from sevens_env.support import atomic_path, require_extra

CORES = os.cpu_count() or 1
BATCHES = (1, 64, 4096, 262_144)


def peer_rates() -> dict[str, Any]:
    """Each peer at its best setting. Playouts use every core, as ours do."""
    require_extra("bench", "pgx", "pyspiel", "rlcard", "pygame")
    rates: dict[str, Any] = {"Pgx by setting": {}}
    for name, game in {"Pgx Kuhn poker": "kuhn_poker", "Pgx Leduc": "leduc_holdem"}.items():
        tried = alone(peers.pgx_rates, game, 1) | alone(peers.pgx_rates, game, CORES)
        rates[name], rates["Pgx by setting"][game] = max(tried.values()), tried
    return rates | {
        "OpenSpiel Crazy Eights": alone(peers.open_spiel_rate, "crazy_eights", True),
        "OpenSpiel Leduc": alone(peers.open_spiel_rate, "leduc_poker", True),
        "OpenSpiel playouts": sum(
            in_processes(CORES, peers.open_spiel_rate, "crazy_eights", False)
        ),
        "OpenSpiel playouts in C++": sum(in_processes(CORES, peers.open_spiel_native_rate)),
        "RLCard UNO": alone(peers.rlcard_rate, "uno"),
        "RLCard Leduc": alone(peers.rlcard_rate, "leduc-holdem"),
        "PettingZoo Leduc": alone(peers.pettingzoo_rate),
    }


def by_game() -> dict[str, Any]:
    """Every interface on every game, at its default table."""
    ways: dict[str, Callable[[str], float]] = {
        "Engine.advance": interfaces.advance,
        "Engine": interfaces.engine,
        "Engine, information states": interfaces.information_states,
        "Engine(jit=False)": lambda game: interfaces.engine(game, 16384, jit=False),
        "gym.make_vec": interfaces.vector,
        "SB3 VecEnv": interfaces.sb3,
        "SB3 VecEnv, int8": lambda game: interfaces.sb3(game, dtype="int8"),
        "gym.make": interfaces.single,
        "aec_env": interfaces.aec,
        "parallel_env": interfaces.parallel,
        "play_out": interfaces.playouts,
        "trained, one game": lambda game: interfaces.trained_bot(game, 1),
        "trained, batched": lambda game: interfaces.trained_bot(game, 4096),
        "gym.make against trained": lambda game: interfaces.single(game, opponent="trained"),
        "gym.make_vec against trained": lambda game: interfaces.vector(game, opponent="trained"),
    }
    rates = {name: {game: way(game) for game in se.GAMES} for name, way in ways.items()}
    return rates | {"aec_env, the match": {"match": interfaces.aec("match")}}


def by_setting() -> dict[str, Any]:
    """Sevens at 4,096 games, four players and every core, with one thing changed at a time."""
    changes: dict[str, dict[str, Any]] = {f"{games:,} games": {"games": games} for games in BATCHES}
    tables = {f"{players} players": {"players": players} for players in (2, 8)}
    changes |= tables | {"one thread": {"threads": 1}}
    batched = {
        "Engine.advance": interfaces.advance,
        "Engine": interfaces.engine,
        "gym.make_vec": interfaces.vector,
        "SB3 VecEnv": interfaces.sb3,
        "play_out": lambda game, games=4096, **change: interfaces.playouts(game, games, **change),
    }
    singles = {"gym.make": interfaces.single, "aec_env": interfaces.aec}
    rates: dict[str, Any] = {}
    for ways, tried in (batched, changes), (singles, tables):
        for name, way in ways.items():  # type: ignore[attr-defined]
            rates[name] = {label: way("sevens", **change) for label, change in tried.items()}
    return rates


def toolkit() -> dict[str, Any]:
    """Everything else that runs in this process, in things a second."""
    batches = {f"positions, batch of {games:,}": features.batched(games) for games in (1, 16384)}
    others = {"solver": features.solver(), "records": features.records()}
    return batches | others | {"calls": features.odds_and_ends()}


def costs() -> dict[str, Any]:
    """Seconds, bytes and megabytes."""
    processes.arena_seconds(20_000)  # compiles
    return {
        "start-up, s": processes.start_up(),
        "arena, s": {f"{n:,} deals": processes.arena_seconds(n) for n in (1000, 1_000_000)},
        "browser move, ms": processes.browser_milliseconds(),
        "state of a game, bytes": {
            f"{players} players": 8 * describe(se.Rules("sevens", players)).row_width
            for players in (2, 4, 8)
        },
        "peak memory, MB": {
            f"{games:,} games": alone(processes.peak_megabytes, games) for games in BATCHES[2:]
        },
    }


SECTIONS = {
    "peers": peer_rates,
    "games": by_game,
    "settings": by_setting,
    "breakdown": breakdown.measure,
    "toolkit": toolkit,
    "sizes": sizes.measure,
    "costs": costs,
    "learning": learning.measure,
}


def main(
    sections: Annotated[list[str] | None, typer.Argument(help=", ".join(SECTIONS))] = None,
    out: Annotated[Path, typer.Option(help="For results.json and speed.png.")] = Path("runs/bench"),
    rounds: Annotated[int, typer.Option(min=1, help="Give each figure's median of these.")] = 1,
) -> None:
    """Time every section, or those named."""
    if unknown := set(sections or []) - set(SECTIONS):
        raise typer.BadParameter(f"{', '.join(unknown)}: choose among {', '.join(SECTIONS)}.")
    installed = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    packages = "sevens-env", "numpy", "numba", "jax", "pgx", "open-spiel", "rlcard", "pettingzoo"
    results: dict[str, Any] = {
        "machine": {"cores": CORES, "platform": platform.machine()},
        "versions": {name: installed.get(name) for name in packages},
    }
    # The sections take turns, so that a slow minute falls on the peers as often as on us.
    taken: dict[str, list[Any]] = {name: [] for name in sections or SECTIONS}
    for name in [*taken] * rounds:
        taken[name].append(SECTIONS[name]())
        results[name] = medians(taken[name])
        if len(taken[name]) == rounds:
            report.show(name, results[name])
        with atomic_path(out / "results.json") as path:
            path.write_text(json.dumps(results, indent=1))
    if {"peers", "games"} <= set(results):
        report.show_ratios(results)
        report.chart(results, out / "speed.png")


if __name__ == "__main__":
    typer.run(main)
