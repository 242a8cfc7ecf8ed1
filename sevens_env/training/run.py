"""`train`: one run, from a recipe to a folder with a bot file."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from numba.core import event

from sevens_env.backend import MAX_THREADS
from sevens_env.bots.agent import Agent
from sevens_env.bots.coverage import checked_tables
from sevens_env.bots.files import KEPT_AT, FileAgent
from sevens_env.bots.loading import load_agent
from sevens_env.engine.limits import checked_count, checked_threads, thread_limit
from sevens_env.rules import Rules, as_rules
from sevens_env.support import require_extra, unused_folder, user_path
from sevens_env.tournament.duplicate import MAX_SEED
from sevens_env.training.recipe import Recipe

require_extra("train", "torch", "sb3_contrib", "tensorboard", "matplotlib", "onnx")

import torch  # noqa: E402
from stable_baselines3.common.logger import configure  # noqa: E402

from sevens_env.training import folder as files  # noqa: E402
from sevens_env.training.actor_files import write_actor  # noqa: E402
from sevens_env.training.display import draw_curve, progress_bar  # noqa: E402
from sevens_env.training.networks import Weights  # noqa: E402
from sevens_env.training.trainer import Check, Trainer, checked_device  # noqa: E402

_LOG_SECONDS = 1.0
# What a run that was begun with release 0.1.0 has, where its recipe said nothing.
_FIRST_DEFAULTS: dict[str, Any] = {"learning_rate": (3e-3, 0.0), "momentum": 0.9}


class Run(NamedTuple):
    """What a run made."""

    bot: Path
    steps: int
    seconds: float
    checks: list[Check]

    def __str__(self) -> str:
        return f"Trained {self.steps:,} steps in {self.seconds:.0f} s, and wrote {self.bot}"


def train(
    game: Rules | str,
    recipe: Recipe,
    out: str | os.PathLike[str] | None = None,
    *,
    seed: int = 0,
    device: str = "cpu",
    threads: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = True,
    opponents: list[Agent] | None = None,
    start: Weights | None = None,
    callback: Callable[[Check], object] | None = None,
) -> Run:
    """Train a bot, and write ``bot.onnx``, ``curve.png``, TensorBoard logs and a checkpoint.

    Args:
        game: `Rules`, or a game's name for its defaults.
        recipe: The budget, the league and the other settings.
        out: The run's folder. ``None`` makes a new one under ``runs/``.
        seed: With a budget in steps, a seed and `threads` give the same bot on one machine.
        device: Where torch runs the networks.
        threads: The most threads to use. ``None`` is one for each core.
        resume: Carry on from the folder's checkpoint. Only the budget may differ from that run's,
            and it includes what was spent before.
        overwrite: Replace an earlier run in the folder, once this one has finished.
        progress: Show a progress bar.
        opponents: The recipe's opponents, if they are loaded already.
        start: The weights of its `init`, likewise.
        callback: Called with each `Check`. If it raises, the run is saved and can be resumed.
            Its time does not count against the budget.
    """
    rules, seed = as_rules(game), checked_count("seed", seed, 0, MAX_SEED)
    threads = checked_threads(threads)
    recipe = dataclasses.replace(recipe, tables=checked_tables(rules, recipe.tables))
    out = run_folder(out, rules.game, resume, overwrite)
    checked_device(device)
    if resume:  # before the claim, which would make a mistyped folder
        recipe = _as_begun(recipe, saved_run(files.latest(out))[1])
        resumed_state(files.latest(out), rules, recipe, seed)
    opponents = opponents or load_opponents(rules, recipe, files.latest(out) if resume else None)
    settings = {"rules": {"game": rules.game, **rules.options}, "seed": seed, **recipe.to_dict()}
    named = zip(recipe.opponent_names, opponents, strict=True)
    bot_files = {name: agent.data for name, agent in named if isinstance(agent, FileAgent)}

    with files.workplace(out, resume, overwrite) as folder, _using(threads):
        state = resumed_state(folder, rules, recipe, seed) if resume else None
        trainer = Trainer(rules, recipe, opponents, seed, device, state, start)

        def save() -> None:
            _check_finite(learned := trainer.state())
            files.write_checkpoint(
                folder, {"settings": settings, "bot_files": bot_files, **learned}
            )

        def checked(check: Check) -> None:
            if callback:
                save()
                callback(check)

        save()
        try:
            _learn(trainer, folder, save, checked, progress)
        except KeyboardInterrupt:
            save()
            raise
        save()
        snapshot, kept = trainer.best()
        spent = {"trained_steps": trainer.steps, KEPT_AT: kept.steps}
        made_by = recipe.to_dict() | spent
        write_actor(snapshot, recipe.tables, folder / files.BOT, made_by, seed)
        draw_curve(trainer.checks, kept, rules, folder / files.CURVE)
    return Run(out / files.BOT, trainer.steps, trainer.seconds, trainer.checks)


def run_folder(
    out: str | os.PathLike[str] | None, name: str, resume: bool, overwrite: bool
) -> Path:
    """The folder that these arguments mean: `out`, or else a new one called after `name`."""
    if resume and overwrite:
        raise ValueError("Choose one of --resume and --overwrite.")
    if out is None:
        if resume:
            raise ValueError("--resume needs --out, the folder of the run to carry on.")
        return unused_folder(name)
    if (folder := user_path(out)).exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, and --out must be a folder.")
    return folder


def load_opponents(rules: Rules, recipe: Recipe, resumed: Path | None = None) -> list[Agent]:
    """The recipe's opponents. A resumed run meets its bot files as they were when it began."""
    kept = files.read_checkpoint(resumed).get("bot_files", {}) if resumed else {}
    return [
        FileAgent(kept[name], rules, name)
        if name in kept and isinstance(opponent, str | os.PathLike)
        else load_agent(opponent, rules)
        for name, opponent in zip(recipe.opponent_names, recipe.opponents, strict=True)
    ]


