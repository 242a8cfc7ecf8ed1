"""What the rules panel teaches: the rules, the block, some tips, and how to read a hint."""

from typing import NamedTuple

from sevens_env.analysis.rulebook import brief_rules
from sevens_env.engine.description import describe
from sevens_env.rules import Rules
from sevens_env.web.rulebook import BOT_SECONDS

EXAMPLE = "♠4 ♥K", "♠A ♠2 ♠3 ♥Q"
"""Your hand and the other, in a position of Bieqi Classic that only the pass wins."""


class Lesson(NamedTuple):
    """A section of the panel."""

    title: str
    lines: list[str]


def lessons(rules: Rules, rounds: int | None = None) -> list[Lesson]:
    """All that someone new to this game should read."""
    can_hold_back = not describe(rules).must_play
    timing = [f"Bots count as taking {BOT_SECONDS:g} seconds."] * (rounds is not None)
    return [
        Lesson("How to play", brief_rules(rules, rounds) + timing),
        Lesson("Why pass? The block" if can_hold_back else "The block", _block(rules)),
        Lesson("Tips", _tips(rules)),
        Lesson("The hints on your cards", _hints(rules)),
    ]


def _block(rules: Rules) -> list[str]:
    idea = "While you hold a card, the cards beyond it cannot be played from that side."
    if describe(rules).must_play:
        return [
            f"{idea} You must play when you can, so you block by choosing what to play last.",
            "Say that ♠4 and ♥Q both fit, that you also hold ♥K, and that others hold ♠3 ♠2 ♠A."
            " Play ♥Q and then ♥K, and their three spades wait two more turns.",
        ]
    yours, theirs = EXAMPLE
    return [
        f"{idea} Passing keeps that block in place.",
        f"An example from Bieqi Classic: you hold {yours}, your opponent holds {theirs}, and every"
        " other card is on the table.",
        "Play ♠4 and you lose. They play ♠3 ♠2 ♠A and then ♥Q, and go out before your ♥K.",
        "Pass and you win. If they pass too, the game ends with your 2 cards to their 4. If they"
        " play ♥Q, you play ♥K and then ♠4, and go out first.",
    ]


def _tips(rules: Rules) -> list[str]:
    tips = [
        "Play green cards first, and then a card that leads towards more of your own.",
        "Keep for last the card that holds up the most of theirs.",
    ]
    if describe(rules).stall_limit:
        tips += [
            "With only red cards, pass if you are ahead. If you are behind, play the one that"
            " opens the fewest.",
            "Watch the passes in a row: whoever is ahead can use them to end the game.",
        ]
    if rules.passes and not rules.must_play:
        tips.append("Spend a pass only on a strong block, and keep one for when you are stuck.")
    if rules.joker:
        tips.append("A block attracts the Joker. If you have the Joker, use it as soon as you can.")
    if rules.preset.discards:
        tips.append("Discard a low card with none of your own beyond it, for those die with it.")
    return tips


def _hints(rules: Rules) -> list[str]:
    lines = [
        "“safe”: playing it gives nobody else a move.",
        "“opens 3”: the next three cards beyond it are not yours, and playing it sets them free.",
    ]
    if rules.hand_size or rules.preset.discards:
        hidden = "in the stock" if rules.hand_size else "face down"
        lines.append(
            f"“29%”: the next card may be {hidden}, and there is a 29% chance that someone holds"
            " it. Every card that you cannot see is as likely as any other, so red cards mostly"
            " show the same chance. Choose between them by how many they open."
        )
    if rules.joker:
        lines += [
            "“Joker risk”: the next card is yours but the one after it is not, so the Joker could"
            " force yours out and come to you.",
            "“last place”: playing it would leave you with only the Joker.",
        ]
    return lines
