"""The player's turn in words: each legal move with its hint, and what the table leaves open."""

from typing import NamedTuple

from sevens_env.analysis.card_sets import Card, CardSet
from sevens_env.analysis.rulebook import counted
from sevens_env.analysis.views import View
from sevens_env.cards import JOKER, PASS, SPECIAL, card_name
from sevens_env.engine.description import describe
from sevens_env.presets import Ranking
from sevens_env.web.narration import YOU


class Move(NamedTuple):
    """One of the player's legal moves, with its hint."""

    action: int
    card: int | None
    kind: str
    """green, red, joker, discard or pass; fatal or risky for a pass that ends the game, or may."""
    label: str
    detail: str


def legal_moves(view: View) -> list[Move]:
    """What the player may do now."""
    return [] if view.done else [_move(view, action) for action in view.legal]


def _move(view: View, action: int) -> Move:
    if action == PASS:
        return Move(action, None, *_pass(view))
    if action < PASS:
        return Move(action, action, *_play(view, Card(action)))
    card = action - SPECIAL
    if view.rules.joker:
        return Move(action, card, "joker", "with Joker", "the Joker fills the gap before it")
    return Move(action, card, "discard", "discard", f"put {card_name(card)} face down")


def _pass(view: View) -> tuple[str, str, str]:
    if view.passes_left == 0:
        return "fatal", "Pass and drop out", "this pass eliminates you"
    to_go = describe(view.rules).stall_limit - view.pass_run
    if to_go == 1:
        return "fatal", "Pass and end", f"this pass ends the game, with you {_position(view)}"
    if 1 < to_go <= view.rules.players and view.plays and _position(view) == "behind":
        others = "the others" if view.rules.players > 2 else "the computer"
        return "risky", "Pass at a risk", f"a pass lets {others} end the game with you behind"
    return "pass", "Pass", "play nothing"


def _position(view: View) -> str:
    """How the player would stand if passes ended the game now."""
    counts_played = view.rules.ranking == Ranking.CARDS_LEFT_THEN_PLAYED
    own, *others = (
        (size, -played * counts_played)
        for size, played in zip(view.hand_sizes, view.played, strict=True)
    )
    return "ahead" if own < min(others) else "level" if own == min(others) else "behind"


def _play(view: View, card: Card) -> tuple[str, str, str]:
    hint = view.hints[card]
    if hint.green:
        return "green", "safe", "safe, opens nothing for the others"
    if JOKER in view.hand and len(view.hand) == 2:
        return (
            "red",
            "last place",
            "leaves you with only the Joker, which puts you out in last place",
        )
    if not hint.opens:
        detail = "the next card is yours, but the Joker could force it out and come to you"
        return "red", "Joker risk", detail
    if not hint.risk:
        return "green", "safe", "safe, since nobody else holds a card"
    cards = counted(hint.opens, "card")
    if hint.risk == 1:
        return "red", f"opens {hint.opens}", f"opens {cards}"
    chance = f"{min(hint.risk, 0.99):.0%}"
    detail = f"opens up to {cards}; {chance} chance that someone can play next to it"
    return "red", f"opens {hint.opens}\n{chance}", detail


def _lead(view: View) -> CardSet:
    """The card that must be played first, until it has been."""
    opener = describe(view.rules).opener
    return CardSet([] if opener is None or view.table else [opener])


def open_places(view: View) -> CardSet:
    """The cards that someone could play next, as far as the player knows."""
    return CardSet() if view.done else _lead(view) or view.playable - view.discards


def prompt(view: View) -> str:
    """What the player is to do, why they cannot pass, or what a pass would cost."""
    if view.turn != YOU:
        return ""
    if _lead(view):
        return f"You must lead {_lead(view)}."
    if view.plays:
        words = "Your turn." if view.can_pass else "Your turn. You can play, so you must."
    elif view.rules.preset.discards:
        words = "You cannot play: choose a card to discard."
    else:
        words = "You can use the Joker, or pass." if view.special else "You have no playable card."
    if view.can_pass and (passing := _move(view, PASS)).kind != "pass":
        words += f" {passing.detail.capitalize()}."
    return words
