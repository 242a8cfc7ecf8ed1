"""Training's steps a second with the networks on each device, in one run.

python benchmarks/devices.py cpu cuda --threads 2 --threads 16
"""

import itertools

import typer
from time_to_strength import trial

import sevens_env as se

RECIPES = {
    "default": {},
    "wide": {"arm_width": 256, "width": 1024, "games": 8192, "batch_size": 8192},
}


def main(
    devices: list[str], game: str = "sevens", seconds: float = 10, threads: list[int] | None = None
):
    """Print a line for each recipe, number of threads and device."""
    for name, settings in RECIPES.items():
        for device in devices:
            trial(game, se.Recipe(steps=1, checks=1, **settings), device=device)  # warms it up
        for count, device in itertools.product(threads or [None], devices):
            run = trial(game, se.Recipe(seconds=seconds, **settings), device=device, threads=count)
            result = f"{run.steps / run.seconds:,.0f} steps/s, {run.score:+.3f}"
            print(f"{name}, {device}, {count or 'all'} threads: {result}", flush=True)


if __name__ == "__main__":
    typer.run(main)
