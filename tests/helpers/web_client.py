"""The page's requests, made in process."""

import numpy as np
from fastapi.testclient import TestClient

from sevens_env import Engine, layout
from sevens_env.bots.files import METADATA_KEY, metadata_text, with_checksum
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.runtime import INPUT, OUTPUT
from sevens_env.web import sitting
from sevens_env.web.app import create_app
from sevens_env.web.roster import Roster

HOME = "http://127.0.0.1:7777"


class LinearBot(NetworkAgent):
    """A network whose every score depends on every cell of the observation."""

    def __init__(self, rules):
        super().__init__(rules, "linear")
        shape = layout(rules).size, rules.num_actions
        self.weights = np.random.default_rng(0).normal(0, 0.05, shape)

    def scores(self, observations):
        return observations @ self.weights


def serve(roster=None, seed=0):
    """A client, to be used in a ``with`` block."""
    return TestClient(create_app(roster or Roster(), seed), base_url=HOME)


def rig(monkeypatch, *hands, mover=0, **position):
    """Start every game at this position. The player has the first hand, and the rest is laid."""

    def engine(rules, seed, **options):
        of_sitting = np.random.SeedSequence(seed.entropy, spawn_key=seed.spawn_key[:-1])
        seat = int(np.random.default_rng(of_sitting).integers(rules.players))

        def by_seat(piles):
            return [piles[(at - seat) % rules.players].split() for at in range(rules.players)]

        given = position | {"hands": by_seat(hands), "seat": (seat + mover) % rules.players}
        if "discards" in given:
            given["discards"] = by_seat(given["discards"])
        games = Engine(rules, seed=seed, **options)
        games.reset(positions=[given])
        return games

    monkeypatch.setattr(sitting, "Engine", engine)


def write_bot_file(path, rules, seed=None):
    """A bot that rates all moves alike. Another `seed` makes it another file."""
    import onnx

    size, actions, make = layout(rules).size, rules.num_actions, onnx.helper
    graph = make.make_graph(
        [
            make.make_node("Cast", [INPUT], ["floats"], to=onnx.TensorProto.FLOAT),
            make.make_node("MatMul", ["floats", "weights"], [OUTPUT]),
        ],
        "bot",
        [make.make_tensor_value_info(INPUT, onnx.TensorProto.INT8, ["N", size])],
        [make.make_tensor_value_info(OUTPUT, onnx.TensorProto.FLOAT, ["N", actions])],
        [onnx.numpy_helper.from_array(np.zeros((size, actions), np.float32), "weights")],
    )
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 18)], ir_version=9)
    make.set_model_props(model, {METADATA_KEY: metadata_text(rules, None, seed)})
    path.write_bytes(with_checksum(model.SerializeToString()))
    return str(path)


def offer(client, **wish):
    """What the lobby is told of the starting choice, with these changes."""
    response = client.post("/api/offers", json=client.get("/api/menu").json()["start"] | wish)
    assert response.status_code == 200, response.text
    return response.json()


def deal(client, game="bieqi", players=2, opponent="hard", **more):
    choice = {"game": game, "players": players, "opponent": opponent, **more}
    response = client.post("/api/tables", json=choice)
    assert response.status_code == 201, response.text
    return response.json()


def ask(client, state, what=""):
    return client.get(f"/api/tables/{state['id']}/{what}".rstrip("/"))


def send(client, state, what="moves", **fields):
    body = {"version": state["version"], **fields}
    return client.post(f"/api/tables/{state['id']}/{what}", json=body)


def move(client, state, action=None, **fields):
    """Make a move: by default the first that is offered, which is a card if there is one."""
    action = state["moves"][0]["action"] if action is None else action
    response = send(client, state, action=action, **fields)
    assert response.status_code == 200, response.text
    return response.json()


def play_out(client, state, **fields):
    """Every state from this one to the end of its deal."""
    states = [state]
    while not states[-1]["ending"]:
        states.append(move(client, states[-1], **fields))
    return states
