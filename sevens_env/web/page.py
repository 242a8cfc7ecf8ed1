"""A table as JSON. Until a deal is over, it has only the cards in the player's `View`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from sevens_env.analysis.solver import solvable
from sevens_env.engine.description import describe
from sevens_env.engine.rules.match import FULL_BONUS, time_bonus
from sevens_env.support import ordinal
from sevens_env.web import hindsight
from sevens_env.web.endings import ending
from sevens_env.web.hinting import legal_moves, open_places, prompt
from sevens_env.web.lessons import lessons
from sevens_env.web.narration import YOU, standing
from sevens_env.web.rulebook import MENU
from sevens_env.web.sitting import Frame, Sitting
from sevens_env.web.tallies import tally

Json: TypeAlias = dict[str, Any]

# The page looks the live bonus up by the tenth of a second. Past the end it is 0.
_BONUS_BY_TENTH = np.trim_zeros(time_bonus(np.arange(10 * FULL_BONUS) / 10)).tolist()


def state(table: Sitting, replay: bool) -> Json:
    """A table as it stands and, with `replay`, each move of its latest change."""
    frames, view, choice = table.frames, table.view, table.choice
    news = frames[-1:] if view.done else frames[table.seen_before :]
    shown = range(table.seen_before, len(frames)) if replay else ()
    match = {"round": table.round, "rounds": table.rounds, "bonus_by_tenth": _BONUS_BY_TENTH}
    return {
        "version": table.version,
        "choice": choice._asdict(),
        "title": MENU[choice.game].title,
        "against": table.opponent.at(choice.strength),
        "tally": tally(choice, table.rules, table.opponent, table.identity),
        "rules": [lesson._asdict() for lesson in lessons(table.rules, table.rounds)],
        "board": describe(table.rules).board,
        "adviser": table.adviser.name,
        "advice_note": table.adviser.note,
        "match": table.rounds and match,
        "frames": [_frame(table, frames[: index + 1]) for index in shown],
        "log": [" ".join(frame.narrated.lines) for frame in frames],
        "scene": _scene(table, frames),
        "fresh": [
            c for frame in news if frame.narrated.mover != YOU for c in frame.narrated.placed
        ],
        "moves": [move._asdict() for move in legal_moves(view)],
        "prompt": f"{_status(table, frames)} {prompt(view)}".strip(),
        "ending": _ending(table) if view.done else None,
    }


def review(table: Sitting) -> Json:
    """The deal that has just ended, before each move and after the last, with every hand open."""
    moves = [frame.narrated for frame in table.frames]
    steps = [
        step._asdict()
        | {"scene": _scene(table, table.frames[:at])}
        | {"mover": move and move.mover, "placed": list(move.placed) if move else []}
        for at, (step, move) in enumerate(zip(hindsight.steps(table), [*moves, None], strict=True))
    ]
    return {"text": hindsight.review(table) if solvable(table.rules) else "", "steps": steps}


def _status(table: Sitting, frames: Sequence[Frame]) -> str:
    """The last of these moves, after whatever has befallen the player since their own."""
    moves = [frame.narrated for frame in frames[table.seen_before :]]
    kept = [line for move in moves[:-1] for line in move.alerts]
    return " ".join(kept + (moves[-1].lines if moves else []))


def _frame(table: Sitting, frames: Sequence[Frame]) -> Json:
    placed = [{"card": card, "seat": seat} for card, seat in frames[-1].narrated.placed.items()]
    return {"status": _status(table, frames), "placed": placed, "scene": _scene(table, frames)}


def _scene(table: Sitting, frames: Sequence[Frame]) -> Json:
    """How things stood after these moves of the round."""
    rules = table.rules
    view, bonuses = frames[-1][1:] if frames else (table.dealt, [0] * rules.players)
    points = table.points[: table.round - (not view.done)]
    said = {frame.narrated.mover: frame.narrated.brief for frame in frames}
    seats = []
    for seat, name in enumerate(table.narrator.names):
        left_as = standing(view, seat).removeprefix("left ")  # a name plate is narrow
        seats.append(
            {
                "name": name,
                "to_move": view.turn == seat,
                "said": "" if left_as else said.get(seat, ""),
                "standing": left_as and f"{ordinal(view.places[seat])}, {left_as}",
                "cards": view.hand_sizes[seat],
                "played": view.played[seat] if rules.tiebreak == "cards_played" else None,
                "discarded": view.discarded[seat],
                "passes_left": None if rules.passes is None else rules.passes - view.passes[seat],
                "joker": view.joker == seat,
            }
        )
        if table.rounds:
            earned = [of_round[seat] for of_round in points]
            seats[-1] |= {"bonus": bonuses[seat], "points": earned, "total": sum(earned)}
    return {
        "table": list(view.table),
        "laid": list(view.laid),
        "playable": list(open_places(view)),
        "hand": list(view.hand),
        "discards": list(view.discards),
        "seats": seats,
        "over": view.done,
        "stock": view.stock_size if rules.hand_size else None,
        "passing": not rules.preset.discards,
        "passes": rules.passes,
        "pass_run": view.pass_run,
        "pass_run_limit": describe(rules).stall_limit,
    }


def _ending(table: Sitting) -> Json:
    result = ending(table)
    return result._asdict() | {
        "ranking": [line._asdict() for line in result.ranking],
        "final": table.over,
        "judged": solvable(table.rules),
    }
