"""How the four rule bots choose. They are fixed yardsticks: a change here is a new version."""

from typing import NamedTuple

from sevens_env.backend import count, rule, some, where
from sevens_env.bots.knowledge import Knowledge
from sevens_env.cards import PASS, SPECIAL, THE_JOKER, Cards
from sevens_env.engine.bitsets import lowest_index, nth_of_few, pips
from sevens_env.engine.chance import below
from sevens_env.engine.rules.board import beyond, opens_on_arm
from sevens_env.engine.rules.legal import PASSING, Moves, allows
from sevens_env.engine.state import Flags

RANDOM, EASY, MEDIUM, HARD = 1, 2, 3, 4
_WORST = -1000


class Odds(NamedTuple):
    """All that `choose` may do with what it knows."""

    usual: Moves
    best: Moves  # on a turn when it plays hard
    held: Cards  # those of the best for which it then passes
    hard: float  # the chance of such a turn


@rule
def choose(rules: Flags, bot: int, known: Knowledge, bits: int) -> int:
    """A bot's action, given 64 random bits."""
    hard = plays_hard(bot, bits)
    plain, special = usual_moves(rules, bot, known)
    if not some(hard):
        return any_of(Moves(plain, special), bits)
    best = hard_moves(rules, known)
    action = any_of(Moves(where(hard, best.plain, plain), where(hard, best.special, special)), bits)
    return where(hard & holds_back(rules, known, action), PASS, action)


@rule
def odds(rules: Flags, bot: int, known: Knowledge) -> Odds:
    """`choose` for every value of its random bits at once, with one bot in all games."""
    hard = where(plays_hard(bot, 0), 0.5, 0.0) + where(plays_hard(bot, -1), 0.5, 0.0)
    usual = usual_moves(rules, bot, known)
    best = hard_moves(rules, known) if hard > 0 else usual
    held, cards = best.plain & 0, where(hard > 0, best.plain & rules.cards, 0)
    while some(cards != 0):
        card = cards & -cards
        held = held | where(holds_back(rules, known, lowest_index(card | PASSING)), card, 0)
        cards = cards ^ card
    return Odds(usual, best, held, hard)


@rule
def chance_of(given: Odds, action: int) -> float:
    """How likely the bot is to take this action."""
    usual, best, held, hard = given
    ways = where(allows(Moves(best.plain & ~held, best.special), action), 1, 0)
    ways = ways + where(action == PASS, count(held), 0)
    usually = where(allows(usual, action), 1 - hard, 0.0)
    return usually / size_of(usual) + hard * ways / size_of(best)


@rule
def plays_hard(bot: int, bits: int) -> int:
    """Whether the bot plays this turn as `hard`. Only the sign of the bits counts."""
    return (bot == HARD) | ((bot == MEDIUM) & (bits < 0))


@rule
def usual_moves(rules: Flags, bot: int, known: Knowledge) -> Moves:
    """The moves among which a bot draws when it does not play hard."""
    plain, special = known.moves
    if some(bot != RANDOM):
        eager = never_holding_back(rules, known.moves)
        plain = where(bot == RANDOM, plain, eager.plain)
        special = where(bot == RANDOM, special, eager.special)
    return Moves(plain, special)


@rule
def size_of(moves: Moves) -> int:
    """How many moves there are."""
    return count(moves.plain) + count(moves.special)


@rule
def any_of(moves: Moves, bits: int) -> int:
    """One of these moves, uniformly."""
    plain = count(moves.plain)
    drawn = below(bits, plain + count(moves.special))
    is_special = drawn >= plain
    members = where(is_special, moves.special, moves.plain)
    return nth_of_few(members, drawn - plain * is_special) + SPECIAL * is_special


@rule
def never_holding_back(rules: Flags, moves: Moves) -> Moves:
    """The playable cards; without one, the Joker moves or discards; else the pass."""
    plays = moves.plain & rules.cards
    special = where(plays == 0, moves.special, 0)
    return Moves(where((plays | special) == 0, PASSING, plays), special)


@rule
def hard_moves(rules: Flags, known: Knowledge) -> Moves:
    """The moves that `hard` likes best, before it thinks of holding back."""
    plays, special = known.moves.plain & rules.cards, known.moves.special
    if rules.joker:
        plays = where(special != 0, 0, plays)
    elif rules.discards:
        special = best_cards(rules, known, special, True)
    return never_holding_back(rules, Moves(best_cards(rules, known, plays, False), special))


@rule
def best_cards(rules: Flags, known: Knowledge, cards: Cards, discarding: bool) -> Cards:
    """Those of the cards that share the highest score."""
    best, best_score = cards & 0, _WORST
    while some(cards != 0):
        card = cards & -cards
        score = discard_score(rules, known, card) if discarding else play_score(rules, known, card)
        score = where(card != 0, score, _WORST)
        best = where(score > best_score, 0, best) | where(score >= best_score, card, 0)
        best_score = where(score > best_score, score, best_score)
        cards = cards ^ card
    return best


@rule
def play_score(rules: Flags, known: Knowledge, card: Cards) -> int:
    """How much `hard` wants to play a card."""
    opened = opens_on_arm(rules, card, known.hand | known.discards, known.table)
    if rules.stall_limit:
        return -opened
    mine, unseen = further_out(rules, known, card)
    if rules.joker:
        # A held blocker attracts the Joker, so it opens long arms, unless it has the Joker itself.
        score = mine + unseen - 4 * (opened == 0)
        return where((known.hand & THE_JOKER) != 0, -score, score)
    return 3 * mine - unseen + 2 * (opened == 0)


@rule
def discard_score(rules: Flags, known: Knowledge, card: Cards) -> int:
    """Minus the pips of the card and of its own cards that die with it."""
    return -pips(card | (beyond(rules, card) & known.hand))


@rule
def holds_back(rules: Flags, known: Knowledge, action: int) -> int:
    """Whether `hard` passes rather than play its best card."""
    if rules.joker or rules.discards:
        return False
    card = (1 << action) & rules.cards
    if rules.stall_limit:
        return known.leading & (opens_on_arm(rules, card, known.hand, known.table) > 0)
    mine, unseen = further_out(rules, known, card)
    may_pass = (known.moves.plain & PASSING) != 0
    return may_pass & (mine == 0) & (unseen >= 2) & (known.passes_left >= 2)


@rule
def further_out(rules: Flags, known: Knowledge, card: Cards) -> tuple[int, int]:
    """Of the cards beyond this one: how many are in the hand, and how many are unseen."""
    cards = beyond(rules, card)
    return count(cards & known.hand), count(cards & ~(known.hand | known.discards | known.table))
