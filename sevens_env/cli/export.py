"""``sevens export``: an SB3 model or a torch network as a bot file."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from sevens_env.cli.options import Game, GameOptions, Players, rules_from
from sevens_env.support import printable, user_path

_MODELS = "'sb3:model.zip', or a torch network as 'file.py:name' or 'module:name'"


def export(
    game: Game,
    model: Annotated[str, typer.Argument(metavar="MODEL", help=f"Either {_MODELS}.")],
    out: Annotated[Path, typer.Option(help="The bot file to write.")] = Path("bot.onnx"),
    players: Players = None,
    option: GameOptions = None,
    seed: Annotated[int | None, typer.Option(help="Its training's seed, to note inside.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Turn an SB3 model or a torch network into a bot file."""
    rules, out = rules_from(game, players, option), user_path(out)
    if out.exists() and not overwrite:
        raise FileExistsError(f"{out} exists. Choose another --out, or pass --overwrite.")
    network, modules = _named_model(model.strip())
    from sevens_env.training import export as exporting

    with modules:
        exporting.export(network, rules, out, seed=seed)
    print(printable(f"Wrote {out}, a bot for {rules}."))


def _named_model(name: str) -> tuple[object, AbstractContextManager[None]]:
    from sevens_env.bots.loading import sb3_path
    from sevens_env.bots.python_names import names_python_object, python_object

    if (path := sb3_path(name)) is not None:
        from sevens_env.bots.sb3_files import read_model

        return read_model(path), nullcontext()
    if names_python_object(name):
        return python_object(name)
    raise ValueError(f"Unknown model {name!r:.80}. A model is either {_MODELS}.")
