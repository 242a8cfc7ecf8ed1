"""The table as plain text."""

from itertools import groupby

from sevens_env.cards import JOKER, RANKS, SUITS, rank_of, suit_of
from sevens_env.engine.batch import Engine
from sevens_env.envs.rendering.scene import Pile, Scene, Seat, read_scene

_CELL = 4
_BACK = "▒"


def render_text(games: Engine, index: int = 0, seat: int | None = None) -> str:
    """One game of a batch as this seat sees it or, with ``None``, with every hand open.

    On the table, ``_`` is a playable card and brackets mark one laid by an eliminated player.
    """
    return scene_text(read_scene(games, index, seat))


def scene_text(scene: Scene) -> str:
    """A scene as lines of text, with no control codes."""
    stock = [] if scene.stock is None else [f"stock {scene.stock}"]
    rows = [
        f"│ {SUITS[suit_of(row[0])]} {''.join(_cell(scene, card) for card in row)} │"
        for row in scene.board
    ]
    edge = "─" * (len(rows[0]) - 2)
    lines = [" · ".join([scene.title, *stock, scene.status]), f"╭{edge}╮", *rows, f"╰{edge}╯"]
    for seat in scene.seats:
        lines += _seat_lines(seat)
    return "\n".join(lines)


def _cell(scene: Scene, card: int) -> str:
    rank = RANKS[rank_of(card) - 1]
    if card in scene.laid:
        return f"({rank})".rjust(_CELL)
    shown = rank if card in scene.table else "_" if card in scene.playable else "·"
    return f"{shown} ".rjust(_CELL)


def _seat_lines(seat: Seat) -> list[str]:
    last = seat.last_move and f"last: {seat.last_move}"
    facts = " · ".join(filter(None, [seat.place, *seat.facts, last]))
    lines = [f"{'▶' if seat.to_move else ' '} {seat.name}  {facts}"]
    if seat.hand.size:
        lines.append(f"    {_pile(seat.hand)}")
    if seat.discards.faces:
        lines.append(f"    face down: {_pile(seat.discards)}")
    return lines


def _pile(pile: Pile) -> str:
    suits = groupby((card for card in pile.faces if card != JOKER), suit_of)
    runs = [
        " ".join([SUITS[suit], *(RANKS[rank_of(card) - 1] for card in cards)])
        for suit, cards in suits
    ]
    return "   ".join(filter(None, [_BACK * pile.backs, *runs, "Joker" * (JOKER in pile.faces)]))
