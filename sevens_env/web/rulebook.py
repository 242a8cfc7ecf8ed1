"""Each game in a few lines, for someone who is about to play it."""

from typing import NamedTuple

from sevens_env.cards import card_name
from sevens_env.engine.rules.match import FULL_BONUS, MATCH, POINTS_PER_PLACE
from sevens_env.presets import PRESETS
from sevens_env.rules import Rules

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


def counted(number: int, noun: str) -> str:
    """As in "1 card" or "3 cards"."""
    ending = "es" if noun.endswith("s") else "s"
    return f"{number} {noun}{ending * (number != 1)}"


def pass_run_limit(rules: Rules) -> int:
    """How many passes in a row end the game. 0 is never."""
    return rules.preset.idle_rounds * rules.players


def how_to_play(rules: Rules, rounds: int | None = None) -> list[str]:
    """The rules of a game, or of a match of `rounds` rounds of it, with their options."""
    preset = rules.preset
    start = "The 7s start on the table." if preset.sevens_start_down else "A 7 opens its suit."
    lines = [f"{start} Each suit grows from its 7, down to the ace and up to the king."]
    if preset.idle_rounds:
        lines += _bieqi(rules)
    elif rules.passes is not None:
        lines += _sevens(rules, rules.passes)
    elif preset.discards:
        lines += [
            "♠7 is played first. You must play if you can. If you cannot, discard a card face"
            " down: nothing beyond it can be played any more.",
            "When all hands are empty, the lowest sum of discards wins. An ace is 1, a king 13.",
        ]
    else:
        lead = "" if rules.lead is None else f"{card_name(rules.lead)} is played first. "
        measure = "the sum of the ranks" if rules.penalty == "pips" else "the number of cards"
        lines += [
            f"{lead}You must play if you can, and pass if you cannot.",
            f"The first empty hand wins. The others rank by {measure} left.",
        ]
    if rounds is not None:
        lines += [
            f"The match has {counted(rounds, 'round')}, each worth {POINTS_PER_PLACE} points for"
            " every player that you beat.",
            f"Each card that you play adds up to {FULL_BONUS} to your time bonus: 1 less for each"
            f" half second. Bots count as taking {BOT_SECONDS:g} seconds. A round's winner keeps"
            " the whole bonus, and the runner-up half of theirs.",
        ]
    return [*lines, "A green card opens nothing for the others. A red one can let them play."]


def _bieqi(rules: Rules) -> list[str]:
    lines = ["Play one card or pass. You may pass as often as you like, even when you could play."]
    if size := rules.hand_size:
        lines.append(
            f"This is a modern variant, not the traditional game: you hold {size} cards, and draw"
            " one after each play while the stock lasts."
        )
    tiebreak = " Between equal hands, more cards played wins." * (rules.tiebreak == "cards_played")
    return [
        *lines,
        "The game ends when a hand is empty, when nobody can play, or after"
        f" {pass_run_limit(rules)} passes in a row. The fewest cards in hand win.{tiebreak}",
    ]


def _sevens(rules: Rules, passes: int) -> list[str]:
    turn = "Play a card if you can, or else pass." if rules.must_play else "Play one card or pass."
    lines = [
        f"{turn} You have {counted(passes, 'pass')}. One more eliminates you, and your cards are"
        " laid on the table, where play jumps over them once the gaps before them are filled.",
        "Players rank in the order in which they empty their hands, the eliminated last.",
    ]
    if rules.joker:
        when = "When you cannot play" if rules.joker == "when_stuck" else "On any turn"
        lines.append(
            f"{when}, the Joker can stand in for a missing card, so that you play the one beyond"
            " it. Whoever holds the missing card must put it down and take the Joker. Ending with"
            " the Joker is last of all."
        )
    return lines
