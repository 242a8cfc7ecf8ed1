"""The figures as tables of plain text, which the terminal and the web page both show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sevens_env.tournament.figures import Comparison, Figures, Pairing, Standing

_MEANINGS = {
    "pairs": "Mean reward, alone against copies of each other agent",
    "against": "Mean reward, alone against copies of {}",
    "table": "Mean reward at one table",
}


class Sheet(NamedTuple):
    """One table."""

    heading: str
    texts: tuple[str, ...]
    """The columns that hold words, and not figures."""
    rows: list[dict[str, str]]

    @property
    def columns(self) -> list[str]:
        """A column in which no row has a figure does not apply."""
        return [key for key in self.rows[0] if any(row[key] for row in self.rows)]


def standings(results: Figures, with_firsts: bool = False) -> Sheet:
    """The agents from best to worst."""
    baselines = ", of ".join(baseline["name"] for baseline in results.baselines)
    rows = [
        {"agent": agent.name}
        | _reward(agent)
        | _rating(agent)
        | (_firsts(agent) if with_firsts else {})
        | {"forfeits": f"{agent.forfeits:,}" if results.move_seconds else ""}
        for agent in results.ranked
    ]
    return Sheet(_MEANINGS[results.mode].format(baselines), ("agent",), rows)


def first_places(results: Figures) -> Sheet:
    """How often each agent came first."""
    rows = [{"agent": agent.name} | _firsts(agent) for agent in results.ranked]
    return Sheet("First places, shared ones included", ("agent",), rows)


def by_opponent(results: Figures) -> Sheet:
    """A row for each pairing."""
    rows = [{"agent": p.name, "against": p.opponent} | _reward(p) for p in results.pairings]
    return Sheet("By opponent", ("agent", "against"), rows)


def comparisons(results: Figures) -> list[Sheet]:
    """The candidates if any has several seeds, and their differences if there are any."""
    found = {
        "Candidates, averaged over their seeds": results.candidates if results.is_seeded else [],
        "Paired differences": results.differences,
    }
    names = "candidate", "against"
    return [Sheet(heading, names, _compared(rows)) for heading, rows in found.items() if rows]


def play(results: Figures) -> Sheet:
    """How each agent played."""
    return Sheet("Play", ("agent",), list(map(_play, results.ranked)))


def forfeits(results: Figures) -> list[Sheet]:
    """The agents and baselines that forfeited, if any did."""
    everyone: list[dict[str, Any]] = [*map(vars, results.agents), *results.baselines]
    rows = [
        {
            "agent": agent["name"],
            "games": f"{agent['forfeits']:,}",
            "dismissals": str(agent["dismissals"] or ""),
            "first cause": agent["forfeit_cause"],
        }
        for agent in everyone
        if agent.get("forfeits")
    ]
    return [Sheet("Forfeits", ("agent", "first cause"), rows)] if rows else []


def _firsts(agent: Standing) -> dict[str, str]:
    return {
        "first": f"{agent.first:.1%}",
        "from, to": f"[{agent.first_low:.1%}, {agent.first_high:.1%}]",
    }


def interval(low: float | None, high: float | None, digits: int = 3) -> str:
    """As in ``[-0.120, +0.030]``, or nothing."""
    return "" if low is None else f"[{low:+.{digits}f}, {high:+.{digits}f}]"


def _reward(row: Standing | Pairing | Comparison) -> dict[str, str]:
    return {"mean": f"{row.mean:+z.3f}", "95% interval": interval(row.low, row.high)}


def _rating(agent: Standing) -> dict[str, str]:
    return {
        "rating": "" if agent.rating is None else f"{agent.rating:+.0f}",
        "its interval": interval(agent.rating_low, agent.rating_high, 0),
    }


def _compared(rows: Sequence[Comparison]) -> list[dict[str, str]]:
    return [
        {
            "candidate": row.name if row.minus is None else f"{row.name} − {row.minus}",
            "against": "(all)" if row.opponent is None else row.opponent,
            **_reward(row),
            "seeds": str(row.seeds or ""),
            "sd": "" if row.seed_sd is None else f"{row.seed_sd:.3f}",
            "across seeds": interval(row.seed_low, row.seed_high),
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
