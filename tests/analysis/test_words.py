"""Bots that work in words: the rules, a seat's knowledge, and the reading of a reply."""

import re
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.analysis.rulebook import brief_rules
from sevens_env.rules import default_options

TEMPLATE = f"{Path(__file__).parents[2]}/agents/language_model.py:bot"
HINTS = re.compile(r"\b(green|red|opens|risk|safe|should|block)", re.IGNORECASE)
OTHER_VALUES = {
    "players": 3,
    "reward": "win",
    "suits": 2,
    "ranks": (4, 10),
    "passes": 1,
    "must_play": True,
    "wrap": True,
    "joker": "anytime",
    "tiebreak": "none",
    "hand_size": 2,
    "lead": "7H",
    "penalty": "pips",
}


@pytest.mark.parametrize("game", se.GAMES)
def test_every_option_changes_the_rules_and_none_gives_a_hint(game):
    changed = [{name: OTHER_VALUES[name]} for name in default_options(game)]
    texts = {se.rules_text(game, **options) for options in [{}, *changed]}
    assert len(texts) == len(changed) + 1
    assert not any(map(HINTS.search, texts))
    assert all(line in se.rules_text(game) for line in brief_rules(se.Rules(game)))


@pytest.mark.parametrize(
    ("game", "options", "said", "unsaid"),
    [
        ("sevens", {"suits": 2}, "dealt ♥7 moves first|26 cards|+1, +0.33, -0.33, -1", "[♦♣]"),
        ("paiqi", {"ranks": (4, 10)}, "down to the 4 and up to the 10|discard ♠4", '"pass"'),
        ("fantan", {"ranks": (7, 12)}, "from its 7, up to the queen.", "down to"),
        ("bieqi-draw", {"hand_size": 1}, "dealt 1 card,|after 4 passes", "10 cards"),
        ("sevens", {"wrap": True, "passes": 1}, "ring|You have 1 pass.", "Joker"),
        ("match", {"rounds": 2}, "2 rounds|with the Joker|places in the match", "ring"),
    ],
)
def test_the_rules_follow_the_options(game, options, said, unsaid):
    text = se.rules_text(game, **options)
    assert all(words in text for words in said.split("|"))
    assert not re.search(unsaid, text)


def views(rules, history, games=40):
    engine, rng = se.Engine(rules, games, seed=0, history=True), np.random.default_rng(0)
    while not engine.done.all():
        seen = engine.information_state() if history else engine.observe()
        yield from (se.decode(one, rules) for one in seen[~engine.done])
        engine.step((engine.masks() * rng.uniform(0.1, 1, engine.masks().shape)).argmax(axis=1))


@pytest.mark.parametrize(("game", "history"), list(product(se.GAMES, [False, True])))
def test_a_seats_text_loses_nothing_and_its_moves_read_back(game, history):
    small = {"suits": 1, "ranks": (4, 10), "players": 3 if game == "joker" else 2}
    rules, known = se.Rules(game, **small, **({"hand_size": 2} if "draw" in game else {})), {}
    for view in views(rules, history, 150):
        text = se.view_text(view)
        assert known.setdefault(text, view.observation.tobytes()) == view.observation.tobytes()
        assert not HINTS.search(text) and not re.search("[♥♦♣]|♠[A23JQK]", text)
        offered = text.rpartition("Your legal moves: ")[2].split(", ")
        assert tuple(se.parse_move(move, view) for move in offered) == view.legal
    assert len(known) > 100


def test_a_seats_text():
    games = se.Engine(se.Rules("sevens", 2, suits=1, ranks=(5, 9)), history=True)
    games.reset(deals=[{"hands": ["7S 6S 9S", "5S 8S"]}])
    games.step([se.card("6S")])
    games.step([se.PASS])
    assert se.view_text(se.decode(games.information_state()[0], games.rules)).splitlines() == [
        "On the table:",
        "- ♠: ♠6 ♠7",
        "Playable now, by whoever holds them: ♠5 ♠8",
        "Your hand: ♠9",
        "Passes in a row just now: 1",
        "The players, in turn order from you:",
        "- You: 1 card in hand; played 1; used 0 of 3 passes; last move: ♠6.",
        "- Player 2: 2 cards in hand; played 0; used 1 of 3 passes; last move: pass;"
        " has passed while these were playable: ♠5 ♠8.",
        "You were dealt: ♠6 ♠7 ♠9",
        "The moves so far: You: play ♠6; Player 2: pass.",
        "Your legal moves: pass.",
    ]


