"""Every part of an observation, declared once.

Its place in a `Layout`, the rule that writes it, reading it back into a game, and its line in the
manual all follow from its entry here.
"""

import math
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from sevens_env.backend import Array, count, rule
from sevens_env.cards import JOKER, NUM_CARDS, PASS, SPECIAL, Cards
from sevens_env.engine.bitsets import smaller
from sevens_env.engine.rules.board import ARMS
from sevens_env.engine.rules.history import ever_held, passes_since_card_turn
from sevens_env.engine.rules.match import match_places
from sevens_env.engine.state import Flags, Game, Player
from sevens_env.rules import Rules

OBSERVATION_VERSION = 0
MOST_PASSES_SHOWN = 31
"""Unlimited passes are counted up to here, so that no cell dwarfs the others."""
LARGEST_CELL = 127


class Look(NamedTuple):
    """What a part's value is taken from."""

    rules: Flags
    game: Game
    mover: int  # -1 once the game is over
    observer: int
    seat: int  # the seat that an entry is about: the observer's, unless each has one
    player: Player  # that seat's
    distance: int  # how many seats after the observer it sits


class Sheet(NamedTuple):
    """The scores of N matches."""

    rounds: int
    played: Array  # [N] the rounds that are over
    totals: Array  # [N, players]
    bonuses: Array  # [N, players] of the current round


class Form(Enum):
    """How a value becomes cells. Each has its name, and the shape of those cells."""

    NUMBER = "number", ()
    CARDS = "a 0 or 1 for each card", (NUM_CARDS,)
    BY_ARM = "a byte for each arm", (len(ARMS),)
    BY_CARD = "for these cards, their bytes in a run of the row", (NUM_CARDS,)
    STOCK = "each card's depth in this stock", (NUM_CARDS,)
    TWO_DIGITS = "a number in base 100", (2,)
    THREE_DIGITS = "a larger one", (3,)


class Declaration(NamedTuple):
    """One part."""

    name: str
    form: Form
    meaning: str
    value: Callable[[Any], Any]
    """A rule of a `Look` or, for the match's scores, a function of a `Sheet`."""
    each_seat: bool = False
    high: int | Callable[[Rules], int] = 1
    only_if: Callable[[Rules], object] = lambda rules: True
    restores: str = ""
    """The field of `Game` or `Player` into which it is read back, from `bit` up."""
    bit: int = 0

    @property
    def width(self) -> int:
        """The cells of one entry."""
        return math.prod(self.form.value[1])


NUMBER, CARDS, BY_ARM, BY_CARD, STOCK, TWO_DIGITS, THREE_DIGITS = Form


def _passing(rules: Rules) -> bool:
    return not rules.preset.discards


def _discards(rules: Rules) -> bool:
    return rules.preset.discards


def _joker(rules: Rules) -> bool:
    return rules.joker is not None


def _stock(rules: Rules) -> bool:
    return rules.hand_size is not None


def _players(rules: Rules) -> int:
    return rules.players


def _most_passes(rules: Rules) -> int:
    return MOST_PASSES_SHOWN if rules.passes is None else rules.passes + 1


def _longest_run(rules: Rules) -> int:
    return rules.players * (2 if rules.passes is None else rules.passes + 1)


@rule
def _seen_to_leave(it: Look) -> Cards:
    """The cards that the observer has seen leave a hand since the first move."""
    held = ever_held(it.rules, it.game, 0)
    for seat in range(1, it.rules.players):
        held = held | ever_held(it.rules, it.game, seat)
    return held & (it.game.table | it.player.discards)


