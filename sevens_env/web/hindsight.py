"""Looking back on a game. Both ways tell of hidden cards, so they wait until it is over."""

from sevens_env.analysis.mistakes import find_mistakes
from sevens_env.analysis.records.format import GameRecord
from sevens_env.analysis.records.writer import game_records, record_line
from sevens_env.analysis.solver import solvable
from sevens_env.web.sitting import NotNowError, Sitting


def _records(table: Sitting) -> list[GameRecord]:
    if not table.over:
        raise NotNowError("This would show hidden cards, so it must wait until the game is over.")
    seats = range(table.rules.players)
    agents = ["you" if seat == table.seat else table.opponent_name for seat in seats]
    return [game_records(games, agents, matches=[place])[0] for games, place in table.finished]


def record(table: Sitting) -> bytes:
    """The game, or each round of the match, as a file for ``sevens replay``."""
    return b"".join(map(record_line, _records(table)))


def review(table: Sitting) -> str:
    """The move at which the player threw away a better result, by the solver."""
    if not solvable(table.rules):
        raise NotNowError("Only Bieqi Classic for two, where the solver applies, can be reviewed.")
    (game,) = _records(table)
    slips = [mistake for mistake in find_mistakes(game) if mistake.seat == table.seat]
    if not slips:
        return "You made no mistake: no other move would have done better against perfect play."
    # An earlier slip is not the cause if the opponent gave the result back afterwards.
    costly = [slip for slip in slips if slip.before > game.rewards[table.seat]]
    slip = (costly or slips)[-1]
    lead = "You threw it away" if costly else "You got away with a slip"
    text = f"{lead} on your move {slip.move // 2 + 1}: {slip.describe(table.rules)}"
    if others := [str(other.move // 2 + 1) for other in slips if other is not slip]:
        text += f" You also slipped on move{'s' * (len(others) > 1)} {', '.join(others)}."
    return text
