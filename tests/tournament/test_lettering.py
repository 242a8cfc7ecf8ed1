"""Names in plots, with a font that has their script and without one."""

import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, get_data_path

import sevens_env as se
from sevens_env.tournament.intervals import Estimate
from sevens_env.training.display import draw_curve
from sevens_env.training.trainer import Check

NAME = "憋七"


def write_font(path):
    """A font that draws the name's characters as triangles."""
    pen, font, glyphs = TTGlyphPen(None), FontBuilder(1000), [".notdef", "first", "second"]
    pen.moveTo((0, 0))
    pen.lineTo((500, 900))
    pen.lineTo((900, 0))
    pen.closePath()
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap(dict(zip(map(ord, NAME), glyphs[1:], strict=True)))
    font.setupGlyf(dict.fromkeys(glyphs, pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"})
    font.setupOS2()
    font.setupPost()
    font.save(path)


def arenas_plot(path):
    se.arena("bieqi", {NAME: "easy"}, against={NAME: "hard"}, deals=4).plot(path)


def training_curve(path):
    check = Check(steps=10, seconds=1, scores={NAME: Estimate(0, -1, 1)})
    draw_curve([check], check, se.Rules("bieqi"), path)


@pytest.mark.parametrize("draw", [arenas_plot, training_curve])
@pytest.mark.parametrize("installed", [True, False])
def test_a_name_is_never_drawn_as_boxes(draw, installed, tmp_path, monkeypatch):
    own = [font for font in font_manager.fontManager.ttflist if get_data_path() in font.fname]
    write_font(font := str(tmp_path / "triangles.ttf"))
    (damaged := tmp_path / "damaged.ttf").write_text("no font")
    found = [str(damaged), font] if installed else [str(damaged)]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: found)
    with warnings.catch_warnings(action="error", category=UserWarning):  # "Glyph missing"
        draw(tmp_path / "names.svg")
    picture = (tmp_path / "names.svg").read_text("utf-8")
    assert ("#Triangles-" in picture) == installed
    assert ("against " + (NAME if installed else r"\u618b\u4e03")) in picture
