"""The entry point: the list of commands."""

from typing import Annotated

import typer

from sevens_env import __version__
from sevens_env.cli import arena, dataset, exploit, export, play, replay, solve, train
from sevens_env.cli.running import run_command

app = typer.Typer(
    help="Train, compare and play bots for Bieqi and the other Sevens games.",
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(train.train)
app.command(cls=arena.Command)(arena.arena)
app.command()(play.play)
app.command()(solve.solve)
app.command()(dataset.dataset)
app.command()(replay.replay)
app.command()(export.export)
app.command()(exploit.exploit)


@app.command()
def version() -> None:
    """Print the version."""
    print(__version__)


def _version_and_exit(asked: bool) -> None:
    if asked:
        version()
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_version_and_exit, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """The ``sevens`` command."""
    run_command(app)
