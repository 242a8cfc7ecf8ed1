"""Writes the tables and the picture of observations.md from the schema: `python docs/parts.py`."""

import re
from pathlib import Path

import numpy as np

import sevens_env as se
from sevens_env.engine.observation import schema

PAGE = Path(__file__).with_name("observations.md")
PICTURE = PAGE.parent / "images/observation.svg"
CELL, COLUMN, MARGIN = 22, 13 * 22 + 34, 16
SUITS, RANKS = "♠♥♦♣", "A23456789TJQK"


def row(part: schema.Declaration) -> str:
    """A part's line, with the games that have it by default."""
    games = {game: bool(part.only_if(se.Rules(game))) for game in se.GAMES}
    having, lacking = ([f"`{g}`" for g in games if games[g] is has] for has in (True, False))
    where = (
        "all" if not lacking else f"not {lacking[0]}" if len(lacking) == 1 else ", ".join(having)
    )
    shape = " × ".join(["P"] * part.each_seat + [*map(str, part.form.value[1])]) or "1"
    if part in schema.MATCH_SCORES:
        where = "`match`"
    return f"| `{part.name}` | {shape} | {where} | {part.meaning} |\n"


def with_tables(page: str) -> str:
    """The page, with a fresh table under each of its marks."""
    head = "| Part | Shape | Games | Meaning |\n|---|---|---|---|\n"
    return re.sub(
        r"(<!-- parts: (\w+) -->\n)(\n(\|.*\n)+)?",
        lambda mark: f"{mark[1]}\n{head}{''.join(map(row, getattr(schema, mark[2])))}",
        page,
    )


def example() -> np.ndarray:
    """What the mover sees in Bieqi after eleven moves, of which the sixth and the last pass."""
    games = se.Engine("bieqi", seed=0, jit=False)
    for move in range(1, 12):
        games.step([se.PASS] if move in (6, 11) else games.masks().argmax(axis=1))
    return games.observe()[0]


def text(x: float, y: float, words: object, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}"{style}>{words}</text>'


def box(x: int, y: int, label: object, filled: bool) -> str:
    """One cell of the array."""
    fill, ink = ("#1f5fa8", "#fff") if filled else ("#eef1f5", "#78828f")
    square = f'<rect x="{x}" y="{y}" width="{CELL - 2}" height="{CELL - 2}" fill="{fill}"/>'
    return square + text(x + CELL / 2 - 1, y + 15, label, f' fill="{ink}" text-anchor="middle"')


def picture() -> str:
    """An SVG of the `example`: a grid for each set of cards, and then the counts."""
    layout = se.layout("bieqi")
    grids, counts = [], []
    for name, cells in layout.split(example()).items():
        start = layout.parts[name].start
        if cells.shape[-1:] != (52,):
            counts.append((name, start, cells.ravel()))
            continue
        for seat, cards in enumerate(cells.reshape(-1, 52)):
            whose = ["[0], yours", "[1], theirs"][seat] if cells.ndim > 1 else ""
            grids.append((name + whose, start + 52 * seat, cards))

    shapes, height = [], 4 * CELL + 36
    for index, (name, start, cells) in enumerate(grids):
        x, y = 2 * MARGIN + index % 2 * COLUMN, 2 * MARGIN + index // 2 * height
        shapes.append(
            text(x, y - 7, f"<tspan font-weight='bold'>{name}</tspan>: cells {start}–{start + 51}")
        )
        shapes += [text(x - 15, y + 15 + CELL * row, suit) for row, suit in enumerate(SUITS)]
        for card, held in enumerate(cells):
            shapes.append(box(x + card % 13 * CELL, y + card // 13 * CELL, RANKS[card % 13], held))
    x, y = 2 * MARGIN + len(grids) % 2 * COLUMN, 2 * MARGIN + len(grids) // 2 * height - CELL
    for name, start, cells in counts:
        span = f"cells {start}–{start + len(cells) - 1}" if len(cells) > 1 else f"cell {start}"
        shapes += [box(x + at * CELL, y, count, count) for at, count in enumerate(cells)]
        shapes.append(
            text(x + 2 * CELL + 6, y + 15, f"<tspan font-weight='bold'>{name}</tspan>: {span}")
        )
        y += CELL
    size = f'width="{2 * COLUMN + MARGIN}" height="{y + MARGIN}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font: 13px sans-serif">',
            f'<rect {size} fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")
    PICTURE.write_text(picture(), "utf-8")
