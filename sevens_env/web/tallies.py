"""Where the browser counts the results of a table."""

from typing import Any

from sevens_env.engine.rules.match import ROUNDS
from sevens_env.rules import Rules
from sevens_env.web.opponents import Opponent, digest
from sevens_env.web.roster import Choice

_FIRST_BUILT_INS = "easy", "medium", "hard", "trained", "search", "perfect"


def tally(choice: Choice, rules: Rules, opponent: Opponent, identity: str) -> dict[str, Any]:
    """The `key` of the game, players and agent, and within it the `variant` for the options.

    A variant lists only what is not the engine's default, so a new option changes none. Release
    0.1.0 counted under the `former_keys`, without the options: those go to the `former_variant`.
    """
    table = f"{choice.game}.{choice.players}"
    more = {"strength": f"{choice.strength:g}"} if choice.strength != 1 else {}
    if choice.rounds not in (None, ROUNDS):
        more["rounds"] = str(choice.rounds)
    former = [
        name if name in _FIRST_BUILT_INS else "own-" + digest(ascii(name).encode())
        for name in opponent.spellings
    ]
    return {
        "key": f"{table}.{identity}",
        "variant": _variant(rules, more),
        "former_keys": [f"{table}.{name}" for name in former],
        "former_variant": _variant(opponent.made_for, {}) if opponent.made_for else "",
    }


def _variant(rules: Rules, more: dict[str, str]) -> str:
    changed = sorted((rules.changed_options | more).items())
    return ";".join(f"{name}={value}" for name, value in changed if name != "players")
