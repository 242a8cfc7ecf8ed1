"""The table as text and as a picture."""

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.env_drivers import (
    AEC,
    SB3,
    Parallel,
    Single,
    Vector,
    every_interface,
    every_table,
    pick,
    run,
)
from sevens_env.envs.rendering import render_text
from sevens_env.envs.rendering.picture import render_picture


def played(rules, hands, actions):
    """A game in which the last seat holds every card that is not named."""
    named = [[se.card(name) for name in hand.split()] for hand in hands]
    rest = [card for card in range(rules.num_cards) if not any(card in hand for hand in named)]
    games = se.Engine(rules)
    games.reset(deals=[{"hands": [*named, rest]}])
    for action in actions:
        games.step([action])
    return games


def test_the_text_shows_laid_cards_and_the_joker_once_it_is_seen():
    rules = se.Rules("joker", players=4, passes=0)
    hands = ["7D 5S 10H Joker", "3C KC", "6S 9D AD"]
    games = played(rules, hands, [53 + se.card("5S"), se.PASS])
    assert render_text(games, 0, 0).splitlines() == [
        "Joker Sevens · Seat 2 to move",
        "╭────────────────────────────────────────────────────────╮",
        "│ ♠   ·   ·   ·   _   5   6   7   _   ·   ·   ·   ·   ·  │",
        "│ ♥   ·   ·   ·   ·   ·   _   7   _   ·   ·   ·   ·   ·  │",
        "│ ♦   ·   ·   ·   ·   ·   _   7   _   ·   ·   ·   ·   ·  │",
        "│ ♣   ·   ·  (3)  ·   ·   _   7   _   ·   ·   ·   ·  (K) │",
        "╰────────────────────────────────────────────────────────╯",
        "  Seat 0  1 card · passes 0/0 · last: ♠5 with the Joker",
        "    ♥ 10",
        "  Seat 1  3rd · 0 cards · eliminated · last: pass",
        "▶ Seat 2  3 cards · passes 0/0",
        "    ▒▒   Joker",
        "  Seat 3  41 cards · passes 0/0",
        "    " + "▒" * 41,
    ]
    assert "    ♦ A 9   Joker" in render_text(games).splitlines()
    assert "Joker" not in render_text(played(rules, hands, []), 0, 1).partition("\n")[2]


def test_only_its_owner_sees_a_discard():
    games = played(se.Rules("paiqi", players=2), ["KH 2C"], [se.card("7S"), 53 + se.card("KH")])
    assert "face down: ♥ K" in render_text(games, 0, 0)
    assert "♥ K" not in render_text(games, 0, 1)
    assert "1 discarded · last: discard" in render_text(games, 0, 1)


def test_a_picture_has_red_and_black_cards_where_they_were_played():
    rules = se.Rules("fantan", players=2)
    pictures = [
        render_picture(played(rules, [f"{seven} KC"], [se.card(seven)]), 0, 0).astype(int)
        for seven in ("7S", "7H")
    ]
    spades, hearts = (picture[172:444, 360:408] for picture in pictures)

    def rows_with(colour, column):
        return set(np.nonzero((abs(column - colour) < 12).all(-1))[0] // 68)

    black, red = (28, 31, 38), (200, 32, 47)
    assert (rows_with(black, spades), rows_with(red, spades)) == ({0}, set())
    assert (rows_with(black, hearts), rows_with(red, hearts)) == (set(), {1})


@every_table
def test_frames_keep_one_size_and_follow_the_game(game, players):
    driver = Single(game, players=players, render_mode="rgb_array", render_view="open")
    driver.reset(0)
    frames = []
    while not driver.over:
        frames.append(driver.env.render())
        run(driver, 6 if game == "match" and len(frames) < 3 else 1)
    frames.append(driver.env.render())
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {(frames[0].shape, "uint8")}
    assert frames[0].shape[0] % 16 == frames[0].shape[1] % 16 == 0
    assert len({frame.tobytes() for frame in frames}) == len(frames)


@pytest.mark.parametrize("interface", [Single, Vector, AEC, Parallel])
@pytest.mark.parametrize(("view", "hidden_hands"), [({}, 3), ({"render_view": "open"}, 0)])
def test_hands_are_hidden_unless_asked_for(interface, view, hidden_hands):
    driver = interface("match", render_mode="ansi", **view)
    driver.reset(0)
    frames = driver.env.render()
    for text in frames if interface is Vector else [frames]:
        assert sum("▒" in line for line in text.splitlines()) == hidden_hands
        assert "round 1 of 4" in text


@every_interface
def test_human_mode_prints_the_table_at_each_step(interface, capsys):
    driver = interface("bieqi", render_mode="human")
    driver.reset(0)
    run(driver, 2)
    assert capsys.readouterr().out.count("Bieqi Classic") == 3
    assert driver.env.render() is None


def test_an_agents_name_cannot_control_the_terminal():
    def opponent(observation, mask):
        return se.PASS

    opponent.__name__ = "\x1b[2J\n"
    env = gym.make("Bieqi-v0", opponent=opponent, render_mode="ansi")
    env.reset()
    assert r"(\x1b[2J\n)" in env.render()


def test_a_long_name_keeps_its_end():
    def opponent(observation, mask):
        return se.PASS

    opponent.__name__ = "experiments/runs/seed-3/bot.onnx"
    env = gym.make("Bieqi-v0", opponent=opponent, render_mode="ansi")
    env.reset()
    assert "(…seed-3/bot.onnx)" in env.render()


def test_the_vec_env_tiles_its_pictures():
    driver = SB3("bieqi", render_mode="rgb_array")
    driver.reset(0)
    height, width, _ = driver.env.get_images()[0].shape
    assert driver.env.render().shape == (2 * height, 2 * width, 3)


def test_record_video_writes_a_frame_for_each_step(tmp_path):
    from moviepy import VideoFileClip

    env = gym.make("Sevens-v0", players=8, render_mode="rgb_array")
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"), lambda episode: True)
    rng, (_, info) = np.random.default_rng(0), env.reset(seed=0)
    frames, terminated = 1, False
    while not terminated:
        _, _, terminated, _, info = env.step(pick(info["action_mask"], rng))
        frames += 1
    last = env.unwrapped.render()
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(str(video)) as clip:
        shown = list(clip.iter_frames())
    assert len(shown) == frames
    assert abs(shown[-1].astype(int) - last).mean() < 5
