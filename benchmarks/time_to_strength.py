"""The least `--seconds` with which `sevens train` reaches a score against `hard`.

python benchmarks/time_to_strength.py sevens 0.19

It tries ever longer budgets, until the median of three seeds is there. Run it on idle cores.
"""

import statistics
import tempfile

import typer

import sevens_env as se
from sevens_env.tournament.duplicate import mean_reward

SEEDS, DEALS = 3, 10_000


def trial(game: str, seconds: float, seed: int) -> tuple[float, float]:
    """The score, and the seconds on the run's own clock, which ends with a whole update."""
    with tempfile.TemporaryDirectory() as folder:
        run = se.train(game, se.Recipe(seconds=seconds), folder, seed=seed, progress=False)
        return mean_reward(run.bot, "hard", game, DEALS).mean, run.seconds


def main(game: str, score: float, first: float = 2, last: float = 600, growth: float = 1.15):
    """Print each budget's scores."""
    trial(game, 0.1, 0)  # compiles
    budget = first
    while budget <= last:
        scores, seconds = zip(*(trial(game, budget, seed) for seed in range(SEEDS)), strict=True)
        print(f"{statistics.mean(seconds):.1f} s:", *(f"{s:+.3f}" for s in scores), flush=True)
        if statistics.median(scores) >= score:
            return
        budget *= growth
    raise SystemExit(f"It did not reach {score:+} in {last:g} s.")


if __name__ == "__main__":
    typer.run(main)
