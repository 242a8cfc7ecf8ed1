"""The entry point: the list of commands, and how a user's mistake is shown."""

import importlib.util
import sys

import typer

from sevens_env import __version__
from sevens_env.support import printable

app = typer.Typer(
    help="Train, compare and play bots for Bieqi and the other Sevens games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for name in ("train", "arena", "play", "solve", "replay", "export", "exploit"):
    if importlib.util.find_spec(module := f"sevens_env.cli.{name}"):
        app.command(name)(getattr(importlib.import_module(module), name))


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
