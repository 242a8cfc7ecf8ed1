"""``trained``: the bots that come with the package."""

from pathlib import Path

from sevens_env.bots.compiled_actor import CompiledNetwork
from sevens_env.bots.coverage import all_tables, covers
from sevens_env.bots.files import FileAgent
from sevens_env.rules import GAMES, Rules, as_rules

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the bots inside the package; a checkout keeps them beside it.
_FOLDER = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "agents"

FIRST_BOTS = {Rules(game): game for game in GAMES} | {Rules("sevens", players=3): "sevens-3"}
"""The tables of ``trained-v0``, and the stem of each one's file."""
KEPT = {Rules(game) for game in ("bieqi", "fantan", "joker")}
"""The tables at which ``trained`` is still that bot: the game's network is weaker, or slower."""


class _Shipped(FileAgent):
    """A bot file that also plays the tables that pay just as its own do."""

    def __init__(self, data: bytes, rules: Rules, name: str, sample: bool) -> None:
        super().__init__(data, _plainest(rules), name, sample)
        self.rules = rules

    def _is_the_graph(self, network: CompiledNetwork) -> bool:
        return True  # as the tests show, which saves each table a trial


def _plainest(rules: Rules) -> Rules:
    """Between two players both rewards pay the same."""
    return as_rules(rules, reward="place") if rules.players == 2 else rules


def shipped_path(rules: Rules, version: int = 1) -> Path | None:
    """The file of the bot that plays these rules, if one ships."""
    table = _plainest(rules) if version else rules
    if version and table not in KEPT:
        plays = covers(Rules(rules.game), all_tables(rules.game), rules)
        return _FOLDER / f"{rules.game}.onnx" if plays else None
    return _FOLDER / "v0" / f"{FIRST_BOTS[table]}.onnx" if table in FIRST_BOTS else None


def load_trained(rules: Rules, version: int = 1, *, sample: bool = False) -> FileAgent:
    """The shipped bot for these rules."""
    path = shipped_path(rules, version)
    if path:
        return _Shipped(path.read_bytes(), rules, "trained" if version else "trained-v0", sample)
    if version:
        varied, changed = all_tables(rules.game), rules.changed_options.items()
        options = " or ".join(f"{name}={_typed(to)}" for name, to in changed if name not in varied)
        problem = f"No trained bot ships for {rules}: trained does not play with {options}"
    else:
        tables = " and ".join(repr(table) for table in FIRST_BOTS if table.game == rules.game)
        problem = f"trained-v0 does not play {rules}, only {tables}"
    raise ValueError(
        f"{problem}. Train one, and name its bot.onnx instead: sevens train"
        f" {table_arguments(rules)}"
    )


def _typed(value: object) -> str:
    return "-".join(map(str, value)) if isinstance(value, tuple) else str(value)


def table_arguments(rules: Rules) -> str:
    """These rules as a command line takes them."""
    words = [
        f"--players {value}" if name == "players" else f"-o {name}={_typed(value)}"
        for name, value in rules.changed_options.items()
    ]
    return " ".join([rules.game, *words])
