"""A game's options as the lobby offers them: their values, and words for them."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sevens_env.analysis.rulebook import counted
from sevens_env.cards import RANKS, card_name
from sevens_env.engine.rules.match import MATCH, MOST_ROUNDS, ROUND_GAME, ROUNDS
from sevens_env.rules import Rules, default_options, option_values
from sevens_env.web.rulebook import MENU

FOR_PEOPLE = {"bieqi-draw": {"tiebreak": "none"}}
"""Where a person's default is not an agent's. The tiebreak is there to make bots learn to play."""

_LABELS = {
    "passes": "Passes",
    "must_play": "Must play if able",
    "wrap": "Ace joins king",
    "joker": "Use the Joker",
    "tiebreak": "Equal hands",
    "hand_size": "Cards in hand",
    "lead": "First card",
    "penalty": "Losers rank by",
    "reward": "Bots play for",
}
_VALUES = {
    "when_stuck": "when stuck",
    "anytime": "on any turn",
    "cards_played": "more played wins",
    "none": "tie",
    "cards": "cards left",
    "pips": "points left",
    "place": "a good place",
    "win": "first place only",
}
_ROUNDS_ON_OFFER = 10
_IN_WORDS = {
    r"players=(\d+)": lambda found: counted(int(found[1]), "player"),
    r"suits=(\d+)": lambda found: counted(int(found[1]), "suit"),
    r"hand_size=(\d+)": lambda found: f"hands of {found[1]}",
    r"ranks=\((\d+), (\d+)\)": lambda found: (
        f"ranks {RANKS[int(found[1]) - 1]} to {RANKS[int(found[2]) - 1]}"
    ),
    r"^(\S+)(?= with )": lambda found: MENU[found[1]].title if found[1] in MENU else found[1],
    r"^wrap\b": lambda found: "This game",
}


def game_of_a_round(game: str) -> str:
    """The engine's game for an entry of the menu."""
    if game not in MENU:
        raise ValueError(f"Unknown game {game!r:.40}. The games are {', '.join(MENU)}.")
    return ROUND_GAME if game == MATCH else game


def defaults(game: str) -> dict[str, Any]:
    """The options of an entry of the menu, bar ``players``, with the engine's defaults."""
    options = default_options(game_of_a_round(game))
    del options["players"]
    return ({"rounds": ROUNDS} if game == MATCH else {}) | options


def values_of(game: str, name: str) -> Sequence[Any]:
    """Every value that an option can have."""
    if name == "ranks":
        return list(itertools.product(range(1, 8), range(7, 14)))
    return range(1, MOST_ROUNDS + 1) if name == "rounds" else option_values(game, name)


def controls(game: str, settings: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A list to pick from for each option, and one for each end of ``ranks``."""
    for name, value in settings.items():
        values = values_of(game, name)
        if name == "ranks":
            low, high = value
            lists = {
                "Lowest card": [(ends, RANKS[ends[0] - 1]) for ends in values if ends[1] == high],
                "Highest card": [(ends, RANKS[ends[1] - 1]) for ends in values if ends[0] == low],
            }
        else:
            if name == "rounds":
                values = sorted({*values[:_ROUNDS_ON_OFFER], value})
            lists = {_label(name): [(each, _value_in_words(name, each)) for each in values]}
        for label, entries in lists.items():
            yield {"name": name, "label": label, "value": value, "entries": entries}


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def _value_in_words(name: str, value: Any) -> str:
    if name == "lead":
        return "any 7" if value is None else card_name(value)
    if name == "ranks":
        return " to ".join(RANKS[rank - 1] for rank in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _VALUES.get(value, str(value))


def table_in_words(rules: Rules) -> str:
    """As in "Traditional Sevens for 3 (passes: 1)"."""
    changed = ", ".join(
        f"{_label(name).lower()}: {_value_in_words(name, value)}"
        for name, value in rules.changed_options.items()
        if name != "players"
    )
    return f"{rules.preset.title} for {rules.players}{changed and f' ({changed})'}"


def refusal_in_words(error: ValueError) -> str:
    """Why options do not go together, without the Python in which `Rules` names them."""
    text = str(error)
    for pattern, words in _IN_WORDS.items():
        text = re.sub(pattern, words, text)
    return text
