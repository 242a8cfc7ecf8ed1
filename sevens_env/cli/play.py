"""``sevens play``: a card table in the browser, or in the terminal."""

from typing import Annotated

import typer

from sevens_env.cli.options import GameOptions, Players, parsed_options
from sevens_env.rules import GAMES
from sevens_env.support import require_extra

_GAME_HELP = (
    f"The game to start at: {', '.join(GAMES)} or match. Default: the bot's own, or the one that"
    " you chose last, or bieqi."
)
_OPPONENT_HELP = "An agent to play against, such as hard or runs/a/bot.onnx. Repeat to offer more."


def play(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help=_GAME_HELP)] = None,
    opponent: Annotated[
        list[str] | None, typer.Option(metavar="AGENT", help=_OPPONENT_HELP)
    ] = None,
    players: Players = None,
    option: GameOptions = None,
    move_seconds: Annotated[
        float, typer.Option(min=0.01, help="The most that a Python bot may take over a move.")
    ] = 30,
    text: Annotated[bool, typer.Option("--text", help="Play in the terminal.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 7777,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat the same deals.")] = None,
) -> None:
    """Play against the bots, in a browser or in the terminal."""
    if not text:
        try:
            require_extra("play", "fastapi", "uvicorn")
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(f"{error}\n`sevens play --text` needs no extra.") from None
    from sevens_env.web.roster import Roster

    options = parsed_options(option, players)
    roster = Roster(opponent or [], game and game.strip().lower(), options, move_seconds)
    if text:
        from sevens_env.web.terminal import play_in_terminal

        play_in_terminal(roster, seed)
    else:
        from sevens_env.web.server import serve

        serve(roster, port, not no_browser, seed)
