"""What the training networks read, their symmetry, and the returns that they learn from."""

import numpy as np
import pytest
import torch

import sevens_env as se
from sevens_env.bots.arm_codes import arm_code
from sevens_env.engine.rules.board import ARMS
from sevens_env.training.features import Features
from sevens_env.training.hidden import FACTS, hidden
from sevens_env.training.league import League, Room, Snapshot
from sevens_env.training.networks import Actor, _look_up
from sevens_env.training.policy import Policy
from sevens_env.training.recipe import Recipe
from sevens_env.training.rollouts import Turn, inputs_of, lambda_returns, roll_out, values_of

TABLES = [se.Rules(game) for game in se.GAMES] + [
    se.Rules("sevens", players=8, passes=0),
    se.Rules("joker", players=3, joker="anytime"),
    se.Rules("fantan", players=2, penalty="pips"),
    se.Rules("bieqi-draw", players=4, tiebreak="none"),
    se.Rules("paiqi", players=3, suits=3, ranks=(2, 10)),
    se.Rules("joker", suits=2, ranks=(7, 13)),
]
WRAP = se.Rules("sevens", wrap=True)
every_table = pytest.mark.parametrize("rules", TABLES, ids=str)


def games_under_way(rules, size=48):
    """Games that have each made a different number of random moves."""
    games, bot = se.Engine(rules, size, seed=1), se.load_agent("medium", rules)
    rows = games.rows.copy()
    for index in range(size):
        games.reset(games.done)
        rows[index] = games.rows[index]
        games.step(bot.choose(games))
    return games.with_rows(rows)


def floats(observations):
    return torch.tensor(observations, dtype=torch.float32)


def untrained(rules):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        actor = Actor(rules, 16, 24).requires_grad_(False)
        actor.moves.weight.normal_()
    return actor


@every_table
def test_two_arms_share_a_pattern_only_if_what_is_left_of_them_reads_alike(rules):
    games, known = games_under_way(rules), arm_code(rules)
    found = Features(rules, False)(floats(games.observe())).arms.view(8, -1).numpy()
    readings = {}
    for index, observation in enumerate(games.observe()):
        view = se.decode(observation, rules)
        for arm, cards in enumerate(known.arms.tolist()):
            left = [card for card in cards if card not in view.table and rules.cards >> card & 1]
            dead_from = next((at for at, card in enumerate(left) if card in view.discards), None)
            way = arm % 2 if rules.game == "paiqi" or rules.penalty == "pips" else 0
            reading = way, dead_from, tuple(card in view.hand for card in left)
            assert readings.setdefault(reading, found[arm, index]) == found[arm, index]
    assert len(set(readings.values())) == len(readings) > 10


@every_table
def test_marks_say_who_declined_the_next_card_of_each_arm(rules):
    games, arms = games_under_way(rules), arm_code(rules).arms
    marks = Features(rules, False)(floats(games.observe())).marks.view(8, len(games), -1).numpy()
    parts = games.layout.split(games.observe())
    declined = (parts["declined"] * parts["playable"][:, None])[..., arms].any(-1)
    unfinished = parts["playable"][:, arms].any(-1)
    expected = declined.transpose(2, 0, 1)[unfinished.T]
    assert (marks[unfinished.T][:, : rules.players] == expected).all()


@every_table
def test_the_critic_reads_each_seat_as_that_seat_reads_itself(rules):
    games, reader = games_under_way(rules), Features(rules, False)
    if rules.game == "paiqi":  # but for the others' discards, which it sees too
        games = games.take(games.layout.split(games.observe())["discarded"].sum(1) == 0)
    everyone = reader.of_code[hidden(games, games.state(0), rules.players)[0]].transpose(0, 1)
    for seat in range(rules.players):
        assert torch.equal(everyone[..., seat].flatten(), reader(floats(games.observe(seat))).arms)