# fmt: off
# The sets of cards come first, which lets NumPy write them as packed bits.
OBSERVATION = (
    Declaration("hand", CARDS, "your cards, without the Joker",
        lambda it: it.player.hand, restores="hand"),
    Declaration("table", CARDS, "the cards on the table",
        lambda it: it.game.table, restores="table"),
    Declaration("playable", CARDS, "the playable cards, whoever holds them",
        lambda it: it.game.playable),
    Declaration("laid", CARDS, "the table's cards from eliminated hands",
        lambda it: it.game.laid, restores="laid", only_if=lambda rules: rules.passes is not None),
    Declaration("discards", CARDS, "your own discards",
        lambda it: it.player.discards, restores="discards", only_if=_discards),
    Declaration("last_card", CARDS, "the card that the seat showed on its last turn, if any",
        lambda it: it.player.last_move, each_seat=True, restores="last_move"),
    Declaration("declined", CARDS, "every card that was playable when the seat passed or discarded",
        lambda it: it.player.declined, each_seat=True, restores="declined"),
    Declaration("stuck_on", CARDS, 'every card that was playable when it used a "when_stuck" Joker',
        lambda it: it.player.stuck_on, each_seat=True, restores="stuck_on",
        only_if=lambda rules: rules.joker == "when_stuck"),
    Declaration("turn", NUMBER, "1 for the seat to move; all 0 once the game is over",
        lambda it: it.seat == it.mover, each_seat=True),
    Declaration("hand_size", NUMBER, "cards in hand, the Joker included",
        lambda it: count(it.player.hand), each_seat=True,
        high=lambda rules: rules.hand_size or rules.num_cards),
    Declaration("played", NUMBER, "cards that the seat has put on the table in play",
        lambda it: it.player.played, each_seat=True, restores="played", high=NUM_CARDS),
    Declaration("place", NUMBER, "the seat's place, or 0 while it is open",
        lambda it: it.player.place, each_seat=True, restores="place", high=_players),
    Declaration("passes", NUMBER, f"passes so far, counted up to {MOST_PASSES_SHOWN}",
        lambda it: smaller(it.player.passes, MOST_PASSES_SHOWN), each_seat=True,
        restores="passes", high=_most_passes, only_if=_passing),
    Declaration("last_passed", NUMBER, "1 if its last turn was a pass",
        lambda it: (it.player.last_move >> PASS) & 1, each_seat=True,
        restores="last_move", bit=PASS, only_if=_passing),
    Declaration("last_special", NUMBER, "1 if its last turn used the Joker, or was a discard",
        lambda it: it.player.last_move >> SPECIAL, each_seat=True,
        restores="last_move", bit=SPECIAL, only_if=lambda rules: rules.num_actions > SPECIAL),
    Declaration("discarded", NUMBER, "how many cards it has discarded",
        lambda it: count(it.player.discards), each_seat=True, high=NUM_CARDS, only_if=_discards),
    Declaration("discards_before", BY_ARM,
        "for each arm, the seat's count of discards when it first declined that arm's next card",
        lambda it: it.player.discards_before, each_seat=True,
        restores="discards_before", high=NUM_CARDS, only_if=_discards),
    Declaration("joker", NUMBER, "1 for the Joker's holder, if you know who that is",
        lambda it: (it.game.joker_seen | (it.distance == 0)) & (it.player.hand >> JOKER),
        each_seat=True, restores="hand", bit=JOKER, only_if=_joker),
    Declaration("joker_seen", NUMBER, "1 once everyone knows",
        lambda it: it.game.joker_seen, restores="joker_seen", only_if=_joker),
    Declaration("pass_run", NUMBER, "passes in a row, by anyone",
        lambda it: it.game.pass_run, restores="pass_run", high=_longest_run, only_if=_passing),
    Declaration("stock_size", NUMBER, "cards left to draw",
        lambda it: count(it.game.stock), high=NUM_CARDS, only_if=_stock),
)

MATCH_SCORES = (
    Declaration("round", NUMBER, "the round, from 1, counted up to 127",
        lambda sheet: np.minimum(sheet.played + 1, sheet.rounds), high=LARGEST_CELL),
    Declaration("rounds_left", NUMBER,
        "rounds to play, this one included, counted up to 127; 0 at the end",
        lambda sheet: sheet.rounds - sheet.played, high=LARGEST_CELL),
    Declaration("standing", NUMBER, "the place that the totals so far would give",
        lambda sheet: match_places(sheet.totals), each_seat=True, high=_players),
    Declaration("score", THREE_DIGITS, "totals in base 100: `score @ [10000, 100, 1]`",
        lambda sheet: sheet.totals, each_seat=True, high=LARGEST_CELL),
    Declaration("bonus", TWO_DIGITS, "this round's time bonus so far, in base 100",
        lambda sheet: sheet.bonuses, each_seat=True, high=LARGEST_CELL),
)

HISTORY = (
    Declaration("dealt", CARDS, "your hand as dealt, with its 7s and without the Joker",
        lambda it: it.player.dealt),
    Declaration("shown", CARDS, "the cards that went from the seat's hand to the table",
        lambda it: ever_held(it.rules, it.game, it.seat) & it.game.table, each_seat=True),
    Declaration("order", BY_CARD,
        "the card turn on which you saw the card leave a hand; for a laid card, the next one",
        lambda it: (_seen_to_leave(it), it.rules.order_at), high=NUM_CARDS + 1),
    Declaration("passes_before", BY_CARD, "the passes in a row before that move",
        lambda it: (_seen_to_leave(it), it.rules.passes_before_at),
        high=_longest_run, only_if=_passing),
    Declaration("drawn_on", BY_CARD, "the card turn on which you drew the card",
        lambda it: (ever_held(it.rules, it.game, it.seat) & ~it.player.dealt, it.rules.drawn_on_at),
        high=NUM_CARDS, only_if=_stock),
    Declaration("first", NUMBER, "1 for the seat that moved first",
        lambda it: it.game.first == it.seat, each_seat=True),
    Declaration("face_down", NUMBER, "the seat's discards since the first move",
        lambda it: count(it.player.dealt & it.player.discards), each_seat=True,
        high=NUM_CARDS, only_if=_discards),
    Declaration("card_turns", NUMBER, "the moves so far that were no pass",
        lambda it: it.game.card_turns, high=NUM_CARDS),
    Declaration("passes_since", NUMBER, "the passes since the last of those",
        lambda it: passes_since_card_turn(it.game), high=_longest_run, only_if=_passing),
)

HIDDEN = (
    Declaration("observer", NUMBER, "1 at the observer's own seat number",
        lambda it: it.observer == it.distance, each_seat=True),
    Declaration("all_hands", CARDS, "every hand",
        lambda it: it.player.hand, each_seat=True),
    Declaration("all_discards", CARDS, "everyone's discards",
        lambda it: it.player.discards, each_seat=True, only_if=_discards),
    Declaration("true_joker", NUMBER, "1 for the Joker's holder",
        lambda it: it.player.hand >> JOKER, each_seat=True, only_if=_joker),
    Declaration("stock_order", STOCK,
        "1 for the card drawn next, 2 for the one after, and so on; 0 outside the stock",
        lambda it: it.game.stock, high=NUM_CARDS, only_if=_stock),
)
# fmt: on
