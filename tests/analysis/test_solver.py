"""The solver against exhaustive search, and the bot that plays by it."""

import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest

import sevens_env as se
from helpers.brute_force import ARMS, PASS, action_result, legal_actions, search, whole_deal
from sevens_env.analysis.mistakes import judge
from sevens_env.analysis.typed_positions import parse_position
from sevens_env.cards import card_set, cards_in
from sevens_env.engine.rules.board import playable_on
from sevens_env.engine.state import EVERY_ROW, game_at, player_at


def engine_of(hands, seats, runs):
    """Games from [N, 2] sets of cards, written directly: checking this many takes too long."""
    games = se.Engine("bieqi", len(hands), seed=0)
    game = game_at(games.rows, EVERY_ROW)
    player_at(game, 0).hand, player_at(game, 1).hand = hands.T
    game.table = games.rules.cards & ~hands[:, 0] & ~hands[:, 1]
    game.playable, game.seat, game.pass_run = (
        playable_on(games.description.flags, game.table),
        seats,
        runs,
    )
    return games


def hands_of(arms):
    """The hands for strings such as "mt": who holds each arm's last cards, mover or other."""
    owners = {c: o for arm, text in zip(ARMS, arms, strict=False) for c, o in _last(arm, text)}
    return tuple(frozenset(c for c in owners if owners[c] == owner) for owner in "mt")


def _last(arm, text):
    return zip(arm[6 - len(text) :], text, strict=True)


def assert_equals_search(positions):
    cases = [(*hands, run) for hands in positions if all(hands) for run in range(4)]
    hands = np.array([[card_set(mine), card_set(theirs)] for mine, theirs, _ in cases])
    games = engine_of(hands, 0, np.array([run for *_, run in cases]))
    expected = np.full((len(cases), 53), -np.inf)
    for row, case in zip(expected, cases, strict=True):
        for action in legal_actions(*case[:2]):
            row[action] = action_result(*case, action)
    np.testing.assert_array_equal(se.action_values(games), expected)
    np.testing.assert_array_equal(se.solve(games), expected.max(axis=1))
    search.cache_clear()
    return expected.max(axis=1)


def choices_of(arms, cards, most=8):
    """Every choice of at most `most` of these arms, repeats allowed, with at most `cards` cards."""
    yield ()
    for at, arm in enumerate(arms if most else ()):
        if len(arm) <= cards:
            for rest in choices_of(arms[at:], cards - len(arm), most - 1):
                yield (arm, *rest)


def test_every_position_of_up_to_nine_cards():
    arms = ["".join(arm) for size in range(1, 7) for arm in itertools.product("mt", repeat=size)]
    results = assert_equals_search(map(hands_of, choices_of(arms, 9)))
    assert len(results) > 40_000


def test_races():
    # With no costly card, an arm is a run of one player's cards, and then mixed pairs.
    rng, positions = np.random.default_rng(0), []
    for pairs in ([""], ["mt"], ["tm"], ["mt", "tm"]):
        for _ in range(40):
            tails = ["".join(rng.choice(pairs, rng.integers(4))) for _ in range(4)]
            arms = [rng.choice(["m", "t"]) * int(rng.integers(7 - len(t))) + t for t in tails]
            positions.append(hands_of(rng.permutation(arms + [""] * 4)))
    assert set(assert_equals_search(positions)) == {-1, 0, 1}


def positions_in_deal(holders, numbers):
    """[N, 2] hands for positions as `whole_deal` numbers them."""
    hands = np.zeros((len(numbers), 2), np.int64)
    for arm, depth in np.ndindex(8, 6):
        held = numbers // 7**arm % 7 >= 6 - depth
        hands[:, holders[arm, depth]] |= held.astype(np.int64) << ARMS[arm][depth]
    return hands


@pytest.mark.parametrize("kind", ["random", "race"])
def test_positions_of_full_deals_with_each_run_of_passes(kind):
    rng = np.random.default_rng(1)
    holders = rng.permutation(48).reshape(8, 6) % 2
    if kind == "race":
        holders = np.tile([0, 1], (8, 3))
        holders[0, :2], holders[1, :2], holders[2, :2] = 0, 1, (1, 0)
    numbers = np.append(rng.integers(7**8, size=50_000), 7**8 - 1)
    hands = positions_in_deal(holders, numbers)
    results, hands = whole_deal(holders)[numbers[hands.all(axis=1)]], hands[hands.all(axis=1)]
    assert set(results.flat) == {-1, 0, 1}
    for seat, run in np.ndindex(2, 4):
        np.testing.assert_array_equal(se.solve(engine_of(hands, seat, run)), results[:, seat, run])


