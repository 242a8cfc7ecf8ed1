"""Going over the parts of a section, for writing them or for reading them back."""

from collections.abc import Callable, Mapping
from typing import Any

from sevens_env.backend import Cells, part_writer, rule, where
from sevens_env.engine.observation.layout import ABSENT, Offsets
from sevens_env.engine.observation.schema import Declaration, Look
from sevens_env.engine.state import Flags, Game, player_at, seat_after, word_at

Steps = tuple[Callable[[Look], Any], Callable[[Look, Cells, int, Any], None]]
"""A part's value, and the rule that is given it with the cells and the part's place in them."""


@rule
def _locate(it: Look, at: Offsets, slot: int, width: int) -> int:
    start = word_at(at, slot).value
    return ABSENT if start == ABSENT else start + width * it.distance


def over_parts(
    parts: Mapping[Declaration, Steps],
) -> Callable[[Flags, Offsets, Game, int, Cells], None]:
    """The rule that takes these steps for each part that a layout has, and for each seat."""

    def those(each_seat: bool) -> Callable[[Look, Offsets, Cells], None]:
        chosen = [
            ((Offsets.fields.index(part.name), part.width), rule(value), action)
            for part, (value, action) in parts.items()
            if part.each_seat == each_seat
        ]
        return part_writer(_locate, chosen)

    once, for_a_seat = those(False), those(True)

    @rule
    def section(rules: Flags, at: Offsets, game: Game, observer: int, cells: Cells) -> None:
        mover, own = where(game.in_play != 0, game.seat, -1), player_at(game, observer)
        once(Look(rules, game, mover, observer, observer, own, 0), at, cells)
        for distance in range(rules.players):
            seat = seat_after(rules, observer, distance)
            it = Look(rules, game, mover, observer, seat, player_at(game, seat), distance)
            for_a_seat(it, at, cells)

    return section