def test_the_critic_knows_the_pips_that_each_seat_has_lost():
    games, bot = se.Engine("paiqi", 20, seed=0), se.load_agent("easy", "paiqi")
    while not games.done.all():
        games.step(bot.choose(games))
    lost = hidden(games, games.state(0), 6)[1].reshape(20, FACTS, 6)[:, 3]
    discards = se.layout("paiqi", True).split(games.state(0))["all_discards"]
    assert 14 * lost[:, :4] == pytest.approx(discards @ (np.arange(52) % 13 + 1), abs=1e-3)
    assert discards.any()
    assert not lost[:, 4:].any()


@pytest.mark.parametrize("rules", [*TABLES, WRAP], ids=str)
def test_each_legal_action_has_a_slot_of_its_own_with_the_exported_score(rules):
    games, actor = games_under_way(rules), untrained(rules)
    seen = floats(games.observe())
    by_slot = actor.scores(actor.reader(seen), actor.encoded()) @ actor.to_slots
    assert torch.allclose(by_slot[:, actor.slot_of_action], actor(seen), atol=1e-5)
    for mask in games.masks():
        assert len(set(actor.slot_of_action[mask])) == mask.sum()


def test_with_two_open_ends_an_arm_is_marked_once_the_other_is_complete():
    games, reader = games_under_way(WRAP), Features(WRAP, False)
    marks = reader(floats(games.observe())).marks.view(8, len(games), -1).numpy()
    complete = games.table[:, ARMS].all(-1).T[np.arange(8) ^ 1]
    assert complete.any()
    assert (marks[..., -3] == complete).all()


@pytest.mark.parametrize("game", ["bieqi", "sevens", "fantan"])
def test_exchanging_suits_and_mirroring_one_moves_the_scores_with_the_cards(game):
    rules = se.Rules(game)
    observations, actor = games_under_way(rules).observe(), untrained(rules)
    moved = np.arange(52).reshape(4, 13)[[2, 0, 3, 1]]
    moved[1] = moved[1, ::-1].copy()
    moved, planes = moved.ravel(), se.layout(rules).parts["turn"].start
    twins = observations.copy()
    twins[:, :planes] = (
        twins[:, :planes].reshape(len(twins), -1, 52)[..., moved].reshape(-1, planes)
    )
    scores, twin_scores = actor(floats(observations)), actor(floats(twins))
    cards = np.isin(moved, ARMS) | (game == "fantan")
    assert not torch.allclose(twin_scores, scores, atol=1e-2)
    assert torch.allclose(twin_scores[:, :52][:, cards], scores[:, moved[cards]], atol=1e-4)
    assert torch.allclose(twin_scores[:, se.PASS], scores[:, se.PASS], atol=1e-4)


@pytest.mark.parametrize("tables", [{}, {"players": [3, 4]}])
def test_the_policy_in_training_does_not_depend_on_hidden_cards(tables):
    rules = se.Rules("sevens")
    games = games_under_way(rules)
    games = games.take(np.flatnonzero(games.seat == 0))
    policy, everyone = Policy(rules, Recipe(steps=1, tables=tables)), np.ones(len(games), bool)
    twins = games, games.resample(0, np.random.default_rng(0))
    one, other = (inputs_of(policy, [Room(g, {0: None}, [1])], [everyone]) for g in twins)
    assert np.array_equal(one.floats, other.floats)
    assert not np.allclose(values_of(policy, one), values_of(policy, other))


@pytest.mark.parametrize("summaries", [False, True])
@pytest.mark.parametrize("rules", [*TABLES, WRAP], ids=str)
def test_the_compiled_actor_scores_as_torch_does(rules, summaries):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        actor = Actor(rules, 19, 35, summaries).requires_grad_(False)
        for weight in actor.parameters():
            weight.normal_(std=0.3)
    seen = games_under_way(rules, 47).observe()
    expected = actor(floats(actor.reader.at(rules)(seen) if summaries else seen)).numpy()
    assert expected.std() > 0.1
    assert Snapshot(actor, rules).scores(seen) == pytest.approx(expected, abs=2e-3, rel=1e-4)


