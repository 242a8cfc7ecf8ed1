"""All that the page is sent, as JSON. Of the cards, it has only those in the player's `View`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from sevens_env.analysis.solver import solvable
from sevens_env.analysis.views import View
from sevens_env.cards import card
from sevens_env.engine.description import describe
from sevens_env.engine.rules.match import FULL_BONUS, time_bonus
from sevens_env.presets import PRESETS
from sevens_env.support import ordinal
from sevens_env.web.endings import ending
from sevens_env.web.narration import YOU, legal_moves, standing
from sevens_env.web.roster import DEFAULT_OPPONENT, Choice, Roster, game_of_a_round
from sevens_env.web.rulebook import MENU, how_to_play
from sevens_env.web.sitting import Frame, Sitting

Json: TypeAlias = dict[str, Any]

# The page looks the live bonus up by the tenth of a second. Past the end it is 0.
_BONUS_BY_TENTH = np.trim_zeros(time_bonus(np.arange(10 * FULL_BONUS) / 10)).tolist()


def menu(roster: Roster) -> Json:
    """The games, and what is chosen at the start."""
    games = []
    for game, entry in MENU.items():
        preset = PRESETS[game_of_a_round(game)]
        players = roster.start.players if game == roster.start.game else preset.default_players
        games.append(
            entry._asdict()
            | {"game": game, "players": players, "player_counts": list(preset.player_counts)}
            | {"emblem": [card(name) for name in entry.emblem.split()]}
        )
    return {"games": games, "start": roster.start._asdict(), "fallback": DEFAULT_OPPONENT}


def offers(roster: Roster, game: str, players: int) -> list[Json]:
    """Every opponent, with the rules by which it would play this game, or why it cannot."""
    found = []
    for key, opponent in roster.opponents.items():
        choice = Choice(game, players, key)
        rules = how_to_play(roster.rules(choice), roster.rounds(choice))
        offer = {"opponent": key, "label": opponent.label, "rules": rules}
        try:
            roster.agent(choice)
            found.append(offer | {"available": True, "note": opponent.note})
        except ValueError as error:
            found.append(offer | {"available": False, "note": str(error)})
    return found


def state(table: Sitting, replay: bool) -> Json:
    """A table as it stands and, with `replay`, each move of its latest change."""
    frames, view = table.frames, table.view
    news = frames[-1:] if view.done else frames[table.seen_before :]
    shown = range(table.seen_before, len(frames)) if replay else ()
    last_lines = frames[-1].narrated.lines if frames else []
    match = {"round": table.round, "rounds": table.rounds, "bonus_by_tenth": _BONUS_BY_TENTH}
    return {
        "version": table.version,
        "choice": table.choice._asdict(),
        "title": MENU[table.choice.game].title,
        "rules": how_to_play(table.rules, table.rounds),
        "adviser": table.adviser and table.adviser[0],
        "match": table.rounds and match,
        "frames": [_frame(table, frames[: index + 1]) for index in shown],
        "log": [line for frame in frames for line in frame.narrated.lines],
        "scene": _scene(table, frames),
        "fresh": [
            c for frame in news if frame.narrated.mover != YOU for c in frame.narrated.placed
        ],
        "moves": [move._asdict() for move in legal_moves(view)],
        "prompt": " ".join([*last_lines, _prompt(view)]),
        "ending": _ending(table) if view.done else None,
    }


def _prompt(view: View) -> str:
    if view.done:
        return ""
    if view.plays:
        return "Your turn."
    if view.rules.preset.discards:
        return "You cannot play: choose a card to discard."
    return "You can use the Joker, or pass." if view.special else "You have no playable card."


def _frame(table: Sitting, frames: Sequence[Frame]) -> Json:
    narrated = frames[-1].narrated
    placed = [{"card": card, "seat": seat} for card, seat in narrated.placed.items()]
    return {"lines": narrated.lines, "placed": placed, "scene": _scene(table, frames)}


def _scene(table: Sitting, frames: Sequence[Frame]) -> Json:
    """How things stood after these moves of the round."""
    rules = table.rules
    now = (table.view, table.bonuses.tolist(), table.totals.tolist())
    view, bonuses, totals = frames[-1][1:] if frames else now
    said = {frame.narrated.mover: frame.narrated.brief for frame in frames}
    seats = []
    for seat, name in enumerate(table.narrator.names):
        left_as = standing(view, seat)
        seats.append(
            {
                "name": name,
                "to_move": view.turn == seat,
                "said": "" if left_as else said.get(seat, ""),
                "standing": left_as and f"{ordinal(view.places[seat])}, {left_as}",
                "cards": view.hand_sizes[seat],
                "played": view.played[seat],
                "discarded": view.discarded[seat],
                "passes_left": None if rules.passes is None else rules.passes - view.passes[seat],
                "joker": view.joker == seat,
            }
            | ({"bonus": bonuses[seat], "total": totals[seat]} if table.rounds else {})
        )
    return {
        "board": describe(rules).board,
        "table": list(view.table),
        "laid": list(view.laid),
        "playable": [] if view.done else list(view.playable),
        "hand": list(view.hand),
        "discards": list(view.discards),
        "seats": seats,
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
        "reviewable": solvable(table.rules),
    }
