"""Hints, views, and bots that think in cards."""

import pickle
from itertools import combinations
from pathlib import Path

import cloudpickle
import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers import reference, reference_bots
from helpers.tables import TABLES
from sevens_env.actions import action_id
from sevens_env.analysis.card_sets import CardSet
from sevens_env.registration import ENV_IDS

TEMPLATE = f"{Path(__file__).parents[2] / 'agents' / 'template.py'}:mine"


def in_step(rules, seed):
    """An engine and the reference, at every position of one game."""
    games, bot = se.Engine(rules, seed=seed, history=True), se.load_agent("medium", rules)
    plain = reference.Game(rules.game, games.deal(), **rules.options)
    while not plain.done:
        yield games, plain
        actions = bot.choose(games)
        games.step(actions)
        plain.step(int(actions[0]))
    yield games, plain


def risk_by_counting(game, card):
    """Of all the places where the freed cards could lie, the share with one in another hand."""
    own = game.hands[game.seat] | game.discards[game.seat]
    unseen = game.cards - own - game.table
    freed = [
        other
        for other in unseen
        if game.fits(other, game.table | {card}) and not game.fits(other, game.table)
    ]
    held = set().union(*game.hands) & unseen
    return np.mean([bool(held & set(places)) for places in combinations(unseen, len(freed))])


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_hints_match_the_reference_in_both_modes(rules):
    rows, expected = [], []
    for seed in range(3):
        for games, plain in in_step(rules, seed):
            wanted = np.zeros((3, 52))
            for card in () if plain.done else plain.hands[plain.seat]:
                if plain.fits(card, plain.table):
                    opens = reference_bots.hint_opens(plain, card)
                    risk = opens and risk_by_counting(plain, card)
                    wanted[:, card] = reference_bots.hint_green(plain, card), opens, risk
            rows.append(games.rows.copy())
            expected.append(wanted)
    for jit in (True, False):
        games = se.Engine(rules, jit=jit, history=True).with_rows(np.concatenate(rows))
        np.testing.assert_allclose(np.stack(se.hints(games), axis=1), expected)


@pytest.mark.parametrize(
    ("hands", "green"),
    [
        (["JS QS AH", "KS Joker", "AD"], {"AH"}),  # the Joker could stand for ♠Q, and free ♠K
        (["JS QS AH Joker", "KS", "AD"], {"JS", "AH"}),
        (["JS QS KS", "AH Joker", "AD"], {"JS"}),
        (["QS KS", "AH Joker", "AD"], {"QS"}),
        (["KS Joker", "AH", "AD"], set()),  # it leaves only the Joker, which is last place
    ],
)
def test_the_joker_makes_some_cards_red_that_open_nothing(hands, green):
    games = se.Engine(se.Rules("joker", 3))
    games.reset(positions=[{"hands": hands, "seat": 0}])
    view = se.decode(games.observe()[0], games.rules)
    assert view.green == green
    assert all((hint.opens, hint.risk) == (0, 0) for hint in view.hints.values())


def test_risk_with_a_stock():
    games = se.Engine("bieqi-draw")
    own, other = "6S 8H 9H AS 2S AH 2H 3H AD 2D", "KS QS KH QH KD QD KC QC JC 10C"
    position = {"hands": [own.split(), other.split()], "seat": 0, "table": [6, 19, 32, 45]}
    games.reset(positions=[position])
    hints = se.decode(games.observe()[0], "bieqi-draw").hints
    assert hints == {se.card("6S"): (False, 3, 10 / 38), se.card("8H"): (True, 0, 0.0)}


