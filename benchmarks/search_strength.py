"""Search's mean reward against `trained-v0`: python search_strength.py MINUTES [GAME ...].

Search takes one seat, and `trained` the others. `trained` against itself scores exactly 0 over the
seats, so search's mean reward is its gain over `trained` in the same seat. Two unbiased estimates
of that gain come from the same games, each with a 95% interval over deals:

paired     Search's reward, minus the reward of `trained` on the same deal and seat.
averaged   The sum, over the moves at which search left `trained`, of what the move gains if
           `trained` plays on (the performance-difference identity). Each gain is averaged over
           deals that would have given the seat the very same game so far. They come from a walk
           that starts at the true deal and swaps two unseen cards, keeping a swap if the replay is
           unchanged, so each of them is distributed as the true deal is. It has less noise, and
           uses none of search's own samples.
"""

import argparse
import json
import time
from typing import Any

import numpy as np
from scipy.special import stdtrit

import sevens_env as se
from sevens_env.backend import Array
from sevens_env.engine import kernels
from sevens_env.engine.rules.dealing import BITS_PER_ORDER_CARD, CARDS_PER_ORDER_WORD
from sevens_env.engine.state import EVERY_ROW, game_at, player_at
from sevens_env.play.lineups import Lineup
from sevens_env.play.search import SearchAgent
from sevens_env.play.seating import Seating
from sevens_env.tournament.duplicate import dealt

HIDDEN_CARD_GAMES = [game for game in se.GAMES if game != "bieqi"]
SWAPS, SWAPS_PER_SAMPLE = 240, 8
NOT_DEALT = -1


class Timed:
    """Counts an agent's real choices, and the CPU time that they take."""

    def __init__(self, agent: SearchAgent) -> None:
        self.agent, self.choices, self.seconds = agent, 0, 0.0

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        began = time.process_time()
        actions = self.agent.act(observations, masks, rng)
        self.choices += np.count_nonzero(masks.sum(axis=1) > 1)
        self.seconds += time.process_time() - began
        return actions


def played(games: se.Engine, first: se.Agent, others: se.Agent, seat: int) -> Seating:
    """Copies of the games, played to the end with `first` in one seat."""
    lineup = Lineup([first] + [others] * (games.rules.players - 1), seat)
    table = Seating(games.take(np.arange(len(games))), [lineup])
    table.take_seats()
    return table


def locations(deal: dict[str, Any], rules: se.Rules) -> Array:
    """For each card: its seat, or the number of players plus its height in the stock."""
    where = np.full(rules.num_cards, NOT_DEALT)
    for place, cards in enumerate([*deal["hands"], *reversed(deal.get("stock", []))]):
        where[cards] = place
    return where


def dealt_as(model: se.Engine, where: Array) -> se.Engine:
    """New games with the cards at these [N, cards] `locations`."""
    games, cards = model.take(np.zeros(len(where), int)), np.arange(where.shape[1])
    game = game_at(games.rows, EVERY_ROW)
    for seat in range(games.rules.players):
        player_at(game, seat).dealt = ((where == seat) << cards).sum(axis=1)
    word, place = np.divmod(where - games.rules.players, CARDS_PER_ORDER_WORD)
    packed = (cards + 1) << (BITS_PER_ORDER_CARD * place)
    game.order_0, game.order_1, game.order_2 = ((packed * (word == n)).sum(1) for n in range(3))
    games.run(kernels.deal, games.selection(None), True)
    return games


