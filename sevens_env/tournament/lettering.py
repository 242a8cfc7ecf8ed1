"""Users' names in a plot: in any script that an installed font has, and never as markup."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from sevens_env.support import printable


@contextmanager
def lettering(names: Iterable[str]) -> Iterator[Callable[[str], str]]:
    """Make and save a figure in this block, and pass each name through the function that it gives.

    A character that no font has is written as its escape, since boxes would all look alike.
    """
    from matplotlib import rc_context, rcParams

    families = list(rcParams["font.family"])
    missing = set(printable("".join(names)))
    for family in families:
        missing -= _drawn_by(family, missing)
    for family in _installed() if missing else ():
        if drawn := _drawn_by(family, missing):
            families.append(family)
            if not (missing := missing - drawn):
                break

    def legible(name: str) -> str:
        shown = "".join(ascii(c)[1:-1] if c in missing else c for c in printable(name))
        return shown.replace("$", r"\$")

    with rc_context({"font.family": families, "text.parse_math": True, "text.usetex": False}):
        yield legible


def _drawn_by(family: str, characters: set[str]) -> set[str]:
    from matplotlib.font_manager import FontProperties, findfont
    from matplotlib.ft2font import FT2Font

    font = findfont(FontProperties(family=[family]))
    codes = FT2Font(font).get_charmap()
    return {character for character in characters if ord(character) in codes}


def _installed() -> list[str]:
    """The families with an upright face: sans-serif first, and Chinese before Japanese."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    # Matplotlib lists the fonts once, and never learns of one that was installed later.
    for path in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # damaged, or made of bitmaps
            fontManager.addfont(path)
    upright = {font.name for font in fontManager.ttflist if font.style == "normal"}
    # Last Resort has every character, as a box.
    names = (name for name in upright if "lastresort" not in name.lower().replace(" ", ""))
    return sorted(names, key=lambda n: ("Sans" not in n, "Mono" in n, not n.endswith(" SC"), n))
