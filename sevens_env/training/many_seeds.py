"""Training several seeds, here or on a Ray cluster, and comparing them."""

import functools
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from sevens_env.engine.limits import checked_count, checked_threads
from sevens_env.rules import Rules
from sevens_env.support import printable
from sevens_env.tournament.api import arena
from sevens_env.tournament.cluster import cluster_map, connected
from sevens_env.tournament.duplicate import MAX_SEED
from sevens_env.training import run
from sevens_env.training.display import show_loading_line
from sevens_env.training.folder import (
    BOT,
    CHECKPOINT,
    claimed,
    latest,
    packed,
    seed_folders,
    unpack,
    workplace,
)
from sevens_env.training.recipe import Recipe
from sevens_env.training.trainer import checked_device, first_weights


def first_run(out: Path, seed: int | None = None) -> Path:
    """The folder of this seed if it has a checkpoint, or else of the lowest seed that has."""
    found = {at: f for at, f in seed_folders(latest(out)).items() if (f / CHECKPOINT).exists()}
    if not found:
        raise FileNotFoundError(f"There is no run of several seeds to resume in {out}.")
    return found[seed if seed in found else min(found)]


def train_seeds(
    rules: Rules,
    recipe: Recipe,
    out: Path,
    seeds: range,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    ray: str | None = None,
    threads: int | None = None,
) -> list[Path]:
    """Train each seed into ``out/seed-K``, and return their bot files.

    On a cluster each seed is given one core, so there `threads` is 1 unless it is named.
    """
    checked_count("the last seed", seeds[-1], 0, MAX_SEED)
    threads = checked_threads(1 if ray is not None and threads is None else threads)
    if ray is None:
        checked_device(device)
    first = first_run(out, seeds[0]) if resume else None
    if first:
        # Seeds that have not begun must join the same experiment.
        run.resumed_state(first, rules, recipe, run.saved_run(first)[2])
    opponents = run.load_opponents(rules, recipe, first)
    # A worker of a cluster cannot read this machine's files.
    begun = resume and all((latest(out) / f"seed-{seed}" / CHECKPOINT).exists() for seed in seeds)
    start = None if begun else first_weights(rules, recipe)
    train = functools.partial(
        run.train, rules, recipe, device=device, threads=threads, opponents=opponents, start=start
    )

    with nullcontext() if ray is None else connected(ray), workplace(out, resume, overwrite) as top:
        folders = {seed: top / f"seed-{seed}" for seed in seeds}
        if ray is None:
            for seed, folder in folders.items():
                _report(seed, train(folder, seed=seed, resume=(folder / CHECKPOINT).exists()))
        else:
            jobs = [(seed, packed(folder)) for seed, folder in folders.items()]
            results = cluster_map(functools.partial(_train_elsewhere, train), jobs)
            for (seed, folder), (made, files) in zip(folders.items(), results, strict=True):
                with claimed(folder):
                    unpack(files, folder)
                _report(seed, made._replace(bot=folder / BOT))
    return [out / folder.name / BOT for folder in folders.values()]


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
