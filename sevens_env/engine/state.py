"""What the engine stores. A game is one row of int64 words: a `Game`, then a `Player` a seat."""

import functools

import numpy as np

from sevens_env.backend import Array, Record, part_reader, row_reader
from sevens_env.cards import NUM_CARDS, Cards
from sevens_env.rules import Rules

UNLIMITED = 1 << 30


class Flags(Record):
    """`Rules` as integers. They are data, so one compilation serves every game."""

    players: int
    actions: int
    deck: Cards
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
    history_at: int  # the word at which a row's log of actions starts; 0 keeps none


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
    order_0: int  # a given stock's order, ten cards a word; 0 where the key decides it
    order_1: int
    order_2: int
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
    dealt: Cards  # its hand as dealt; 0 in a game that began at a position


class Word(Record):
    """One word of a row's log: eight actions, a byte each."""

    value: int


flags_at = row_reader(Flags)
game_at = row_reader(Game)
player_at = part_reader(Player, first=len(Game.fields))
word_at = part_reader(Word, first=0)

EVERY_ROW = slice(None)
SEAT_WORD, LEARNER_WORD, LINEUP_WORD = map(Game.fields.index, ("seat", "learner", "lineup"))
"""For reading these fields straight from the rows, where building a record costs too much."""


def row_width(rules: Rules, history: bool = False) -> int:
    """The words in one game's row."""
    # No game lasts longer than two rounds of passes for each card.
    log_words = 2 * rules.players * (NUM_CARDS + 1) // 8 + 1 if history else 0
    return len(Game.fields) + rules.players * len(Player.fields) + log_words


@functools.cache
def flag_words(rules: Rules, history: bool = False) -> Array:
    """The one-row matrix from which ``flags_at(words, 0)`` reads these rules."""
    preset = rules.preset
    opener = preset.opener if rules.lead is None else rules.lead
    words = np.zeros((1, len(Flags.fields)), np.int64)
    flags = flags_at(words, 0)
    flags.players = rules.players
    flags.actions = rules.num_actions
    flags.deck = preset.deck
    flags.opening_table = preset.opening_table
    flags.hand_size = preset.hand_size or 0
    flags.opener = 0 if opener is None else 1 << opener
    flags.must_play = bool(preset.must_play or rules.must_play)
    flags.pass_limit = UNLIMITED if rules.passes is None else rules.passes
    flags.stall_limit = preset.idle_rounds * rules.players
    flags.joker = rules.joker is not None
    flags.joker_when_stuck = rules.joker == "when_stuck"
    flags.discards = preset.discards
    flags.ranking = rules.ranking
    flags.winner_takes_all = rules.reward == "win"
    flags.history_at = row_width(rules) if history else 0
    return words
