"""The loop that makes the caller's move, and then lets rule bots answer it."""

from sevens_env.backend import Array, Kernel, each, only, rule, some, total, where
from sevens_env.bots.rule_bots import choose_in_game
from sevens_env.bots.strategies import HARD
from sevens_env.engine.chance import LEARNER, LINEUP, below, branch
from sevens_env.engine.kernels import ILLEGAL
from sevens_env.engine.rules.dealing import next_deal
from sevens_env.engine.rules.scoring import forfeit, reward
from sevens_env.engine.rules.step import step
from sevens_env.engine.state import Flags, Game, flags_at, game_at

# Who moves next: nobody, the caller, a rule bot (by its code), or an agent that is asked.
NOBODY, CALLER, FIRST_ASKED = -1, 0, HARD + 1
# In place of a move: the game is to be left alone, has just been dealt, or is to be dealt now.
SKIP, DEALT, DEAL = -3, -4, -5
ANY_SEAT = -1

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
        is_rule_bot = (bot > CALLER) & (bot < FIRST_ASKED)
        if not some(is_rule_bot):
            return
        game = only(game, is_rule_bot)
        move = choose_in_game(rules, game, only(bot, is_rule_bot))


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
    """Play on from checked moves. Write who is next and the learner's reward; count the asked."""
    rules, asked = flags_at(flags, 0), 0
    for i in each(start, stop):
        game, move = game_at(rows, i), moves[i]
        wanted = move != SKIP
        if some(wanted):
            if some(move == DEAL):
                next_deal(rules, only(game, move == DEAL), False)
            if some(move <= DEALT):
                take_seats(rules, only(game, move <= DEALT), lineups)
            if some(move == ILLEGAL):
                forfeit(rules, only(game, move == ILLEGAL))
            play_on(rules, only(game, wanted), lineups, only(move, wanted))
            who = controller(rules, game, lineups)
            next_up[i] = who
            asked += total(who >= FIRST_ASKED)
            over = who == NOBODY
            rewards[i] = where(over, reward(rules, game, game.learner), 0.0) if some(over) else 0.0
    return asked
