"""Counter-based randomness: every draw is a function of a key and a number.

Nothing depends on the order in which games are run, and copying a game copies its future.
"""

import numpy as np

from sevens_env.backend import Array, count, rule, signed, some, unsigned, where
from sevens_env.cards import Cards
from sevens_env.engine.bitsets import nth_index

# The branches of a deal's key. Each move then takes the branch MOVES + its number.
HANDS, FIRST_DEALT, REDEAL, LEARNER, LINEUP = range(5)
STOCK = 64
MOVES = 128
PAST = 1 << 16

# The constants of the SplitMix64 generator.
_GOLDEN, _FIRST, _SECOND = map(
    np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)
_27, _30, _31 = map(np.uint64, (27, 30, 31))


def random_keys(rng: np.random.Generator, size: int) -> Array:
    """[size] keys of 64 random bits, from a caller's generator."""
    return rng.integers(-(1 << 63), 1 << 63, size)


@rule
def branch(key: int, number: int) -> int:
    """64 random bits, which can serve as a key in their turn."""
    bits = unsigned(key + number) * _GOLDEN
    bits = (bits ^ (bits >> _30)) * _FIRST
    bits = (bits ^ (bits >> _27)) * _SECOND
    return signed(bits ^ (bits >> _31))


@rule
def below(bits: int, limit: int) -> int:
    """A uniform number under `limit`, from the low 32 of some random bits."""
    return ((bits & 0xFFFFFFFF) * limit) >> 32


@rule
def any_card(cards: Cards, bits: int) -> Cards:
    """One of the cards at random, if there are any."""
    return cards & (1 << nth_index(cards, below(bits, count(cards))))


@rule
def random_subset(pool: Cards, size: int, key: int) -> Cards:
    """`size` cards of the pool, every choice equally likely. The pool must have that many.

    A coin is tossed for each card. If the heads fit they are all taken, and the rest come from
    the tails; if not, all come from the heads. No card is treated differently from another.
    """
    chosen = pool & 0
    tosses = 0
    while some(size > 0):
        heads = pool & branch(key, tosses)
        fits = count(heads) <= size
        taken = where(fits, heads, 0)
        chosen, size = chosen | taken, size - count(taken)
        pool = where(fits, pool ^ heads, heads)
        tosses += 1
    return chosen
