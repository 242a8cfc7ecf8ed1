"""Hints: what playing a card would open for the other players."""

from typing import NamedTuple

import numpy as np

from sevens_env.backend import (
    Array,
    Cells,
    Kernel,
    cells_at,
    count,
    each,
    read_cards,
    read_cell,
    rule,
    some,
    where,
)
from sevens_env.cards import NUM_CARDS, Cards
from sevens_env.engine.batch import Engine
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.description import describe
from sevens_env.engine.observation.layout import ABSENT, Offsets, layout, offsets_at
from sevens_env.engine.rules.board import joined_to_sevens, next_on_arm, playable_on
from sevens_env.engine.state import Flags, flags_at
from sevens_env.rules import Rules


class Hints(NamedTuple):
    """Hints for the playable cards in a hand. Every other card has False or 0."""

    green: Array
    """[N, 52] bool: playing the card can give nobody else a move, and does not lose."""
    opens: Array
    """[N, 52] int8: the cards that others could then lay without the player, and not before."""
    risk: Array
    """[N, 52] float: the chance that another player holds a card that it makes playable."""


def hints(games: Engine) -> Hints:
    """Hints for each game's mover. A finished game has none.

    A hint uses only what the mover knows. For ``risk``, each unseen card is equally likely to be
    anywhere.
    """
    if not isinstance(games, Engine):
        raise TypeError(
            f"hints takes an Engine, not {type(games).__name__}. For an observation, use"
            " decode(observation, rules).hints."
        )
    return observed_hints(games.rules, games.observe(), games.jit)


def observed_hints(rules: Rules, observations: Array, jit: bool = True) -> Hints:
    """Hints from C-ordered int8 observations, which is why they cannot tell of a hidden card."""
    size = len(observations)
    shape = size, NUM_CARDS
    out = Hints(np.zeros(shape, np.bool_), np.zeros(shape, np.int8), np.zeros(shape))
    words = describe(rules).words, layout(rules).words
    _write_hints.run(size, *words, observations, np.arange(size), *out, jit=jit)
    return out


@rule
def hinted_cards(rules: Flags, at: Offsets, seen: Cells) -> Cards:
    """The playable cards in the hand, unless the game is over."""
    movers = 0
    for distance in range(rules.players):
        movers = movers + read_cell(seen, at.turn + distance)
    return where(movers != 0, read_cards(seen, at.hand) & read_cards(seen, at.playable), 0)


@rule
def unseen_and_unheld(rules: Flags, at: Offsets, seen: Cells) -> int:
    """How many of the unseen cards are in no hand: the stock, and the others' discards."""
    unheld = read_cell(seen, at.stock_size) if at.stock_size != ABSENT else 0
    if at.discarded != ABSENT:
        for distance in range(1, rules.players):
            unheld = unheld + read_cell(seen, at.discarded + distance)
    return unheld


@rule
def joker_makes_red(rules: Flags, at: Offsets, seen: Cells, card: Cards) -> int:
    """Whether the card leaves the player with only the Joker, or offers its holder a gap."""
    hand, table = read_cards(seen, at.hand), read_cards(seen, at.table)
    out_of_play = 0
    for distance in range(rules.players):
        has_left = read_cell(seen, at.place + distance) != 0
        out_of_play = out_of_play | (read_cell(seen, at.joker + distance) & has_left)
    gap = next_on_arm(rules, card, table) & hand
    offered = ((next_on_arm(rules, gap, table) & ~hand) != 0) & (out_of_play == 0)
    return where(read_cell(seen, at.joker) != 0, hand == card, offered)


@rule
def chance_held(cards: int, unseen: int, unheld: int) -> float:
    """The chance that any of 0, 1 or 2 unseen cards is in a hand."""
    misses = where(cards > 0, unheld, 1) * where(cards > 1, unheld - 1, 1)
    ways = where(cards > 0, unseen, 1) * where(cards > 1, unseen - 1, 1)
    return (ways - misses) / ways


@Kernel
def _write_hints(
    start: int,
    stop: int,
    flags: Array,
    offsets: Array,
    observations: Array,
    row_numbers: Array,
    green: Array,
    opened: Array,
    risk: Array,
) -> None:
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        seen = cells_at(observations, i)
        own, table = read_cards(seen, at.hand), read_cards(seen, at.table)
        if at.discards != ABSENT:
            own = own | read_cards(seen, at.discards)
        unseen, unheld = rules.cards & ~own & ~table, unseen_and_unheld(rules, at, seen)
        cards, others = hinted_cards(rules, at, seen), rules.cards & ~own
        laid_anyway = joined_to_sevens(rules, others)  # by the others, without this player
        while some(cards != 0):
            card = cards & -cards
            # Adding lets a game that has run out of cards leave its cells as they are.
            cell = row_numbers[i], lowest_index(card) % NUM_CARDS
            gained = joined_to_sevens(rules, others | card) & unseen & ~laid_anyway
            freed = count(gained & playable_on(rules, table | card)) if some(gained != 0) else 0
            safe = (card != 0) & (gained == 0)
            if rules.joker:
                safe = safe & (joker_makes_red(rules, at, seen, card) == 0)
            green[cell] |= safe
            opened[cell] += count(gained)
            risk[cell] += chance_held(freed, count(unseen), unheld)
            cards = cards ^ card
