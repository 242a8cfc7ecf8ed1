"""Sets of cards, or of seats, as bits."""

from sevens_env.backend import count, rule, some, where
from sevens_env.cards import Cards, of_ranks

# The cards whose rank has each of its four binary digits set.
_ONES, _TWOS, _FOURS, _EIGHTS = (
    of_ranks(rank for rank in range(1, 14) if rank & digit) for digit in (1, 2, 4, 8)
)


@rule
def lowest_index(members: int) -> int:
    """The lowest member of a set that is not empty."""
    return count((members - 1) & ~members)


@rule
def nth_index(members: int, skipped: int) -> int:
    """The member that has `skipped` members below it, found by halving."""
    index = 0
    for width in (32, 16, 8, 4, 2, 1):
        index = index + width * (count(members & ~(-1 << (index + width))) <= skipped)
    return index


@rule
def nth_of_few(members: int, skipped: int) -> int:
    """`nth_index` for when few are skipped, found by dropping the lowest members."""
    while True:
        for dropped in range(4):
            members = members & (members - (dropped < skipped))
        skipped = skipped - 4
        if not some(skipped > 0):
            return lowest_index(members)


@rule
def smaller(one: int, other: int) -> int:
    """`min`, for a rule."""
    return where(one < other, one, other)


@rule
def pips(cards: Cards) -> int:
    """The sum of the ranks."""
    low = count(cards & _ONES) + 2 * count(cards & _TWOS)
    return low + 4 * count(cards & _FOURS) + 8 * count(cards & _EIGHTS)
