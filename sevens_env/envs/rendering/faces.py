"""Cards and lettering as small images. Suits are drawn as shapes, so no font must have them."""

import functools
import re

from PIL import Image, ImageDraw, ImageFont

from sevens_env.cards import JOKER, RANKS, SUITS, rank_of, suit_of

CARD_WIDTH, CARD_HEIGHT = 46, 62
GOLD = "#ffd35c"
_RED, _BLACK, _PAPER, _GREY, _BLUE = "#c8202f", "#1c1f26", "#fdfcf7", "#b9bdb8", "#27498f"
# Pillow does not smooth the edges of shapes, so they are drawn this much larger and reduced.
_ZOOM = 4

# Each suit in a square from -1 to 1: circles as (x, y, radius), and polygons.
_STEM = [(0.0, 0.1), (0.12, 0.7), (0.36, 1.0), (-0.36, 1.0), (-0.12, 0.7)]
_SUITS: list[tuple[list[tuple[float, float, float]], list[list[tuple[float, float]]]]] = [
    (
        [(-0.43, 0.24, 0.45), (0.43, 0.24, 0.45)],
        [[(0, -1), (0.75, -0.08), (0, 0.3), (-0.75, -0.08)], _STEM],
    ),
    (
        [(-0.45, -0.42, 0.5), (0.45, -0.42, 0.5)],
        [[(0, 1), (0.85, -0.12), (0, -0.5), (-0.85, -0.12)]],
    ),
    ([], [[(0, -1.05), (0.8, 0), (0, 1.05), (-0.8, 0)]]),
    ([(0, -0.54, 0.44), (-0.5, 0.2, 0.44), (0.5, 0.2, 0.44), (0, 0, 0.25)], [_STEM]),
]
_STAR = [
    (0, -1), (0.24, -0.33), (0.95, -0.31), (0.38, 0.12), (0.59, 0.81),
    (0, 0.4), (-0.59, 0.81), (-0.38, 0.12), (-0.95, -0.31), (-0.24, -0.33),
]  # fmt: skip


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Canvas:
    """A transparent image that is drawn on in the coordinates of the smaller, final one."""

    def __init__(self, width: int = CARD_WIDTH, height: int = CARD_HEIGHT) -> None:
        self._image = Image.new("RGBA", (width * _ZOOM, height * _ZOOM))
        self._draw = ImageDraw.Draw(self._image)

    def box(
        self, fill: str | None, edge: str | None, inset: int = 0, line: float = 1, radius: int = 5
    ) -> None:
        gap = inset * _ZOOM
        corners = gap, gap, self._image.width - 1 - gap, self._image.height - 1 - gap
        self._draw.rounded_rectangle(corners, radius * _ZOOM, fill, edge, round(line * _ZOOM))

    def polygon(
        self, points: list[tuple[float, float]], x: float, y: float, size: float, ink: str
    ) -> None:
        self._draw.polygon(
            [((x + u * size) * _ZOOM, (y + v * size) * _ZOOM) for u, v in points], ink
        )

    def suit(self, suit: int, x: float, y: float, size: float, ink: str) -> None:
        circles, polygons = _SUITS[suit]
        for u, v, radius in circles:
            corners = [
                ((x + (u + d) * size) * _ZOOM, (y + (v + d) * size) * _ZOOM)
                for d in (-radius, radius)
            ]
            self._draw.ellipse(corners, ink)
        for points in polygons:
            self.polygon(points, x, y, size, ink)

    def text(self, words: str, x: float, y: float, size: int, ink: str) -> None:
        at, font = (x * _ZOOM, y * _ZOOM), _font(size * _ZOOM)
        self._draw.text(at, words, ink, font, "mm", stroke_width=1, stroke_fill=ink)

    def finished(self) -> Image.Image:
        return self._image.reduce(_ZOOM)


@functools.cache
def face(card: int, laid: bool = False, marked: bool = False) -> Image.Image:
    """A card face up: grey if it was `laid` by elimination, and edged with gold if `marked`."""
    canvas = _Canvas()
    canvas.box(_GREY if laid else _PAPER, "#5d6660")
    if marked:
        canvas.box("#fff3c4", "#f0a818", line=2.5)
    if card == JOKER:
        for row, letter in enumerate("JOKER"):
            canvas.text(letter, 8, 9 + 11 * row, 11, "#7a2ea8")
        canvas.polygon(_STAR, 29, 33, 13, "#7a2ea8")
        return canvas.finished()
    suit, rank = suit_of(card), RANKS[rank_of(card) - 1]
    ink = _RED if suit in (1, 2) else _BLACK
    canvas.text(rank, 10, 11, 16 if len(rank) == 1 else 14, ink)
    canvas.suit(suit, 10, 26, 5, ink)
    canvas.suit(suit, 30, 44, 11, ink)
    return canvas.finished()


@functools.cache
def back() -> Image.Image:
    """A card face down."""
    canvas = _Canvas()
    canvas.box(_PAPER, "#5d6660")
    canvas.box(_BLUE, None, inset=3, radius=3)
    for row in range(5):
        for column in range(4):
            canvas.suit(2, 9.5 + 9 * column, 11 + 10 * row, 3.6, "#5578bf")
    return canvas.finished()


@functools.cache
def slot(card: int, playable: bool) -> Image.Image:
    """The empty place of a card."""
    canvas, ink = _Canvas(), GOLD if playable else "#2f8557"
    canvas.box("#1b6b41" if playable else None, ink, line=1.5 if playable else 1)
    canvas.text(RANKS[rank_of(card) - 1], 23, 22, 16, ink)
    canvas.suit(suit_of(card), 23, 41, 6, ink)
    return canvas.finished()


@functools.lru_cache(maxsize=32)
def panel(
    width: int, height: int, fill: str, edge: str | None = None, radius: int = 10
) -> Image.Image:
    """A rounded rectangle."""
    canvas = _Canvas(width, height)
    canvas.box(fill, edge, line=2, radius=radius)
    return canvas.finished()


@functools.lru_cache(maxsize=1024)
def label(words: str, size: int, ink: str) -> Image.Image:
    """A line of text, in which ♠ ♥ ♦ ♣ are drawn as shapes."""
    font, runs = _font(size * _ZOOM), re.split(f"([{SUITS}])", words)
    widths = [
        size * 0.8 if odd % 2 else font.getlength(run) / _ZOOM for odd, run in enumerate(runs)
    ]
    canvas, x = _Canvas(int(sum(widths)) + 4, size + 8), 2.0
    for odd, (run, width) in enumerate(zip(runs, widths, strict=True)):
        if odd % 2:
            canvas.suit(SUITS.index(run), x + width / 2, size / 2 + 4, size * 0.36, ink)
        else:
            canvas.text(run, x + width / 2, size / 2 + 4, size, ink)
        x += width
    return canvas.finished()
