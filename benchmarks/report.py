"""The benchmark's tables and its chart."""

from pathlib import Path
from typing import Any

from rich import print as show_rich
from rich.table import Table

from sevens_env.support import atomic_path

# Each of our interfaces, and the peer that is used in the same way.
RIVALS = [
    ("Engine.advance", "Pgx Kuhn poker"),
    ("gym.make_vec", "Pgx Kuhn poker"),
    ("Engine(jit=False)", "Pgx Leduc"),
    ("SB3 VecEnv", "Pgx Leduc"),
    ("gym.make", "OpenSpiel Leduc"),
    ("aec_env", "RLCard Leduc"),
    ("parallel_env", "RLCard UNO"),
    ("aec_env, the match", "RLCard UNO"),
    ("play_out", "OpenSpiel playouts"),
    ("play_out", "OpenSpiel playouts in C++"),
]


def short(number: float | None) -> str:
    """Three digits, with k or M."""
    if number is None:
        return "never"
    scale, suffix = (
        (1e6, " M") if number >= 999_500 else (1e3, " k") if number >= 999.5 else (1, "")
    )
    return f"{number / scale:.3g}{suffix}"


def show(title: str, section: dict[str, Any]) -> None:
    """Print one section's figures."""
    table = Table(title=title, show_header=False, show_lines=True)
    for name, figures in section.items():
        table.add_row(name, _text(figures))
    show_rich(table)


def _text(figures: Any) -> str:
    if isinstance(figures, dict):
        return "\n".join(f"{name}: {_text(value)}" for name, value in figures.items())
    return short(figures)


def show_ratios(results: dict[str, Any]) -> None:
    """Print each interface's slowest and fastest game against its peer."""
    table = Table("interface", "moves/s", "peer", "moves/s", "ratio")
    for ours, peer in RIVALS:
        rates, theirs = sorted(results["games"][ours].values()), results["peers"][peer]
        table.add_row(
            ours,
            f"{short(rates[0])} to {short(rates[-1])}",
            peer,
            short(theirs),
            f"{rates[0] / theirs:.1f} to {rates[-1] / theirs:.1f}",
        )
    show_rich(table)
    print("No peer has Sevens: each plays a card game of its own.")


def chart(results: dict[str, Any], path: Path) -> None:
    """Draw each interface's games beside its peer, on a logarithmic scale."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for row, (ours, peer) in enumerate(RIVALS):
        rates, theirs = list(results["games"][ours].values()), results["peers"][peer]
        axes.plot([theirs, max(rates)], [row, row], color="0.85", zorder=0)
        us = axes.scatter(rates, [row] * len(rates), color="tab:green", alpha=0.6)
        them = axes.scatter([theirs], [row], color="0.3", marker="s")
        axes.annotate(peer, (theirs, row), (0, 7), textcoords="offset points", ha="center", size=8)
    axes.set_yticks(range(len(RIVALS)), [ours for ours, _ in RIVALS])
    axes.set(xscale="log", xlabel="moves a second", ylim=(len(RIVALS) - 0.5, -0.8))
    axes.margins(x=0.08)
    axes.legend([us, them], ["sevens-env, each of six games", "the peer"], loc="upper left")
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=100)
