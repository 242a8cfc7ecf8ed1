"""``sevens replay``."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sevens_env.actions import action_name
from sevens_env.support import printable

if TYPE_CHECKING:
    from sevens_env.analysis.records import GameRecord

_KEYS = "Enter: on, b: back, m: next mistake, n: next game, q: quit"
_MISTAKE = "Mistake: "


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of game records.")],
    game: Annotated[
        int | None, typer.Option(min=1, help="Only this game of the file, counted from 1.")
    ] = None,
) -> None:
    """Step through recorded games, with the mistakes marked in two-player bieqi.

    Enter goes on a move, b goes back, m to the next mistake and n to the next game, and q quits.
    When the output is not a terminal, every move is printed at once.
    """
    stepping = sys.stdin.isatty() and sys.stdout.isatty()
    for number, record in _chosen(file, game):
        pages = _pages(number, record)
        if not stepping:
            print(*pages, sep="\n\n", end="\n\n")
        elif not _step_through(pages):
            return


def _chosen(file: Path, game: int | None) -> Iterator[tuple[int, "GameRecord"]]:
    from sevens_env.analysis.records import stream_records

    number = 0
    for number, record in enumerate(chain.from_iterable(stream_records(file)), 1):
        if game in (None, number):
            yield number, record
        if game == number:
            return
    if not number:
        raise ValueError(f"{file} holds no games.")
    if game:
        raise ValueError(f"There is no game {game} in {file}: choose from 1 to {number:,}.")


def _pages(number: int, record: "GameRecord") -> list[str]:
    """A page for each move, with the table before it, and one for the end."""
    from sevens_env.analysis import records
    from sevens_env.analysis.mistakes import find_mistakes
    from sevens_env.analysis.solver import solvable
    from sevens_env.envs.rendering import render_text

    rules = record.rules
    seats = [f"seat {seat}" for seat in range(rules.players)]
    if record.agents:
        seats = [f"{s} ({printable(name)})" for s, name in zip(seats, record.agents, strict=True)]
    title = f"Game {number}"
    if record.match:
        title += f" (round {record.match.round} of {record.match.rounds})"
    mistakes = {mistake.move: mistake for mistake in find_mistakes(record)}

    *positions, end = records.replay(record)
    pages = []
    for move, (games, action) in enumerate(zip(positions, record.actions, strict=True)):
        lines = [f"{title}, move {move + 1} of {len(positions)}", render_text(games, 0, None)]
        lines.append(f"{seats[games.seat[0]]}: {action_name(action, rules)}")
        if move in mistakes:
            lines.append(_MISTAKE + mistakes[move].describe(rules))
        pages.append("\n".join(lines))

    lines = [f"{title}, the end", render_text(end, 0, None)]
    if record.forfeit:
        lines.append(f"{seats[end.seat[0]]} forfeited with an illegal move.")
    for seat, name in enumerate(seats):
        result = f"{name}: place {record.places[seat]}, reward {record.rewards[seat]:+.3g}"
        if record.match and record.match.points:
            result += f", {record.match.points[seat]} points"
        if solvable(rules) and not record.forfeit:
            moves = [str(m.move + 1) for m in mistakes.values() if m.seat == seat]
            result += f", went wrong at move {', '.join(moves)}" if moves else ", played perfectly"
        lines.append(result)
    return [*pages, "\n".join(lines)]


def _step_through(pages: list[str]) -> bool:
    """Show a page at a time. Return whether to go on to the next game."""
    at = 0
    while at < len(pages):
        print(pages[at])
        key = typer.prompt(_KEYS, default="", show_default=False, prompt_suffix=" > ")
        print()
        match key.strip().lower():
            case "q":
                return False
            case "n":
                return True
            case "b":
                at = max(at - 1, 0)
            case "m":
                later = (i for i in range(at + 1, len(pages)) if f"\n{_MISTAKE}" in pages[i])
                at = next(later, len(pages) - 1)
            case "":
                at += 1
    return True
