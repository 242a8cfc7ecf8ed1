"""The table as a picture. Its size depends only on the number of players, as a video needs."""

import functools

import numpy as np
from PIL import Image

from sevens_env.backend import Array
from sevens_env.cards import SUITS
from sevens_env.engine.batch import Engine
from sevens_env.envs.rendering.faces import (
    CARD_HEIGHT,
    CARD_WIDTH,
    GOLD,
    back,
    face,
    label,
    panel,
    slot,
)
from sevens_env.envs.rendering.scene import Pile, Scene, Seat, read_scene

_WIDTH, _MARGIN, _GAP = 768, 22, 8
_INNER = _WIDTH - 2 * _MARGIN
_TITLE_HEIGHT, _SEAT_HEIGHT = 44, CARD_HEIGHT + 50
_COLUMN, _ROW = CARD_WIDTH + 7, CARD_HEIGHT + 6
_BOARD_HEIGHT = len(SUITS) * _ROW + 2 * _GAP
_WOOD, _FELT, _MAT, _CHALK, _DIM = "#4a2c18", "#17603a", "#104a2c", "#f2f5ee", "#a9c9b4"


def render_picture(games: Engine, index: int = 0, seat: int | None = None) -> Array:
    """[height, width, 3] uint8: a game as this seat sees it or, with ``None``, with open hands.

    It is 768 pixels wide, and its height depends only on the number of players. An outlined gap is
    playable. A gold card is some seat's last move, and a grey one was laid or discarded.
    """
    return scene_picture(read_scene(games, index, seat))


def scene_picture(scene: Scene) -> Array:
    """The viewer sits at the bottom, and the others above the cards played, in turn order."""
    near = scene.viewer or 0
    others = scene.seats[near + 1 :] + scene.seats[:near]
    columns = 2 if len(others) == 4 else min(len(others), 3)
    rows = -(-len(others) // columns)
    board_top = _TITLE_HEIGHT + rows * (_SEAT_HEIGHT + _GAP) + _GAP
    image = _cloth(board_top + _BOARD_HEIGHT + _SEAT_HEIGHT + _MARGIN).copy()

    _put(image, label(scene.title, 17, _CHALK), _MARGIN, 15)
    status = label(scene.status, 15, GOLD)
    _put(image, status, _WIDTH - _MARGIN - status.width, 16)
    if scene.stock is not None:
        stock = label(f"stock {scene.stock}", 15, _DIM)
        _put(image, stock, (_WIDTH - stock.width) // 2, 16)

    width = (_INNER + _GAP) // columns
    for number, seat in enumerate(others):
        row, column = divmod(number, columns)
        top = _TITLE_HEIGHT + row * (_SEAT_HEIGHT + _GAP)
        _draw_seat(image, seat, _MARGIN + column * width, top, width - _GAP)
    _draw_board(image, scene, board_top)
    _draw_seat(image, scene.seats[near], _MARGIN, board_top + _BOARD_HEIGHT, _INNER)
    return np.array(image)


def _put(image: Image.Image, piece: Image.Image, left: float, top: int) -> None:
    image.paste(piece, (round(left), top), piece)


@functools.cache
def _cloth(least_height: int) -> Image.Image:
    # Video codecs work in blocks of 16 pixels.
    image = Image.new("RGB", (_WIDTH, -(-least_height // 16) * 16), _WOOD)
    _put(image, panel(image.width - 16, image.height - 16, _FELT, "#2e1a0d", 22), 8, 8)
    return image


def _draw_board(image: Image.Image, scene: Scene, top: int) -> None:
    left = (_WIDTH - (len(scene.board[0]) - 1) * _COLUMN - CARD_WIDTH) // 2
    top += (len(SUITS) - len(scene.board)) * _ROW // 2
    just_played = {seat.last_card for seat in scene.seats}
    for row, cards in enumerate(scene.board):
        for column, card in enumerate(cards):
            if card in scene.table:
                piece = face(card, card in scene.laid, card in just_played)
            else:
                piece = slot(card, card in scene.playable)
            _put(image, piece, left + column * _COLUMN, top + row * _ROW)


def _draw_seat(image: Image.Image, seat: Seat, left: int, top: int, width: int) -> None:
    _put(image, panel(width, _SEAT_HEIGHT, _MAT, GOLD if seat.to_move else None), left, top)
    left, width = left + _GAP, width - 2 * _GAP
    last_move = seat.last_move.replace("with the", "+")
    news = label(seat.place, 14, GOLD) if seat.place else label(last_move, 14, _CHALK)
    _put(image, news, left + width - news.width, top + 3)
    name = label(seat.name, 14, GOLD if seat.to_move else _CHALK)
    _put(image, name.crop((0, 0, width - news.width - _GAP, name.height)), left, top + 3)
    _put(image, label(" · ".join(seat.facts), 12, _DIM), left, top + 20)

    # Discards lie at the right, with a share of the room that goes by their number.
    cards = max(seat.hand.size + seat.discards.size, 1)
    spare = width - 2 * CARD_WIDTH - _GAP
    pile_width = CARD_WIDTH + spare * seat.discards.size // cards if seat.discards.size else -_GAP
    _draw_pile(image, seat.hand, left, top + 42, width - pile_width - _GAP, False)
    _draw_pile(image, seat.discards, left + width - pile_width, top + 42, pile_width, True)


def _draw_pile(
    image: Image.Image, pile: Pile, left: int, top: int, width: int, discarded: bool
) -> None:
    pieces = [back()] * pile.backs + [face(card, discarded) for card in pile.faces]
    step = min(CARD_WIDTH + 3 if pile.faces else 16, (width - CARD_WIDTH) / max(pile.size - 1, 1))
    if discarded:
        left += round(width - CARD_WIDTH - step * (pile.size - 1))
    for number, piece in enumerate(pieces):
        _put(image, piece, left + number * step, top)
