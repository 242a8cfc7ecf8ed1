"""The arguments that several commands share."""

from typing import Annotated, Any

import typer

from sevens_env.rules import GAMES, Rules, default_options

Game = Annotated[str, typer.Argument(metavar="GAME", help=f"One of {', '.join(GAMES)}.")]
Players = Annotated[int | None, typer.Option(help="The number of players, if not the game's own.")]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", "-o", metavar="NAME=VALUE", help="A game option, such as passes=2."),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same games.")]

_WORDS = {"true": True, "false": False}
_OPTION_NAMES = [*dict.fromkeys(name for game in GAMES for name in default_options(game)), "rounds"]


def parsed_options(options: list[str] | None, players: int | None = None) -> dict[str, Any]:
    """``NAME=VALUE`` pairs, and ``--players`` if it is given, as keyword arguments."""
    parsed: dict[str, Any] = {} if players is None else {"players": players}
    for option in options or []:
        name, equals, text = (part.strip().lower() for part in option.partition("="))
        if not equals:
            raise ValueError(f"An option is NAME=VALUE, as in passes=2, not {option!r}.")
        # Any other name could be taken for an argument of the function that gets these.
        if (name := name.replace("-", "_")) not in _OPTION_NAMES:
            known = ", ".join(_OPTION_NAMES)
            raise ValueError(f"The games have no option {name!r:.40}. Their options are {known}.")
        value: object = int(text) if text.isdecimal() else _WORDS.get(text, text)
        if (name, value) == ("lead", "none"):
            value = None
        if parsed.setdefault(name, value) != value:
            raise ValueError(f"{name} is given twice, as {parsed[name]!r} and as {value!r}.")
    return parsed


def rules_from(game: str, players: int | None, options: list[str] | None) -> Rules:
    """The rules that the shared arguments describe."""
    return Rules(game.strip().lower(), **parsed_options(options, players))
