"""How the four rule bots choose. They are fixed yardsticks: a change here is a new version."""

from sevens_env.backend import count, rule, some, where
from sevens_env.bots.knowledge import Knowledge
from sevens_env.cards import PASS, SPECIAL, THE_JOKER, Cards
from sevens_env.engine.bitsets import nth_of_few, pips
from sevens_env.engine.chance import below
from sevens_env.engine.rules.board import beyond, opens_on_arm
from sevens_env.engine.rules.legal import PASSING, Moves
from sevens_env.engine.state import Flags

RANDOM, EASY, MEDIUM, HARD = 1, 2, 3, 4
_WORST = -1000


@rule
def choose(rules: Flags, bot: int, known: Knowledge, bits: int) -> int:
    """A bot's action, given 64 random bits."""
    hard = (bot == HARD) | ((bot == MEDIUM) & (bits < 0))
    plain, special = known.moves
    if some(bot != RANDOM):
        eager = never_holding_back(rules, known.moves)
        plain = where(bot == RANDOM, plain, eager.plain)
        special = where(bot == RANDOM, special, eager.special)
    if not some(hard):
        return any_of(Moves(plain, special), bits)
    best = hard_moves(rules, known)
    action = any_of(Moves(where(hard, best.plain, plain), where(hard, best.special, special)), bits)
    if rules.joker or rules.discards:
        return action
    return where(hard & holds_back(rules, known, action), PASS, action)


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
