"""The Joker match: its scoring, and the cells that it adds to an observation.

Every array has the seats on its last axis, so one match and a batch go through the same code.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array, as_field
from sevens_env.engine.observation.schema import ABSENT, Layout, Offsets, Part, layout
from sevens_env.engine.rules.scoring import place_reward
from sevens_env.rules import GAMES, Rules, as_rules

MATCH, ROUND_GAME = "match", "joker"
"""The match's name, and the game that each of its rounds is."""
ROUNDS, MOST_ROUNDS = 4, 1000
POINTS_PER_PLACE = 100
FULL_BONUS = 10
_LARGEST_CELL = 127


def rules_and_match_options(
    game: Rules | str, options: Mapping[str, Any], names: Sequence[str]
) -> tuple[Rules, dict[str, Any]]:
    """The rules of a game or of the match's rounds, and those of the match's own `names` given."""
    if isinstance(game, Rules) or game in GAMES:
        return as_rules(game, **options), {}
    if game != MATCH:
        games = ", ".join(GAMES)
        raise ValueError(f"Unknown game {game!r:.60}. The games are {games} and {MATCH}.")
    known = [*Rules(ROUND_GAME).options, *names]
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


@functools.cache
def match_layout(rules: Rules, privileged: bool = False) -> Layout:
    """A round's layout, with the match's parts after those of the seat's observation."""
    seats, whole, seen = rules.players, layout(rules, privileged), layout(rules)
    added = [
        ("round", (), _LARGEST_CELL),
        ("rounds_left", (), _LARGEST_CELL),
        ("standing", (seats,), seats),
        ("score", (seats, 3), _LARGEST_CELL),
        ("bonus", (seats, 2), _LARGEST_CELL),
    ]
    parts, highs = dict(seen.parts), seen.high.tolist()
    hidden = [(name, p.shape, p.high) for name, p in whole.parts.items() if name not in seen.parts]
    for name, shape, high in added + hidden:
        parts[name] = Part(len(highs), shape, high)
        highs += [high] * math.prod(shape)
    starts = [parts[name].start if name in parts else ABSENT for name in Offsets.fields]
    return Layout(parts, np.array(highs, np.int8), np.array([starts], np.int64))


def match_cells(played: Array, rounds: int, totals: Array, bonuses: Array) -> Array:
    """[N, players, cells]: the match's parts for each observer, after `played` rounds."""
    size, seats = totals.shape
    from_each_seat = (np.arange(seats)[:, None] + np.arange(seats)) % seats
    counts = np.stack([np.minimum(played + 1, rounds), rounds - played], axis=1)
    # A cell holds at most 127, so points are written as digits in base 100.
    score = np.stack([totals // 10_000, totals // 100 % 100, totals % 100], axis=2)
    bonus = np.stack([bonuses // 100, bonuses % 100], axis=2)
    parts = [np.minimum(counts, _LARGEST_CELL)[:, None].repeat(seats, axis=1)]
    for part in match_places(totals), score, bonus:
        parts.append(part.astype(np.int8)[:, from_each_seat].reshape(size, seats, -1))
    return np.concatenate(parts, axis=2, dtype=np.int8)
