"""``sevens arena``."""

import glob
import os
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sevens_env.cli.options import GameOptions, Players, Seed, parsed_options
from sevens_env.rules import GAMES
from sevens_env.support import user_path

Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Ray cluster. 'local' starts one here."),
]
_AGENTS = (
    "A built-in bot, a .onnx file, file.py:name or sb3:model.zip. NAME=AGENT names it. Agents"
    " with one NAME, or the files of a quoted pattern, are the seeds of one candidate."
)
_NAMED = re.compile(r"([^=/\\:]+)=(.+)", re.DOTALL)


class Command(TyperCommand):
    """Lets ``--against`` take all the words up to the next option, which Typer cannot."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Repeat the option before each of its values."""
        repeated: list[str] = []
        listing = False
        for word in args:
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--against"
            elif listing and repeated[-1] != "--against":
                repeated.append("--against")
            repeated.append(word)
        return super().parse_args(ctx, repeated)


def arena(
    game: Annotated[str, typer.Argument(metavar="GAME", help=f"One of {', '.join(GAMES)}, match.")],
    agents: Annotated[list[str], typer.Argument(metavar="AGENT", help=_AGENTS)],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BASELINE...", help="Each agent meets these, instead of the others."),
    ] = None,
    table: Annotated[bool, typer.Option("--table", help="Seat the agents together.")] = False,
    deals: Annotated[int, typer.Option(help="Each is played from every seat.")] = 2000,
    seed: Seed = 0,
    players: Players = None,
    options: GameOptions = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    csv: Annotated[Path | None, typer.Option(help="Write the figures to this .csv file.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw them in a .png, .svg or .pdf.")] = None,
    record: Annotated[Path | None, typer.Option(help="Append every game to this file.")] = None,
    threads: Annotated[int | None, typer.Option(help="The most threads to use.")] = None,
    ray: Ray = None,
) -> None:
    """Compare agents on duplicate deals, with 95% intervals."""
    from sevens_env.tournament import api, files

    outputs = [user_path(path).resolve() for path in (csv, plot, record) if path]
    if len(set(outputs)) < len(outputs):
        raise ValueError("--csv, --plot and --record each need a file of their own.")
    for path in outputs:
        files.check_writable(path)
    if plot:
        files.check_plot(plot)
    # With its file's name forgotten, the option would take an agent's file and replace it.
    if csv and csv.suffix.lower() != ".csv":
        raise ValueError(f"--csv takes a name that ends in .csv, not {csv}.")
    # What an agent prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        results = api.arena(
            game.strip().lower(),
            _named(agents),
            against=_named(against) if against else None,
            table=table,
            deals=deals,
            seed=seed,
            record=record,
            threads=threads,
            ray=ray,
            progress=True,
            **parsed_options(options, players),
        )
    try:
        if json:
            print(results.to_json())
        else:
            results.show()
    finally:  # a closed pipe must not cost the files
        if csv:
            results.to_csv(csv)
        if plot:
            results.plot(plot)


def _named(words: list[str]) -> dict[str, list[str]]:
    """``{name: seeds}``. A file's own name may hold ``=`` or ``*``, and then means that file."""
    from sevens_env.tournament.entrants import unused_name

    named: dict[str, list[str]] = {}
    for word in map(str.strip, words):
        if not _is_file(word) and (parts := _NAMED.fullmatch(word)):
            named.setdefault(parts[1], []).extend(_matching(parts[2]))
        else:
            named[unused_name(word, named)] = _matching(word)
    return named


def _is_file(word: str) -> bool:
    names = word, word.rpartition(":")[0], word.removeprefix("sb3:")
    return any(os.path.isfile(os.path.expanduser(name)) for name in names)


def _matching(word: str) -> list[str]:
    if _is_file(word) or glob.escape(word) == word:
        return [word]
    pattern = word.removeprefix("sb3:")
    if not (found := sorted(glob.glob(os.path.expanduser(pattern)))):
        raise FileNotFoundError(f"No file matches {pattern!r:.200}.")
    return [word.removesuffix(pattern) + name for name in found]
