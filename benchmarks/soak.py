"""Play 100 million moves over every game and table, checking each position, in flat memory."""

import numpy as np
import typer
from processes import own_peak_megabytes

import sevens_env as se
from sevens_env.bots.rule_bots import RULE_BOTS, RuleBot
from sevens_env.engine.state import EVERY_ROW, game_at

TABLES = [
    se.Rules(game, players) for game in se.GAMES for players in se.Rules(game).preset.player_counts
]
GAMES, TURNS = 4096, 150


def check(games: se.Engine) -> None:
    """Raise unless every invariant holds in every game."""
    rules, game, done = games.rules, game_at(games.rows, EVERY_ROW), games.done
    piles = np.column_stack([*map(games.per_seat, ("hand", "discards")), game.table, game.stock])
    deck = games.description.deck | rules.cards
    assert (np.bitwise_or.reduce(piles, axis=1) == deck).all(), "a card is lost"
    assert (np.bitwise_count(piles).sum(axis=1) == rules.num_cards).all(), "a card is doubled"
    assert games.masks().any(axis=1).all(), "no legal action"
    assert (game.moves <= 2 * rules.players * rules.num_cards).all(), "a game does not end"
    seen = games.observe().view(np.uint8)
    assert (seen.max(axis=0) <= games.layout.high).all(), "an observation is outside its space"
    assert np.allclose(games.rewards.sum(axis=1), 0), "rewards do not sum to zero"
    places = games.places[done]
    above = (places[:, None, :] < places[:, :, None]).sum(axis=2)
    assert (places == 1 + above).all(), "the places are no ranking"


def main(moves: int = 100_000_000) -> None:
    """Print the peak memory after each lap of all the tables."""
    made, laps = 0, 0
    while made < moves:
        for rules in TABLES:
            games = se.Engine(rules, GAMES, seed=laps)
            bots = [RuleBot(name, rules) for name in RULE_BOTS]
            for turn in range(TURNS):
                games.step(bots[turn % len(bots)].choose(games))
                check(games)
                games.reset(games.done)
        made, laps = made + len(TABLES) * GAMES * TURNS, laps + 1
        print(f"{made:,} moves, every invariant held; peak memory {own_peak_megabytes():.0f} MB")


if __name__ == "__main__":
    typer.run(main)
