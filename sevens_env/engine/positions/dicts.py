"""Positions as plain dicts: reading one from a game, and making a game's row of one."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice
from typing import Any, TypeAlias, TypeVar

import numpy as np

from sevens_env.actions import action_id
from sevens_env.backend import Array
from sevens_env.cards import (
    NUM_CARDS,
    PASS,
    SPECIAL,
    THE_JOKER,
    Cards,
    card_set,
    cards_in,
)
from sevens_env.engine.description import Description
from sevens_env.engine.last_moves import last_action
from sevens_env.engine.limits import checked_count
from sevens_env.engine.positions.checks import Seated, check_cards, check_proofs, settle_places
from sevens_env.engine.positions.deals import (
    card_list,
    check_each_card_once,
    stock_list,
    stock_orders,
    store_stock_order,
)
from sevens_env.engine.rules.board import ARM_OF, joined_to_sevens, playable_on
from sevens_env.engine.rules.legal import PASSING
from sevens_env.engine.rules.step import USED_SPECIAL
from sevens_env.engine.state import UNLIMITED, Game, Player, game_at
from sevens_env.rules import Rules

Position: TypeAlias = Mapping[str, Any]
"""``{"hands": [[card, …], …], "seat": 0}``, with any other of the game's `position_keys`."""
Entry = TypeVar("Entry")

# What belongs to a row rather than to the position in it.
_KEPT = [Game.fields.index(name) for name in ("key", "learner", "lineup", "stream", "deals")]


def position_keys(rules: Rules) -> list[str]:
    """The keys that a position of these rules may have. The first two are required."""
    discards = rules.preset.discards
    present = {
        **dict.fromkeys(("hands", "seat", "table"), True),
        "stock": bool(rules.hand_size),
        "laid": rules.passes is not None,
        **dict.fromkeys(("discards", "discards_before"), discards),
        **dict.fromkeys(("passes", "pass_run"), not discards),
        **dict.fromkeys(("played", "last_moves", "declined"), True),
        "stuck_on": rules.joker == "when_stuck",
        "joker_seen": bool(rules.joker),
        **dict.fromkeys(("places", "forfeited"), True),
    }
    return [key for key, has_it in present.items() if has_it]


def read_position(described: Description, row: Array) -> dict[str, Any]:
    """The position in a one-row matrix, with every key that its rules have and cards by id."""
    now = Seated(described, row)
    game, players = now.game, now.players
    facts = {
        "hands": [cards_in(player.hand) for player in players],
        "seat": int(game.seat),
        "table": cards_in(game.table),
        "stock": stock_orders(described, game_at(row, slice(1)), np.array([game.stock]))[0],
        "laid": cards_in(game.laid),
        "discards": [cards_in(player.discards) for player in players],
        "discards_before": [list(int(p.discards_before).to_bytes(8, "little")) for p in players],
        "passes": [int(player.passes) for player in players],
        "pass_run": int(game.pass_run),
        "played": [int(player.played) for player in players],
        "last_moves": [last_action(int(player.last_move)) for player in players],
        "declined": [cards_in(player.declined) for player in players],
        "stuck_on": [cards_in(player.stuck_on) for player in players],
        "joker_seen": bool(game.joker_seen),
        "places": [int(player.place) for player in players],
        "forfeited": bool(game.forfeited),
    }
    return {key: facts[key] for key in position_keys(described.rules)}


def store_positions(rows: Array, indices: Array, checked: Sequence[Array]) -> None:
    """Put rows from `check_position` in the place of these games."""
    words = np.concatenate(checked)
    words[:, _KEPT] = rows[indices][:, _KEPT]
    rows[indices] = words


def check_position(position: Position, described: Description) -> Array:
    """A position as a one-row matrix of state, or an error that says what is wrong with it."""
    rules, keys = described.rules, position_keys(described.rules)
    if not isinstance(position, Mapping) or not set(keys[:2]) <= set(position):
        raise ValueError(
            f"A position is a dict with at least the keys 'hands' and 'seat', not {position!r:.80}."
        )
    for key in position:
        if key not in keys:
            raise ValueError(
                f"A position of {rules.game} has no key {key!r:.40}."
                f" Its keys are {', '.join(keys)}."
            )
    given = _Given(position, rules)
    now = Seated(described, np.zeros((1, described.row_width), np.int64))
    now.game.seat = checked_count("A position's seat", position["seat"], 0, rules.players - 1)
    now.game.first, now.game.forfeited = now.game.seat, given.truth("forfeited", False)
    _place_cards(given, now)
    _note_passes(given, now)
    check_cards(now)
    _note_played(given, now)
    _note_proofs(given, now)
    check_proofs(now)
    settle_places(now, given.counts("places", rules.players))
    return now.row


class _Given:
    """Reads a position's values by kind. A key that is missing gives ``None`` or a default."""

    def __init__(self, position: Position, rules: Rules) -> None:
        self.position, self.rules = position, rules

    def cards(self, key: str) -> list[int] | None:
        present = key in self.position
        return card_list(self.position[key], f"A position's {key}") if present else None

    def truth(self, key: str, default: bool) -> bool:
        value = self.position.get(key, default)
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"A position's {key} must be True or False, not {value!r:.60}.")
        return bool(value)

    def per_seat(self, key: str, read: Callable[[Any, str], Entry]) -> list[Entry] | None:
        if key not in self.position:
            return None
        entries = _sized(self.position[key], f"A position's {key}", self.rules.players, "seat")
        return [read(entry, f"{key}[{seat}]") for seat, entry in enumerate(entries)]

    def counts(self, key: str, most: int) -> list[int] | None:
        return self.per_seat(key, lambda value, what: checked_count(what, value, 0, most))

    def piles(self, key: str) -> list[list[int]]:
        return self.per_seat(key, card_list) or [[]] * self.rules.players