class Departures:
    """The moves of finished games at which a seat did not play as `trained` does."""

    def __init__(self, finished: se.Engine, seat: int, trained: se.Agent) -> None:
        self.seat, self.trained, self.num_games = seat, trained, len(finished)
        self.model, rules = se.Engine(finished.rules, threads=1), finished.rules
        logs = [finished.history(index) for index in range(len(finished))]
        self.actions = np.array(
            [log + [se.PASS] * (max(map(len, logs)) - len(log)) for log in logs]
        )
        where = np.array([locations(finished.deal(index), rules) for index in range(len(logs))])
        games, self.seen, found = dealt_as(self.model, where), [], []
        for move, actions in enumerate(self.actions.T):
            self.seen.append(games.observe(seat))
            usual = trained.act(games.observe(), games.masks(), None)
            found += [(index, move, usual[index]) for index in np.flatnonzero(usual != actions)]
            games.step(actions)
        self.game, self.move, self.usual = np.array(found, int).reshape(-1, 3).T
        self.where = where[self.game]
        views = (se.decode(self.seen[move][index], rules) for index, move, _ in found)
        self.unseen = [[*v.unseen, *[52] * (bool(rules.joker) and v.joker is None)] for v in views]

    def replay(self, where: Array) -> tuple[Array, Array]:
        """Which deals give the seat the same game up to its departure, and their rows there."""
        games, alive = dealt_as(self.model, where), np.arange(len(where))
        same, rows = np.zeros(len(where), bool), games.rows.copy()
        for move, seen in enumerate(self.seen):
            fits = (games.observe(self.seat) == seen[self.game[alive]]).all(axis=1)
            arrived = fits & (self.move[alive] == move)
            same[alive[arrived]], rows[alive[arrived]] = True, games.rows[arrived]
            if not (going := fits & ~arrived).any():
                return same, rows
            games, alive = games.take(going), alive[going]
            actions, masks = self.actions[self.game[alive], move], games.masks()
            others = games.seat != self.seat
            actions[others] = masks[others].argmax(axis=1)
            if (choosing := others & (masks.sum(axis=1) > 1)).any():
                actions[choosing] = self.trained.act(
                    games.observe()[choosing], masks[choosing], None
                )
            games.step(actions)

    def gains(self, rng: np.random.Generator) -> Array:
        """Each departure's gain, averaged over the walk."""
        where, each = self.where.copy(), np.arange(len(self.where))[:, None]
        same, rows = self.replay(where)
        assert same.all()
        samples, sizes = [rows.copy()], np.array([len(cards) for cards in self.unseen])
        unseen = np.array([np.resize(cards, sizes.max()) for cards in self.unseen], int)
        for swap in range(1, SWAPS):
            pair = unseen[each, rng.integers(np.maximum(sizes, 1)[:, None], size=(len(where), 2))]
            tried = where.copy()
            tried[each, pair] = where[each, pair[:, ::-1]]
            same, new_rows = self.replay(tried)
            where[same], rows[same] = tried[same], new_rows[same]
            if swap % SWAPS_PER_SAMPLE == 0:
                samples.append(rows.copy())
        values = []
        for actions in self.actions[self.game, self.move], self.usual:
            games = self.model.with_rows(np.concatenate(samples))
            games.step(np.tile(actions, len(samples)))
            values.append(played(games, self.trained, self.trained, self.seat).rewards)
        return np.subtract(*values).reshape(len(samples), -1).mean(axis=0)

    def gains_by_game(self, rng: np.random.Generator) -> Array:
        return np.bincount(self.game, self.gains(rng) if len(self.game) else [], self.num_games)


def interval(samples: Array) -> dict[str, float]:
    mean = samples.mean()
    margin = stdtrit(len(samples) - 1, 0.975) * samples.std(ddof=1) / np.sqrt(len(samples))
    return {"mean": round(mean, 4), "low": round(mean - margin, 4), "high": round(mean + margin, 4)}


def search_strength(game: str, seconds: float, seed: int, playouts: int | None) -> dict[str, Any]:
    """A few deals set the pace; then every seat plays as many new ones as the CPU time allows."""
    rules, rng = se.Rules(game), np.random.default_rng(seed)
    trained = se.load_agent("trained-v0", rules)
    search = Timed(SearchAgent(rules, playouts, trained))
    played(se.Engine(rules, seed=seed), SearchAgent(rules, 24), trained, 0)  # compiles
    played(se.Engine(rules, 4, seed), search, trained, 0)
    per_seat = max(2, int(seconds / (1.4 * search.seconds / 4) / rules.players))
    paired, averaged, departures = [], [], 0
    for seat in range(rules.players):
        for first in range(0, per_seat, 1024):
            span = range(first, min(first + 1024, per_seat))
            games = dealt(rules, span, seed * rules.players + seat, history=True)
            table = played(games, search, trained, seat)
            paired.append(table.rewards - played(games, trained, trained, seat).rewards)
            left = Departures(table.games, seat, trained)
            averaged.append(left.gains_by_game(rng))
            departures += len(left.game)
    return {
        "game": game,
        "deals": per_seat * rules.players,
        "paired": interval(np.concatenate(paired)),
        "averaged": interval(np.concatenate(averaged)),
        "departures_a_game": round(departures / per_seat / rules.players, 2),
        "ms_a_choice": round(1000 * search.seconds / search.choices, 1),
        "playouts": search.agent.playouts,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "minutes", type=float, help="CPU time in all, roughly; games share it evenly"
    )
    parser.add_argument("games", nargs="*", default=HIDDEN_CARD_GAMES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--playouts", type=int)
    given = parser.parse_args()
    for name in given.games:
        seconds = 60 * given.minutes / len(given.games)
        print(json.dumps(search_strength(name, seconds, given.seed, given.playouts)), flush=True)
