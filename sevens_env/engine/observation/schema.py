"""The named parts of an observation, and of the privileged state that extends it."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array, Record, row_reader
from sevens_env.cards import NUM_CARDS
from sevens_env.rules import Rules

OBSERVATION_VERSION = 0
MOST_PASSES_SHOWN = 31
"""Unlimited passes are counted up to here, so that no cell dwarfs the others."""
ABSENT = -1


class Offsets(Record):
    """Where each part starts, or `ABSENT` in a game that does not have it."""

    hand: int
    table: int
    playable: int
    laid: int
    discards: int
    last_card: int
    declined: int
    stuck_on: int
    turn: int
    hand_size: int
    played: int
    place: int
    passes: int
    last_passed: int
    last_special: int
    discarded: int
    discards_before: int
    joker: int
    joker_seen: int
    pass_run: int
    stock_size: int
    observer: int
    all_hands: int
    all_discards: int
    true_joker: int
    stock_order: int


offsets_at = row_reader(Offsets)


class Part(NamedTuple):
    """A run of cells. Where it has an entry for each seat, the observer's comes first."""

    start: int
    shape: tuple[int, ...]
    high: int

    @property
    def cells(self) -> slice:
        """Its place in the flat array."""
        return slice(self.start, self.start + math.prod(self.shape))


@dataclass(frozen=True, eq=False)
class Layout:
    """The parts of a flat int8 array, in order."""

    parts: dict[str, Part]
    high: Array
    """Each cell's largest value. The smallest is 0."""
    words: Array
    """The one-row matrix from which ``offsets_at(words, 0)`` reads the parts' starts."""

    @property
    def size(self) -> int:
        """The number of cells."""
        return len(self.high)

    def split(self, observations: Array) -> dict[str, Array]:
        """Views of the parts by name, for one observation or a batch."""
        batch = observations.shape[:-1]
        return {
            name: observations[..., part.cells].reshape((*batch, *part.shape))
            for name, part in self.parts.items()
        }


@functools.cache
def layout(rules: Rules, privileged: bool = False) -> Layout:
    """The layout of a seat's observation or, if `privileged`, of the whole state."""
    seats, preset = rules.players, rules.preset
    passing, joker, stock = not preset.discards, bool(rules.joker), bool(preset.hand_size)
    cards, per_seat, cards_per_seat = (NUM_CARDS,), (seats,), (seats, NUM_CARDS)
    most_passes = MOST_PASSES_SHOWN if rules.passes is None else rules.passes + 1
    # name, shape, largest value, whether this game has it
    candidates: list[tuple[str, tuple[int, ...], int, bool]] = [
        ("hand", cards, 1, True),
        ("table", cards, 1, True),
        ("playable", cards, 1, True),
        ("laid", cards, 1, rules.passes is not None),
        ("discards", cards, 1, preset.discards),
        ("last_card", cards_per_seat, 1, True),
        ("declined", cards_per_seat, 1, True),
        ("stuck_on", cards_per_seat, 1, rules.joker == "when_stuck"),
        ("turn", per_seat, 1, True),
        ("hand_size", per_seat, preset.hand_size or rules.num_cards, True),
        ("played", per_seat, NUM_CARDS, True),
        ("place", per_seat, seats, True),
        ("passes", per_seat, most_passes, passing),
        ("last_passed", per_seat, 1, passing),
        ("last_special", per_seat, 1, joker or preset.discards),
        ("discarded", per_seat, NUM_CARDS, preset.discards),
        ("discards_before", (seats, 8), NUM_CARDS, preset.discards),
        ("joker", per_seat, 1, joker),
        ("joker_seen", (), 1, joker),
        ("pass_run", (), seats * (2 if rules.passes is None else most_passes), passing),
        ("stock_size", (), NUM_CARDS, stock),
        ("observer", per_seat, 1, privileged),
        ("all_hands", cards_per_seat, 1, privileged),
        ("all_discards", cards_per_seat, 1, privileged and preset.discards),
        ("true_joker", per_seat, 1, privileged and joker),
        ("stock_order", cards, NUM_CARDS, privileged and stock),
    ]
    parts: dict[str, Part] = {}
    highs: list[int] = []
    for name, shape, high, present in candidates:
        if present:
            parts[name] = Part(len(highs), shape, high)
            highs += [high] * math.prod(shape)
    starts = [parts[name].start if name in parts else ABSENT for name in Offsets.fields]
    return Layout(parts, np.array(highs, np.int8), np.array([starts], np.int64))
