"""The Joker match: its options and its scoring.

Every array has the seats on its last axis, so one match and a batch go through the same code.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array, as_field
from sevens_env.engine.rules.scoring import place_reward
from sevens_env.presets import MATCH as MATCH
from sevens_env.presets import ROUND_GAME as ROUND_GAME
from sevens_env.rules import GAMES, Rules, as_rules, default_options

ROUNDS, MOST_ROUNDS = 4, 1000
POINTS_PER_PLACE = 100
FULL_BONUS = 10


def rules_and_match_options(
    game: Rules | str, options: Mapping[str, Any], names: Sequence[str]
) -> tuple[Rules, dict[str, Any]]:
    """The rules of a game or of the match's rounds, and those of the match's own `names` given."""
    if isinstance(game, Rules) or game in GAMES:
        return as_rules(game, **options), {}
    if game != MATCH:
        games = ", ".join(GAMES)
        raise ValueError(f"Unknown game {game!r:.60}. The games are {games} and {MATCH}.")
    known = [*default_options(ROUND_GAME), *names]
    if unknown := [name for name in options if name not in known]:
        raise ValueError(
            f"{MATCH} has no option {unknown[0]!r}. Its options are {', '.join(known)}."
        )
    of_rounds = {name: value for name, value in options.items() if name not in names}
    return Rules(ROUND_GAME, **of_rounds), {n: options[n] for n in names if n in options}


def time_bonus(seconds: ArrayLike) -> Array:
    """What a turn on which a card is played adds to the player's bonus: 1 less each half second."""
    taken = np.asarray(seconds, np.float64)
    if (wrong := ~(np.isfinite(taken) & (taken >= 0))).any():
        raise ValueError(
            f"Thinking time must be a finite number of seconds, at least 0, not {taken[wrong][0]}."
        )
    return np.asarray(FULL_BONUS - np.floor(2 * np.minimum(taken, FULL_BONUS / 2)), np.int64)


def round_points(places: ArrayLike, bonuses: ArrayLike = 0) -> Array:
    """A round's points. The winner keeps all of its time bonus, and the second half of its own."""
    place, bonus = np.asarray(places), np.asarray(bonuses)
    kept = (place == 1) * bonus + (place == 2) * (bonus // 2)
    return np.asarray(POINTS_PER_PLACE * (place.shape[-1] - place) + kept)


def match_places(totals: ArrayLike) -> Array:
    """1 plus the number of seats with a higher total."""
    total = np.asarray(totals)
    return np.asarray(1 + (total[..., None, :] > total[..., None]).sum(-1))


def match_rewards(rules: Rules, totals: ArrayLike) -> Array:
    """The rewards for a match that ended with these totals."""
    places = match_places(totals)
    sharing = (places[..., None, :] == places[..., None]).sum(-1)
    return np.asarray(place_reward(rules.players, rules.reward == "win", as_field(places), sharing))


def single_game(rules: Rules | str, what: str) -> Rules:
    """`as_rules`, for something that cannot take the match."""
    if rules == MATCH:
        raise ValueError(f"{what} is for single games, not the match. Its rounds are {ROUND_GAME}.")
    return as_rules(rules)
