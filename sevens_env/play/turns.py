"""The loop that makes the caller's move, and then lets rule bots answer it."""

from sevens_env.backend import (
    Array,
    Kernel,
    blank_cells,
    cells_at,
    count,
    each,
    only,
    rule,
    some,
    total,
    where,
)
from sevens_env.bots.rule_bots import choose_in_game
from sevens_env.bots.strategies import HARD, RANDOM
from sevens_env.engine.chance import LEARNER, LINEUP, below, branch
from sevens_env.engine.kernels import ILLEGAL, show
from sevens_env.engine.observation.layout import offsets_at
from sevens_env.engine.rules.dealing import next_deal
from sevens_env.engine.rules.legal import legal_moves
from sevens_env.engine.rules.scoring import forfeit, reward
from sevens_env.engine.rules.step import step
from sevens_env.engine.state import Flags, Game, flags_at, game_at

# Who moves next: nobody, the caller, a rule bot (by its code), or an agent that is asked.
NOBODY, CALLER, FIRST_ASKED = -1, 0, HARD + 1
# In place of a move: the game is to be left alone, has just been dealt, or is to be dealt now.
SKIP, DEALT, DEAL = -3, -4, -5
ANY_SEAT = -1
ONLY_WITH_A_CHOICE = 1 << 32
"""Added to an asked agent's code, so that the loop makes its forced moves for it."""

# A row of the lineups: who sits at each distance from the learner; the learner's seat; and the
# chance, out of 2**32, that a deal draws this lineup or an earlier one.
LEARNER_COLUMN, CHANCE_COLUMN, LINEUP_WIDTH = 8, 9, 10


@rule
def take_seats(rules: Flags, game: Game, lineups: Array) -> None:
    """Draw this deal's lineup, and the learner's seat."""
    bits, lineup = branch(game.key, LINEUP) & 0xFFFFFFFF, 0
    for row in range(len(lineups) - 1):
        lineup = lineup + (bits >= lineups[row, CHANCE_COLUMN])
    game.lineup = lineup
    seat = lineups[lineup, LEARNER_COLUMN]
    game.learner = where(seat == ANY_SEAT, below(branch(game.key, LEARNER), rules.players), seat)


@rule
def controller(rules: Flags, game: Game, lineups: Array) -> int:
    """Who makes the next move."""
    distance = game.seat - game.learner
    distance = distance + rules.players * (distance < 0)
    return where(game.in_play != 0, lineups[game.lineup, distance], NOBODY)


@rule
def play_on(rules: Flags, game: Game, lineups: Array, move: int) -> None:
    """Make the move, if there is one, and then those of the rule bots that follow."""
    while True:
        if some(move >= 0):
            step(rules, only(game, move >= 0), only(move, move >= 0))
        bot = controller(rules, game, lineups)
        if some(bot > ONLY_WITH_A_CHOICE):
            plain, special = legal_moves(rules, game)
            forced = (bot > ONLY_WITH_A_CHOICE) & (count(plain) + count(special) == 1)
            bot = where(forced, RANDOM, bot)
        is_rule_bot = (bot > CALLER) & (bot < FIRST_ASKED)
        if not some(is_rule_bot):
            return
        game = only(game, is_rule_bot)
        move = choose_in_game(rules, game, only(bot, is_rule_bot))


@rule
def take_turn(
    rules: Flags, game: Game, lineups: Array, move: int, i: int, next_up: Array, rewards: Array
) -> int:
    """Play on from a checked move. Write who is next and the learner's reward; count the asked."""
    if some(move == DEAL):
        next_deal(rules, only(game, move == DEAL), False)
    if some(move <= DEALT):
        take_seats(rules, only(game, move <= DEALT), lineups)
    if some(move == ILLEGAL):
        forfeit(rules, only(game, move == ILLEGAL))
    play_on(rules, only(game, move != SKIP), lineups, only(move, move != SKIP))
    who = controller(rules, game, lineups)
    next_up[i], over = where(who > ONLY_WITH_A_CHOICE, who - ONLY_WITH_A_CHOICE, who), who == NOBODY
    rewards[i] = where(over, reward(rules, game, game.learner), 0.0) if some(over) else 0.0
    return total(who >= FIRST_ASKED)


@rule
def viewer(game: Game) -> int:
    """To whom a game is shown: its mover or, at its end, the learner."""
    return where(game.in_play != 0, game.seat, game.learner)


@Kernel.tailored
def advance(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    lineups: Array,
    moves: Array,
    next_up: Array,
    rewards: Array,
) -> int:
    """`take_turn` in each game."""
    rules, asked = flags_at(flags, 0), 0
    for i in each(start, stop):
        if some(moves[i] != SKIP):
            asked += take_turn(rules, game_at(rows, i), lineups, moves[i], i, next_up, rewards)
    return asked


@Kernel.tailored
def advance_and_show(
    start: int,
    stop: int,
    flags: Array,
    rows: Array,
    lineups: Array,
    moves: Array,
    next_up: Array,
    rewards: Array,
    offsets: Array,
    seen: Array,
    masks: Array,
) -> int:
    """`advance`, and in the same pass show each game to its `viewer`."""
    rules, at, asked = flags_at(flags, 0), offsets_at(offsets, 0), 0
    for i in each(start, stop):
        if some(moves[i] != SKIP):
            game = game_at(rows, i)
            asked += take_turn(rules, game, lineups, moves[i], i, next_up, rewards)
            show(rules, at, game, viewer(game), blank_cells(seen, i), cells_at(masks, i))
    return asked
