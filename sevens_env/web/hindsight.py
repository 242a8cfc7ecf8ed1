"""Looking back on a game. All of it tells of hidden cards, so it waits until the deal is over."""

from typing import NamedTuple

import numpy as np

from sevens_env.analysis.mistakes import Mistake, find_mistakes
from sevens_env.analysis.records.format import GameRecord
from sevens_env.analysis.records.replaying import replay
from sevens_env.analysis.records.writer import game_records, record_line
from sevens_env.analysis.solver import DRAW, LOSS, WIN, solvable, solve
from sevens_env.cards import cards_in
from sevens_env.web.sitting import NotNowError, Sitting

_DEALS = {
    WIN: "This deal was yours to win.",
    DRAW: "With perfect play, this deal is a draw.",
    LOSS: "This deal was lost from the start, against perfect play.",
}


class Step(NamedTuple):
    """Everyone's cards before a move, or at the end. Seats are counted from the player."""

    hands: list[list[int]]
    discards: list[list[int]]
    slip: str
    """What the move threw away, if the solver knows of anything."""


def _records(table: Sitting, allowed: bool) -> list[GameRecord]:
    if not allowed:
        raise NotNowError("This would show hidden cards, so it must wait until the game is over.")
    seats = range(table.rules.players)
    agents = ["you" if seat == table.seat else table.opponent_name for seat in seats]
    finished = table.finished if table.over else table.finished[-1:]
    return [game_records(games, agents, matches=[place])[0] for games, place in finished]


def record(table: Sitting) -> bytes:
    """The game, or each round of the match, as a file for ``sevens replay``."""
    return b"".join(map(record_line, _records(table, table.over)))


def steps(table: Sitting) -> list[Step]:
    """The game or the round that has just ended, with every hand open."""
    game = _records(table, table.view.done)[-1]
    slips = {slip.move: slip.describe(table.rules) for slip in find_mistakes(game)}
    found = []
    for move, games in enumerate(replay(game)):
        hands, discards = (
            [cards_in(cards) for cards in np.roll(games.per_seat(pile)[0], -table.seat)]
            for pile in ("hand", "discards")
        )
        found.append(Step(hands, discards, slips.get(move, "")))
    return found


def review(table: Sitting) -> str:
    """What the deal was worth, and each move at which the player threw something away."""
    game = _records(table, table.view.done)[-1]
    if not solvable(table.rules):
        raise NotNowError("Slips are found only in Bieqi Classic for two, with the full deck.")
    dealt = next(replay(game))
    worth = int(solve(dealt)[0]) * (1 if dealt.seat[0] == table.seat else -1)
    mistakes, result = find_mistakes(game), game.rewards[table.seat]
    slips = [mistake for mistake in mistakes if mistake.seat == table.seat]
    if not slips and result == LOSS:
        return f"{_DEALS[worth]} You were given no chance, so no move could have saved it."
    if not slips:
        gift = f" The computer slipped on move {mistakes[0].move + 1}." if mistakes else ""
        return f"{_DEALS[worth]}{gift} You made no mistake."

    def told(lead: str, slip: Mistake) -> str:
        return f"{lead} on move {slip.move + 1}: {slip.describe(table.rules)}"

    # An earlier slip is not the cause if the opponent gave the result back afterwards.
    costly = [slip for slip in slips if slip.before > result]
    chief = (costly or slips)[-1]
    lead = "You threw it away" if costly else "You got away with a slip"
    others = [told("You also slipped", slip) for slip in slips if slip is not chief]
    return " ".join([_DEALS[worth], told(lead, chief), *others])
