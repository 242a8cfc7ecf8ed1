"""The figures as a CSV file and as a plot."""

import csv
import os
import tempfile
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sevens_env.support import atomic_path, check_replaceable, printable, require_extra, user_path
from sevens_env.tournament.figures import Comparison, Figures, Standing
from sevens_env.tournament.lettering import lettering

File = str | os.PathLike[str]

PLOT_FORMATS = ".png", ".svg", ".pdf"
_LONGEST_LABEL = 40


def check_writable(path: File) -> None:
    """Refuse now, and not after the games, a name under which no file can be made."""
    final = user_path(path).absolute()
    check_replaceable(final)
    try:
        tempfile.TemporaryFile(dir=next(filter(os.path.exists, final.parents))).close()
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror}.") from None


def check_plot(path: File) -> None:
    """Raise unless a plot can be drawn under this name."""
    require_extra("plot", "matplotlib")
    if Path(path).suffix.lower() not in PLOT_FORMATS:
        raise ValueError(
            f"A plot's name ends in one of {', '.join(PLOT_FORMATS)}: {path} does not."
        )


def write_csv(results: Figures, path: File) -> None:
    """One table, whose column ``kind`` says what each row is."""
    groups: dict[str, list[Any]] = {
        "agent": results.agents,
        "pairing": results.pairings,
        "candidate": results.candidates,
        "difference": results.differences,
    }
    rows = [{"kind": kind} | _cells(entry) for kind, group in groups.items() for entry in group]
    columns = dict.fromkeys(["kind", "name", "opponent", *(key for row in rows for key in row)])
    with (
        atomic_path(user_path(path)) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.DictWriter(file, list(columns))
        writer.writeheader()
        writer.writerows(rows)


def _cells(entry: Any) -> dict[str, Any]:
    cells = asdict(entry)
    cells.pop("worst", None)
    cells |= {f"place_{n}": share for n, share in enumerate(cells.pop("places", ()), 1)}
    return {key: _as_text(cell) if isinstance(cell, str) else cell for key, cell in cells.items()}


def _as_text(words: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    words = printable(words)
    return f"'{words}" if words.lstrip().startswith(("=", "+", "-", "@")) else words


def write_plot(results: Figures, path: File) -> None:
    """A row for each agent or, against baselines, for each candidate, with a panel a baseline."""
    check_plot(path)
    from matplotlib.figure import Figure

    panels: dict[str, list[Standing | Comparison]] = {}
    for candidate in results.candidates:
        if candidate.opponent is not None:
            panels.setdefault(candidate.opponent, []).append(candidate)
    panels = panels or {"": list(results.ranked)}
    names = [row.name for row in next(iter(panels.values()))]
    candidate_of = {agent.name: agent.candidate for agent in results.agents}

    with lettering([*names, *panels]) as legible:
        width = 4 + 3 * len(panels)
        figure = Figure((width, 1.9 + 0.4 * len(names)), dpi=150, layout="constrained")
        axes = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
        for axis, (opponent, rows) in zip(axes, panels.items(), strict=True):
            axis.axvline(0, color="0.75", linewidth=1)
            for height, row in enumerate(rows):
                seeds = [
                    pairing.mean
                    for pairing in results.pairings
                    if (candidate_of[pairing.name], pairing.opponent) == (row.name, opponent)
                ]
                _draw(axis, height, row, seeds)
            axis.set_title(opponent and f"against {legible(_label(opponent))}", fontsize="medium")
            axis.margins(x=0.1)
            axis.spines[["top", "right"]].set_visible(False)
        axes[0].set_yticks(range(len(names)), [legible(_label(name)) for name in names])
        axes[0].set_ylim(len(names) - 0.5, -0.7)
        key = "; grey: each seed, and the interval across seeds" if results.is_seeded else ""
        figure.supxlabel(f"Mean reward with its 95% interval{key}", fontsize="medium")
        figure.suptitle(textwrap.fill(results.title, 11 * width), fontsize="medium")
        with atomic_path(user_path(path)) as partial:
            figure.savefig(partial)


def _draw(axis: Any, height: int, row: Standing | Comparison, seeds: list[float]) -> None:
    if isinstance(row, Comparison) and row.seed_low is not None:
        axis.hlines(height + 0.2, row.seed_low, row.seed_high, color="0.6", linewidth=1)
        axis.plot(seeds, [height + 0.2] * len(seeds), "|", color="0.35")
    margins = [[row.mean - row.low], [row.high - row.mean]]
    axis.errorbar(row.mean, height, xerr=margins, fmt="o", color="C0", markersize=4, capsize=4)
    above = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center", "size": "small"}
    axis.annotate(f"{row.mean:+.3f}", (row.mean, height), **above)


def _label(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
