"""Networks for each kind of observation, as SB3 models and as bot files."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

import sevens_env as se
from helpers.agents import finish, positions
from helpers.web_client import ask, deal, play_out, serve
from sevens_env.web.roster import Roster

JOKER = se.Rules("joker")
ENVIRONMENTS = {
    "observation": ("SevensJoker-v0", "observation"),
    "information_state": ("SevensJoker-v0", "information_state"),
    "match": ("SevensMatch-v0", "observation"),
    "match_information_state": ("SevensMatch-v0", "information_state"),
}


def model_for(kind):
    name, observation = ENVIRONMENTS[kind]
    env = gym.make(name, observation=observation)
    return MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0)


def linear(kind):
    torch.manual_seed(0)
    return nn.Linear(se.layout(JOKER, observation=kind).size, JOKER.num_actions)


class Predicting:
    def __init__(self, model, kind):
        self.model, self.observation = model, kind

    def act(self, observations, masks, rng):
        return self.model.predict(observations, action_masks=masks, deterministic=True)[0]


@pytest.mark.parametrize("kind", ENVIRONMENTS)
def test_a_model_plays_as_it_predicts_live_saved_and_exported(tmp_path, kind):
    model, game = model_for(kind).learn(1), "match" if "match" in kind else "joker"
    model.save(tmp_path / "model")
    path = se.export(model, game, tmp_path / "bot.onnx")
    assert se.load_agent(path, game).metadata["observation"] == kind
    own = Predicting(MaskablePPO.load(tmp_path / "model"), kind)
    agents = {"own": own, "live": model, "file": path, "saved": f"sb3:{tmp_path}/model"}
    expected, *others = (
        finish(copy.deepcopy(gym.make(ENVIRONMENTS[kind][0], opponent=agent)), seed=0)
        for agent in agents.values()
    )
    for infos in others:
        assert np.array_equal(*([i["action_mask"] for i in one] for one in (infos, expected)))
    results = se.arena(game, agents, against=["easy"], deals=4).to_dict()["agents"]
    assert len(results) == 4 and len({agent["mean"] for agent in results}) == 1


@pytest.mark.parametrize(
    ("game", "observation", "kind"),
    [
        ("joker", "information_state", "information_state"),
        (JOKER, "match", "match"),
        ("match", None, "match"),
        ("match", "information_state", "match_information_state"),
    ],
)
def test_a_module_is_exported_for_the_kind_that_is_named(tmp_path, game, observation, kind):
    path = se.export(network := linear(kind), game, tmp_path / "bot.onnx", observation=observation)
    bot, (name, given) = se.load_agent(path, game), ENVIRONMENTS[kind]
    seen = gym.make(name, observation=given, dtype="int8").reset(seed=0)[0][None]
    expected = network(torch.tensor(seen).float()).detach()
    np.testing.assert_allclose(bot.scores(seen), expected, atol=1e-5)
    assert bot.observation == kind
    with pytest.raises(ValueError, match=f"observation '{kind}'.*was given 'observation'"):
        bot.act(*positions(JOKER, 1, 1), None)


def test_a_module_may_name_its_own_kind(tmp_path):
    network = linear("information_state")
    network.observation = "information_state"
    path = se.export(network, "match", tmp_path / "bot.onnx")
    assert se.load_agent(path, JOKER).observation == "information_state"


def test_a_network_for_the_match_is_refused_in_a_single_game(tmp_path):
    model = model_for("match")
    for agent in (model, se.export(model, "match", tmp_path / "bot.onnx")):
        with pytest.raises(ValueError, match=r"observation 'match'.*only 'observation'"):
            gym.make("SevensJoker-v0", opponent=agent)
        with pytest.raises(ValueError, match=r"observation 'match'.*only 'observation'"):
            se.arena("joker", [agent], against=["easy"], deals=2)


def test_export_names_both_kinds_where_they_differ(tmp_path):
    path = tmp_path / "bot.onnx"
    with pytest.raises(ValueError, match="observation 'match', not 'information_state'"):
        se.export(model_for("match"), JOKER, path, observation="information_state")
    with pytest.raises(ValueError, match=r"observation='observation'.*'information_state' \(\d+"):
        se.export(linear("information_state"), JOKER, path)
    with pytest.raises(ValueError, match="Only a match of joker has the observation 'match'"):
        se.export(linear("match"), "bieqi", path, observation="match")
    assert not path.exists()


def test_a_state_that_only_the_scores_stir_is_found(tmp_path):
    class Hoarding(nn.Linear):
        total = 0

        def forward(self, observations):
            self.total += se.layout("match").split(observations)["score"].sum()
            return super().forward(observations) + self.total

    with pytest.raises(ValueError, match="keep a state in an attribute"):
        se.export(Hoarding(se.layout("match").size, 105), "match", tmp_path / "bot.onnx")


@pytest.mark.parametrize(
    ("kind", "game"), [("information_state", "joker"), ("match_information_state", "match")]
)
def test_a_file_plays_and_advises_at_the_table(tmp_path, kind, game):
    path = str(se.export(linear(kind), JOKER, tmp_path / "bot.onnx", observation=kind))
    with serve(Roster([path])) as client:
        start = client.get("/api/menu").json()["start"]
        state = deal(client, **start)
        assert (start["game"], state["adviser"]) == (game, path)
        moves = ask(client, state, "probabilities").json()["moves"]
        assert sum(move["probability"] for move in moves) == pytest.approx(1)
        assert play_out(client, state)[-1]["ending"]
        if game == "match":
            refusal = client.post("/api/tables", json=start | {"game": "joker"})
            assert refusal.is_client_error and "plays only the match" in refusal.text
