"""Bad requests get a clear 4xx and change nothing, and the server's memory is bounded."""

import json
import re
from pathlib import Path

import pytest

from helpers.web_client import HOME, ask, deal, move, play_out, send, serve
from sevens_env.web import app, guard
from sevens_env.web.roster import Roster

JSON = {"content-type": "application/json"}
CHOICE = {"game": "bieqi", "players": 2, "opponent": "hard"}


@pytest.fixture(scope="module")
def client():
    with serve() as client:
        yield client


@pytest.fixture
def state(client):
    """A game that the test must leave as it was."""
    state = ask(client, deal(client)).json()
    yield state
    assert ask(client, state).json() == state


def refused(response, status, words):
    assert (response.status_code, list(response.json())) == (status, ["detail"])
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"action": 6}, 422, "Not a legal move now: ♠7. You may choose from:"),
        ({"action": 53}, 422, "from 0 to 52"),
        ({"action": -1}, 422, "from 0 to 52"),
        ({"action": 10**40}, 422, "from 0 to 52"),
        ({"action": "52"}, 422, "action"),
        ({"action": 52.0}, 422, "action"),
        ({"action": True}, 422, "action"),
        ({}, 422, "action: Field required"),
        ({"action": 52, "seat": 1}, 422, "seat"),
        ({"action": 52, "seconds": -1}, 422, "at least 0"),
        ({"action": 52, "version": 0}, 409, "another turn"),
        ({"action": 52, "version": 2}, 409, "another turn"),
    ],
)
def test_a_bad_move(client, state, fields, status, words):
    refused(send(client, state, **fields), status, words)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe\xfd",
        b"[" * 1000,
        b'{"version": 1, "action": NaN}',
        b'{"version": 1, "action": 52, "seconds": NaN}',
        b'{"version": 1, "action": 52, "seconds": 1e999}',
        b'{"version": 1, "action": 52, "seconds": 1' + b"0" * 400 + b"}",
        b'{"version": 1, "action": 52, "\\ud800": 1}',
    ],
    ids=lambda body: ascii(body[-20:]),
)
def test_a_malformed_body(client, state, body):
    response = client.post(f"/api/tables/{state['id']}/moves", content=body, headers=JSON)
    assert response.status_code in (400, 422)
    assert isinstance(response.json()["detail"], str)


def test_a_repeated_move_is_made_once(client):
    first = deal(client)
    second = move(client, first, 52)
    refused(send(client, first, action=52), 409, "another turn")
    assert ask(client, first).json() == second | {"frames": []}


def test_requests_out_of_order(client, state):
    refused(send(client, state, "rounds"), 409, "between two rounds")
    refused(send(client, deal(client, "match", 3), "rounds"), 409, "between two rounds")
    over = play_out(client, deal(client, "fantan", 8))[-1]
    refused(send(client, over, action=52), 409, "game is over")
    refused(send(client, over, "rounds"), 409, "between two rounds")
    refused(ask(client, over, "probabilities"), 409, "game is over")
    assert client.delete(f"/api/tables/{over['id']}").status_code == 204
    refused(ask(client, over), 404, "no longer has this game")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"game": "poker"}, "The games are bieqi, "),
        ({"game": "\ud800"}, "Unknown game"),
        ({"players": 9}, "from 2 to 8"),
        ({"game": "match"}, "from 3 to 8"),
        ({"opponent": "random"}, "On offer are easy, medium, hard, trained, search, perfect."),
        ({"players": 3, "opponent": "perfect"}, "only for bieqi with 2 players"),
        ({"seed": 1}, "seed"),
        ({"options": {"players": 3}}, "no option 'players'"),
        ({"options": {"rounds": 3}}, "no option 'rounds'"),
        ({"options": {"suits": 9}}, "suits"),
        ({"options": {"ranks": [1]}}, "ranks"),
        ({"options": {"ranks": {}}}, "ranks"),
        ({"game": "match", "players": 3, "options": {"rounds": 0}}, "rounds"),
        ({"strength": 2}, "strength"),
    ],
)
def test_a_bad_choice(client, fields, words):
    response = client.post("/api/tables", content=json.dumps(CHOICE | fields), headers=JSON)
    refused(response, 422, words)
    if fields.get("opponent") != "perfect":  # which the lobby shows greyed out
        response = client.post("/api/offers", content=json.dumps(CHOICE | fields), headers=JSON)
        refused(response, 422, words)


def test_the_page_cannot_name_a_file(client, tmp_path):
    source = tmp_path / "mine.py"
    source.write_text("open(__file__ + '.ran', 'w').close()\nbot = lambda seen, mask: 52\n")
    response = client.post("/api/tables", json=CHOICE | {"opponent": f"{source}:bot"})
    refused(response, 422, "Unknown opponent")
    assert not (tmp_path / "mine.py.ran").exists()
    Roster([f"{source}:bot"])
    assert (tmp_path / "mine.py.ran").exists()


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "cards.example"},
        {"host": "cards.example:7777", "origin": "http://cards.example:7777"},
        {"host": "127.0.0.1.cards.example"},
        {"host": "localhost:7777@cards.example"},
        {"host": ""},
        {"origin": "http://cards.example"},
        {"origin": "http://127.0.0.1:7778"},
        {"origin": "null"},
    ],
)
def test_a_foreign_host_or_origin(client, state, headers):
    path, body = f"/api/tables/{state['id']}", {"version": state["version"], "action": 52}
    refused(client.get("/", headers=headers), 403, "answers only to")
    refused(client.get(path, headers=headers), 403, "answers only to")
    refused(client.post(f"{path}/moves", json=body, headers=headers), 403, "answers only to")


@pytest.mark.parametrize("host", ["127.0.0.1:7777", "localhost:9000", "localhost"])
def test_the_page_itself_is_answered(client, host):
    headers = {"host": host, "origin": f"http://{host}"}
    assert client.post("/api/tables", json=CHOICE, headers=headers).status_code == 201


def test_a_body_is_bounded(client, state):
    body = json.dumps(CHOICE).ljust(guard.MAX_BODY_BYTES).encode()
    assert client.post("/api/tables", content=body, headers=JSON).status_code == 201
    refused(client.post("/api/tables", content=body + b" ", headers=JSON), 413, "1024 bytes")
    refused(client.post("/api/tables", content=iter([body]), headers=JSON), 411, "Content-Length")


def test_the_game_untouched_for_longest_makes_room(monkeypatch):
    monkeypatch.setattr(app, "MAX_TABLES", 3)
    with serve() as client:
        states = [deal(client) for _ in range(3)]
        ask(client, states[0])
        states.append(deal(client))
        assert [ask(client, state).status_code for state in states] == [200, 404, 200, 200]


def test_the_page_loads_nothing_from_elsewhere(client):
    assert "default-src 'self'" in client.get(HOME).headers["content-security-policy"]
    assert [client.get(path).status_code for path in ("/docs", "/redoc", "/app.py")] == [404] * 3
    files = [path for path in Path(app.__file__).with_name("static").rglob("*") if path.is_file()]
    addresses = {
        url for path in files for url in re.findall(r"\w+://[\w.]+", path.read_text("utf-8"))
    }
    assert addresses == {"http://www.w3.org"}  # the name of SVG, which is never fetched
