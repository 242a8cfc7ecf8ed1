"""A class's contest with its faulty entrants, the cost of isolation, and the speed of ratings.

Run it on idle cores:  python benchmarks/contest.py
"""

import argparse
import os
import tempfile
import time
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

import sevens_env as se
from sevens_env.tournament.ratings import fit_ratings

STYLES = {
    "function": """def bot(observation, mask):
    legal = mask.nonzero()[0]
    return int(legal[min({number} % 3, max(len(legal) - 2, 0))])
""",
    "view": """import sevens_env as se
@se.bot
def bot(view, rng):
    return max(view.plays, key=lambda card: card * {number} % 53) if view.plays else "pass"
""",
    "batch": """import numpy as np
class bot:
    def __init__(self, rules):
        self.liking = np.r_[1 + np.random.default_rng({number}).random(52), 0.5]
    def act(self, observations, masks, rng):
        return (masks * self.liking).argmax(axis=1)
""",
}
_MOVE = "import os, sys\ndef bot(observation, mask):\n    {}\n    return int(mask.argmax())\n"
FAULTY = {
    "syntax": "def bot(observation, mask)\n",
    "raises": _MOVE.format("assert not mask[0]"),
    "exits": _MOVE.format("sys.exit()"),
    "crashes": _MOVE.format("os._exit(1)"),
    "illegal": _MOVE.format("if mask[12]: return 6"),
    "loops": _MOVE.format("while True: pass"),
}


def written(folder: Path, sources: dict[str, str]) -> dict[str, str]:
    """``{name: agent}`` for these sources, each in a file of its own."""
    for name, code in sources.items():
        (folder / f"{name}.py").write_text(code)
    return {name: f"{folder / name}.py:bot" for name in sources}


def good(count: int, styles: list[str]) -> dict[str, str]:
    """The sources of entrants that all play differently, in these styles by turns."""
    cycle = [styles[number % len(styles)] for number in range(count)]
    return {f"{style}_{n}": STYLES[style].format(number=n + 1) for n, style in enumerate(cycle)}


def timed(agents: dict[str, str], **arguments: Any) -> tuple[Any, float, float]:
    """The results of `sevens`, and the seconds on the clock and of CPU in all its processes."""
    before, start = sum(os.times()[:4]), time.perf_counter()
    results = se.arena("sevens", agents, **arguments)
    return results, time.perf_counter() - start, sum(os.times()[:4]) - before


def isolation(folder: Path, entrants: int, deals: int) -> None:
    """The same bots in one process and in their own, from loading to the figures."""
    for style in STYLES:
        agents = written(folder, good(entrants, [style]))
        timed(agents, deals=1)
        together, clock, cpu = timed(agents, deals=deals)
        apart, clock_apart, cpu_apart = timed(agents, deals=deals, contest=True)
        assert [agent.mean for agent in together.agents] == [agent.mean for agent in apart.agents]
        print(
            f"{style}: one process {clock:.1f} s ({cpu:.1f} of CPU), isolated {clock_apart:.1f} s"
            f" ({cpu_apart:.1f} of CPU): {clock / clock_apart:.2f} of the speed"
            f" ({cpu / cpu_apart:.2f} by CPU)"
        )


def whole_class(folder: Path, entrants: int, deals: int) -> None:
    """Every pair meets, the faulty entrants among them."""
    agents = written(folder, good(entrants, list(STYLES)) | FAULTY)
    results, clock, cpu = timed(agents, deals=deals, contest=True, keep=folder / "kept")
    games = sum(agent.games for agent in results.agents)
    print(f"{len(agents)} entrants, {games:,} games: {clock:.0f} s ({cpu:.0f} of CPU)")
    for agent in results.agents:
        if agent.forfeits:
            print(f"  {agent.name}: {agent.forfeits:,} forfeits. {agent.forfeit_cause}")
    again, clock, cpu = timed(agents, deals=deals, contest=True, keep=folder / "kept")
    assert again == results
    print(f"again, from the kept games: {clock:.1f} s ({cpu:.1f} of CPU)")


def ratings(agents: int = 256, deals: int = 2000) -> None:
    """The fit with its intervals, for every pair of the most agents that an arena takes."""
    rng = np.random.default_rng(0)
    strength, luck = rng.normal(0, 0.5, agents), rng.logistic(size=(64, deals))
    samples = {
        (a, b): np.sign(strength[a] - strength[b] + luck[(a + b) % 64])
        for a, b in permutations(range(agents), 2)
    }
    start = time.process_time()
    fit_ratings(samples, agents, se.Rules("sevens"))
    print(
        f"ratings for {agents} agents, {deals:,} deals: {time.process_time() - start:.2f} s of CPU"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["ratings", "isolation", "class"])
    parser.add_argument("--deals", type=int, default=200)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if asked.only in (None, "ratings"):
            ratings()
        if asked.only in (None, "isolation"):
            isolation(Path(name), 8, asked.deals)
        if asked.only in (None, "class"):
            whole_class(Path(name), 30, asked.deals)
