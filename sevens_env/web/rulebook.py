"""The games on the menu."""

from typing import NamedTuple

from sevens_env.engine.rules.match import MATCH
from sevens_env.presets import PRESETS

BOT_SECONDS = 2.0
"""How long a bot counts as thinking, for the match's time bonus."""


class Entry(NamedTuple):
    """A game on the menu."""

    title: str
    summary: str
    emblem: str
    """Two cards that stand for it."""


def _entry(game: str, summary: str, emblem: str) -> tuple[str, Entry]:
    return game, Entry(PRESETS[game].title, summary, emblem)


MENU = dict(
    [
        _entry("bieqi", "Hold back the cards that the others need.", "♠6 ♥8"),
        _entry("bieqi-draw", "Ten cards each, and a stock to draw from.", "♣9 ♦5"),
        _entry("sevens", "Go out first, with only a few passes.", "♣7 ♦7"),
        _entry("joker", "Force out a card, and hand on the Joker.", "♥7 Joker"),
        (MATCH, Entry("Joker Match", "Rounds of Joker Sevens against the clock.", "♠K Joker")),
        _entry("fantan", "Play if you can. The first empty hand wins.", "♠A ♥7"),
        _entry("paiqi", "No passing: if stuck, discard face down.", "♦Q ♠7"),
    ]
)