@pytest.mark.parametrize("rules", TABLES, ids=repr)
def test_a_view_tells_what_the_reference_knows(rules):
    last_moves, declined = [None] * rules.players, [set() for _ in range(rules.players)]
    mover = playable = None
    for games, plain in in_step(rules, seed=4):
        if mover is not None:
            action = games.history()[-1]
            hidden = rules.preset.discards and action > se.PASS
            last_moves[mover] = "discard" if hidden else se.action_name(action, rules)
            declined[mover] |= playable if hidden or action == se.PASS else set()
        mover = plain.seat
        playable = {card for card in range(52) if plain.fits(card, plain.table)}
        for seat in {1, mover}:
            view = se.decode(games.observe(seat)[0], rules)

            def around(values, seat=seat):
                return tuple(values[seat:] + values[:seat])

            assert (view.hand, view.table) == (plain.hands[seat], plain.table)
            assert (view.laid, view.discards) == (plain.laid, plain.discards[seat])
            assert view.playable == playable
            assert (view.unseen | view.hand | view.table | view.discards) - {"Joker"} == plain.cards
            assert view.hand_sizes == around([len(hand) for hand in plain.hands])
            assert view.discarded == around([len(pile) for pile in plain.discards])
            assert view.passes == around(plain.passes)
            assert view.places == around([place or 0 for place in plain.places])
            assert (view.last_moves, view.declined) == (around(last_moves), around(declined))
            assert (view.stock_size, view.pass_run) == (len(plain.stock), plain.passes_in_a_row)
            assert view.turn == (None if plain.done else (mover - seat) % rules.players)
            assert set(view.legal) == (plain.legal() if seat == mover or plain.done else set())
            assert view.plays == view.green | view.red == {a for a in view.legal if a < 52}
            assert view.special == {action - 53 for action in view.legal if action > 52}
            if view.joker is not None:
                assert "Joker" in CardSet(around(plain.hands)[view.joker])
            assert str(view.hand) in str(view)


def test_a_view_prints_readably_and_does_not_follow_its_array():
    games = se.Engine("bieqi")
    position = {"hands": [["QS", "KH"], ["KS", "AD"]], "seat": 0, "pass_run": 1}
    games.reset(positions=[position])
    observation = games.observe()[0]
    view = se.decode(observation, "bieqi")
    observation[:] = 0
    assert str(view).splitlines()[2:] == [
        "hand     ♠Q ♥K",
        "legal    ♠Q (red, opens 1, risk 100%), ♥K (green), pass",
        "pass run 1",
        "you      cards 2, played 22, to move",
        "seat +1  cards 2, played 22, passes 1, last move pass",
    ]


def test_a_view_tells_when_a_seat_first_declined_a_card():
    games = se.Engine(se.Rules("paiqi", 2))
    position = {"hands": [["KS"], ["AH"]], "seat": 0, "discards": [[], ["KD", "AD"]]}
    games.reset(positions=[{**position, "declined": [[], ["KS"]]}])
    assert se.decode(games.observe()[0], games.rules).discards_before == ({}, {se.card("KS"): 1})


def test_decode_takes_one_observation_of_its_rules():
    observation = se.Engine("sevens", seed=0).observe()
    hand = se.decode(observation[0], "sevens").hand
    assert se.decode(observation[0].astype(np.float32), "sevens").hand == hand
    assert se.decode(observation[0].tolist(), "sevens").hand == hand
    for bad, rules in (observation, "sevens"), (observation[0], "bieqi"), ({}, "sevens"):
        with pytest.raises(ValueError, match="give numbers of shape"):
            se.decode(bad, rules)
    with pytest.raises(TypeError, match="takes an Engine"):
        se.hints(observation)


def test_card_sets():
    cards = CardSet("KH 6s Joker")
    assert (str(cards), len(cards), list(cards)) == ("♠6 ♥K Joker", 3, [5, 25, 52])
    assert [(card.suit, card.rank) for card in cards] == [(0, 6), (1, 13), (None, 0)]
    assert "6S" in cards
    assert np.int64(6) not in cards
    assert cards - {"Joker"} == {5, 25} == (cards & range(52))
    assert {5, 6} - cards == {6}
    assert (cards.of_suit(1), cards.of_rank(6, 8)) == ({"KH"}, {"6S"})
    assert cards.of_suit(0) < cards != {"a stranger"}
    assert np.random.default_rng(0).choice(cards) in cards
    assert pickle.loads(pickle.dumps(cards)) in {cards}
    assert f"{cards[0]}" == "♠6"
    with pytest.raises(ValueError, match="not a card"):
        assert "1S" in cards