def test_a_matchs_text_has_the_scores():
    env = gym.make("SevensMatch-v0", rounds=2)
    observation, info = env.reset(seed=0)
    while "round 2" not in (text := se.view_text(se.decode(observation, "joker"))):
        observation, *_, info = env.step(int(info["action_mask"].argmax()))
    assert sorted(map(int, re.findall(r"(\d+) points", text))) == [0, 100, 200, 300]


@pytest.mark.parametrize(
    ("game", "reply", "move"),
    [
        *(
            ("sevens", reply, "♠8")
            for reply in [
                "play ♠8.",
                " 8s\r\n",
                "Play 8s!",
                "**8♠️**",
                "♤ 8",
                "８Ｓ",
                "我出♠8。",
                '{"move": "S8"}',
                "I'll play the Eight of Spades, as it is safe.",
                "The 7s are down, so 8 of spades",
                "I won’t pass; ♠8 it is.",
                "I play ♠8. That leaves ♥6 for later.",
                "♠8 rather than ♥6",
                "♠8, not ♥6",
                "♥6 helps them and ♦8 is slow.\n\n♠8",
                "Their last move: ♥6. Hmm, ♦8?\nFinal answer:\n♠8",
                "<think>I play ♥6? I pass?</think>♠8",
            ]
        ),
        ("sevens", "PASS.", "pass"),
        ("sevens", "I could play ♠8, but I'll pass.", "pass"),
        ("sevens", "I can't play so I pass", "pass"),
        ("sevens", "play as", "♠A"),
        ("sevens", "I play 10h", "♥10"),
        ("joker", "Play the 4 of hearts with the Joker.", "♥4 with the Joker"),
        ("joker", "Joker + 4H", "♥4 with the Joker"),
        ("joker", "♥4 without the Joker", "♥4"),
        ("paiqi", "I must discard the king of clubs", "discard ♣K"),
    ],
)
def test_a_reply_is_read(game, reply, move):
    assert se.action_name(se.parse_move(reply, game), game) == move


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("", "no move"),
        ("8", "no move"),
        ("♠11", "no move"),
        ("As I said, ah well", "no move"),
        ("I don't play ♠8", "no move"),
        ("discard ♠8", "no move"),
        ("♠8 with the Joker", "no move"),
        ("♠8 or ♥6", "several"),
        ("play ♠8 or pass", "several"),
        ("Options:\n♠8\n♥6", "several"),
        ("♠8 ♥6 " * 20_000, "several"),
        (None, "is a text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_reply_is_not_guessed_at(reply, problem):
    with pytest.raises(ValueError, match=problem):
        se.parse_move(reply, "sevens")


def test_a_view_refuses_an_illegal_move_and_knows_a_forced_discard():
    view = next(view for view in views(se.Rules("paiqi"), False, 2) if view.special)
    name = se.card_name(view.special[0])
    assert se.parse_move(name, view) == view.legal[0]
    with pytest.raises(ValueError, match=f"not legal now. Give just one of: discard {name}"):
        se.parse_move(f"play {name}", view)


def test_a_bot_need_not_be_asked_for_a_forced_move():
    def asked(**choice):
        @se.bot(**choice)
        def lowest(view, rng):
            counts.append(len(view.legal))
            return view.legal[0]

        counts = []
        return counts, se.arena("fantan", lowest, against="easy", deals=8).agents[0]

    (always, first), (sometimes, second) = asked(), asked(ask_forced=False)
    assert 1 in always and sometimes == [count for count in always if count > 1]
    assert (first.mean, first.moves) == (second.mean, second.moves)


@pytest.mark.parametrize("game", [*se.GAMES, "match"])
def test_the_template_plays_as_its_stand_in_says(game):
    agents = [TEMPLATE, lambda observation, mask: int(mask.argmax())]
    words, numbers = se.arena(game, agents, against="easy", deals=1).agents
    assert (words.mean, words.moves) == (numbers.mean, numbers.moves)
