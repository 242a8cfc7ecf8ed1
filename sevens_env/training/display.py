"""What a run shows: its progress bar, its learning curve and its closing table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from sevens_env.bots.loading import load_agent
from sevens_env.bots.rule_bots import RULE_BOTS
from sevens_env.rules import Rules
from sevens_env.support import atomic_path, printable
from sevens_env.tournament.duplicate import mean_reward
from sevens_env.tournament.lettering import lettering
from sevens_env.training.trainer import Check, Trainer


@contextmanager
def progress_bar(trainer: Trainer, visible: bool) -> Iterator[Callable[[], None]]:
    """A bar on stderr. Call what it yields after each update."""
    columns = BarColumn(16), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(
        *columns,
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        refresh_per_second=4,
        disable=not visible,
    ) as bar:
        task = bar.add_task("", total=1, completed=trainer.progress)  # type: ignore[arg-type]

        def show() -> None:
            scores = trainer.checks[-1].scores if trainer.checks else {}
            parts = [f"{name} {score.mean:+.2f}" for name, score in scores.items()]
            text = printable(", ".join([f"{trainer.steps:,} steps", *parts]))
            bar.update(task, completed=trainer.progress, description=text)

        yield show


def draw_curve(checks: list[Check], kept: Check, rules: Rules, path: Path) -> None:
    """Draw the score against each yardstick, with its interval, over the steps of the run."""
    from matplotlib.figure import Figure

    with lettering(kept.scores) as legible:
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        steps = [check.steps for check in checks]
        for name in kept.scores:
            means, lows, highs = np.array([check.scores[name] for check in checks]).T
            axes.plot(steps, means, marker=".", label=f"against {legible(name)}")
            axes.fill_between(steps, lows, highs, alpha=0.2)
        axes.axvline(kept.steps, color="grey", linestyle=":", label="the snapshot kept")
        axes.set(xscale="log", xlabel="steps", ylabel="mean reward, with its 95% interval")
        axes.set_title(f"{rules.preset.title}, {rules.players} players")
        axes.grid(alpha=0.3)
        axes.legend()
        with atomic_path(path) as partial:
            figure.savefig(partial, dpi=120)


def show_results(bot: Path, rules: Rules, deals: int, seed: int) -> None:
    """Print how a bot does against the rule bots, and the line that loads it."""
    agent = load_agent(bot, rules)
    table = Table("against", "mean reward", "95% interval")
    for name in RULE_BOTS:
        mean, low, high = mean_reward(agent, name, rules, deals, seed)
        table.add_row(name, f"{mean:+.3f}", f"{low:+.3f} to {high:+.3f}")
    print(f"On {deals:,} new deals, each played from every seat:")
    Console().print(table)
    show_loading_line(bot, rules)


def show_loading_line(bot: Path, rules: Rules) -> None:
    """Print the call of ``gym.make`` that seats this bot."""
    options = "".join(f", {name}={value!r}" for name, value in rules.changed_options.items())
    print("Load it as an opponent:")
    print(f'  gym.make("sevens_env:{rules.preset.env_id}"{options}, opponent={str(bot)!r})')