@pytest.mark.parametrize("game", ["bieqi", "joker", "paiqi"])
def test_every_action_can_be_named(game):
    rules = se.Rules(game)
    for action in range(rules.num_actions):
        assert action_id(f" {se.action_name(action, rules).upper()} ", rules) == action


@pytest.mark.parametrize(
    "choice", [None, 1.0, True, 105, -1, "discard 6S", "Joker", CardSet("Joker")[0]], ids=repr
)
def test_a_bot_that_returns_no_action_is_told_so(choice):
    games = se.Engine("joker", seed=0)
    agent = se.load_agent(se.bot(lambda view, rng: choice), games.rules)
    with pytest.raises(ValueError, match=r"is not an action of joker\. Give an id from 0 to 104"):
        agent.act(games.observe(), games.masks(), np.random.default_rng(0))


def test_an_illegal_choice_is_not_replaced():
    @se.bot
    def stubborn(view, rng):
        return "7S"

    with pytest.raises(se.AgentError, match="stubborn moved illegally"):
        gym.make("sevens_env:Bieqi-v0", opponent=stubborn, seat=1).reset(seed=0)


@pytest.mark.parametrize("env_id", ENV_IDS.values())
@pytest.mark.filterwarnings("error")
def test_the_template_plays_every_seat_of_gymnasium(env_id):
    name, rng = f"sevens_env:{env_id}", np.random.default_rng(0)
    env = gym.make(name, opponent=TEMPLATE, illegal="raise")
    agent = cloudpickle.loads(cloudpickle.dumps(se.load_agent(TEMPLATE, env.unwrapped.rules)))
    (observation, info), over = env.reset(seed=0), False
    while not over:
        (action,) = agent.act(observation[None], info["action_mask"][None], rng)
        assert action in se.decode(observation, agent.rules).legal
        observation, _, over, _, info = env.step(action)
    assert info["place"] >= 1

    envs = gym.make_vec(name, num_envs=3, opponent=TEMPLATE, illegal="raise")
    (observations, infos), ended = envs.reset(seed=0), np.zeros(3, bool)
    while not ended.all():
        observations, _, over, _, infos = envs.step(
            agent.act(observations, infos["action_mask"], rng)
        )
        ended |= over


@pytest.mark.parametrize("game", [*se.GAMES, "match"])
def test_the_template_plays_in_pettingzoo(game):
    table, rng = se.aec_env(game, illegal="raise", bots={1: TEMPLATE}), np.random.default_rng(0)
    agent = se.load_agent(TEMPLATE, table.unwrapped.rules)

    def action(seen):
        return agent.act(seen["observation"][None], seen["action_mask"][None], rng)[0]

    table.reset(seed=0)
    for _ in table.agent_iter():
        seen, _, over, _, info = table.last()
        table.step(None if over else action(seen))
    assert info["place"] >= 1

    table = se.parallel_env(game, illegal="raise")
    observations, _ = table.reset(seed=0)
    while table.agents:
        observations, *_, infos = table.step({a: action(observations[a]) for a in table.agents})
    assert min(info["place"] for info in infos.values()) == 1


@pytest.mark.parametrize("game", [*se.GAMES, "match"])
def test_the_template_plays_every_seat_of_the_sb3_vec_env(game):
    venv = se.make_sb3_env(game, 3, seed=0, opponent=TEMPLATE, illegal="raise")
    agent, rng = se.load_agent(TEMPLATE, venv.rules), np.random.default_rng(0)
    observations, places = venv.reset(), []
    while len(places) < 3:
        observations, _, _, infos = venv.step(agent.act(observations, venv.action_masks(), rng))
        places += [info["place"] for info in infos if info]
    assert all(1 <= place <= venv.rules.players for place in places)
