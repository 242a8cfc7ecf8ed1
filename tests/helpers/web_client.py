"""The page's requests, made in process."""

import numpy as np
from fastapi.testclient import TestClient

from sevens_env import layout
from sevens_env.bots.network import NetworkAgent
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


def deal(client, game="bieqi", players=2, opponent="hard"):
    response = client.post(
        "/api/tables", json={"game": game, "players": players, "opponent": opponent}
    )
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
