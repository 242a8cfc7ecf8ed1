"""What holds in every game, whatever the options, the deal and the moves."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sevens_env as se
from helpers.env_drivers import AEC, COUNTS, Single, every_table, frozen, pick, rules_of, run, short
from sevens_env.cards import THE_JOKER, card_set, cards_in
from sevens_env.engine.state import game_at, player_at

OPTIONS = {
    "reward": ["place", "win"],
    "passes": range(8),
    "must_play": [False, True],
    "joker": ["when_stuck", "anytime"],
    "tiebreak": ["cards_played", "none"],
    "lead": [None, "♥7", "♣7"],
    "penalty": ["cards", "pips"],
}
quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)


@st.composite
def tables(draw):
    game = draw(st.sampled_from(list(COUNTS)))
    choices = OPTIONS | {"players": COUNTS[game]}
    options = {name: draw(st.sampled_from(choices[name])) for name in rules_of(game).options}
    return game, options | short(game)


def piles(games):
    """Each place in which a card can be, as (record, field)."""
    game = game_at(games.rows, 0)
    players = [player_at(game, seat) for seat in range(games.rules.players)]
    return [(game, "table"), (game, "stock")] + [
        (p, f) for p in players for f in ("hand", "discards")
    ]


def shuffle_what_is_hidden(games, seat, rng):
    """Move the cards that the seat cannot see between their piles. Returns whether any moved."""
    game, everything = game_at(games.rows, 0), piles(games)
    hidden = everything[1 : 2 + 2 * seat] + everything[4 + 2 * seat :]
    sets = [int(getattr(*pile)) for pile in hidden]
    pinned = THE_JOKER * int(game.joker_seen)
    cards = iter(rng.permutation(cards_in(sum(sets) & ~pinned)))
    for pile, old in zip(hidden, sets, strict=True):
        setattr(*pile, old & pinned | card_set([next(cards) for _ in cards_in(old & ~pinned)]))
    game.key, game.stream = rng.integers(1 << 62, size=2)
    return sets != [getattr(*pile) for pile in hidden]


def all_that_an_agent_gets(env, seat):
    agent, hints = f"player_{seat}", se.hints(env.games)
    seen = [env.observe(agent), env.infos[agent], env.agent_selection, env.render()]
    if env.agent_selection == agent:
        seen += [env.games.masks(), hints.green, hints.opens, hints.risk]
    return frozen(seen)


@quick
@given(tables(), seeds, st.sampled_from([0, 0.3, 0.9]))
def test_cards_are_conserved_until_the_game_ends_with_rewards_that_sum_to_zero(
    table, seed, passing
):
    game, options = table
    driver, rng = AEC(game, **options), np.random.default_rng(seed)
    driver.reset(seed)
    rules, moves = driver.core.rules, 0
    while not driver.over:
        passes = driver.mask[se.PASS] and rng.random() < passing
        driver.step(se.PASS if passes else pick(driver.mask, rng))
        cards = [card for pile in piles(driver.core.games) for card in cards_in(getattr(*pile))]
        assert sorted(cards) == list(range(rules.num_cards))
        moves += 1
        assert moves <= 2 * rules.players * 53 * options.get("rounds", 1)
    assert sum(driver.env.rewards.values()) == pytest.approx(0)
    assert min(info["place"] for info in driver.env.infos.values()) == 1


@quick
@given(tables(), seeds, st.integers(0, 70), st.integers(0, 7))
def test_nothing_hidden_reaches_a_seat(table, seed, moves, seat):
    game, options = table
    seat %= options["players"]
    driver = AEC(game, render_mode="ansi", render_view=seat, **options)
    driver.reset(seed)
    run(driver, moves, seed)
    before = all_that_an_agent_gets(driver.env, seat)
    shuffle_what_is_hidden(driver.core.games, seat, np.random.default_rng(seed))
    assert all_that_an_agent_gets(driver.env, seat) == before


@every_table
def test_the_learners_view_does_not_follow_hidden_cards_though_the_state_does(game, players):
    if players == 2 and game in ("sevens", "bieqi", "fantan", "paiqi"):
        players = 3  # with two, these games hide nothing at first
    driver, rng = Single(game, players=players, render_mode="rgb_array"), np.random.default_rng(0)
    driver.reset(4)
    driver.advance(rng)
    env, other = driver.core, copy.deepcopy(driver.core)
    assert shuffle_what_is_hidden(other.games, env.seat, rng)
    seen = [
        [e.seating.observe(e.seat), e.action_masks(), e._facts, e.render()] for e in (env, other)
    ]
    assert frozen(seen[0]) == frozen(seen[1])
    assert not np.array_equal(env.state(), other.state())
