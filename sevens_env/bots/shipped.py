"""``trained``: the bots that come with the package."""

from pathlib import Path

from sevens_env.bots.files import FileAgent
from sevens_env.rules import GAMES, Rules

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the bots inside the package; a checkout keeps them beside it.
_FOLDER = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "agents"

SHIPPED = {Rules(game): game for game in GAMES} | {Rules("sevens", players=3): "sevens-3"}
"""The tables that have a bot, and its file's stem."""


def shipped_path(rules: Rules) -> Path | None:
    """The file of the bot for exactly these rules, if one ships."""
    return _FOLDER / f"{SHIPPED[rules]}.onnx" if rules in SHIPPED else None


def load_trained(rules: Rules, *, sample: bool = False) -> FileAgent:
    """The shipped bot for these rules."""
    path = shipped_path(rules)
    if path is None:
        tables = " and ".join(repr(table) for table in SHIPPED if table.game == rules.game)
        raise ValueError(
            f"No trained bot ships for {rules}, only for {tables}. Train one, and name its"
            f" bot.onnx instead: sevens train {table_arguments(rules)}"
        )
    return FileAgent(path.read_bytes(), rules, "trained", sample)


def _typed(value: object) -> str:
    return "-".join(map(str, value)) if isinstance(value, tuple) else str(value)


def table_arguments(rules: Rules) -> str:
    """These rules as a command line takes them."""
    words = [
        f"--players {value}" if name == "players" else f"-o {name}={_typed(value)}"
        for name, value in rules.changed_options.items()
    ]
    return " ".join([rules.game, *words])
