"""Whole games, past included, made up from one seat's information state."""

import numpy as np

from sevens_env.analysis.moves import moves_in
from sevens_env.backend import Array
from sevens_env.cards import PASS, SPECIAL, THE_JOKER, card_set, cards_in
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import INFORMATION_STATE, layout
from sevens_env.engine.state import Flags, Game, game_at, player_at, word_at, write_byte
from sevens_env.rules import Rules


def recollected(rules: Rules, information_states: Array, rng: np.random.Generator) -> Engine:
    """A game with a `deal` and a `history` for each of [N, I] information states of seat 0."""
    games = Engine.from_observations(rules, information_states, rng, threads=1)
    games.keep_history()
    parts = layout(rules, observation=INFORMATION_STATE)
    for index, seen in enumerate(information_states):
        _sketch_past(games.description.flags, game_at(games.rows, index), parts.split(seen))
    return games.resample(0, rng)


def _sketch_past(rules: Flags, game: Game, parts: dict[str, Array]) -> None:
    """Write all that seat 0 saw. What it did not see need not fit, as resampling replaces that."""
    moves, seats = list(moves_in(parts)), range(rules.players)
    game.moves, game.card_turns = len(moves), int(parts["card_turns"])
    game.first, game.has_deal = int(parts["first"].argmax()), 1
    discards = [cards_in(int(player_at(game, seat).discards)) for seat in seats]
    for index, (seat, action) in enumerate(moves):
        logged = SPECIAL + discards[seat].pop() if action is None else action
        write_byte(game, rules.log_at, index, logged)

    joker_users = [seat for seat, action in moves if rules.joker and (action or 0) > PASS]
    for seat in seats:
        player = player_at(game, seat)
        held = int(player.hand | player.discards) | _cards(parts["shown"][seat])
        if joker_users:
            held = held & ~THE_JOKER | THE_JOKER * (seat == joker_users[0])
        if seat == 0:
            player.dealt = _cards(parts["dealt"]) | held & THE_JOKER
        else:
            player.dealt = card_set(cards_in(held)[: rules.hand_size or None])
        if rules.hand_size:
            word_at(game, rules.drawn_by_at + seat).value = held & ~player.dealt
    for card in np.flatnonzero(parts.get("drawn_on", [])).tolist():
        write_byte(game, rules.drawn_on_at, card, int(parts["drawn_on"][card]))


def _cards(cells: Array) -> int:
    return card_set(np.flatnonzero(cells).tolist())