def saved_run(folder: Path) -> tuple[Rules, Recipe, int]:
    """The rules, the recipe and the seed of the run in a folder."""
    return _settings(files.read_checkpoint(folder), folder)


def _settings(state: dict[str, Any], folder: Path) -> tuple[Rules, Recipe, int]:
    # An option or a setting that is newer than the checkpoint takes its first default.
    settings = _FIRST_DEFAULTS | state["settings"]
    try:
        rules, seed = Rules(**settings.pop("rules")), settings.pop("seed")
        return rules, Recipe(**settings), seed
    except (TypeError, ValueError) as error:
        raise ValueError(f"This release cannot resume the run in {folder}: {error}") from None


def _as_begun(recipe: Recipe, saved: Recipe) -> Recipe:
    """The recipe, with any default as it was when the saved run began."""
    defaults = Recipe(steps=1)
    earlier = {
        name: first
        for name, first in _FIRST_DEFAULTS.items()
        if (getattr(saved, name), getattr(recipe, name)) == (first, getattr(defaults, name))
    }
    return dataclasses.replace(recipe, **earlier)


def resumed_state(folder: Path, rules: Rules, recipe: Recipe, seed: int) -> dict[str, Any]:
    """The folder's checkpoint, if it is of this very run but for the budget."""
    state = files.read_checkpoint(folder)
    saved = _identity(*_settings(state, folder))
    for name, value in _identity(rules, Recipe(**recipe.to_dict()), seed).items():
        if saved[name] != value:
            raise ValueError(
                f"The run in {folder} has {name} {saved[name]}, not {value}. A resumed run may"
                " change only its budget."
            )
    return state


def _identity(rules: Rules, recipe: Recipe, seed: int) -> dict[str, Any]:
    settings = vars(dataclasses.replace(recipe, steps=1, seconds=None))
    # The critic knows an opponent by its place, so their order counts.
    return {"rules": rules, "seed": seed, **settings, "opponents": [*recipe.opponents.items()]}


def _check_finite(state: dict[str, Any]) -> None:
    moments = [t for each in state["optimizer"]["state"].values() for t in each.values()]
    tensors = [tensor.flatten().cpu() for tensor in (*state["policy"].values(), *moments)]
    if not torch.cat(tensors).isfinite().all():
        raise ValueError(
            f"Training stopped at step {state['steps']:,}, because its numbers are no longer"
            " finite. The last good checkpoint is kept. A new run with a lower learning_rate or"
            " entropy, or a larger batch_size, may stay finite."
        )


def _learn(
    trainer: Trainer,
    folder: Path,
    save: Callable[[], None],
    checked: Callable[[Check], None],
    progress: bool,
) -> None:
    with (
        closing(configure(str(folder / files.LOGS), ["tensorboard"])) as logger,
        progress_bar(trainer, progress) as show,
        _clock_without_compiling() as clock,
    ):
        trainer.ppo.set_logger(logger)
        started = clock() - trainer.seconds
        logged = saved = trainer.seconds
        while trainer.progress < 1 or trainer.check_is_due:
            if trainer.check_is_due:
                check = trainer.check()
                for name, score in check.scores.items():
                    logger.record(f"score/{name}", score.mean)
                logger.dump(trainer.steps)
                paused = clock()
                checked(check)
                started += clock() - paused  # the callback's time is not the run's
            else:
                trainer.update()
                _check_finite(trainer.state())
                trainer.seconds = clock() - started
            if trainer.seconds - logged >= _LOG_SECONDS:
                logged = trainer.seconds
                logger.record("time/steps_per_second", trainer.steps / trainer.seconds)
                logger.dump(trainer.steps)
            if trainer.seconds - saved >= trainer.recipe.checkpoint_seconds:
                saved = trainer.seconds
                save()
            show()


@contextmanager
def _clock_without_compiling() -> Iterator[Callable[[], float]]:
    """It stops while Numba compiles, which would use up much of a first run's budget."""
    with event.install_listener("numba:compiler_lock", event.TimingListener()) as compiling:
        yield lambda: time.monotonic() - (compiling.duration if compiling.done else 0)


@contextmanager
def _using(threads: int) -> Iterator[None]:
    """The run shares out its threads itself, and leaves torch's own number as it found it."""
    before, limit = torch.get_num_threads(), thread_limit.set(min(threads, MAX_THREADS))
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
        thread_limit.reset(limit)
