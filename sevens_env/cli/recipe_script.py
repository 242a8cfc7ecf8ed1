"""The command line of a script that holds one recipe, as those in ``train/`` do."""

import dataclasses
import shlex
import sys

import typer

from sevens_env.cli.options import Seed
from sevens_env.cli.running import run_command
from sevens_env.cli.train import Deals, Device, Out, Overwrite, Resume, Steps, Threads, resumable
from sevens_env.rules import Rules
from sevens_env.support import printable
from sevens_env.training import run  # first, since it names a missing extra
from sevens_env.training.recipe import Recipe

# isort: split
from sevens_env.training import display


def run_script(rules: Rules, recipe: Recipe) -> None:
    """Train by this recipe, with the folder, the seed and so on read from the command line."""

    def script(
        context: typer.Context,
        out: Out = None,
        steps: Steps = recipe.steps,
        seed: Seed = 0,
        device: Device = "cpu",
        threads: Threads = None,
        resume: Resume = False,
        overwrite: Overwrite = False,
        deals: Deals = 20_000,
    ) -> None:
        """Train this script's bot, and write DIR/bot.onnx."""
        out = run.run_folder(out, rules.game, resume, overwrite)
        budgeted = dataclasses.replace(recipe, steps=steps, seconds=None) if steps else recipe
        with resumable(shlex.join(["python", sys.argv[0]]), context, out):
            made = run.train(
                rules,
                budgeted,
                out,
                seed=seed,
                device=device,
                threads=threads,
                resume=resume,
                overwrite=overwrite,
            )
        print(printable(str(made)))
        display.show_results(made.bot, rules, deals, seed)

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(script)
    run_command(app)
