"""Card ids, card names, action ids, and sets of cards as 64-bit integers."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

Cards: TypeAlias = int
"""A set of cards: bit ``c`` is set when card ``c`` is in it."""

SUITS = "♠♥♦♣"
SUIT_LETTERS = "SHDC"
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")

NUM_CARDS = 52
JOKER = 52
"""The Joker's id in a deal."""
PASS = 52
"""The action that passes. Action ``c`` below it plays card ``c``."""
SPECIAL = 53
"""Action ``SPECIAL + c`` plays ``c`` with the Joker, or discards it, as the game allows."""


def card_set(cards: Iterable[int]) -> Cards:
    """The set of these card ids."""
    return sum({1 << int(card) for card in cards})


def cards_in(cards: Cards) -> list[int]:
    """The ids in a set, in rising order."""
    cards = int(cards)
    return [card for card in range(cards.bit_length()) if cards >> card & 1]


def suit_of(card: int) -> int:
    """0 to 3, for ♠ ♥ ♦ ♣."""
    return card // 13


def rank_of(card: int) -> int:
    """1 for an ace, up to 13 for a king."""
    return card % 13 + 1


def card_of(suit: int, rank: int) -> int:
    """The id of the card with this `suit_of` and `rank_of`."""
    return 13 * suit + rank - 1


def of_ranks(ranks: Iterable[int], suits: int = len(SUITS)) -> Cards:
    """Every card of the first `suits` suits that has one of these ranks."""
    return card_set(card_of(suit, rank) for rank in ranks for suit in range(suits))


SEVENS = of_ranks([7])
THE_JOKER = card_set([JOKER])


def card_name(card: int) -> str:
    """A card's name, such as ``♠6`` or ``Joker``."""
    return "Joker" if card == JOKER else SUITS[suit_of(card)] + RANKS[rank_of(card) - 1]


def card_names(cards: Iterable[int]) -> str:
    """The names of several cards, with spaces between them."""
    return " ".join(map(card_name, cards))


def _spellings(card: int) -> Iterable[str]:
    rank, suit = RANKS[rank_of(card) - 1], suit_of(card)
    # Phones put U+FE0F after a suit to draw it as an emoji.
    for suit_text in (SUITS[suit], SUITS[suit] + "\ufe0f", SUIT_LETTERS[suit]):
        for rank_text in {rank, rank.replace("10", "T")}:
            yield from (suit_text + rank_text, rank_text + suit_text)


_IDS = {name: card for card in range(NUM_CARDS) for name in _spellings(card)} | {"JOKER": JOKER}


def is_whole_number(value: object) -> bool:
    """Whether this is a Python or NumPy integer. ``True`` and ``False`` are not."""
    # The first test is only a shortcut: asking an abstract class is slow.
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def card(name: str | int) -> int:
    """The id of a card named like ``6S``, ``s6``, ``♠6``, ``10h``, ``TH`` or ``Joker``.

    An id is checked and returned.
    """
    if isinstance(name, str):
        if (found := _IDS.get(name.strip().upper())) is not None:
            return found
    elif is_whole_number(name) and 0 <= name <= JOKER:
        return int(name)
    raise ValueError(
        f"{name!r:.60} is not a card. Give a suit (♠♥♦♣ or SHDC) and a rank (A, 2-10 or T, J, Q, K)"
        " as in '6S', or 'Joker', or an id from 0 to 52."
    )
