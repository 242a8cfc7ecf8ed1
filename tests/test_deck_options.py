"""`suits`, `ranks`, `hand_size` and `wrap`, through every interface."""

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.envs.rendering import render_text
from sevens_env.envs.rendering.picture import render_picture

CHANGED = [
    se.Rules("sevens", wrap=True),
    se.Rules("sevens", 3, suits=1, ranks=(5, 9)),
    se.Rules("joker", 3, suits=2, ranks=(4, 10)),
    se.Rules("bieqi", suits=2, ranks=(7, 13)),
    se.Rules("bieqi-draw", suits=1, ranks=(4, 10), hand_size=2),
    se.Rules("bieqi-draw", hand_size=1),
    se.Rules("fantan", 2, suits=2, ranks=(6, 8), lead="7H"),
    se.Rules("paiqi", 3, suits=3, ranks=(1, 7)),
]
changed = pytest.mark.parametrize("rules", CHANGED, ids=repr)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("bieqi", {"suits": 0}, "suits must be a whole number from 1 to 4"),
        ("bieqi", {"ranks": (8, 13)}, "ranks must be"),
        ("bieqi", {"ranks": (1, 6)}, "ranks must be"),
        ("bieqi", {"ranks": (4.0, 10)}, "ranks must be"),
        ("bieqi", {"ranks": 7}, "ranks must be"),
        ("bieqi", {"ranks": (7, 7)}, "needs 2 cards other than 7s.*has 0"),
        ("joker", {"suits": 1, "ranks": (6, 9)}, "needs 4 cards other than 7s.*has 3"),
        ("bieqi-draw", {"suits": 1}, "hand_size=10 needs 20 cards"),
        ("bieqi-draw", {"hand_size": 11}, "hand_size must be"),
        ("bieqi", {"hand_size": 5}, "no option 'hand_size'"),
        ("fantan", {"suits": 2, "lead": "7C"}, "♣7, is not in a deck of suits=2"),
        ("joker", {"wrap": True}, "no option 'wrap'"),
        ("sevens", {"wrap": True, "ranks": (2, 13)}, r"wrap.*ranks=\(2, 13\)"),
    ],
)
def test_an_impossible_option_is_named(game, options, message):
    with pytest.raises(ValueError, match=message):
        se.Rules(game, **options)


def test_ranks_are_one_value_however_they_are_written():
    forms = (4, 10), [4, 10], np.array([4, 10]), "4-10", " 4 – 10"
    assert {se.Rules("bieqi", ranks=form).ranks for form in forms} == {(4, 10)}
    assert se.Rules("bieqi", suits=4, ranks=(1, 13)) == se.Rules("bieqi")


def test_the_last_suits_7_opens_and_no_hand_starts_empty():
    games = se.Engine(se.Rules("sevens", suits=2, ranks=(6, 8)), 500, seed=0)
    assert all(se.card("7H") in games.deal(i)["hands"][seat] for i, seat in enumerate(games.seat))
    assert (games.hands.sum(axis=2) == 1).all()


def test_absent_cards_are_not_playable_unseen_or_counted():
    games = se.Engine(se.Rules("fantan", 2, suits=1, ranks=(5, 9)))
    games.reset(deals=[{"hands": ["7S 9S", "5S 6S 8S"]}])
    view = se.decode(games.observe()[0], games.rules)
    assert (view.playable, view.unseen, view.hints[6].opens) == ({"7S"}, {"5S", "6S", "8S"}, 3)
    assert render_text(games).splitlines()[2] == "│ ♠   ·   ·   _   ·   ·  │"
    with pytest.raises(ValueError, match="must not hold ♠A"):
        games.reset(positions=[{"hands": ["AS", "5S"], "seat": 0}])


def test_wrap_opens_the_far_end_and_keeps_the_near_one():
    games = se.Engine(se.Rules("sevens", 2, wrap=True))
    games.reset(positions=[{"hands": ["KS 4S", "AS 2S 3S 5S 6S"], "seat": 0}])
    assert se.hints(games).opens[0, se.card("KS")] == 3
    games.step([se.card("KS")])
    assert se.decode(games.observe()[0], games.rules).plays == {"AS", "6S"}


@changed
def test_environments_record_and_render(rules, tmp_path):
    path = tmp_path / "games.jsonl"
    envs = gym.make_vec(rules.preset.env_id, 16, record=path, render_mode="ansi", **rules.options)
    _, infos = envs.reset(seed=0)
    for _ in range(30):
        seen, *_, infos = envs.step(infos["action_mask"].argmax(1))
        assert seen in envs.observation_space
    assert {record.rules for record in se.read_records(path)} == {rules}
    assert envs.render()[0].count("│") == 2 * rules.suits
    full = se.Engine(se.Rules(rules.game, rules.players))
    assert render_picture(envs.unwrapped.games).shape == render_picture(full).shape


@changed
def test_search_plays_in_the_arena(rules):
    found = se.arena(rules, [se.SearchAgent(rules, 200)], against="random", deals=8)
    assert found.agents[0].games == 8 * rules.players
    assert se.Rules(**found.rules) == rules


@pytest.mark.parametrize("option", [{"suits": 2}, {"ranks": (4, 10)}])
def test_the_solver_refuses_another_deck_by_name(option):
    rules = se.Rules("bieqi", **option)
    for call in (lambda: se.solve(se.Engine(rules)), lambda: se.load_agent("perfect", rules)):
        with pytest.raises(ValueError, match=f"{next(iter(option))}="):
            call()
    assert se.arena(rules, ["hard", "easy"], deals=4).agents[0].mistakes is None


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make("Sevens-v0", wrap=True),
        lambda: gym.make_vec("Sevens-v0", 2, wrap=True),
        lambda: gym.make_vec("Sevens-v0", 2, "sync", wrap=True),
        lambda: se.make_sb3_env("sevens", 2, wrap=True),
    ],
)
def test_arm_actions_refuse_wrap_by_name(make):
    with pytest.raises(ValueError, match="option wrap"):
        se.ArmActions(make())


def test_trained_gives_the_command_for_another_deck():
    with pytest.raises(ValueError, match="sevens train bieqi -o suits=2 -o ranks=4-10"):
        se.load_agent("trained", se.Rules("bieqi", suits=2, ranks=(4, 10)))
