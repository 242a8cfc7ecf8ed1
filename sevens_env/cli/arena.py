"""``sevens arena``."""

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
    " with one NAME, or the files of a quoted pattern, are the seeds of one candidate. But"
    " 'students/*.py:bot', or any pattern in a contest, names an agent for each file."
)
_CONTEST = (
    "Run each entrant in its own process, where a fault forfeits one game. This is no sandbox"
    " against hostile code."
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
    contest: Annotated[bool, typer.Option("--contest", help=_CONTEST)] = False,
    move_seconds: Annotated[
        float | None, typer.Option(metavar="S", help="A contest's limit on a move.  [default: 1]")
    ] = None,
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Store finished games, and play only the rest."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    csv: Annotated[Path | None, typer.Option(help="Write the figures to this .csv file.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write them as one .html page.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw them in a .png, .svg or .pdf.")] = None,
    record: Annotated[Path | None, typer.Option(help="Append every game to this file.")] = None,
    threads: Annotated[int | None, typer.Option(help="The most threads to use.")] = None,
    ray: Ray = None,
) -> None:
    """Compare agents on duplicate deals, with 95% intervals."""
    from sevens_env.tournament import api, files

    outputs = [user_path(path).resolve() for path in (csv, html, plot, record) if path]
    if len(set(outputs)) < len(outputs):
        raise ValueError("--csv, --html, --plot and --record each need a file of their own.")
    for path in outputs:
        files.check_writable(path)
    if plot:
        files.check_plot(plot)
    # With its file's name forgotten, the option would take an agent's file and replace it.
    if csv and csv.suffix.lower() != ".csv":
        raise ValueError(f"--csv takes a name that ends in .csv, not {csv}.")
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--html takes a name that ends in .html, not {html}.")
    if keep and user_path(keep).resolve() in outputs:
        raise ValueError("--keep needs a folder of its own.")
    # What an agent prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        results = api.arena(
            game.strip().lower(),
            _named(agents, contest),
            against=_named(against, contest) if against else None,
            table=table,
            deals=deals,
            seed=seed,
            contest=contest,
            move_seconds=move_seconds,
            keep=keep,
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
        if html:
            results.to_html(html)
        if plot:
            results.plot(plot)


def _named(words: list[str], contest: bool) -> dict[str, list[str]]:
    """``{name: seeds}``."""
    from sevens_env.tournament.entrants import unused_name
    from sevens_env.tournament.patterns import matching, names_a_file

    named: dict[str, list[str]] = {}
    for word in map(str.strip, words):
        if not names_a_file(word) and (parts := _NAMED.fullmatch(word)):
            named.setdefault(parts[1], []).extend(matching(parts[2]))
        elif contest or ".py:" in word.lower():
            for match in matching(word):
                named[unused_name(match, named)] = [match]
        else:
            named[unused_name(word, named)] = matching(word)
    return named
