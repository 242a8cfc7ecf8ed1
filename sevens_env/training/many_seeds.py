"""Training several seeds, here or on a Ray cluster, and comparing them."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path

from sevens_env.bots.loading import load_agent
from sevens_env.rules import Rules
from sevens_env.support import printable
from sevens_env.tournament.api import arena
from sevens_env.tournament.cluster import cluster_map, connected
from sevens_env.training import run
from sevens_env.training.display import show_loading_line
from sevens_env.training.folder import (
    BOT,
    CHECKPOINT,
    check_unused,
    claimed,
    clear,
    packed,
    unpack,
)
from sevens_env.training.recipe import Recipe
from sevens_env.training.trainer import checked_device


def first_run(out: Path) -> Path:
    """The folder of the lowest seed that has a checkpoint."""
    found = [path.parent for path in out.glob(f"seed-*/{CHECKPOINT}")]
    if not found:
        raise FileNotFoundError(f"There is no run of several seeds to resume in {out}.")
    return min(found, key=lambda folder: (len(folder.name), folder.name))


def train_seeds(
    rules: Rules,
    recipe: Recipe,
    out: Path,
    seeds: range,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    ray: str | None = None,
) -> list[Path]:
    """Train each seed into ``out/seed-K``, and return their bot files."""
    opponents = [load_agent(opponent, rules) for opponent in recipe.opponents]
    folders = {seed: out / f"seed-{seed}" for seed in seeds}
    if not (resume or overwrite):
        for folder in folders.values():
            check_unused(folder)
    train = functools.partial(run.train, rules, recipe, device=device, opponents=opponents)

    def clear_earlier_runs() -> None:
        # All at once, so that an interrupt leaves no old run to be resumed among the new.
        for folder in folders.values():
            if overwrite and folder.exists():
                with claimed(folder):
                    clear(folder)

    if ray is None:
        checked_device(device)
        clear_earlier_runs()
        for seed, folder in folders.items():
            _report(seed, train(folder, seed=seed, resume=(folder / CHECKPOINT).exists()))
    else:
        with connected(ray):
            jobs = [(seed, packed(folder) if resume else {}) for seed, folder in folders.items()]
            results = cluster_map(functools.partial(_train_elsewhere, train), jobs)
            for (seed, folder), (made, files) in zip(folders.items(), results, strict=True):
                if seed == seeds[0]:
                    clear_earlier_runs()
                with claimed(folder):
                    unpack(files, folder)
                _report(seed, made._replace(bot=folder / BOT))
    return [folder / BOT for folder in folders.values()]


def _train_elsewhere(
    train: Callable[..., run.Run], job: tuple[int, dict[str, bytes]]
) -> tuple[run.Run, dict[str, bytes]]:
    """Train on a worker, which shares no disk with us, from any earlier files of this seed."""
    seed, earlier = job
    with tempfile.TemporaryDirectory() as name:
        unpack(earlier, folder := Path(name))
        return train(folder, seed=seed, resume=bool(earlier), progress=False), packed(folder)


def _report(seed: int, made: run.Run) -> None:
    print(printable(f"Seed {seed}: {made}"), flush=True)


def show_results(bots: list[Path], rules: Rules, deals: int, seed: int, ray: str | None) -> None:
    """Print the seeds' arena table against the rule bots, and the line that loads the first."""
    # As one candidate's seeds, they also get their spread and the recipe's own interval.
    seeds = {"run": [str(bot) for bot in bots]}
    arena(rules, seeds, against=["easy", "medium", "hard"], deals=deals, seed=seed, ray=ray).show()
    print(*(printable(f"run[{at}] is {bot}") for at, bot in enumerate(bots)), sep="\n")
    show_loading_line(bots[0], rules)
