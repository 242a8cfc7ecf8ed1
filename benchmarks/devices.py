"""Training's steps a second with the networks on each device, in one run.

python benchmarks/devices.py cpu cuda --threads 2 --threads 16
"""

import itertools
import tempfile

import typer

import sevens_env as se
from sevens_env.tournament.duplicate import mean_reward

DEALS = 10_000
RECIPES = {
    "default": {},
    "wide": {"arm_width": 256, "width": 1024, "games": 8192, "batch_size": 8192},
}


def trial(game: str, recipe: se.Recipe, device: str, threads: int | None) -> str:
    """A run's speed, and its bot's score against `hard`."""
    with tempfile.TemporaryDirectory() as folder:
        run = se.train(game, recipe, folder, device=device, threads=threads, progress=False)
        score = mean_reward(run.bot, "hard", game, DEALS).mean
    return f"{run.steps / run.seconds:,.0f} steps/s, {score:+.3f}"


def main(
    devices: list[str], game: str = "sevens", seconds: float = 10, threads: list[int] | None = None
):
    """Print a line for each recipe, number of threads and device."""
    for name, settings in RECIPES.items():
        for device in devices:
            trial(game, se.Recipe(steps=1, checks=1, **settings), device, None)  # warms it up
        for count, device in itertools.product(threads or [None], devices):
            result = trial(game, se.Recipe(seconds=seconds, **settings), device, count)
            print(f"{name}, {device}, {count or 'all'} threads: {result}", flush=True)


if __name__ == "__main__":
    typer.run(main)
