"""The least `--seconds` with which `sevens train` reaches a score against `hard`.

python benchmarks/time_to_strength.py sevens 0.19

It tries ever longer budgets, until the median of three seeds is there. Run it on idle cores.
"""

import statistics
import tempfile
from typing import Any, NamedTuple

import typer

import sevens_env as se
from sevens_env.tournament.duplicate import mean_reward

SEEDS, DEALS = 3, 10_000


class Trial(NamedTuple):
    """A score against `hard`. The seconds are the run's own, which end with a whole update."""

    score: float
    seconds: float
    steps: int


def trial(game: str, recipe: se.Recipe, **how: Any) -> Trial:
    """Train a bot, score it and throw it away."""
    with tempfile.TemporaryDirectory() as folder:
        run = se.train(game, recipe, folder, progress=False, **how)
        return Trial(mean_reward(run.bot, "hard", game, DEALS).mean, run.seconds, run.steps)


def main(game: str, score: float, first: float = 2, last: float = 600, growth: float = 1.15):
    """Print each budget's scores."""
    trial(game, se.Recipe(seconds=0.1), seed=0)  # compiles
    budget = first
    while budget <= last:
        trials = [trial(game, se.Recipe(seconds=budget), seed=seed) for seed in range(SEEDS)]
        scores, seconds, _ = zip(*trials, strict=True)
        print(f"{statistics.mean(seconds):.1f} s:", *(f"{s:+.3f}" for s in scores), flush=True)
        if statistics.median(scores) >= score:
            return
        budget *= growth
    raise SystemExit(f"It did not reach {score:+} in {last:g} s.")


if __name__ == "__main__":
    typer.run(main)
