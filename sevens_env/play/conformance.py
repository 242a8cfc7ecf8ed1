"""`api_test`: what must hold under any rules, for whoever adds an option or a game."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.analysis.hints import hints
from sevens_env.analysis.records.format import parse_record
from sevens_env.analysis.records.replaying import check_play
from sevens_env.analysis.records.writer import game_records, record_line
from sevens_env.analysis.views import decode
from sevens_env.bots.rule_bots import RULE_BOTS, RuleBot
from sevens_env.cards import PASS, THE_JOKER
from sevens_env.engine.batch import Engine
from sevens_env.engine.observation.layout import INFORMATION_STATE, layout
from sevens_env.play.playouts import play_out
from sevens_env.rules import Rules, round_rules

_LOOKED_AT_SINGLY = 40


def api_test(rules: Rules | str, games: int = 8, seed: int = 0) -> None:
    """Play some games, and raise `AssertionError` at the first thing that does not hold in them.

    Both modes must agree, and positions, views, resampling and records must give back the game
    that they came from. It cannot tell whether the rules are the ones that you meant.
    """
    rules, rng = round_rules(rules), np.random.default_rng(seed)
    positions = _every_position(rules, games, seed)
    few = positions.take(rng.permutation(len(positions))[:_LOOKED_AT_SINGLY])
    checks: list[tuple[Callable[[Engine, np.random.Generator], None], Engine]] = [
        (_cards_and_cells, positions),
        (_resampling, positions),
        (_positions, few),
        (_views, few),
        (_records, few),
    ]
    for check, chosen in checks:
        try:
            check(chosen, rng)
        except ValueError as error:
            raise AssertionError(f"In {rules}, {check.__name__[1:]}: {error}") from error


def _same(rules: Rules, what: str, one: Any, other: Any) -> None:
    if not np.array_equal(one, other):
        raise AssertionError(f"In {rules}, these differ: {what}.")


def _shown(games: Engine) -> dict[str, Any]:
    """All that a caller can read of the games, history aside."""
    states = [games.state(seat) for seat in range(games.rules.players)]
    return {
        "states": states,
        "masks": games.masks(),
        "rewards": games.rewards,
        "hints": hints(games),
    }


def _alike(what: str, games: Engine, others: Engine) -> None:
    for (name, one), other in zip(_shown(games).items(), _shown(others).values(), strict=True):
        _same(games.rules, f"the {name} {what}", one, other)


def _every_position(rules: Rules, size: int, seed: int) -> Engine:
    """Play in both modes, a different rule bot on each move, and keep every position."""
    fused, plain = (Engine(rules, size, seed, jit=jit, history=True) for jit in (True, False))
    bots, kept = [RuleBot(name, rules) for name in RULE_BOTS], [fused.take(range(size))]
    for move in range(fused.description.longest_game):
        if not (live := ~fused.done).any():
            break
        actions = bots[move % len(bots)].choose(fused)
        _same(rules, "the modes' choices", actions, bots[move % len(bots)].choose(plain))
        fused.step(actions)
        plain.step(actions)
        kept.append(fused.take(live))
    _same(rules, "the games that should be over, and those that are", fused.done, [True] * size)
    _same(rules, "the modes' games", fused.rows, plain.rows)
    positions = kept[0].followed_by(kept[1:])
    in_numpy = plain.with_rows(positions.rows.copy())
    _alike("of the two modes", positions, in_numpy)
    _same(rules, "the modes' recall", positions.information_state(), in_numpy.information_state())
    return positions


def _cards_and_cells(games: Engine, rng: np.random.Generator) -> None:
    rules = games.rules
    piles = np.column_stack(
        [*map(games.per_seat, ("hand", "discards")), *map(games.per_game, ("table", "stock"))]
    )
    deck = np.full(len(games), rules.cards | THE_JOKER * bool(rules.joker))
    _same(rules, "the cards in all places, and the deck", np.bitwise_or.reduce(piles, 1), deck)
    _same(rules, "the cards counted twice, and none", piles.sum(axis=1), deck)
    _same(rules, "the playable cards in and of the deck", games.per_game("playable") | deck, deck)
    high = layout(rules, observation=INFORMATION_STATE).high
    seen = games.information_state()
    _same(rules, "the cells, and the same within their limits", seen, seen.clip(0, high))
    _same(rules, "the rewards' sums and 0", games.rewards.sum(axis=1).round(9), deck * 0)


def _resampling(games: Engine, rng: np.random.Generator) -> None:
    rules = games.rules
    for seat in range(rules.players):
        known = games.information_state(seat)
        _same(rules, "a resampled seat's", known, games.resample(seat, rng).information_state(seat))
    rebuilt = Engine.from_observations(rules, games.observe(), rng)
    _same(rules, "the masks of games rebuilt from observations", games.masks(), rebuilt.masks())


def _positions(games: Engine, rng: np.random.Generator) -> None:
    given = json.loads(json.dumps([games.position(index) for index in range(len(games))]))
    others = Engine(games.rules, len(games), seed=0)
    others.reset(positions=given)
    _alike("of a game and of its position", games, others)


def _views(games: Engine, rng: np.random.Generator) -> None:
    rules, seats = games.rules, games.seat
    seen = zip(games.information_state(), games.masks(), games.hands, strict=True)
    for index, (observation, mask, hands) in enumerate(seen):
        view = decode(observation, rules)
        _same(rules, "a view's moves and the mask's", view.legal, np.flatnonzero(mask))
        _same(
            rules,
            "a view's hand and the game's",
            list(view.hand),
            np.flatnonzero(hands[seats[index]]),
        )
        game, told = Engine(rules, seed=0), []
        game.reset(deals=[games.deal(index)])
        for action in games.history(index):
            distance = (int(game.seat[0]) - int(seats[index])) % rules.players
            hidden = rules.preset.discards and action > PASS and distance
            told.append((distance, None if hidden else action))
            game.step([action])
        _same(rules, "a view's history and the game's", view.history, told)


def _records(games: Engine, rng: np.random.Generator) -> None:
    """A resampled game's record holds only if the past that it was given is a possible one."""
    for played in (games.take(range(len(games))), games.resample(None, rng)):
        play_out(played, "medium")
        check_play([parse_record(record_line(record)) for record in game_records(played)])
