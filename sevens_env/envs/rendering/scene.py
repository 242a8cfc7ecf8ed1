"""What there is to draw. A card that the viewer may not see never gets this far."""

from collections.abc import Sequence
from typing import NamedTuple

from sevens_env.cards import THE_JOKER, cards_in
from sevens_env.engine.batch import Engine
from sevens_env.engine.last_moves import last_move_in_words
from sevens_env.engine.limits import checked_count
from sevens_env.engine.state import Player
from sevens_env.rules import Rules
from sevens_env.support import ordinal, printable

_NAME_LENGTH = 16


class Pile(NamedTuple):
    """Some cards: the faces that the viewer sees, and how many more it does not."""

    faces: list[int]
    backs: int

    @property
    def size(self) -> int:
        """How many cards there are."""
        return len(self.faces) + self.backs


class Seat(NamedTuple):
    """One player, as the viewer sees it."""

    name: str
    hand: Pile
    discards: Pile
    facts: list[str]
    """Its cards, passes and points, in words."""
    last_move: str
    last_card: int | None
    place: str
    """Empty while it is open."""
    to_move: bool


class Scene(NamedTuple):
    """One game, as one viewer sees it."""

    title: str
    status: str
    board: list[list[int]]
    """The places for cards: a row for each suit."""
    table: list[int]
    laid: list[int]
    playable: list[int]
    stock: int | None
    seats: list[Seat]
    viewer: int | None


def read_scene(
    games: Engine, index: int = 0, seat: int | None = None, names: Sequence[str | None] = ()
) -> Scene:
    """One game of a batch as this seat sees it or, with ``None``, with every hand open.

    `names` says who sits in each seat.
    """
    rules = games.rules
    game, players = games.fields(checked_count("index", index, 0, games.num_games - 1))
    viewer = None if seat is None else checked_count("seat", seat, 0, rules.players - 1)
    mover = game.seat if game.in_play else None
    seats = [
        _seat(rules, players[at], at, viewer, bool(game.joker_seen), at == mover)
        for at in range(rules.players)
    ]
    for at, name in enumerate(names):
        if name:
            seats[at] = seats[at]._replace(name=f"Seat {at} ({_short(printable(name))})")
    ending = f"Seat {game.seat} moved illegally" if game.forfeited else "Game over"
    return Scene(
        title=rules.preset.title,
        status=ending if mover is None else f"Seat {mover} to move",
        board=games.description.board,
        table=cards_in(game.table),
        laid=cards_in(game.laid),
        playable=[] if mover is None else cards_in(game.playable),
        stock=game.stock.bit_count() if rules.hand_size else None,
        seats=seats,
        viewer=viewer,
    )


def _short(name: str) -> str:
    """The end of a long name, which is what tells one bot file's path from another's."""
    return name if len(name) <= _NAME_LENGTH else f"…{name[1 - _NAME_LENGTH :]}"


def _seat(
    rules: Rules, player: Player, seat: int, viewer: int | None, joker_seen: bool, to_move: bool
) -> Seat:
    visible = -1 if viewer in (None, seat) else THE_JOKER * joker_seen
    hand, discards = (
        Pile(cards_in(cards & visible), (cards & ~visible).bit_count())
        for cards in (player.hand, player.discards)
    )
    facts = [f"{hand.size} card{'s' * (hand.size != 1)}"]
    if rules.passes is not None:
        out = player.passes > rules.passes
        facts.append("eliminated" if out else f"passes {player.passes}/{rules.passes}")
    if rules.tiebreak == "cards_played":
        facts.append(f"{player.played} played")
    if discards.size:
        facts.append(f"{discards.size} discarded")
    place = player.place
    return Seat(
        name=f"Seat {seat}",
        hand=hand,
        discards=discards,
        facts=facts,
        last_move=last_move_in_words(player.last_move, rules) or "",
        last_card=next(iter(cards_in(player.last_move & rules.cards)), None),
        place=ordinal(place) if place else "",
        to_move=to_move,
    )
