"""The loops over a batch. Each takes the span of games, the flag words and the rows of state."""

from collections.abc import Callable
from typing import Any

from sevens_env.backend import (
    Array,
    Cells,
    Kernel,
    blank_cells,
    cells_at,
    each,
    only,
    rule,
    some,
    store,
    total,
    where,
)
from sevens_env.engine.observation.layout import Offsets, offsets_at
from sevens_env.engine.observation.reading import read_observation
from sevens_env.engine.observation.writing import (
    write_hidden_cards,
    write_history,
    write_observation,
)
from sevens_env.engine.rules.dealing import next_deal
from sevens_env.engine.rules.legal import PASSING, Moves, allows, legal_moves, write_mask
from sevens_env.engine.rules.scoring import forfeit, reward
from sevens_env.engine.rules.step import step
from sevens_env.engine.state import Flags, Game, flags_at, game_at

# What `check_actions` puts in place of an action that cannot be played.
NO_MOVE, ILLEGAL = -1, -2
# Whose view to write, in place of a seat.
MOVER, LEARNER = -1, -2


@rule
def chosen_seat(game: Game, seat: int) -> int:
    """The seat itself, or the one that `MOVER` or `LEARNER` stands for."""
    if seat == MOVER:
        return game.seat
    return game.learner if seat == LEARNER else seat


@rule
def apply_checked(rules: Flags, game: Game, move: int) -> None:
    """Make a move that came from `check_actions`. An illegal one forfeits the game."""
    if some(move >= 0):
        step(rules, only(game, move >= 0), only(move, move >= 0))
    if some(move == ILLEGAL):
        forfeit(rules, only(game, move == ILLEGAL))


@rule
def show(rules: Flags, at: Offsets, game: Game, seat: int, seen: Cells, mask: Cells) -> None:
    """Write a seat's observation into blank cells, and the mover's mask."""
    write_observation(rules, at, game, seat, seen)
    store(seen)
    write_mask(rules, legal_moves(rules, game), mask)


@Kernel.tailored
def advance(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    moves: Array,
    offsets: Array,
    seen: Array,
    masks: Array,
    rewards: Array,
    done: Array,
) -> None:
    """Make checked moves, deal the finished games anew and show each. Seats replace the moves."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game, move = game_at(rows, i), moves[i]
        apply_checked(rules, game, move)
        over = game.in_play == 0
        done[i] = ended = over & (move >= 0)
        for seat in range(rules.players):
            rewards[i, seat] = where(ended, reward(rules, game, seat), 0.0) if some(ended) else 0.0
        if some(over):
            next_deal(rules, only(game, over), False)
        moves[i] = game.seat
        show(rules, at, game, game.seat, blank_cells(seen, i), cells_at(masks, i))


@Kernel.tailored
def deal(start: int, stop: int, flags: Array, rows: Array, selected: Array, given: bool) -> None:
    """Start the next deal in the selected games."""
    rules = flags_at(flags, 0)
    for i in each(start, stop):
        if some(selected[i]):
            next_deal(rules, only(game_at(rows, i), selected[i]), given)


@Kernel.tailored
def check_actions(
    start: int, stop: int, flags: Array, rows: Array, actions: Array, moves: Array
) -> int:
    """Turn actions into moves that are safe to apply, and count the illegal ones."""
    rules, illegal = flags_at(flags, 0), 0
    for i in each(start, stop):
        game, action = game_at(rows, i), actions[i]
        move = where(allows(legal_moves(rules, game), action), action, ILLEGAL)
        move = where(game.in_play != 0, move, NO_MOVE)
        moves[i] = move
        illegal += total(move == ILLEGAL)
    return illegal


@Kernel.tailored
def apply(start: int, stop: int, flags: Array, rows: Array, moves: Array) -> None:
    """Make the moves that came from `check_actions`."""
    rules = flags_at(flags, 0)
    for i in each(start, stop):
        apply_checked(rules, game_at(rows, i), moves[i])


@Kernel
def done(start: int, stop: int, flags: Array, rows: Array, out: Array) -> None:
    """Write whether each game is over."""
    for i in each(start, stop):
        out[i] = game_at(rows, i).in_play == 0


@Kernel.tailored
def masks(start: int, stop: int, flags: Array, rows: Array, out: Array) -> None:
    """Write the mover's mask."""
    rules = flags_at(flags, 0)
    for i in each(start, stop):
        write_mask(rules, legal_moves(rules, game_at(rows, i)), cells_at(out, i))


@Kernel.tailored
def observe(
    start: int, stop: int, flags: Array, rows: Array, offsets: Array, seat: int, out: Array
) -> None:
    """Write a seat's observation."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        cells = blank_cells(out, i)
        write_observation(rules, at, game, chosen_seat(game, seat), cells)
        store(cells)


@Kernel
def show_every_seat(
    start: int, stop: int, flags: Array, rows: Array, offsets: Array, seen: Array, masks: Array
) -> None:
    """Write one game's observations and masks, a row for each seat. The others may only pass."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        plain, special = legal_moves(rules, game)
        for seat in range(rules.players):
            cells, moves = blank_cells(seen[seat : seat + 1], i), game.seat == seat
            write_observation(rules, at, game, seat, cells)
            store(cells)
            legal = Moves(where(moves, plain, PASSING), where(moves, special, 0))
            write_mask(rules, legal, cells_at(masks[seat : seat + 1], i))


@Kernel.tailored
def remember(
    start: int, stop: int, flags: Array, rows: Array, offsets: Array, seat: int, out: Array
) -> None:
    """Write the cells that make a seat's observation an information state."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        write_history(rules, at, game, chosen_seat(game, seat), cells_at(out, i))


@Kernel.tailored
def observe_and_remember(
    start: int, stop: int, flags: Array, rows: Array, offsets: Array, seat: int, out: Array
) -> None:
    """`observe` and `remember` in one pass."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game, cells = game_at(rows, i), blank_cells(out, i)
        write_observation(rules, at, game, chosen_seat(game, seat), cells)
        store(cells)
        write_history(rules, at, game, chosen_seat(game, seat), cells_at(out, i))


@Kernel
def reveal(
    start: int, stop: int, flags: Array, rows: Array, offsets: Array, seat: int, out: Array
) -> None:
    """Write the privileged cells that follow a seat's observation."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        write_hidden_cards(rules, at, game, chosen_seat(game, seat), cells_at(out, i))


@Kernel
def read(
    start: int, stop: int, flags: Array, rows: Array, offsets: Array, seen: Array, seats: Array
) -> None:
    """Fill blank rows from observations, each made from the seat that `seats` gives."""
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        read_observation(rules, at, cells_at(seen, i), seats[i], game_at(rows, i))


@Kernel
def rewards(start: int, stop: int, flags: Array, rows: Array, out: Array) -> None:
    """Write every seat's reward in the games that are over."""
    rules = flags_at(flags, 0)
    for i in each(start, stop):
        game = game_at(rows, i)
        over = game.in_play == 0
        if some(over):
            for seat in range(rules.players):
                out[i, seat] = where(over, reward(rules, game, seat), 0.0)


def for_each_game(visit: Callable[[Flags, Game, int, int, Any], None]) -> Callable[..., None]:
    """The loop of a kernel that calls the rule ``visit(rules, game, index, setting, out)``.

    With it, code outside the engine reads a game's fields and knows nothing of rows.
    """

    def loop(start: int, stop: int, flags: Array, rows: Array, setting: int, out: Array) -> None:
        rules = flags_at(flags, 0)
        for i in each(start, stop):
            visit(rules, game_at(rows, i), i, setting, out)

    loop.__name__ = visit.__name__
    return loop
