"""Moves and endings in words. They are told from the player's `View`, which has no hidden card."""

from collections.abc import Sequence
from typing import NamedTuple

from sevens_env.analysis.rulebook import counted
from sevens_env.analysis.views import View
from sevens_env.cards import JOKER
from sevens_env.engine.description import describe
from sevens_env.presets import Ranking
from sevens_env.support import ordinal

YOU = 0
"""Seats are counted from the player, as in a `View`."""
_AFTER_YOU = {"is": "are", "has": "have", "passes": "pass", "goes": "go"}


class NarratedMove(NamedTuple):
    """One move, as the player saw it."""

    mover: int
    brief: str
    """A few words to show beside the mover."""
    lines: list[str]
    placed: dict[int, int]
    """The seat from which each card came to the table."""
    alerts: list[str]
    """The lines that tell what befell the player, and must outlast the moves that follow."""


def is_eliminated(view: View, seat: int) -> bool:
    """Whether the seat has passed once too often."""
    return view.rules.passes is not None and view.passes[seat] > view.rules.passes


def ends_with_joker(view: View, seat: int) -> bool:
    """Whether the seat has taken the last place, which is the Joker's."""
    return bool(view.rules.joker) and view.places[seat] == view.rules.players


def pass_reason(before: View, seat: int) -> str:
    """That another seat passed, and why, as far as the player could work it out."""
    rules = before.rules
    if describe(rules).must_play or not before.playable & before.unseen:
        return "passes, with no playable card"
    hidden_joker = bool(rules.joker) and JOKER not in before.hand
    holds_all_unseen = before.hand_sizes[seat] == len(before.unseen) + hidden_joker
    return "passes, holding back a card" if holds_all_unseen else "passes"


class Narrator:
    """Tells of the seats with these names. The first is the player's."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    def says(self, seat: int, predicate: str) -> str:
        """A sentence about a seat, from a predicate such as "plays ♠6"."""
        verb, space, rest = predicate.partition(" ")
        if seat == YOU:
            verb = _AFTER_YOU.get(verb, verb.removesuffix("s"))
        return f"{self.names[seat]} {verb}{space}{rest}."

    def move(self, before: View, after: View) -> NarratedMove:
        """The move that lies between two views. Not even the action is needed to tell it."""
        mover, seats = before.turn, range(before.rules.players)
        assert mover is not None
        new_cards = after.table - before.table - after.laid
        placed = {int(card): mover for card in new_cards}
        exchange = []
        if after.pass_run:
            brief = "passes" if mover == YOU else pass_reason(before, mover)
        elif not new_cards:
            own = after.discards - before.discards
            brief = f"discards {own or 'a card'} face down"
        elif len(new_cards) == 1:
            brief = f"plays {new_cards}"
        else:
            gap, taker = new_cards & before.playable, after.joker
            assert taker is not None
            placed[int(gap[0])] = taker
            brief = f"plays {new_cards - gap} with the Joker"
            exchange = [self.says(taker, f"takes the Joker in exchange for {gap}")]
        lines = [self.says(mover, brief), *exchange]
        alerts = exchange if after.joker == YOU else []
        if before.stock_size and (drawn := after.hand - before.hand):
            lines.append(self.says(YOU, f"draws {drawn}"))
        if before.rules.ranking == Ranking.GOING_OUT:
            leaving = [seat for seat in seats if after.places[seat] and not before.places[seat]]
            leaving.sort(key=lambda seat: seat != mover)
            lines += [self.says(seat, _leaves(after, seat)) for seat in leaving]
            alerts += [self.says(YOU, _leaves(after, YOU))] * (YOU in leaving)
        placed |= {int(card): mover for card in after.laid - before.laid}
        return NarratedMove(mover, brief, lines, placed, alerts)

    def why_it_ended(self, view: View) -> str:
        """What ended a game that is over."""
        rules, sizes = view.rules, view.hand_sizes
        if rules.ranking == Ranking.GOING_OUT:
            return self._how_places_were_won(view)
        if rules.preset.discards:
            return "Every hand is empty. The lowest sum of discards wins."
        if 0 in sizes:
            return self.says(sizes.index(0), "has no cards left")
        stalled = view.pass_run >= describe(rules).stall_limit
        cause = (
            f"{view.pass_run} passes in a row" if stalled else "Nobody holds a playable card, which"
        )
        if sizes.count(min(sizes)) > view.places.count(1):
            return f"{cause} ended the game. Between equal hands, more cards played wins."
        return f"{cause} ended the game. The fewest cards in hand win."

    def _how_places_were_won(self, view: View) -> str:
        winner = view.places.index(1)
        how = "outlasted everyone else" if view.hand_sizes[winner] else "went out first"
        words = f"{self.names[winner]} {how}."
        if is_eliminated(view, YOU):
            return f"You were eliminated, for one pass too many. {words}"
        return f"You were left with the Joker. {words}" if ends_with_joker(view, YOU) else words


def _leaves(view: View, seat: int) -> str:
    place = ordinal(view.places[seat])
    if is_eliminated(view, seat):
        return f"is eliminated, in {place} place"
    if ends_with_joker(view, seat):
        return f"is left with the Joker, in {place} place"
    return f"is left in {place} place" if view.hand_sizes[seat] else f"goes out in {place} place"


def standing(view: View, seat: int) -> str:
    """How a seat has left a game of Sevens or Joker Sevens. Empty in any other case."""
    if view.rules.ranking != Ranking.GOING_OUT or not view.places[seat]:
        return ""
    if ends_with_joker(view, seat):
        return "left with the Joker"
    if is_eliminated(view, seat):
        return "eliminated"
    return f"{counted(view.hand_sizes[seat], 'card')} left" if view.hand_sizes[seat] else "went out"
