"""The arguments that several commands share."""

from typing import Annotated

import typer

from sevens_env.rules import GAMES, Rules

Game = Annotated[str, typer.Argument(metavar="GAME", help=f"One of {', '.join(GAMES)}.")]
Players = Annotated[int | None, typer.Option(help="The number of players, if not the game's own.")]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", "-o", metavar="NAME=VALUE", help="A game option, such as passes=2."),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same games.")]

_WORDS = {"true": True, "false": False}


def parsed_options(options: list[str] | None) -> dict[str, object]:
    """``NAME=VALUE`` pairs as keyword arguments."""
    parsed: dict[str, object] = {}
    for option in options or []:
        name, equals, value = (part.strip().lower() for part in option.partition("="))
        if not equals:
            raise ValueError(f"An option is NAME=VALUE, as in passes=2, not {option!r}.")
        if (name, value) == ("lead", "none"):
            parsed[name] = None
        else:
            number = value.isdecimal()
            parsed[name.replace("-", "_")] = int(value) if number else _WORDS.get(value, value)
    return parsed


def rules_from(game: str, players: int | None, options: list[str] | None) -> Rules:
    """The rules that the shared arguments describe."""
    chosen = {"players": players} | parsed_options(options)
    return Rules(game.strip().lower(), **chosen)  # type: ignore[arg-type]
