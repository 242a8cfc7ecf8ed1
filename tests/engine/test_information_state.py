"""Information states: perfect recall, and nothing more."""

import itertools
from contextlib import suppress

import numpy as np
import pytest

import sevens_env as se
from helpers import reference
from helpers.tables import TABLES, rng

SMALL = [
    se.Rules("sevens", 3, suits=1, ranks=(5, 9), passes=1),
    se.Rules("sevens", 2, suits=2, ranks=(6, 8), passes=1),
    se.Rules("joker", 3, suits=1, ranks=(5, 9), passes=1, joker="anytime"),
    se.Rules("joker", 4, suits=1, ranks=(4, 8), passes=0),
    se.Rules("bieqi", 3, suits=1, ranks=(6, 9)),
    se.Rules("bieqi-draw", suits=1, ranks=(5, 9), hand_size=1),
    se.Rules("fantan", 3, suits=2, ranks=(6, 8)),
    se.Rules("paiqi", 3, suits=1, ranks=(4, 9)),
]


def every_deal(rules):
    """An engine of all the deals in which hands differ in size by at most one card."""
    cards, players, deals = reference.deck(rules.game, **rules.options), rules.players, {}
    dealt = players * rules.hand_size if rules.hand_size else len(cards)
    for order, first in itertools.product(itertools.permutations(cards), range(players)):
        hands = [
            sorted(order[(seat + first) % players : dealt : players]) for seat in range(players)
        ]
        deal = {"hands": hands, "stock": order[dealt:]}
        deals[str(deal)] = deal
    playable, trial = [], se.Engine(rules)
    for deal in deals.values():
        with suppress(ValueError):
            trial.reset(deals=[deal])
            playable.append(deal)
    games = se.Engine(rules, len(playable), history=True)
    games.reset(deals=playable)
    return games


def numbered(*columns):
    """One number for each distinct row."""
    rows = np.ascontiguousarray(np.column_stack(columns))
    return np.unique(rows.view(f"V{rows[0].nbytes}"), return_inverse=True)[1].ravel()


@pytest.mark.parametrize("rules", SMALL, ids=repr)
def test_two_are_equal_exactly_when_the_seat_saw_the_same_in_the_same_order(rules):
    games, seats = every_deal(rules), range(rules.players)
    sizes, dealt = games.hands.sum(axis=2), games.per_seat("dealt")
    seen = [numbered(dealt[:, seat], sizes, games.seat) for seat in seats]
    by_story, by_cells = [[] for _ in seats], [[] for _ in seats]
    for depth in itertools.count():
        for seat in seats:
            by_story[seat].append(seen[seat] * 1000 + depth)
            by_cells[seat].append(games.information_state(seat))
        parents, actions = (games.masks() & ~games.done[:, None]).nonzero()
        if not len(parents):
            break
        games = games.take(parents)
        movers, before = games.seat, games.per_seat("hand")
        games.step(actions)
        put_down = before & games.per_game("table")[:, None]
        for seat in seats:
            hidden = (rules.game == "paiqi") & (actions > se.PASS) & (movers != seat)
            # Going out with the Joker shows in the places, and one's own draw in the hand.
            own, action = games.per_seat("hand")[:, seat], np.where(hidden, -1, actions)
            seen[seat] = numbered(seen[seat][parents], movers, action, put_down, own, games.places)
    for stories, cells in zip(by_story, by_cells, strict=True):
        story, state = np.concatenate(stories), numbered(np.concatenate(cells))
        assert len(set(story)) == state.max() + 1 == numbered(story, state).max() + 1


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_it_begins_with_the_observation_and_counts_from_a_position(rules):
    games, bot = se.Engine(rules, 12, seed=0, history=True), se.load_agent("medium", rules)
    for _ in range(5):
        games.step(bot.choose(games))
    games.reset(positions=[games.position(index) for index in range(len(games))])
    made = [[] for _ in range(len(games))]
    while not games.done.all():
        actions = bot.choose(games)
        for index in np.flatnonzero(~games.done):
            hidden = rules.game == "paiqi" and actions[index] > se.PASS and games.seat[index]
            made[index].append((games.seat[index], None if hidden else actions[index]))
        games.step(actions)
        known = games.information_state(0)
        assert np.array_equal(known[:, : games.observation_size], games.observe(0))
        assert np.array_equal(games.resample(0, rng()).information_state(0), known)
    assert [list(se.decode(state, rules).history) for state in known] == made


@pytest.mark.parametrize("game", se.GAMES)
def test_a_resampled_past_depends_on_nothing_hidden_and_not_on_the_mode(game):
    games, bot = se.Engine(game, 6, seed=0, history=True), se.load_agent("easy", game)
    for _ in range(26):
        games.step(bot.choose(games))
    twin = games.resample(1, rng(1))
    plain = se.Engine(game, jit=False, history=True).with_rows(twin.rows.copy())
    one, *others = (source.resample(1, rng(2)).rows for source in (games, twin, plain))
    assert all(np.array_equal(one, other) for other in others)


def test_it_needs_a_history():
    with pytest.raises(ValueError, match="history=True"):
        se.Engine("bieqi").information_state()
    with pytest.raises(ValueError, match="information_state"):
        _ = se.decode(se.Engine("bieqi").observe()[0], "bieqi").history


def test_a_history_that_nobody_can_have_made_is_refused():
    parts = se.layout("bieqi", observation="information_state")
    state = np.zeros(parts.size, np.int8)
    state[parts.parts["passes_since"].cells] = 1
    with pytest.raises(ValueError, match="contradicts"):
        _ = se.decode(state, "bieqi").history
