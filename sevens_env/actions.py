"""Actions in words, and back."""

import re
from typing import Any

from sevens_env.cards import JOKER, PASS, SPECIAL, card, card_name, is_whole_number
from sevens_env.rules import Rules, round_rules

_DISCARD = re.compile(r"discard\s+(\S+)")
_WITH_JOKER = re.compile(r"(\S+)\s+with\s+(?:the\s+)?joker")


def action_name(action: int, rules: Rules | str) -> str:
    """An action in words: ``♠6``, ``pass``, ``♥4 with the Joker`` or ``discard ♣K``."""
    rules = round_rules(rules)
    if not is_whole_number(action) or not 0 <= action < rules.num_actions:
        raise ValueError(
            f"{action!r} is not an action of {rules.game}:"
            f" actions are whole numbers from 0 to {rules.num_actions - 1}."
        )
    if action == PASS:
        return "pass"
    if action < PASS:
        return card_name(action)
    name = card_name(action - SPECIAL)
    return f"discard {name}" if rules.preset.discards else f"{name} with the Joker"


def action_id(action: Any, rules: Rules) -> int:
    """The id of an action given by id, or as ``6S``, ``pass``, ``discard KC`` and so on."""
    has_special = rules.num_actions > SPECIAL
    if is_whole_number(action) and 0 <= action < rules.num_actions:
        return int(action)
    if isinstance(action, str):
        words = action.strip().lower()
        if words == "pass":
            return PASS
        pattern = _DISCARD if rules.preset.discards else _WITH_JOKER
        special = pattern.fullmatch(words) if has_special else None
        try:
            named = card(special[1] if special else words)
        except ValueError:
            named = JOKER
        if named != JOKER:
            return named + SPECIAL * bool(special)
    example = "'discard KC'" if rules.preset.discards else "'4H with the Joker'"
    raise ValueError(
        f"{action!r:.60} is not an action of {rules.game}. Give an id from 0 to"
        f" {rules.num_actions - 1}, a card such as '6S', {f'{example}, ' * has_special}or 'pass'."
    )
