"""Networks with memory, as bot files and as SB3 models."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from torch import nn

import sevens_env as se
from helpers.agents import BIEQI, BOT_FILE, finish, positions
from helpers.networks import SIZE, Remembering
from helpers.web_client import ask, deal, play_out, serve
from sevens_env.web.roster import Roster

FIXTURE = BOT_FILE.with_name("bot_with_memory.onnx")


class LearnedStart(Remembering):
    def __init__(self):
        super().__init__(nn.GRUCell)
        self.start = nn.Parameter(torch.randn(5))

    def initial_state(self, n):
        return {"hidden": self.start.expand(n, 5), "turns": torch.zeros(n, dtype=torch.int64)}

    def forward(self, observations, state):
        scores, hidden = super().forward(observations, state["hidden"])
        return scores * state["turns"][:, None], {"hidden": hidden, "turns": state["turns"] + 1}


class HiddenStart(Remembering):
    def forward(self, observations, state=None):
        ones = torch.ones(len(observations), 5)
        return super().forward(observations, ones if state is None else state)


class OnlyByDynamo(Remembering):
    def forward(self, observations, state=None):
        scores, state = super().forward(observations, state)
        return scores.sinh(), state


class Counting(nn.Module):
    """Passes on every third of its turns in a game, and else plays its lowest card."""

    def initial_state(self, n):
        return torch.zeros(n, 1)

    def forward(self, observations, turns):
        passing = (turns % 3 == 2) * (torch.arange(53) == se.PASS) * 100.0
        return passing - torch.arange(53) + 0 * observations[:, :1], turns + 1


class CountingAgent:
    def initial_state(self, n):
        return np.zeros(n, int)

    def act(self, observations, masks, rng, turns):
        return np.where(turns % 3 == 2, se.PASS, masks.argmax(axis=1)), turns + 1


counting = CountingAgent()
NETWORKS = {
    "GRUCell": lambda: Remembering(nn.GRUCell),
    "LSTMCell": lambda: Remembering(nn.LSTMCell),
    "GRU": lambda: Remembering(nn.GRU),
    "LSTM of two layers": lambda: Remembering(lambda *sizes: nn.LSTM(*sizes, num_layers=2)),
    "learned start": LearnedStart,
    "dynamo": lambda: OnlyByDynamo(nn.GRUCell),
}


def successive(games):
    return zip(*(a.reshape(-1, games, a.shape[1]) for a in positions(BIEQI, games)), strict=True)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_file_follows_its_network_from_move_to_move(tmp_path, name):
    network = NETWORKS[name]()
    bot = se.load_agent(se.export(network, BIEQI, tmp_path / "bot.onnx"), BIEQI)
    for games in (1, 3):
        state = network.initial_state(games) if hasattr(network, "initial_state") else None
        memory = bot.initial_state(games)
        for observations, masks in successive(games):
            scores, state = network(torch.tensor(observations).float(), state)
            expected = scores.detach().masked_fill(~torch.tensor(masks), -1e9).softmax(1).numpy()
            chances = bot.probabilities(observations, masks, memory)
            np.testing.assert_allclose(chances, expected, atol=1e-4)
            actions, memory = bot.act(observations, masks, None, memory)
            assert np.array_equal(actions, chances.argmax(axis=1))


def test_the_stored_file_is_the_counting_network(tmp_path):
    exported = se.export(Counting(), BIEQI, tmp_path / "bot.onnx")
    games = [finish(gym.make("Bieqi-v0", opponent=bot), seed=0) for bot in (exported, FIXTURE)]
    np.testing.assert_equal(*([info["action_mask"] for info in game] for game in games))


@pytest.mark.parametrize("games", [5, 1100])
def test_an_opponent_remembers_each_game_apart_and_forgets_at_a_deal(games):
    ours, plain = (gym.make_vec("Bieqi-v0", games, opponent=o) for o in (FIXTURE, CountingAgent()))
    (_, info), _ = ours.reset(seed=0), plain.reset(seed=0)
    for move in range(60):
        if move == 10:
            ours = pickle.loads(pickle.dumps(ours))
        actions = info["action_mask"].argmax(axis=1)
        observations, *_, info = ours.step(actions)
        assert np.array_equal(observations, plain.step(actions)[0])


def test_it_enters_the_arena():
    agents = {"file": FIXTURE, "plain": CountingAgent(), "dial": f"{FIXTURE}@1"}
    agents["forgetful"] = lambda observation, mask: mask.argmax()
    results = se.arena(BIEQI, agents, against=["hard"], deals=50).to_dict()["agents"]
    means = {agent["name"]: agent["mean"] for agent in results}
    assert means["file"] == means["plain"] == means["dial"] != means["forgetful"]


def test_it_plays_at_the_table():
    def choices(opponent):
        with serve(Roster([opponent])) as client:
            state = deal(client, **client.get("/api/menu").json()["start"])
            assert ask(client, state, "probabilities").status_code == 200
            states = play_out(client, state)
            return [[move["action"] for move in state["moves"]] for state in states]

    assert choices(str(FIXTURE)) == choices(f"{__file__}:counting")


def test_a_call_without_the_memory_is_refused():
    bot, (observations, masks) = se.load_agent(FIXTURE, BIEQI), positions(BIEQI, 1, 4)
    with pytest.raises(ValueError, match=r"has memory.*initial_state\(n\)"):
        bot.act(observations, masks, None)
    with pytest.raises(ValueError, match=r"memory of shape \(4, 2\), not \(3, 2\)"):
        bot.act(observations, masks, None, bot.initial_state(3))
    with pytest.raises(ValueError, match="has memory, so it cannot guide search"):
        se.SearchAgent(BIEQI, guide=bot)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (HiddenStart(nn.GRUCell), r"start from another state.*initial_state\(n\)"),
        (nn.GRU(SIZE, 53), r"no axis for the games.*\[1, N, F\]"),
        (Remembering(nn.GRU, outputs=50), r"For 2 games this one gives \[2, 50\]"),
    ],
)
def test_a_state_that_a_bot_cannot_keep_is_refused(tmp_path, network, message):
    with pytest.raises(ValueError, match=message):
        se.export(network, BIEQI, tmp_path / "bot.onnx")


@pytest.mark.parametrize("by_arm", [False, True])
def test_recurrent_ppo_plays_as_it_predicts_live_saved_and_exported(tmp_path, by_arm):
    envs = se.make_sb3_env("bieqi", 2)
    settings = {"lstm_hidden_size": 8, "n_lstm_layers": 2}
    model = RecurrentPPO(
        "MlpLstmPolicy", se.ArmActions(envs) if by_arm else envs, policy_kwargs=settings, seed=0
    )
    model.save(tmp_path / "model")
    named = model, f"sb3:{tmp_path}/model", se.export(model, BIEQI, tmp_path / "bot.onnx")
    for agent in (copy.deepcopy(se.load_agent(name, BIEQI)) for name in named):
        state, memory = None, agent.initial_state(3)
        for observations, masks in successive(3):
            expected, state = model.predict(observations, state, deterministic=True)
            actions, memory = agent.act(observations, np.ones_like(masks), None, memory)
            arms = np.where(actions == se.PASS, 8, 2 * (actions // 13) + (actions % 13 > 6))
            assert np.array_equal(arms if by_arm else actions, expected)
    assert finish(gym.make("Bieqi-v0", opponent=model))[-1]["place"] in (1, 2)
