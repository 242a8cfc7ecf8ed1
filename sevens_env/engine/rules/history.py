"""What a game notes as it goes, if it keeps its history.

A card turn is a move that is no pass. They are numbered from 1, and a move is known by the number
of the next card turn together with the passes in a row before it.
"""

from sevens_env.backend import only, rule, some
from sevens_env.cards import PASS, Cards
from sevens_env.engine.bitsets import lowest_index, smaller
from sevens_env.engine.state import Flags, Game, player_at, word_at, write_byte


@rule
def passes_since_card_turn(game: Game) -> int:
    """The run of passes, less any that came before the position at which the game began."""
    return smaller(game.pass_run, game.moves)


@rule
def note_action(rules: Flags, game: Game, action: int, cards: Cards) -> None:
    """Note a move that is about to be made, and the cards that it takes from the hands."""
    write_byte(game, rules.log_at, game.moves, action)
    turn, passes = game.card_turns + 1, passes_since_card_turn(game)
    game.card_turns += action != PASS
    while some(cards != 0):
        left = cards != 0
        game, cards = only(game, left), only(cards, left)
        turn, passes = only(turn, left), only(passes, left)
        write_byte(game, rules.order_at, lowest_index(cards), turn)
        write_byte(game, rules.passes_before_at, lowest_index(cards), passes)
        cards = cards & (cards - 1)


@rule
def note_draw(rules: Flags, game: Game, card: Cards) -> None:
    """Note that the mover draws this card, on the card turn that was noted last."""
    write_byte(game, rules.drawn_on_at, lowest_index(card), game.card_turns)
    word_at(game, rules.drawn_by_at + game.seat).value |= card


@rule
def ever_held(rules: Flags, game: Game, seat: int) -> Cards:
    """The cards that a seat has had in its hand since the first move, bar a Joker handed to it."""
    held = player_at(game, seat).dealt & ~rules.opening_table
    if rules.drawn_by_at:
        held = held | word_at(game, rules.drawn_by_at + seat).value
    return held
