"""The moves of a game, read back from one seat's information state."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sevens_env.backend import Array
from sevens_env.cards import PASS, SPECIAL


class Move(NamedTuple):
    """One move, as a seat saw it."""

    seat: int
    """Who made it, counted from the observer."""
    action: int | None
    """Its id, or ``None`` for another seat's discard."""


def moves_in(parts: Mapping[str, Array]) -> Iterator[Move]:
    """The moves in order, from the parts of an information state."""
    seats, order = len(parts["first"]), parts["order"].tolist()
    passes = parts["passes_before"].tolist() if "passes_before" in parts else [0] * len(order)
    laid = set(parts["laid"].nonzero()[0].tolist()) if "laid" in parts else set()
    # By card turn and passes before it: the cards that left a hand, each with that hand's seat.
    left_hands: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for card in parts["order"].nonzero()[0].tolist():
        left_hands[order[card], passes[card]][card] = int(parts["shown"][:, card].argmax())
    runs = {turn: run for (turn, run), cards in left_hands.items() if not laid >= cards.keys()}
    last = int(parts["card_turns"]) + 1
    runs[last] = int(parts.get("passes_since", 0))

    # A seat takes turns for as long as it has cards other than the Joker.
    in_hand = parts["hand_size"] - parts.get("joker", 0)
    to_go = (in_hand + parts["shown"].sum(axis=1) + parts.get("face_down", 0)).tolist()
    seat = int(parts["first"].argmax())
    for turn in range(1, last + 1):
        for run in range(runs.get(turn, 0) + (turn < last)):
            if max(to_go) <= 0:
                raise ValueError("This information state contradicts itself: nobody can move.")
            while to_go[seat] <= 0:
                seat = (seat + 1) % seats
            cards = left_hands[turn, run]
            for holder in cards.values() if cards or run < runs.get(turn, 0) else [seat]:
                to_go[holder] -= 1
            yield Move(seat, PASS if run < runs.get(turn, 0) else _action(parts, seat, cards))
            seat = (seat + 1) % seats


def _action(parts: Mapping[str, Array], seat: int, cards: Mapping[int, int]) -> int | None:
    """The action of a card turn. Two cards leave the hands on a Joker move."""
    for card, holder in cards.items():
        if holder == seat:
            return card + SPECIAL * (len(cards) > 1 or not parts["table"][card])
    return None
