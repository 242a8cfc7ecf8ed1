"""`Description`: all that follows from `Rules`. Whatever needs the game's shape asks it."""

import functools
from itertools import groupby
from typing import Any

import numpy as np

from sevens_env.cards import NUM_CARDS, SEVENS, THE_JOKER, cards_in, of_ranks, suit_of
from sevens_env.engine.rules.board import ARMS
from sevens_env.engine.state import UNLIMITED, Flags, Game, Player, flags_at
from sevens_env.rules import Rules

_WORDS_PER_PLANE = -(-NUM_CARDS // 8)


class Description:
    """One game's deck, board and flags, and the shape of a row of its state. See `describe`.

    `se.layout` gives its observations, by the schema.
    """

    def __init__(self, rules: Rules, history: bool) -> None:
        self.rules, self.history, preset = rules, history, rules.preset
        self.cards = rules.cards
        """The cards that it is played with, bar the Joker."""
        self.sevens = self.cards & SEVENS
        self.deck = self.cards & ~(0 if preset.sevens_dealt else SEVENS)
        """The cards that are dealt."""
        self.deck |= THE_JOKER if rules.joker else 0
        self.opening_table = self.sevens if preset.sevens_start_down else 0
        self.opener = preset.opener if rules.lead is None else rules.lead
        """The card whose holder moves first, if there is one."""
        if self.opener is not None and not self.cards >> self.opener & 1:
            self.opener = cards_in(self.sevens)[-1]
        self.board = [list(suit) for _, suit in groupby(cards_in(self.cards), suit_of)]
        """The cards as they lie on a full table: a row for each suit."""
        self.arms = [[card for card in arm if self.cards >> card & 1] for arm in ARMS.tolist()]
        """The cards of each of the eight arms, from the 7 outward. An arm may have none."""
        self.second_end = "wrap" if rules.wrap else ""
        """The option, if any, by which an arm can have two playable cards at once."""
        self.must_play = bool(preset.must_play or rules.must_play)
        self.stall_limit = preset.idle_rounds * rules.players
        """This many passes in a row end the game. 0 is never."""

        self.row_width = len(Game.fields) + rules.players * len(Player.fields)
        self.words = np.zeros((1, len(Flags.fields)), np.int64)
        """The one-row matrix from which a kernel reads `flags`."""
        self.flags = flags_at(self.words, 0)
        for name, value in (self._flags() | self._runs()).items():
            self.words[0, Flags.fields.index(name)] = value

    def _flags(self) -> dict[str, int]:
        rules = self.rules
        return {
            "players": rules.players,
            "actions": rules.num_actions,
            "cards": self.cards,
            "sevens": self.sevens,
            "below_seven": self.cards & of_ranks(range(1, 7)),
            "above_seven": self.cards & of_ranks(range(8, 14)),
            "wrap": bool(rules.wrap),
            "deck": self.deck,
            "opening_table": self.opening_table,
            "hand_size": rules.hand_size or 0,
            "opener": 0 if self.opener is None else 1 << self.opener,
            "must_play": self.must_play,
            "pass_limit": UNLIMITED if rules.passes is None else rules.passes,
            "stall_limit": self.stall_limit,
            "joker": rules.joker is not None,
            "joker_when_stuck": rules.joker == "when_stuck",
            "discards": rules.preset.discards,
            "ranking": rules.ranking,
            "winner_takes_all": rules.reward == "win",
        }

    def _runs(self) -> dict[str, int]:
        """Lengthen the row by each run that the game has, and say where they start."""
        players, stock, history = self.rules.players, bool(self.rules.hand_size), self.history
        lengths = {
            "stock_order_at": stock * _WORDS_PER_PLANE,
            "order_at": history * _WORDS_PER_PLANE,
            "passes_before_at": history * _WORDS_PER_PLANE,
            "drawn_on_at": history * stock * _WORDS_PER_PLANE,
            "drawn_by_at": history * stock * players,
            "log_at": history * -(-self.longest_game // 8),
        }
        starts = {}
        for name, length in lengths.items():
            starts[name] = self.row_width if length else 0
            self.row_width += length
        return starts

    @property
    def longest_pass_run(self) -> int:
        """The most passes that can follow one another."""
        players, passes = self.rules.players, self.rules.passes
        if passes is not None:
            return players * (passes + 1)
        return 0 if self.rules.preset.discards else self.stall_limit or players - 1

    @property
    def longest_game(self) -> int:
        """No game has more moves than this."""
        cards, limited = self.cards.bit_count(), self.rules.passes is not None
        return cards + self.longest_pass_run * (1 if limited else cards + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return describe, (self.rules, self.history)


@functools.cache
def describe(rules: Rules, history: bool = False) -> Description:
    """The description of these rules, for games that keep their `history` or do not."""
    return Description(rules, history)
