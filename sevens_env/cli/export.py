"""``sevens export``: an SB3 model or a torch network as a bot file."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from sevens_env.cli.options import GameOptions, Players, parsed_options
from sevens_env.rules import GAMES
from sevens_env.support import printable, user_path

_MODELS = "'sb3:model.zip', or a torch network as 'file.py:name' or 'module:name'"


def export(
    game: Annotated[str, typer.Argument(metavar="GAME", help=f"One of {', '.join(GAMES)}, match.")],
    model: Annotated[str, typer.Argument(metavar="MODEL", help=f"Either {_MODELS}.")],
    out: Annotated[Path, typer.Option(help="The bot file to write.")] = Path("bot.onnx"),
    players: Players = None,
    option: GameOptions = None,
    observation: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="What a torch network takes, such as information_state."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Its training's seed, to note inside.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Turn an SB3 model or a torch network into a bot file."""
    from sevens_env.bots.files import load_bot_file
    from sevens_env.engine.rules.match import rules_and_match_options

    game, options, out = game.strip().lower(), parsed_options(option, players), user_path(out)
    rules = rules_and_match_options(game, options, ())[0]
    if out.exists() and not overwrite:
        raise FileExistsError(f"{out} exists. Choose another --out, or pass --overwrite.")
    network, modules = _named_model(model.strip())
    from sevens_env.training import export as exporting

    kind = observation and observation.strip().lower().replace("-", "_")
    with modules:
        exporting.export(network, game, out, observation=kind, seed=seed, **options)
    kind = load_bot_file(out).observation
    print(printable(f"Wrote {out}, a bot for {rules} with observation={kind!r}."))


def _named_model(name: str) -> tuple[object, AbstractContextManager[None]]:
    from sevens_env.bots.loading import sb3_path
    from sevens_env.bots.python_names import names_python_object, python_object

    if (path := sb3_path(name)) is not None:
        from sevens_env.bots.sb3_files import read_model

        return read_model(path), nullcontext()
    if names_python_object(name):
        return python_object(name)
    raise ValueError(f"Unknown model {name!r:.80}. A model is either {_MODELS}.")
