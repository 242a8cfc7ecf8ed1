"""Perfect play in two-player Bieqi Classic, without any search. docs/solver.md has the proof."""

from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array, Kernel, count, rule, some, where
from sevens_env.cards import NUM_CARDS, PASS, RANKS, Cards
from sevens_env.engine.batch import Engine
from sevens_env.engine.bitsets import lowest_index
from sevens_env.engine.kernels import for_each_game
from sevens_env.engine.rules.board import ARM_CARDS, ARMS, outward
from sevens_env.engine.rules.scoring import reward
from sevens_env.engine.state import Flags, Game, player_at
from sevens_env.rules import Rules

LOSS, DRAW, WIN = -1, 0, 1
RESULTS = {LOSS: "loss", DRAW: "draw", WIN: "win"}
LAST_PASS = 3
"""After this many passes in a row, one more ends the game."""
SLOTS = len(ARMS) + 1
"""A player chooses among at most one card for each arm, and the pass."""

# What an arm holds. A card is a stopper if playing it gains its holder nothing, and costly if
# playing it loses them ground.
COSTLY, MY_STOPPER, THEIR_STOPPER = 1, 2, 4

_SUIT = len(RANKS)
_SLOT_CARDS = np.append(ARM_CARDS, 0)


class Duel(NamedTuple):
    """A position, as the mover sees it. Every other card is on the table."""

    mine: Cards
    theirs: Cards
    pass_run: int


def _fold_every_arm(far_end_first: range) -> tuple[Array, Array]:
    """The worth and the kinds of card of each arm, by ``64 * my six bits + their six bits``."""
    mine, theirs = np.divmod(np.arange(64 * 64), 64)
    worth, kinds = np.zeros_like(mine), np.zeros_like(mine)
    for bit in far_end_first:
        owner = (mine >> bit & 1) - (theirs >> bit & 1)  # 0 for a card on the table
        gain = owner * worth + 1
        kinds |= np.where(gain < 0, COSTLY, 0)
        kinds |= np.where(gain == 0, np.where(owner > 0, MY_STOPPER, THEIR_STOPPER), 0)
        worth = np.where(gain > 0, worth + owner, 0)
    return worth.astype(np.int8), kinds.astype(np.int8)


_LOW_WORTH, _LOW_KINDS = _fold_every_arm(range(6))
_HIGH_WORTH, _HIGH_KINDS = _fold_every_arm(range(5, -1, -1))


@rule
def sign(number: int) -> int:
    """`WIN`, `DRAW` or `LOSS`, for a number above, at or below 0."""
    return where(number > 0, WIN, where(number < 0, LOSS, DRAW))


@rule
def lead(duel: Duel) -> int:
    """By how many cards the mover would win if the game ended now."""
    return count(duel.theirs) - count(duel.mine)


@rule
def survey(duel: Duel) -> tuple[int, int]:
    """The margin (the lead once every card that gains is played), and the kinds of card left."""
    margin, kinds = lead(duel), 0
    for ace in range(0, NUM_CARDS, _SUIT):
        mine, theirs = duel.mine >> ace, duel.theirs >> ace
        low = 64 * (mine & 63) + (theirs & 63)
        high = 64 * ((mine >> 7) & 63) + ((theirs >> 7) & 63)
        margin = margin + _LOW_WORTH[low] + _HIGH_WORTH[high]
        kinds = kinds | _LOW_KINDS[low] | _HIGH_KINDS[high]
    return margin, kinds


@rule
def value(duel: Duel) -> int:
    """The mover's result under perfect play, in a game that is not over."""
    margin, kinds = survey(duel)
    sprint = where(lead(duel) >= 0, WIN, LOSS)
    stoppers = where(kinds == MY_STOPPER, WIN, where(kinds == THEIR_STOPPER, LOSS, DRAW))
    played_on = where(margin != 0, sign(margin), where(kinds == 0, sprint, stoppers))
    ended_now = where(duel.pass_run == LAST_PASS, sign(lead(duel)), LOSS)
    return where(ended_now > played_on, ended_now, played_on)


