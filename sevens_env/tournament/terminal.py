"""The figures as tables for a terminal."""

import io
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sevens_env.support import printable
from sevens_env.tournament.figures import Comparison, Figures, Pairing, Standing

WORST_SHOWN = 6
"""Shared among the agents, with at least one each."""
_WIDTH_OFF_A_TERMINAL = 200
_MEANINGS = {
    "pairs": "Mean reward, alone against copies of each other agent",
    "against": "Mean reward, alone against copies of {}",
    "table": "Mean reward at one table",
}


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
    for heading, names, rows in _tables(results):
        # A column in which no row has a figure does not apply.
        shown = [key for key in rows[0] if any(row[key] for row in rows)]
        columns = [
            Column(_text(key), overflow="fold", justify="left" if at < names else "right")
            for at, key in enumerate(shown)
        ]
        for column in columns[names:]:
            column.no_wrap = True
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
        table.pad_edge = False
        for row in rows:
            table.add_row(*(_text(row[key]) for key in shown))
        console.print(Text(f"\n{heading}", "bold"), table, sep="")
    for agent in results.agents:
        if agent.worst:
            console.print(Text(f"\nWorst mistakes of {printable(agent.name)}", "bold"))
        for blunder in agent.worst[: max(1, WORST_SHOWN // len(results.agents))]:
            console.print(_text(f"sevens solve {blunder.position}"), soft_wrap=True)
            console.print(_text(f"  {blunder.verdict}"))


def _text(words: str) -> Text:
    """Never markup, an emoji code or a control sequence."""
    return Text(printable(words))


def _tables(results: Figures) -> Iterator[tuple[str, int, list[dict[str, str]]]]:
    """Each table's heading, how many of its columns hold names, and its rows."""
    ranked = sorted(results.agents, key=lambda agent: -agent.mean)
    seeded = any(row.seed_sd is not None for row in results.candidates)
    baselines = ", of ".join(str(baseline["name"]) for baseline in results.baselines)
    heading = _MEANINGS[results.mode].format(printable(baselines))
    yield heading, 1, [{"agent": a.name} | _reward(a) | _rating(a) for a in ranked]
    if len(results.pairings) > len(ranked) and not seeded:
        rows = [{"agent": p.name, "against": p.opponent} | _reward(p) for p in results.pairings]
        yield "By opponent", 2, rows
    if seeded:
        yield "Candidates, averaged over their seeds", 2, _compared(results.candidates)
    if results.differences:
        yield "Paired differences", 2, _compared(results.differences)
    yield "Play", 1, [_play(agent) for agent in ranked]


def _interval(low: float | None, high: float | None, digits: int = 3) -> str:
    return "" if low is None else f"[{low:+.{digits}f}, {high:+.{digits}f}]"


def _reward(row: Standing | Pairing | Comparison) -> dict[str, str]:
    return {"mean": f"{row.mean:+.3f}", "95% interval": _interval(row.low, row.high)}


def _rating(agent: Standing) -> dict[str, str]:
    return {
        "rating": "" if agent.rating is None else f"{agent.rating:+.0f}",
        "its interval": _interval(agent.rating_low, agent.rating_high, 0),
    }


def _compared(rows: Sequence[Comparison]) -> list[dict[str, str]]:
    return [
        {
            "candidate": row.name if row.minus is None else f"{row.name} − {row.minus}",
            "against": "(all)" if row.opponent is None else row.opponent,
            **_reward(row),
            "seeds": str(row.seeds or ""),
            "sd": "" if row.seed_sd is None else f"{row.seed_sd:.3f}",
            "across seeds": _interval(row.seed_low, row.seed_high),
        }
        for row in rows
    ]


def _play(agent: Standing) -> dict[str, str]:
    return {
        "agent": agent.name,
        "places, %": " ".join(f"{100 * share:3.0f}" for share in agent.places),
        "vol. passes": _percent(agent.voluntary_passes),
        "eliminated": _percent(agent.eliminations),
        "mistakes": _percent(agent.mistakes),
        "per move": _duration(agent.seconds_per_move),
    }


def _percent(share: float | None) -> str:
    return "" if share is None else "<0.01%" if 0 < share < 1e-4 else f"{share:.2%}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    units = (1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")
    size, unit = next((pair for pair in units if seconds >= pair[0]), units[-1])
    return f"{seconds / size:.1f} {unit}"