@pytest.mark.parametrize("jit", [True, False])
def test_values_agree_with_the_engines_own_steps(jit):
    games, bot = se.Engine("bieqi", 300, seed=2, jit=jit), se.load_agent("random", "bieqi")
    rng, rows = np.random.default_rng(0), np.arange(300)
    while not games.done.all():
        values, movers = se.action_values(games), games.seat
        assert (np.isfinite(values) == games.masks()).all()
        assert (values.max(axis=1) == se.solve(games)).all()
        actions = bot.act(games.observe(), games.masks(), rng)
        games.step(actions)
        expected = np.where(games.done, games.rewards[rows, movers], -se.solve(games))
        assert (values[rows, actions] == expected).all()


def play_out(games, agents):
    rng, agents = np.random.default_rng(0), [se.load_agent(name, games.rules) for name in agents]
    while not games.done.all():
        choices = [agent.act(games.observe(), games.masks(), rng) for agent in agents]
        games.step(np.choose(games.seat, choices))
    return games.rewards


@pytest.mark.parametrize("opponent", ["random", "easy", "medium", "hard", "perfect"])
def test_perfect_gets_each_deals_value_so_never_loses_a_duplicate_pair(opponent):
    games = se.Engine("bieqi", 3000, seed=3)
    value = se.solve(games)
    first = play_out(games.take(np.arange(3000)), ["perfect", opponent])[:, 0]
    second = play_out(games, [opponent, "perfect"])[:, 1]
    assert (first >= value).all() and (second >= -value).all()
    assert (first + second >= 0).all()
    assert (first + second).any() == (opponent != "perfect")


def share_of_mistakes(mine, theirs, run, action):
    if (action == PASS and run == 3) or mine == {action}:
        return 0
    reply = theirs, mine - {action}, run + 1 if action == PASS else 0
    results = [action_result(*reply, answer) for answer in legal_actions(*reply[:2])]
    return Fraction(sum(result < max(results) for result in results), len(results))


def test_perfect_leaves_the_most_room_to_go_wrong():
    games, rng = se.Engine("bieqi", 400, seed=4), np.random.default_rng(0)
    easy, perfect = se.load_agent("easy", "bieqi"), se.load_agent("perfect", "bieqi")
    for _ in range(36):
        games.step(easy.choose(games))
    hands = games.per_seat("hand")[~games.done]
    runs = rng.integers(4, size=len(hands))
    games = engine_of(hands, 0, runs)
    chosen = pickle.loads(pickle.dumps(perfect)).act(games.observe(), games.masks(), rng)
    mattered = 0
    for pair, run, action in zip(hands, runs.tolist(), chosen.tolist(), strict=True):
        case = *(frozenset(cards_in(hand)) for hand in pair), run
        best = [a for a in legal_actions(*case[:2]) if action_result(*case, a) == search(*case)]
        room = {a: share_of_mistakes(*case, a) for a in best}
        assert room[action] == max(room.values())
        mattered += len(set(room.values())) > 1
    assert mattered > 20


def test_judging_moves():
    games = parse_position("2S KH / AS QH").take([0, 0])
    judged = judge(games, [se.card("2S"), PASS])
    assert (judged.before.tolist(), judged.after.tolist()) == ([0, 0], [-1, 0])
    assert judged.mistaken.tolist() == [True, False]
    assert np.flatnonzero(judged.best[0]).tolist() == [PASS]
    with pytest.raises(se.IllegalActionError):
        judge(games, [se.card("KH"), PASS])


@pytest.mark.parametrize("rules", [se.Rules("bieqi", 3), se.Rules("bieqi-draw"), se.Rules("joker")])
def test_other_rules_are_refused(rules):
    message = f"only for bieqi with 2 players.*not for {rules.game} with {rules.players}"
    for function in (se.solve, se.action_values):
        with pytest.raises(ValueError, match=message):
            function(se.Engine(rules))
    with pytest.raises(ValueError, match=f"'perfect'.*{message}"):
        se.load_agent("perfect", rules)
