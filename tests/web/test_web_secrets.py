"""No hidden card reaches the page."""

import json
import re

import numpy as np
import pytest

import sevens_env as se
from helpers.web_client import LinearBot, ask, deal, move, play_out, send, serve
from sevens_env.cards import JOKER, PASS, SPECIAL
from sevens_env.web import opponents, roster, sitting

TABLES = [
    ("bieqi", 3),
    ("bieqi-draw", 2),
    ("sevens", 4),
    ("joker", 4),
    ("match", 4),
    ("fantan", 4),
    ("paiqi", 4),
]


class Scripted:
    """Makes the moves that it was given."""

    def __init__(self, actions):
        self.actions = iter(actions)

    def act(self, observations, masks, rng):
        return np.array([next(self.actions)])


def transcript(monkeypatch, choice, opponent, cards, turns):
    """All that the page can learn in its first turns on this deal, and the game that they leave."""
    made = []

    def engine(rules, **options):
        made.append(se.Engine(rules, **options))
        made[-1].reset(deals=[cards])
        return made[-1]

    monkeypatch.setattr(sitting, "Engine", engine)
    agents = {"hard": lambda rules: opponent, "trained": LinearBot}
    monkeypatch.setattr(opponents, "load_agent", lambda name, rules: agents[name](rules))
    answers = []
    with serve(roster.Roster(["hard"])) as client:
        state = deal(client, *choice)
        for _ in range(turns):
            answers += [state, ask(client, state, "probabilities").json()]
            state = move(client, state)
        answers += [state, send(client, state, action=6).json()]
        answers += [ask(client, state, it).json() for it in ("", "record", "review")]
    assert not state["ending"]
    assert answers[1]["moves"]
    return json.dumps(answers).replace(state["id"], ""), made[0]


@pytest.mark.parametrize(("game", "players"), TABLES)
def test_other_hidden_cards_give_the_same_answers(monkeypatch, game, players):
    rules = se.Rules("joker" if game == "match" else game, players)
    cards, turns = se.Engine(rules, seed=5).deal(), {"paiqi": 9, "bieqi-draw": 7}.get(game, 5)
    bot = se.load_agent("easy" if game == "paiqi" else "random", rules)
    if rules.passes is not None:
        bot = se.load_agent("hard", rules)
    first, games = transcript(monkeypatch, (game, players), bot, cards, turns)

    seat = int(games.seat[0])
    view = se.decode(games.observe()[0], rules)
    # Where a pass or a discard proves who lacks the playable cards, those stay where they are.
    hidden = list(view.unseen - view.playable if rules.preset.must_play else view.unseen)
    hidden += [JOKER] * (bool(rules.joker) and view.joker is None)
    replayed, theirs = se.Engine(rules), []
    replayed.reset(deals=[cards])
    for action in games.history():
        theirs += [action] * int(replayed.seat[0] != seat)
        replayed.step([action])
    if rules.preset.discards:
        assert max(theirs) > PASS
    else:
        assert PASS in theirs

    for seed in range(2):
        swap = dict(zip(hidden, np.random.default_rng(seed).permutation(hidden), strict=True))
        twin = {"hands": [[swap.get(card, card) for card in hand] for hand in cards["hands"]]}
        twin["stock"] = [swap.get(card, card) for card in cards.get("stock", [])]
        script = [SPECIAL + swap.get(a - SPECIAL, a - SPECIAL) if a > PASS else a for a in theirs]
        second, other = transcript(monkeypatch, (game, players), Scripted(script), twin, turns)
        assert (other.hands != games.hands).any()
        assert second == first


def cards_named(value, key=""):
    """Every card in an answer, by id or in words."""
    if key == "rules":  # whose examples are the same in every deal
        return set()
    if isinstance(value, dict):
        return {card for key, item in value.items() for card in cards_named(item, key)}
    if isinstance(value, list):
        return {card for item in value for card in cards_named(item, key)}
    if isinstance(value, str):
        return {se.card(name) for name in re.findall("[♠♥♦♣](?:10|[2-9AJQK])", value)}
    is_card = key in ("card", "table", "laid", "hand", "discards", "fresh")
    return {value} if is_card and value is not None else set()


@pytest.mark.parametrize(("game", "players"), [t for t in TABLES if t[0] != "match"])
def test_a_whole_game_names_only_cards_that_the_player_has_seen(game, players):
    with serve() as client:
        states = play_out(client, deal(client, game, players))
        record = ask(client, states[-1], "record").json()
    games, seat = se.Engine(se.Rules(game, players)), record["agents"].index("you")
    games.reset(deals=[record["deal"]])
    seen, waiting = set(record["deal"]["hands"][seat]), iter(states)
    for action in [*record["actions"], None]:
        seen |= set(np.flatnonzero(games.hands[0, seat] | games.table[0]))
        if action is None or games.seat[0] == seat:
            state = next(waiting)
            assert set(state["scene"]["hand"]) == set(np.flatnonzero(games.hands[0, seat]))
            assert set(state["scene"]["hand"]) <= cards_named(state) <= seen
        games.step([PASS if action is None else action])
    assert next(waiting, None) is None


def test_the_record_and_the_review_wait_for_the_end():
    with serve() as client:
        state = deal(client)
        for what in ("record", "review"):
            response = ask(client, state, what)
            assert response.status_code == 409
            assert "hidden cards" in response.json()["detail"]
        state = play_out(client, deal(client, "match", 3))[-1]
        assert ask(client, state, "record").status_code == 409


def test_what_a_failing_opponent_says_shows_only_in_the_terminal(tmp_path, capsys):
    (tmp_path / "bad.py").write_text(
        "def bot(observation, mask):\n    raise KeyError('my cards')\n"
    )
    name = f"{tmp_path / 'bad.py'}:bot"
    with serve(roster.Roster([name], "sevens")) as client:
        answer = client.post("/api/tables", json=client.get("/api/menu").json()["start"])
        if answer.is_success:
            answer = send(client, answer.json(), action=PASS)
    assert answer.status_code == 500
    assert "my cards" not in answer.text
    assert "my cards" in capsys.readouterr().err
