"""``sevens dataset``."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from sevens_env.cli.options import GameOptions, Players, Seed, parsed_options
from sevens_env.rules import GAMES
from sevens_env.support import printable


def dataset(
    game: Annotated[str, typer.Argument(metavar="GAME", help=f"One of {', '.join(GAMES)}, match.")],
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT", help="The players. Each deal draws their seats.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file of records to add to.")],
    moves: Annotated[int, typer.Option(help="The moves to write, in whole games.")] = 1_000_000,
    seed: Seed = 0,
    players: Players = None,
    options: GameOptions = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Networks draw their moves from their policies.")
    ] = False,
    threads: Annotated[int | None, typer.Option(help="The most threads to use.")] = None,
) -> None:
    """Write games of any agents as records, with no game twice."""
    from sevens_env.play.datasets import write_dataset

    with warnings.catch_warnings(record=True) as notes:
        written = write_dataset(
            game.strip().lower(),
            agents,
            out,
            moves,
            seed=seed,
            sample=sample,
            threads=threads,
            progress=sys.stderr.isatty(),
            **parsed_options(options, players),
        )
    print(printable(str(written)))
    for note in notes:
        print(printable(f"Warning: {note.message}"), file=sys.stderr)
