"""The benchmark's tables and its chart."""

from pathlib import Path
from typing import Any

from rich import print as show_rich
from rich.table import Table

from sevens_env.support import atomic_path

# Our interface, the peer, and how many times the peer's rate we aim for.
GOALS = [
    ("Engine", "Pgx Kuhn poker", 2),
    ("Engine(jit=False)", "Pgx Leduc", 2),
    ("gym.make_vec", "Pgx Leduc", 8),
    ("SB3 VecEnv", "Pgx Leduc", 8 * 2 / 3),
    ("gym.make", "OpenSpiel Crazy Eights", 2),
    ("aec_env", "RLCard UNO", 2),
    ("play_out", "OpenSpiel playouts", 100),
    ("play_out", "OpenSpiel playouts in C++", 100),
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
    table = Table("interface", "moves/s", "peer", "moves/s", "ratio", "goal", "games at goal")
    for ours, peer, goal in GOALS:
        rates, theirs = sorted(results["games"][ours].values()), results["peers"][peer]
        table.add_row(
            ours,
            f"{short(rates[0])} to {short(rates[-1])}",
            peer,
            short(theirs),
            f"{rates[0] / theirs:.1f} to {rates[-1] / theirs:.1f}",
            f"{goal:.3g}",
            f"{sum(rate >= goal * theirs for rate in rates)} of {len(rates)}",
        )
    show_rich(table)
    print("No peer has Sevens: each plays a card game of its own.")


def chart(results: dict[str, Any], path: Path) -> None:
    """Draw each interface's games beside its peer, on a logarithmic scale."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for row, (ours, peer, _) in enumerate(GOALS):
        rates, theirs = list(results["games"][ours].values()), results["peers"][peer]
        axes.plot([theirs, max(rates)], [row, row], color="0.85", zorder=0)
        us = axes.scatter(rates, [row] * len(rates), color="tab:green", alpha=0.6)
        them = axes.scatter([theirs], [row], color="0.3", marker="s")
        axes.annotate(peer, (theirs, row), (0, 7), textcoords="offset points", ha="center", size=8)
    axes.set_yticks(range(len(GOALS)), [ours for ours, _, _ in GOALS])
    axes.set(xscale="log", xlabel="moves a second", ylim=(len(GOALS) - 0.5, -0.8))
    axes.margins(x=0.08)
    axes.legend([us, them], ["sevens-env, each of six games", "the peer"], loc="upper left")
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=100)
