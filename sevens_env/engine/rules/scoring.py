"""Places and rewards."""

from sevens_env.backend import count, rule, where
from sevens_env.cards import THE_JOKER
from sevens_env.engine.bitsets import lowest_index, pips
from sevens_env.engine.state import Flags, Game, Player, player_at
from sevens_env.presets import Ranking


@rule
def free_places(rules: Flags, game: Game) -> int:
    """The places that nobody has taken, as bits. The last one is kept for the Joker."""
    free = (2 << (rules.players - rules.joker)) - 2
    for seat in range(rules.players):
        free = free & ~(1 << player_at(game, seat).place)
    return free


@rule
def go_out(rules: Flags, game: Game, seat: int) -> None:
    """Take a seat out of play. Any cards that it holds are laid on the table, bar the Joker."""
    player = player_at(game, seat)
    laid, joker = player.hand & ~THE_JOKER, player.hand & THE_JOKER
    free = free_places(rules, game)
    best = lowest_index(free)
    worst = best + count(free) - 1
    player.place = where(joker != 0, rules.players, where(laid != 0, worst, best))
    player.hand = joker
    game.table |= laid
    game.laid |= laid
    game.joker_seen |= joker != 0
    game.in_play &= ~(1 << seat)


@rule
def place_last_player(rules: Flags, game: Game) -> None:
    """End the game: the one player left takes the place that is left."""
    player = player_at(game, lowest_index(game.in_play))
    has_joker = (player.hand & THE_JOKER) != 0
    player.place = where(has_joker, rules.players, lowest_index(free_places(rules, game)))
    game.in_play = 0


@rule
def hand_penalty(rules: Flags, hand_size: int, played: int) -> int:
    """The penalty where it depends only on what everyone can see."""
    return 64 * hand_size - played if rules.ranking == Ranking.CARDS_LEFT_THEN_PLAYED else hand_size


@rule
def penalty(rules: Flags, player: Player) -> int:
    """What counts against a player at the end. Less is better."""
    if rules.ranking == Ranking.PIPS_DISCARDED:
        return pips(player.discards)
    if rules.ranking == Ranking.PIPS_LEFT:
        return pips(player.hand)
    return hand_penalty(rules, count(player.hand), player.played)


@rule
def rank_by_penalty(rules: Flags, game: Game) -> None:
    """End the game: a place is 1 plus the number of players with a smaller penalty."""
    for seat in range(rules.players):
        player = player_at(game, seat)
        own, place = penalty(rules, player), 1
        for other in range(rules.players):
            if other != seat:
                place = place + (penalty(rules, player_at(game, other)) < own)
        player.place = place
    game.in_play = 0


@rule
def forfeit(rules: Flags, game: Game) -> None:
    """End the game against the mover, who tried an illegal action."""
    for seat in range(rules.players):
        player_at(game, seat).place = where(game.seat == seat, rules.players, 1)
    game.forfeited = 1
    game.in_play = 0


@rule
def place_reward(players: int, winner_takes_all: int, place: int, sharing: int) -> float:
    """The reward for a place that `sharing` players hold together."""
    if winner_takes_all:
        return (players * (place == 1) / sharing - 1) / (players - 1)
    return (players + 2 - 2 * place - sharing) / (players - 1)


@rule
def reward(rules: Flags, game: Game, seat: int) -> float:
    """A seat's reward in a game that is over."""
    place, sharing = player_at(game, seat).place, 0
    for other in range(rules.players):
        sharing = sharing + (player_at(game, other).place == place)
    earned = place_reward(rules.players, rules.winner_takes_all, place, sharing)
    return where(game.forfeited != 0, where(game.seat == seat, -1.0, 0.0), earned)
