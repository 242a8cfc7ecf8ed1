"""The entry point: the list of commands, and how a user's mistake is shown."""

import sys

import typer

from sevens_env import __version__
from sevens_env.cli import arena, exploit, export, play, replay, solve, train
from sevens_env.support import printable

app = typer.Typer(
    help="Train, compare and play bots for Bieqi and the other Sevens games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(train.train)
app.command(cls=arena.Command)(arena.arena)
app.command()(play.play)
app.command()(solve.solve)
app.command()(replay.replay)
app.command()(export.export)
app.command()(exploit.exploit)


@app.command()
def version() -> None:
    """Print the version."""
    print(__version__)


def main() -> None:
    """Run a command. A mistake gives one message and status 1, without a traceback."""
    try:
        app()
    except (ValueError, TypeError, OSError, ModuleNotFoundError) as error:
        sys.exit(f"Error: {printable(str(error), keep_lines=True)}")
