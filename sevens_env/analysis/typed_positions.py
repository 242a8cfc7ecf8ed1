"""A position of two-player Bieqi Classic as a person types it: ``2S KH / AS QH / passes 2``."""

import re
import unicodedata

from sevens_env.analysis.solver import LAST_PASS, Duel, duel_of, require_solvable
from sevens_env.cards import JOKER, SEVENS, card, card_name, card_set, cards_in
from sevens_env.engine.batch import Engine
from sevens_env.rules import Rules

MAX_TEXT = 2_000
_RULES = Rules("bieqi")
_FULL_HAND = 24
_LABELS = ("hand", "other", "table", "passes")
_FORM = (
    "Type the mover's hand, a slash and the other hand, as in 'AS 2S KH / QH AD'. In place of the"
    " other hand you may give '/ table 6S 5S ...', and after a pass add '/ passes 1'."
)
_IN_LETTERS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC")
# What lies between cards: spaces, commas, a label's colon, and what is pasted along with a list.
_BETWEEN = re.compile(r"""[\s,、:=\[\]'"\ufeff]+""")


def format_position(games: Engine, index: int = 0) -> str:
    """A game's position as text for `parse_position`, which a shell takes without quotes."""
    require_solvable(games.rules, "The typed form of a position")
    return format_duel(duel_of(games, index))


def format_duel(duel: Duel) -> str:
    """`format_position`, for the solver's own form of a position."""
    *hands, passes = duel
    parts = [" ".join(map(_typed, cards_in(hand))) for hand in hands]
    return " / ".join([*parts, f"passes {passes}"] if passes else parts)


def _typed(card_id: int) -> str:
    name = card_name(card_id).translate(_IN_LETTERS)
    return name[1:] + name[0]


def parse_position(text: str) -> Engine:
    """An engine of one game of two-player ``bieqi``, from text, with seat 0 to move.

    - ``2S KH / AS QH`` is the mover's hand, and then the other. Every other card is on the table.
    - ``2S KH / AS QH / passes 3`` is the same after three passes in a row (0 to 3).
    - ``5S 9H ... / table 6S 8H`` is the mover's hand and the whole table, whose 7s may be left out.
      The other player holds the rest.
    - 24 cards alone are a fresh deal.

    Cards are named as for `card`, with commas or spaces between them, in at most 2,000 characters.
    A card that is repeated, missing, or cut off from its 7 on the table is refused by name.
    """
    parts = _parts(text)
    passes = _passes(parts.pop("passes", ["0"]))
    piles = {label: [card(word) for word in words] for label, words in parts.items()}
    if "hand" not in piles:
        raise ValueError(f"The position has no hand for the mover. {_FORM}")
    for label, pile in piles.items():
        if JOKER in pile:
            raise ValueError("Bieqi has no Joker.")
        if label != "table" and (sevens := cards_in(card_set(pile) & SEVENS)):
            raise ValueError(f"{card_name(sevens[0])} is in a hand, but 7s start on the table.")
    hand, table = piles["hand"], piles.get("table", [])
    table += cards_in(SEVENS & ~card_set(table))
    if piles.keys() == {"hand"} and len(hand) != _FULL_HAND:
        raise ValueError(
            f"A hand alone stands for a fresh deal, so it needs {_FULL_HAND} cards, not"
            f" {len(hand)}. {_FORM}"
        )
    other = piles.get("other", cards_in(_RULES.cards & ~card_set(hand + table)))
    if not hand or not other:
        raise ValueError(f"A hand is empty, so the game is over. {_FORM}")
    position = {"hands": [hand, other], "seat": 0, "pass_run": passes}
    games = Engine(_RULES, seed=0)
    games.reset(positions=[position | {"table": table} if "table" in piles else position])
    return games


def _parts(text: str) -> dict[str, list[str]]:
    """The words under each label. The first two parts without one are the hands."""
    if len(text) > MAX_TEXT:
        raise ValueError(f"A position may have {MAX_TEXT:,} characters, not {len(text):,}.")
    # A Chinese keyboard types full-width letters, commas and slashes.
    plain = unicodedata.normalize("NFKC", text).translate(_IN_LETTERS).replace("\ufe0f", "")
    parts: dict[str, list[str]] = {}
    for section in re.split("[/|;]", plain):
        words: list[str] | None = None
        for word in filter(None, _BETWEEN.split(section)):
            label = word.lower()
            if label in _LABELS:
                if label in parts:
                    raise ValueError(f"The position gives {label!r} twice. {_FORM}")
                words = parts[label] = []
                continue
            if words is None:
                if "hand" in parts and "other" in parts:
                    raise ValueError(f"{word!r:.40} follows both hands without a label. {_FORM}")
                words = parts["other" if "hand" in parts else "hand"] = []
            words.append(word)
    return parts


def _passes(words: list[str]) -> int:
    if words not in [[str(run)] for run in range(LAST_PASS + 1)]:
        raise ValueError(
            f"passes is how many passes in a row were just made, from 0 to {LAST_PASS},"
            f" not {' '.join(words)!r:.40}."
        )
    return int(words[0])
