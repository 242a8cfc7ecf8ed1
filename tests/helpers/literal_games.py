"""Single games written out in card names, for tests that state their expectations literally."""

import numpy as np

import sevens_env as se
from helpers.reference import deck

CARDS = [suit + rank for suit in "SHDC" for rank in "A23456789TJQK"]
CARD_NAMES = [*CARDS, "Joker"]
# "+H4" is action 53 + ♥4: a Joker move or a discard.
ACTION_NAMES = [*CARDS, "pass", *("+" + card for card in CARDS)]


def ids(cards):
    return [CARD_NAMES.index(card) for card in cards.split()]


def deal_of(game, *hands, stock=None):
    """Cards not named go to the back of the stock, if there is one, or to the hand `...`."""
    named = ids(" ".join(cards for cards in (*hands, stock) if isinstance(cards, str)))
    rest = [card for card in deck(game) if card not in named]
    deal = {"hands": [rest if hand is ... else ids(hand) for hand in hands]}
    return deal if stock is None else {**deal, "stock": ids(stock) + rest}


def names(bits, vocabulary):
    return {vocabulary[i] for i in np.flatnonzero(bits)}


def choose(bot, games):
    return se.load_agent(bot, games.rules).choose(games)


class Table:
    def __init__(self, game, *hands, stock=None, jit=True, **options):
        self.rules = se.Rules(game, players=len(hands), **options)
        self.engine = se.Engine(self.rules, num_games=1, seed=0, jit=jit)
        self.engine.reset(deals=[deal_of(game, *hands, stock=stock)])

    def play(self, moves):
        for move in moves.split():
            assert not self.done
            self.engine.step(np.array([ACTION_NAMES.index(move)]))
        return self

    def hand(self, seat):
        return names(self.engine.hands[0, seat], CARD_NAMES)

    @property
    def cards(self):
        return names(self.engine.table[0], CARD_NAMES)

    @property
    def legal(self):
        return names(self.engine.masks()[0], ACTION_NAMES)

    @property
    def seat(self):
        return self.engine.seat[0]

    @property
    def done(self):
        return self.engine.done[0]

    @property
    def places(self):
        assert self.done
        return self.engine.places[0].tolist()

    @property
    def rewards(self):
        assert self.done
        return self.engine.rewards[0].tolist()