@rule
def card_in_slot(rules: Flags, duel: Duel, slot: int) -> Cards:
    """The mover's playable card on an arm. No card, as always in the last slot, is the pass."""
    playable = outward(rules, ~(duel.mine | duel.theirs))
    return playable & duel.mine & _SLOT_CARDS[slot]  # type: ignore[no-any-return]


@rule
def action_of(card: Cards) -> int:
    """The action that plays this card, or passes if there is none."""
    return where(card != 0, lowest_index(card), PASS)


@rule
def after(duel: Duel, card: Cards) -> Duel:
    """The position after the move, as the other player sees it."""
    return Duel(duel.theirs, duel.mine & ~card, where(card != 0, 0, duel.pass_run + 1))


@rule
def is_over(duel: Duel) -> int:
    """Whether the move that led here ended the game."""
    return (duel.theirs == 0) | (duel.pass_run > LAST_PASS)


@rule
def move_value(duel: Duel, card: Cards) -> int:
    """The mover's result if they make this move, and both play perfectly from then on."""
    reply = after(duel, card)
    return -where(is_over(reply), sign(lead(reply)), value(reply))


@rule
def duel_in(game: Game) -> Duel:
    """A game's position."""
    return Duel(player_at(game, game.seat).hand, player_at(game, 1 - game.seat).hand, game.pass_run)


@rule
def unless_over(rules: Flags, game: Game, result: int) -> int:
    """The result given or, where the game is over, the one that `game.seat` got."""
    over = game.in_play == 0
    if some(over):
        earned = reward(rules, game, game.seat)
        return where(over, where(earned > 0, WIN, where(earned < 0, LOSS, DRAW)), result)
    return result


@rule
def _solve(rules: Flags, game: Game, i: int, _: int, out: Array) -> None:
    out[i] = unless_over(rules, game, value(duel_in(game)))


@rule
def _value_slots(rules: Flags, game: Game, i: int, _: int, out: Array) -> None:
    duel = duel_in(game)
    for slot in range(SLOTS):
        card = where(game.in_play != 0, card_in_slot(rules, duel, slot), 0)
        out[0, i, slot] = action_of(card)
        out[1, i, slot] = unless_over(rules, game, move_value(duel, card))


_SOLVE, _VALUE_SLOTS = Kernel(for_each_game(_solve)), Kernel(for_each_game(_value_slots))


def duel_of(games: Engine, index: int = 0) -> Duel:
    """`duel_in` one game of an engine."""
    game, players = games.fields(index)
    return Duel(players[game.seat].hand, players[1 - game.seat].hand, game.pass_run)


def solvable(rules: Rules) -> bool:
    """Whether the solver applies: only here does each player know every card."""
    return rules.game == "bieqi" and rules.changed_options.keys() <= {"reward"}


def require_solvable(rules: Rules, what: str = "The solver") -> None:
    """Raise unless the solver applies."""
    if not solvable(rules):
        changed = rules.changed_options.items()
        deck = "".join(f", {n}={value}" for n, value in changed if n in ("suits", "ranks"))
        raise ValueError(
            f"{what} is only for bieqi with 2 players and a full deck, not for {rules.game} with"
            f" {rules.players}{deck}. The 'search' bot plays every game."
        )


def _check_games(games: Engine) -> None:
    if not isinstance(games, Engine):
        raise TypeError(f"The solver takes an Engine of two-player bieqi, not {games!r:.60}.")
    require_solvable(games.rules)


def solve(games: Engine) -> Array:
    """[N] -1, 0 or +1: the mover's result under perfect play.

    A finished game gives the result of the seat that `games.seat` names.
    """
    _check_games(games)
    out = np.empty(games.num_games, np.int64)
    games.run(_SOLVE, 0, out)
    return out


def action_values(games: Engine) -> Array:
    """[N, A] float32: the mover's result after each action, with perfect play from then on.

    An illegal action holds ``-inf``, so a row's maximum is `solve` and its argmax a best move.
    """
    _check_games(games)
    actions, values = slots = np.empty((2, games.num_games, SLOTS), np.int8)
    games.run(_VALUE_SLOTS, 0, slots)
    out = np.full((games.num_games, games.num_actions), -np.inf, np.float32)
    np.put_along_axis(out, actions, values, axis=1)
    return out
