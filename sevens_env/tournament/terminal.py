"""The figures as tables for a terminal."""

import io
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sevens_env.support import printable
from sevens_env.tournament import tables
from sevens_env.tournament.figures import Figures

WORST_SHOWN = 6
"""Shared among the agents, with at least one each."""
_WIDTH_OFF_A_TERMINAL = 200
_MOST_PAIRINGS = 400


def show(results: Figures) -> None:
    """Print the tables."""
    console = Console()
    if not console.is_terminal:
        console.width = _WIDTH_OFF_A_TERMINAL
    _print(results, console)


def as_text(results: Figures) -> str:
    """The tables without colour."""
    text = io.StringIO()
    plain = Console(file=text, width=_WIDTH_OFF_A_TERMINAL, force_jupyter=False, color_system=None)
    _print(results, plain)
    return text.getvalue().rstrip()


def _print(results: Figures, console: Console) -> None:
    console.print(_text(results.title))
    for sheet in _sheets(results):
        shown = sheet.columns
        columns = [
            Column(_text(key), overflow="fold")
            if key in sheet.texts
            else Column(_text(key), overflow="fold", justify="right", no_wrap=True)
            for key in shown
        ]
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
        table.pad_edge = False
        for row in sheet.rows:
            table.add_row(*(_text(row[key]) for key in shown))
        console.print(Text(f"\n{printable(sheet.heading)}", "bold"), table, sep="")
    if len(results.pairings) > _MOST_PAIRINGS:
        console.print(Text(f"\n--html and --csv have the {len(results.pairings):,} pairings."))
    for agent in results.agents:
        if agent.worst:
            console.print(Text(f"\nWorst mistakes of {printable(agent.name)}", "bold"))
        for blunder in agent.worst[: max(1, WORST_SHOWN // len(results.agents))]:
            console.print(_text(f"sevens solve {blunder.position}"), soft_wrap=True)
            console.print(_text(f"  {blunder.verdict}"))


def _text(words: str) -> Text:
    """Never markup, an emoji code or a control sequence."""
    return Text(printable(words))


def _sheets(results: Figures) -> Iterator[tables.Sheet]:
    yield tables.standings(results)
    if len(results.agents) < len(results.pairings) <= _MOST_PAIRINGS and not results.is_seeded:
        yield tables.by_opponent(results)
    yield from tables.comparisons(results)
    yield tables.first_places(results)
    yield tables.play(results)
    yield from tables.forfeits(results)
