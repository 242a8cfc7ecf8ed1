"""The reverse of observing: the part of a game that an observation shows."""

from typing import Any

import numpy as np

from sevens_env.backend import (
    Array,
    Cells,
    Kernel,
    cells_at,
    each,
    read_cards,
    read_cell,
    rule,
    where,
)
from sevens_env.cards import JOKER, NUM_CARDS, PASS, SPECIAL
from sevens_env.engine.match_views import round_part
from sevens_env.engine.observation.schema import ABSENT, Offsets, layout, offsets_at
from sevens_env.engine.observation.writing import seat_after
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.state import Flags, Game, Player, flags_at, game_at, player_at
from sevens_env.rules import Rules


def checked_observations(observations: Any, rules: Rules, batched: bool = True) -> Array:
    """Observations of these rules as C-ordered int8: a batch of them, or else just one."""
    given, high = round_part(np.asarray(observations), rules), layout(rules).high
    if given.dtype.kind not in "iuf" or given.shape[batched:] != high.shape:
        wanted = f"(N, {high.size})" if batched else f"({high.size},)"
        raise ValueError(
            f"For {rules}, give numbers of shape {wanted}, not {given.dtype} of shape"
            f" {given.shape}."
        )
    if given.dtype == np.int8:
        fits = given.view(np.uint8) <= high.view(np.uint8)
    else:
        fits = (given >= 0) & (given <= high) & (given == np.floor(given))
    if not fits.all():
        cell = np.argwhere(~fits)[0]
        raise ValueError(
            f"This is no observation of {rules}: cell {cell[-1]} is {given[tuple(cell)]}, not a"
            f" whole number from 0 to {high[cell[-1]]}."
        )
    return np.ascontiguousarray(given, np.int8)


@rule
def read_observation(rules: Flags, at: Offsets, seen: Cells, observer: int, game: Game) -> None:
    """Write what the observer sees into a blank game. The cards hidden from it are left out."""
    table = read_cards(seen, at.table)
    game.table, game.playable = table, playable_on(table)
    own = player_at(game, observer)
    own.hand = read_cards(seen, at.hand)
    if at.laid != ABSENT:
        game.laid = read_cards(seen, at.laid)
    if at.discards != ABSENT:
        own.discards = read_cards(seen, at.discards)
    if at.joker_seen != ABSENT:
        game.joker_seen = read_cell(seen, at.joker_seen)
    if at.pass_run != ABSENT:
        game.pass_run = read_cell(seen, at.pass_run)

    mover, in_play = -1, 0
    for distance in range(rules.players):
        seat = seat_after(rules, observer, distance)
        player = player_at(game, seat)
        read_open_facts(at, seen, distance, player)
        mover = where(read_cell(seen, at.turn + distance) != 0, seat, mover)
        plays_on = (player.place == 0) & (read_cell(seen, at.hand_size + distance) > 0)
        in_play = in_play | where(plays_on, 1 << seat, 0)
    game.seat, game.in_play = where(mover < 0, observer, mover), in_play


@rule
def read_open_facts(at: Offsets, seen: Cells, distance: int, player: Player) -> None:
    """Read what everyone knows about the player `distance` seats after the observer."""
    plane = NUM_CARDS * distance
    last_move = read_cards(seen, at.last_card + plane)
    player.declined = read_cards(seen, at.declined + plane)
    player.played = read_cell(seen, at.played + distance)
    player.place = read_cell(seen, at.place + distance)
    if at.passes != ABSENT:
        player.passes = read_cell(seen, at.passes + distance)
        last_move = last_move | (read_cell(seen, at.last_passed + distance) << PASS)
    if at.last_special != ABSENT:
        last_move = last_move | (read_cell(seen, at.last_special + distance) << SPECIAL)
    player.last_move = last_move
    if at.stuck_on != ABSENT:
        player.stuck_on = read_cards(seen, at.stuck_on + plane)
    if at.joker != ABSENT:
        player.hand |= read_cell(seen, at.joker + distance) << JOKER
    if at.discards_before != ABSENT:
        before, first = 0, at.discards_before + 8 * distance
        for arm in range(8):
            before = before | (read_cell(seen, first + arm) << (8 * arm))
        player.discards_before = before


@Kernel
def recall(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    offsets: Array,
    observations: Array,
    observers: Array,
) -> None:
    """Fill blank rows from observations, each made from the seat that `observers` gives."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        read_observation(rules, at, cells_at(observations, i), observers[i], game_at(rows, i))
