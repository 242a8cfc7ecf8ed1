"""What the engine stores.

A game is one row of int64 words: a `Game`, a `Player` for each seat, and then the runs of bytes
to which `Flags` points, in the games that have them.
"""

from sevens_env.backend import Record, part_reader, row_reader, rule, where
from sevens_env.cards import Cards

UNLIMITED = 1 << 30


class Flags(Record):
    """A `Description` as integers. They are data, so one compilation serves every game."""

    players: int
    actions: int
    cards: Cards  # all that the game is played with, bar the Joker
    sevens: Cards
    below_seven: Cards
    above_seven: Cards
    wrap: int
    deck: Cards  # the cards that are dealt
    opening_table: Cards
    hand_size: int  # 0 where every card is dealt
    opener: Cards  # its holder moves first, and must play it if it is not on the table
    must_play: int
    pass_limit: int  # one more pass eliminates
    stall_limit: int  # this many passes in a row end the game; 0 is never
    joker: int
    joker_when_stuck: int
    discards: int
    ranking: int
    winner_takes_all: int
    # The word at which each run of a row starts, or 0 where there is none.
    stock_order_at: int  # a given stock from the bottom up, each id plus 1; 0 leaves it to chance
    log_at: int  # the history: every action
    order_at: int  # for each card: the card turn on which it left a hand
    passes_before_at: int  # for each card: the passes in a row before that
    drawn_on_at: int  # for each card: the card turn on which it was drawn
    drawn_by_at: int  # a word for each seat: the cards that it has drawn


class Game(Record):
    """Everything about a game that belongs to no seat."""

    in_play: int  # one bit for each seat that still takes turns; 0 once the game is over
    seat: int  # who moves
    table: Cards
    playable: Cards  # follows from the table; kept because every step needs it
    pass_run: int
    moves: int
    key: int  # all of this deal's randomness branches from it
    choice_key: int  # mixed into the key for agents' choices, so that copies of a game can differ
    learner: int  # the seat from which the lineup is counted
    lineup: int  # which lineup of agents sits at this game
    laid: Cards  # the part of the table that came from eliminated hands
    joker_seen: int  # whether everyone knows where the Joker is
    forfeited: int  # whether the mover ended the game with an illegal action
    stock: Cards
    first: int  # who moved first
    card_turns: int  # the moves that were no pass, counted only with a history
    has_deal: int  # 0 in a game that began at a position
    stream: int  # the keys of this row's deals branch from it
    deals: int  # how many deals this row has had


class Player(Record):
    """Everything about one seat."""

    hand: Cards
    declined: Cards  # the cards that were playable when it passed or discarded
    last_move: int  # the card that it showed, with a bit each for a pass and a special action
    passes: int
    played: int
    place: int  # 0 until it is known
    discards: Cards
    discards_before: int  # a byte for each arm: its discards before it first declined that card
    stuck_on: Cards  # the cards that were playable when it used a "when_stuck" Joker
    dealt: Cards  # its hand as dealt, or at the position where the game began


class Word(Record):
    """Any one word of a row."""

    value: int


flags_at = row_reader(Flags)
game_at = row_reader(Game)
player_at = part_reader(Player, first=len(Game.fields))
word_at = part_reader(Word, first=0)

EVERY_ROW = slice(None)
SEAT_WORD, LEARNER_WORD, LINEUP_WORD = map(Game.fields.index, ("seat", "learner", "lineup"))
"""For reading these fields straight from the rows, where building a record costs too much."""


@rule
def read_byte(game: Game, run_at: int, index: int) -> int:
    """One byte of the run that starts at this word."""
    return (word_at(game, run_at + (index >> 3)).value >> (8 * (index & 7))) & 255


@rule
def write_byte(game: Game, run_at: int, index: int, value: int) -> None:
    """Replace one byte of the run that starts at this word."""
    word, shift = word_at(game, run_at + (index >> 3)), 8 * (index & 7)
    old = word.value
    word.value = old ^ ((((old >> shift) & 255) ^ value) << shift)


@rule
def seat_after(rules: Flags, seat: int, distance: int) -> int:
    """The seat that lies `distance` seats further on, less than one lap."""
    ahead = seat + distance
    return where(ahead >= rules.players, ahead - rules.players, ahead)
