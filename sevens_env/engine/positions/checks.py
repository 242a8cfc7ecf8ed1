"""What makes a position impossible, and the places that follow from a possible one."""

from collections.abc import Sequence
from itertools import combinations

from sevens_env.backend import Array
from sevens_env.cards import THE_JOKER, Cards, card_names, cards_in
from sevens_env.engine.description import Description
from sevens_env.engine.positions.resampling import barred_from_hand, declined_early, discards_fit
from sevens_env.engine.rules.board import joined_to_sevens
from sevens_env.engine.rules.scoring import forfeit, rank_by_penalty
from sevens_env.engine.state import Player, game_at, player_at
from sevens_env.presets import Ranking


class Seated:
    """The records of one game, over a one-row matrix."""

    def __init__(self, described: Description, row: Array) -> None:
        self.described, self.rules, self.flags = described, described.rules, described.flags
        self.row, self.game = row, game_at(row, 0)
        self.players = [player_at(self.game, seat) for seat in range(self.rules.players)]

    def eliminated(self, player: Player) -> bool:
        """Whether the player has passed once too often."""
        return bool(player.passes > self.flags.pass_limit)

    def assign(self, field: str, values: Sequence[int] | None) -> None:
        """Set a field of every player, if there are values."""
        for player, value in zip(self.players, values or (), strict=False):
            setattr(player, field, value)


def _refuse(cards: Cards, reason: str) -> None:
    """Raise if there are any such cards. Their names take the place of ``{}`` in the reason."""
    if cards:
        raise ValueError(f"Impossible position: {reason.format(card_names(cards_in(cards)))}.")


def check_cards(now: Seated) -> None:
    """Refuse cards that cannot lie where they do."""
    game, flags = now.game, now.flags
    _refuse(flags.opening_table & ~game.table, "{} must be on the table from the start")
    _refuse((game.table | game.stock) & THE_JOKER, "the {} must be in a hand")
    _refuse(game.laid & (flags.sevens | ~game.table), "{} cannot have been laid by an elimination")
    _refuse(
        game.table & ~game.laid & ~joined_to_sevens(now.flags, game.table),
        "{} cannot be on the table without the 7 and every card between"
        + ". Give the stock or the table too" * bool(flags.hand_size and not game.stock),
    )
    eliminated = sum(map(now.eliminated, now.players))
    if not eliminated:
        _refuse(
            game.laid,
            "{} can only have been laid by an elimination, but no seat has"
            f" {flags.pass_limit + 1} passes",
        )
    if len(cards_in(game.laid)) < eliminated:
        raise ValueError("Impossible position: laid must have a card of each eliminated seat.")
    if flags.opener and not game.table & flags.opener:
        made = game.table | sum(player.discards for player in now.players)
        _refuse(made, f"{{}} cannot come before the lead, {card_names(cards_in(flags.opener))}")
        _refuse(
            flags.opener & ~now.players[game.seat].hand,
            f"the holder of {{}} moves first, and that is not seat {game.seat}",
        )
    for seat, player in enumerate(now.players):
        if now.eliminated(player):
            _refuse(
                player.hand & now.flags.cards, f"seat {seat} is eliminated, so it cannot hold {{}}"
            )
        size, full = len(cards_in(player.hand)), flags.hand_size
        if full and (size > full or (size < full and game.stock)):
            raise ValueError(
                f"Impossible position: seat {seat} holds {size} cards, but a hand has {full} while"
                " the stock lasts, and never more."
            )


def check_proofs(now: Seated) -> None:
    """Refuse a past that is at odds with the cards."""
    game, barred = now.game, []
    reached = joined_to_sevens(now.flags, game.table) | game.playable
    if now.flags.opener and not game.table:
        reached = 0
    for seat, player in enumerate(now.players):
        who = f"seat {seat}"
        _refuse(
            player.last_move & now.flags.cards & ~game.table,
            f"{who} last played {{}}, not on the table",
        )
        shown = player.declined | player.stuck_on
        _refuse(shown & ~reached, f"{who} cannot have declined {{}}, which was never playable")
        barred.append(barred_from_hand(now.flags, game, player))
        _refuse(barred[-1] & player.hand, f"{who} holds {{}}, but had no playable card")
        if now.rules.preset.discards:
            in_time = declined_early(game, player, len(cards_in(player.discards)) - 1)
            _refuse(barred[-1] & ~in_time, f"{who} has too few discards to have declined {{}}")
            if not discards_fit(game, player):
                late = barred[-1] & player.discards
                _refuse(late, f"{who} cannot have discarded {{}} before it declined that")
            barred.append(declined_early(game, player, 0))
    for first, second in combinations(barred, 2):
        if first & ~second and second & ~first:
            _refuse(
                first ^ second, "of {}, whoever declined the later one declined the earlier too"
            )


def settle_places(now: Seated, given: list[int] | None) -> None:
    """Write the places and who is in play. A game is over only if the given places say so."""
    game, going_out = now.game, now.rules.ranking == Ranking.GOING_OUT
    holding = sum(
        1 << seat for seat, player in enumerate(now.players) if player.hand & now.flags.cards
    )
    if going_out:
        _place_those_out(now, None if game.forfeited else given)
    over = _why_over(now, holding)
    if over and (game.forfeited or given is None):
        raise ValueError(f"This position's game is already over: {over}.")
    if not over and not holding >> game.seat & 1:
        raise ValueError(f"Impossible position: seat {game.seat} is out, so it cannot be to move.")
    game.in_play = 0 if over else holding
    if game.forfeited:
        forfeit(now.flags, game)
    elif over and not going_out:
        rank_by_penalty(now.flags, game)
    places = [int(player.place) for player in now.players]
    if given is not None and given != places:
        raise ValueError(f"Impossible position: its places can be {places}, but not {given}.")


def _why_over(now: Seated, holding: int) -> str | None:
    game, flags, holders = now.game, now.flags, holding.bit_count()
    if now.rules.ranking == Ranking.GOING_OUT:
        return "fewer than two seats are in play" if holders < 2 else None
    if flags.discards:
        return None if holders else "every hand is empty"
    if holders < flags.players:
        return "a hand is empty"
    if flags.stall_limit and game.pass_run == flags.stall_limit:
        return f"there were {game.pass_run} passes in a row"
    return None if game.playable & ~game.stock else "nobody holds a playable card"


def _place_those_out(now: Seated, given: list[int] | None) -> None:
    """Within the winners and within the eliminated, follow the given order, else the seats'."""
    free = list(range(1, now.rules.players + 1))
    out = [seat for seat, player in enumerate(now.players) if not player.hand & now.flags.cards]
    last = free.pop() if now.rules.joker else 0
    players = [now.players[seat] for seat in sorted(out, key=lambda s: given[s] if given else s)]
    if len(players) == now.rules.players and not last:
        raise ValueError("Impossible position: a game ends before its last hand is empty.")
    for player in reversed(players):
        if player.hand or now.eliminated(player):
            player.place = last if player.hand else free.pop()
    for player in players:
        player.place = player.place or free.pop(0)
    if len(players) == now.rules.players - 1:
        (left,) = (player for player in now.players if not player.place)
        left.place = free[0] if free else last