@pytest.mark.parametrize("game", ["joker", "paiqi"])
def test_a_rollout_draws_by_the_chances_that_the_update_finds(game):
    rules, recipe, rng = se.Rules(game), Recipe(steps=1, games=256), np.random.default_rng(0)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        policy = Policy(rules, recipe).requires_grad_(False)
        policy.actor.moves.weight.normal_(std=0.3)
    opponents = [se.load_agent(name, rules) for name in recipe.opponents]
    rooms = League(rules, recipe, opponents, np.random.SeedSequence(0)).visit(rng)
    inputs, (legal, slots, logs), *_ = roll_out(policy, rooms, recipe, rng)
    found = policy.log_chances(*map(torch.tensor, (inputs.floats, legal))).numpy().T
    assert legal.sum(1).min() == 2
    assert found[np.arange(len(slots)), slots] == pytest.approx(logs, abs=1e-4)
    best = np.exp(found.max(1)).mean()
    assert best > (1 / legal.sum(1)).mean() + 0.05
    assert (slots == found.argmax(1)).mean() == pytest.approx(best, abs=0.03)


def test_the_fast_look_up_has_the_gradient_of_plain_indexing():
    table = torch.arange(12.0).view(4, 3).requires_grad_()
    rows, weights = torch.tensor([[0, 2], [2, 2], [3, 1]], dtype=torch.int32), torch.eye(3) + 1
    fast, plain = (
        torch.autograd.grad((found * weights).sum(), table)[0]
        for found in (_look_up(table, rows), table[rows].sum(1))
    )
    assert torch.equal(fast, plain)


def test_returns_follow_each_seat_and_stop_at_the_end_of_a_game():
    def turn(seats, rewards=None):
        rows = (np.reshape(given, (-1, 2)) for given in (seats, rewards or []))
        return Turn(
            np.arange(len(seats)), next(rows).astype(int), [rewards is not None], next(rows)
        )

    # A forced move ends the game, and seat 0 wins.
    turns = [turn([[0, 1]]), turn([[1, 0]]), turn([], rewards=[[1.0, -1.0]]), turn([[1, 0]])]
    values = np.array([[0.0, 0.0], [0.2, -0.2], [0.9, -0.9]])
    returns = lambda_returns(turns, values, np.array([[0.5, -0.5]]), gae_lambda=0.5)
    assert returns == pytest.approx(np.array([[0.4, -0.4], [-1, 1], [-0.5, 0.5]]))


def test_a_snapshot_does_not_follow_the_live_weights():
    rules = se.Rules("bieqi")
    actor, observations = untrained(rules), games_under_way(rules).observe()
    snapshot = Snapshot(actor, rules)
    before = snapshot.scores(observations)
    actor.moves.weight.neg_()
    assert (snapshot.scores(observations) == before).all()
    assert (Snapshot(actor, rules).scores(observations) != before).any()


def test_the_league_deals_by_its_weights_and_a_game_keeps_its_kind():
    rules = se.Rules("bieqi")
    recipe = Recipe(steps=1, self_play=1, past_selves=2, opponents={"hard": 5, "easy": 0})
    opponents = [se.load_agent(name, rules) for name in recipe.opponents]
    league = League(rules, recipe, opponents, np.random.SeedSequence(0))
    (room,) = league.visit(np.random.default_rng(0))
    kinds = room.kinds
    assert np.bincount(kinds) / recipe.games == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.05)
    room.field(Snapshot(untrained(rules), rules))
    assert (room.kinds == kinds).all()


def test_a_league_of_several_tables_visits_them_by_its_weights():
    rules, rng = se.Rules("bieqi"), np.random.default_rng(0)
    weights = {"self_play": 3, "past_selves": 0, "opponents": {"hard": 1}}
    recipe = Recipe(steps=1, games=64, tables={"players": [2, 3]}, home=0.5, **weights)
    league = League(rules, recipe, [se.load_agent("hard", rules)], np.random.SeedSequence(0))
    visits = [league.visit(rng) for _ in range(40)]
    assert all(len(set(rooms)) == len(rooms) for rooms in visits)
    rooms = [room for rooms in visits for room in rooms]
    assert np.mean([room.games.rules == rules for room in rooms]) == pytest.approx(0.75, abs=0.05)
    assert np.mean([room.kinds == 0 for room in rooms]) == pytest.approx(0.75, abs=0.05)
