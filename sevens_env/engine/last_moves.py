"""Reading `Player.last_move`."""

from sevens_env.actions import action_name
from sevens_env.cards import SPECIAL, cards_in
from sevens_env.engine.rules.step import USED_SPECIAL
from sevens_env.rules import Rules


def last_action(last_move: int) -> int | str | None:
    """`Player.last_move` as an action's id, or "discard", or ``None`` before the seat's first."""
    if shown := cards_in(last_move & ~USED_SPECIAL):
        return shown[0] + SPECIAL * bool(last_move & USED_SPECIAL)
    return "discard" if last_move else None


def last_move_in_words(last_move: int, rules: Rules) -> str | None:
    """`last_action`, with an action's name in place of its id."""
    action = last_action(last_move)
    return action_name(action, rules) if isinstance(action, int) else action
