"""What a player is told once a game or a round is over."""

from typing import NamedTuple

import numpy as np

from sevens_env.analysis.rulebook import counted
from sevens_env.engine.bitsets import pips
from sevens_env.engine.rules.match import match_places
from sevens_env.presets import Ranking
from sevens_env.support import ordinal
from sevens_env.web.narration import YOU, standing
from sevens_env.web.sitting import Sitting

_COUNTED_PIPS = {
    Ranking.PIPS_DISCARDED: ("discards", "discarded"),
    Ranking.PIPS_LEFT: ("hand", "left"),
}


class Ranked(NamedTuple):
    """A line of the ranking."""

    place: str
    name: str
    note: str
    you: bool


class Ending(NamedTuple):
    """The result of a game, of a round or, if that was its last, of a match."""

    outcome: str
    """won, tied or lost. Only a shared first place is a tie."""
    headline: str
    reason: str
    ranking: list[Ranked]


def ending(table: Sitting) -> Ending:
    """The result at a table whose current deal is over."""
    view, names = table.view, table.narrator.names
    places, notes, reason = list(view.places), _notes(table), table.narrator.why_it_ended(view)
    what = ""
    if table.rounds and table.over:
        what = " the match"
        reason = f"You were {ordinal(places[YOU])} in the last round. The highest total wins."
        places, notes = match_places(table.totals).tolist(), [f"{n} points" for n in table.totals]
    elif table.rounds:
        what = f" round {table.round}"
        earned = zip(notes, table.points[-1], table.bonuses, strict=True)
        notes = [
            f"{note}, +{points}" + (f" (bonus {bonus})" if bonus else "")
            for note, points, bonus in earned
        ]

    if places[YOU] > 1:
        outcome = "lost"
        rank = f"You are {ordinal(places[YOU])}{what and ' in' + what}"
        headline = rank if len(places) > 2 else f"{names[1]} wins"
    elif places.count(1) > 1:
        outcome, headline = "tied", "You share first place" if len(places) > 2 else "A tie"
    else:
        outcome, headline = "won", f"You win{what}!"
    order = sorted(range(len(places)), key=places.__getitem__)
    ranking = [Ranked(ordinal(places[s]), names[s], notes[s], s == YOU) for s in order]
    return Ending(outcome, headline, reason, ranking)


def _notes(table: Sitting) -> list[str]:
    view, ranking = table.view, table.rules.ranking
    seats = range(table.rules.players)
    if ranking == Ranking.GOING_OUT:
        return [standing(view, seat) for seat in seats]
    if ranking in _COUNTED_PIPS:
        # These sums are the result. The cards behind them stay face down.
        pile, verb = _COUNTED_PIPS[ranking]
        piles = np.roll(table.games.per_seat(pile)[0], -table.seat).tolist()
        return [f"{counted(int(pips(cards)), 'point')} {verb}" for cards in piles]
    left = [f"{counted(size, 'card')} left" for size in view.hand_sizes]
    if ranking == Ranking.CARDS_LEFT_THEN_PLAYED:
        return [f"{left[seat]}, {view.played[seat]} played" for seat in seats]
    return left
