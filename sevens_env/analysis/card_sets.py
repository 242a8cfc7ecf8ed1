"""Cards and sets of cards that are pleasant to think in, and to print."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

from sevens_env.cards import JOKER, Cards, card, card_name, card_names, card_set, rank_of, suit_of


class Card(int):
    """A card's id, which prints as its name. It is also the action that plays the card."""

    __slots__ = ()

    @property
    def suit(self) -> int | None:
        """0 to 3 for ♠ ♥ ♦ ♣. The Joker has none."""
        return None if self == JOKER else suit_of(self)

    @property
    def rank(self) -> int:
        """1 for an ace up to 13 for a king, and 0 for the Joker."""
        return 0 if self == JOKER else rank_of(self)

    def __repr__(self) -> str:
        return card_name(self)


CARDS = tuple(map(Card, range(JOKER + 1)))


class CardSet(Set[Card]):
    """A frozen set of cards, in the order of their ids. It takes cards by id or by name.

    ``"6S" in hand``, ``hand & playable``, ``hand - {"6S"}`` and ``rng.choice(hand)`` all work.

    Its members are of the class `Card`.
    """

    __slots__ = ("bits",)

    def __init__(self, cards: Iterable[int | str] = ()) -> None:
        if isinstance(cards, CardSet):
            self.bits: Cards = cards.bits
        else:
            self.bits = card_set(map(card, cards.split() if isinstance(cards, str) else cards))

    @classmethod
    def from_bits(cls, bits: Cards) -> "CardSet":
        """The set that has card ``c`` where bit ``c`` is set."""
        cards = object.__new__(cls)
        cards.bits = bits
        return cards

    def of_suit(self, suit: int) -> "CardSet":
        """Those of one suit, 0 to 3 for ♠ ♥ ♦ ♣."""
        return CardSet(member for member in self if member.suit == suit)

    def of_rank(self, *ranks: int) -> "CardSet":
        """Those that have one of these ranks, from 1 for an ace to 13 for a king."""
        return CardSet(member for member in self if member.rank in ranks)

    def __contains__(self, name: Any) -> bool:
        return bool(self.bits >> card(name) & 1)

    def __iter__(self) -> Iterator[Card]:
        left = self.bits
        while left:
            yield CARDS[(left & -left).bit_length() - 1]
            left &= left - 1

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __getitem__(self, index: int) -> Card:
        return list(self)[index]

    def __and__(self, other: Iterable[Any]) -> "CardSet":
        return CardSet.from_bits(self.bits & CardSet(other).bits)

    def __or__(self, other: Iterable[Any]) -> "CardSet":
        return CardSet.from_bits(self.bits | CardSet(other).bits)

    def __sub__(self, other: Iterable[Any]) -> "CardSet":
        return CardSet.from_bits(self.bits & ~CardSet(other).bits)

    def __le__(self, other: Iterable[Any]) -> bool:
        return not self - other

    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, Set) and self.bits == CardSet(other).bits
        except ValueError:
            return False

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __str__(self) -> str:
        return card_names(self)

    def __repr__(self) -> str:
        return f"CardSet({str(self)!r})"
