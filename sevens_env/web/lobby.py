"""What the lobby is sent, as JSON: the games, and what a wish for a table comes to."""

from typing import Any, TypeAlias

from sevens_env.cards import card
from sevens_env.presets import PRESETS
from sevens_env.rules import Rules
from sevens_env.web.lessons import lessons
from sevens_env.web.opponents import CannotPlayError
from sevens_env.web.options import (
    FOR_PEOPLE,
    controls,
    defaults,
    game_of_a_round,
    refusal_in_words,
    values_of,
)
from sevens_env.web.roster import DEFAULT_OPPONENT, Choice, Roster
from sevens_env.web.rulebook import MENU
from sevens_env.web.tallies import tally

Json: TypeAlias = dict[str, Any]


def menu(roster: Roster) -> Json:
    """The games, the opponents with their dials, and what the command line asks for."""
    games = []
    for game, entry in MENU.items():
        preset = PRESETS[game_of_a_round(game)]
        games.append(
            entry._asdict()
            | {"game": game, "players": preset.default_players}
            | {"player_counts": list(preset.player_counts)}
            | {"emblem": [card(name) for name in entry.emblem.split()]}
        )
    return {
        "games": games,
        "strengths": {key: roster.strengths.get(key, 1.0) for key in roster.opponents},
        "start": roster.start._asdict(),
        "names_table": roster.names_table,
        "names_opponent": roster.names_opponent,
    }


def offer(roster: Roster, wish: Choice) -> Json:
    """The table to deal for a wish, with another opponent if need be, or why there is none."""
    wished_for, game = roster.opponent(wish), game_of_a_round(wish.game)
    settings = defaults(wish.game) | FOR_PEOPLE.get(game, {})
    try:
        next(roster.candidates(wish._replace(opponent=DEFAULT_OPPONENT)))
    except ValueError as error:
        # Values that only clash with each other can be put right in the lobby.
        shown = list(controls(game, settings | _each_valid(wish, settings)))
        return {"choice": None, "problem": refusal_in_words(error), "controls": shown}

    able, opponents = {}, []
    for key, opponent in roster.opponents.items():
        reason = ""
        try:
            able[key] = roster.try_out(wish._replace(opponent=key))
        except CannotPlayError as error:
            reason = error.reason
        except ValueError as error:  # the options clash with those of its bot file
            reason = refusal_in_words(error)
        opponents.append({"opponent": key, "label": opponent.label, "reason": reason})
    fits = wish.opponent in able
    choice = wish if fits else wish._replace(opponent=DEFAULT_OPPONENT, strength=1.0)
    opponent, (rules, identity) = roster.opponent(choice), able[choice.opponent]
    stands_in = f"{wished_for.label} cannot play this table, so {opponent.label} stands in."
    return {
        "choice": choice._asdict(),
        "opponents": opponents,
        "note": opponent.note if fits else stands_in,
        "controls": list(controls(game, _settings(choice, rules))),
        "rules": [lesson._asdict() for lesson in lessons(rules, choice.rounds)],
        "against": opponent.at(choice.strength),
        "tally": tally(choice, rules, opponent, identity),
    }


def _settings(choice: Choice, rules: Rules) -> Json:
    return {name: getattr(rules, name, choice.rounds) for name in defaults(choice.game)}


def _each_valid(wish: Choice, settings: Json) -> Json:
    """The wish's options, unless one is not among the values that the lobby offers."""
    game = game_of_a_round(wish.game)
    Rules(game, wish.players)
    options = {n: tuple(v) if isinstance(v, list) else v for n, v in wish.options.items()}
    for name, value in options.items():
        if name not in settings or value not in values_of(game, name):
            raise ValueError(f"{wish.game} has no option {name!r:.40} of {value!r:.40}.")
    return options
