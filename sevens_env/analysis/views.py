"""`View`: one observation, read as cards."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import action_name
from sevens_env.analysis.card_sets import Card, CardSet
from sevens_env.analysis.hints import observed_hints
from sevens_env.analysis.moves import Move, moves_in
from sevens_env.backend import Array
from sevens_env.cards import JOKER, NUM_CARDS, PASS, SPECIAL, THE_JOKER, card_name
from sevens_env.engine.last_moves import last_move_in_words
from sevens_env.engine.limits import may_compile
from sevens_env.engine.masks import mask_for
from sevens_env.engine.observation.layout import checked_observations, layouts_by_size
from sevens_env.engine.rules.board import ARM_OF, ARMS
from sevens_env.rules import Rules, round_rules


class Hint(NamedTuple):
    """What playing one card would open for the others. `hints` describes the fields."""

    green: bool
    opens: int
    risk: float

    def __str__(self) -> str:
        return "green" if self.green else f"red, opens {self.opens}, risk {self.risk:.0%}"


def decode(observation: ArrayLike, rules: Rules | str) -> "View":
    """One seat's observation, of any kind, as a `View`."""
    rules = round_rules(rules)
    return View(checked_observations(observation, rules, batched=False)[0].copy(), rules)


class View:
    """All that one seat knows. Make one with `decode`.

    A tuple has an entry for each seat, counted from the observer: ``[0]`` is its own, and ``[1]``
    that of the next to move after it. What a game does not have is empty, 0 or ``None``.
    """

    def __init__(self, observation: Array, rules: Rules, mask: Array | None = None) -> None:
        self.rules, self.observation, self._mask = rules, observation, mask
        self._layout = layouts_by_size(rules)[len(observation)]
        self._parts = self._layout.parts
        self._cells = observation.tobytes()
        self._bits = int.from_bytes(np.packbits(observation, bitorder="little").tobytes(), "little")

    def _cards(self, name: str, distance: int = 0) -> CardSet:
        part = self._parts.get(name)
        bits = self._bits >> (part.start + NUM_CARDS * distance) & (THE_JOKER - 1) if part else 0
        return CardSet.from_bits(bits)

    def _cards_per_seat(self, name: str) -> tuple[CardSet, ...]:
        return tuple(self._cards(name, distance) for distance in range(self.rules.players))

    def _count(self, name: str, further: int = 0) -> int:
        part = self._parts.get(name)
        return self._cells[part.start + further] if part else 0

    def _counts(self, name: str) -> tuple[int, ...]:
        part, seats = self._parts.get(name), self.rules.players
        return tuple(self._cells[part.start : part.start + seats] if part else bytes(seats))

    def _marked_seat(self, name: str) -> int | None:
        marks = self._counts(name)
        return marks.index(1) if 1 in marks else None

    @property
    def hand(self) -> CardSet:
        """Its cards, the Joker included."""
        return CardSet.from_bits(self._cards("hand").bits | self._count("joker") << JOKER)

    @property
    def table(self) -> CardSet:
        """The cards on the table."""
        return self._cards("table")

    @property
    def laid(self) -> CardSet:
        """The part of the table that came from eliminated hands."""
        return self._cards("laid")

    @property
    def playable(self) -> CardSet:
        """The cards that fit the table now, whoever holds them."""
        return self._cards("playable")

    @property
    def discards(self) -> CardSet:
        """Its own discards."""
        return self._cards("discards")

    @property
    def unseen(self) -> CardSet:
        """The cards, bar the Joker, in other hands, in the others' discards or in the stock."""
        return CardSet.from_bits(self.rules.cards & ~(self.hand | self.table | self.discards).bits)

    @cached_property
    def legal(self) -> tuple[int, ...]:
        """The ids of its legal actions: none on another's turn, and the pass once it is over."""
        if self.turn != 0:
            return (PASS,) if self.done else ()
        mask = mask_for(self.rules, self.observation) if self._mask is None else self._mask
        return tuple(mask.nonzero()[0].tolist())

    @cached_property
    def plays(self) -> CardSet:
        """The cards that it may play now."""
        return CardSet.from_bits(sum(1 << action for action in self.legal if action < PASS))

    @property
    def special(self) -> CardSet:
        """The cards that it may now play with the Joker or discard: action ``53 + card``."""
        return CardSet.from_bits(sum(1 << action for action in self.legal) >> SPECIAL)

    @property
    def can_pass(self) -> bool:
        """Whether it may pass now."""
        return PASS in self.legal

    @cached_property
    def hints(self) -> dict[Card, Hint]:
        """A `Hint` for each playable card in its hand."""
        green, opens, risk = observed_hints(self.rules, self.observation[None], may_compile.get())
        cards = () if self.done else self.hand & self.playable
        return {card: Hint(green.item(card), opens.item(card), risk.item(card)) for card in cards}

    @cached_property
    def green(self) -> CardSet:
        """The `plays` that are safe: see `Hint`."""
        return CardSet.from_bits(sum(1 << card for card in self.plays if self.hints[card].green))

    @property
    def red(self) -> CardSet:
        """The other `plays`."""
        return self.plays - self.green

    @property
    def turn(self) -> int | None:
        """Who moves, 0 being the observer. ``None`` once the game is over."""
        return self._marked_seat("turn")

    @property
    def done(self) -> bool:
        """Whether the game is over."""
        return self.turn is None

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat holds, the Joker included."""
        return self._counts("hand_size")

    @property
    def played(self) -> tuple[int, ...]:
        """How many cards each seat has played."""
        return self._counts("played")

    @property
    def passes(self) -> tuple[int, ...]:
        """How often each seat has passed, counted up to 31."""
        return self._counts("passes")

    @property
    def passes_left(self) -> int | None:
        """How often it can still pass and stay in the game. ``None`` where there is no limit."""
        limit = self.rules.passes
        return None if limit is None else max(0, limit - self._count("passes"))

    @property
    def pass_run(self) -> int:
        """How many of the latest moves were passes."""
        return self._count("pass_run")

    @property
    def places(self) -> tuple[int, ...]:
        """Each seat's place, or 0 while it is open."""
        return self._counts("place")

    @property
    def discarded(self) -> tuple[int, ...]:
        """How many cards each seat has discarded."""
        return self._counts("discarded")

    @property
    def stock_size(self) -> int:
        """How many cards are left to draw."""
        return self._count("stock_size")

    @property
    def joker(self) -> int | None:
        """Who has the Joker, if the observer knows."""
        return self._marked_seat("joker")

    @property
    def joker_seen(self) -> bool:
        """Whether everyone knows who has the Joker."""
        return bool(self._count("joker_seen"))

    @property
    def declined(self) -> tuple[CardSet, ...]:
        """For each seat, the cards that were playable when it passed or discarded."""
        return self._cards_per_seat("declined")

    @property
    def stuck_on(self) -> tuple[CardSet, ...]:
        """For each seat, the cards that were playable when it used a "when_stuck" Joker."""
        return self._cards_per_seat("stuck_on")

    @property
    def discards_before(self) -> tuple[dict[Card, int], ...]:
        """For each seat, ``{card: count}``: its discards when it first declined that playable card.

        The seat does not hold the card. Only those earlier discards can hide it.
        """
        return tuple(
            {
                card: self._count("discards_before", len(ARMS) * distance + ARM_OF[card])
                for card in declined & self.playable
                if self.rules.preset.discards
            }
            for distance, declined in enumerate(self.declined)
        )

    @property
    def last_moves(self) -> tuple[str | None, ...]:
        """Each seat's last action in words. A discard is just "discard"."""
        return tuple(map(self._last_move, range(self.rules.players)))

    @cached_property
    def history(self) -> tuple[Move, ...]:
        """The moves so far, in order. Only a view of an information state has them.

        Another seat's discard has the action ``None``.
        """
        if not self._layout.has_history:
            raise ValueError(
                "This view was made of an observation, and history needs an information_state."
                ' Use @se.bot(observation="information_state"), or Engine.information_state.'
            )
        return tuple(moves_in(self._layout.split(self.observation)))

    def _last_move(self, distance: int) -> str | None:
        passed, special = (self._count(part, distance) for part in ("last_passed", "last_special"))
        bits = self._cards("last_card", distance).bits | passed << PASS | special << SPECIAL
        return last_move_in_words(bits, self.rules)

    def _seat_line(self, distance: int) -> str:
        facts = {
            "cards {}": str(self.hand_sizes[distance]),
            "played {}": self.played[distance],
            "passes {}": self.passes[distance],
            "discarded {}": self.discarded[distance],
            "last move {}": self.last_moves[distance],
            "has the Joker": self.joker == distance,
            "place {}": self.places[distance],
            "to move": self.turn == distance,
        }
        return ", ".join(words.format(fact) for words, fact in facts.items() if fact)

    def _legal_line(self) -> str:
        return ", ".join(
            f"{card_name(action)} ({self.hints[Card(action)]})"
            if action < PASS
            else action_name(action, self.rules)
            for action in self.legal
        )

    def __repr__(self) -> str:
        seats = range(self.rules.players)
        lines = {
            "table": self.table,
            "laid": self.laid,
            "hand": self.hand,
            "discards": self.discards,
            "legal": self._legal_line(),
            "stock": self.stock_size,
            "pass run": self.pass_run,
            **{f"seat +{seat}" if seat else "you": self._seat_line(seat) for seat in seats},
        }
        title = self.rules.preset.title + (", over" if self.done else "")
        return "\n".join([title, *(f"{name:9}{text}" for name, text in lines.items() if text)])