def _sized(values: Any, what: str, size: int, each: str) -> list[Any]:
    listed = list(values) if isinstance(values, np.ndarray) and values.ndim else values
    if not isinstance(listed, list | tuple) or len(listed) != size:
        raise ValueError(
            f"{what} must be a list of {size} entries, one for each {each}, not {values!r:.60}."
        )
    return list(listed)


def _place_cards(given: _Given, now: Seated) -> None:
    """The table is what lies nowhere else. If it is given, the stock is."""
    rules, flags, game = now.rules, now.flags, now.game
    hands, discards = given.piles("hands"), given.piles("discards")
    table, laid = given.cards("table"), given.cards("laid")
    stock = stock_list(given.position["stock"]) if "stock" in given.position else None
    placed = [card for pile in (*hands, *discards, table or [], stock or []) for card in pile]
    rest = cards_in(flags.cards & ~card_set(placed))
    if table is None:
        table, placed = rest, placed + rest
    elif stock is None and rules.hand_size:
        game.stock, placed = card_set(rest), placed + rest
    check_each_card_once(placed, int(flags.cards | flags.deck), f"A position of {rules.game}")

    for player, hand, pile in zip(now.players, hands, discards, strict=True):
        player.hand, player.discards = card_set(hand), card_set(pile)
        player.dealt = player.hand
    game.table = card_set(table)
    game.playable = playable_on(flags, game.table)
    game.stock |= card_set(stock or [])
    if rules.passes is not None:
        cut_off = game.table & ~joined_to_sevens(flags, game.table | flags.sevens)
        game.laid = cut_off if laid is None else card_set(laid)
    store_stock_order(now.described, game, stock or [])


def _note_passes(given: _Given, now: Seated) -> None:
    """By default, the passes of the current run are the only ones that were ever made."""
    rules, game = now.rules, now.game
    most = UNLIMITED if rules.passes is None else rules.passes + 1
    run = given.position.get("pass_run", 0)
    game.pass_run = checked_count("A position's pass_run", run, 0, now.described.longest_pass_run)
    backward = [now.players[game.seat - back] for back in range(1, rules.players + 1)]
    for player in islice(cycle([p for p in backward if p.hand & now.flags.cards]), game.pass_run):
        player.passes += 1
        player.last_move, player.declined = PASSING, game.playable
    now.assign("passes", given.counts("passes", most))
    if game.pass_run > sum(player.passes for player in now.players):
        raise ValueError(f"A pass_run of {game.pass_run} needs at least that many passes.")


def _note_played(given: _Given, now: Seated) -> None:
    """By default, the cards were played so as to make the deal as even as can be."""
    game = now.game
    cards = len(cards_in(game.table & ~game.laid & ~now.flags.opening_table))
    if (played := given.counts("played", NUM_CARDS)) is None:
        out = [player for player in now.players if now.eliminated(player)]
        share = len(cards_in(game.laid)) // max(1, len(out))
        dealt = [len(cards_in(p.hand | p.discards)) + share * (p in out) for p in now.players]
        played = [0] * len(dealt)
        for _ in range(cards):
            played[int(np.add(dealt, played).argmin())] += 1
    if sum(played) != cards:
        raise ValueError(f"played adds up to {sum(played)}, but the table shows {cards} played.")
    now.assign("played", played)


def _note_proofs(given: _Given, now: Seated) -> None:
    rules = now.rules

    def cards(names: Any, what: str) -> Cards:
        return card_set(card_list(names, what))

    def last_move(move: Any, what: str) -> int:
        if move is None or (rules.preset.discards and str(move) == "discard"):
            return USED_SPECIAL if move else 0
        action = action_id(move, rules)
        if action >= PASS and rules.preset.discards:
            raise ValueError(f"{what} must be a card that was played, 'discard' or None.")
        return 1 << action % SPECIAL | USED_SPECIAL * (action > PASS)

    def by_arm(counts: Any, what: str) -> int:
        checked = (checked_count(what, n, 0, NUM_CARDS) for n in _sized(counts, what, 8, "arm"))
        return int.from_bytes(bytes(checked), "little")

    now.assign("last_move", given.per_seat("last_moves", last_move))
    now.assign("declined", given.per_seat("declined", cards))
    now.assign("stuck_on", given.per_seat("stuck_on", cards))
    if rules.preset.discards:
        before = given.per_seat("discards_before", by_arm)
        now.assign("discards_before", before or [_latest(now.game, p) for p in now.players])
    shown = any(p.hand == THE_JOKER or p.stuck_on or p.last_move > PASSING for p in now.players)
    now.game.joker_seen = given.truth("joker_seen", bool(rules.joker) and shown)
    if rules.joker and shown and not now.game.joker_seen:
        raise ValueError("joker_seen must be True once the Joker has been used or has gone out.")


def _latest(game: Game, player: Player) -> int:
    """`Player.discards_before`, had the player declined its cards only at its last discard."""
    earlier = len(cards_in(player.discards)[1:])
    return sum(earlier << 8 * int(ARM_OF[c]) for c in cards_in(player.declined & game.playable))
