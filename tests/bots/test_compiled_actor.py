"""Bot files of `sevens train` play in a compiled loop, which must do just what their graphs do."""

import copy

import gymnasium as gym
import numpy as np
import onnx
import pytest
import torch

import sevens_env as se
from sevens_env.bots.compiled_actor import CompiledActor
from sevens_env.bots.files import KEPT_AT, FileAgent
from sevens_env.bots.runtime import OnnxNetwork
from sevens_env.bots.shipped import FIRST_BOTS
from sevens_env.bots.stored_actors import stored_actor, stored_arrays
from sevens_env.engine.limits import thread_limit
from sevens_env.registration import ENV_IDS
from sevens_env.training.networks import Actor

SHIPPED = [("trained-v0", rules) for rules in FIRST_BOTS]
SHIPPED += [("trained", se.Rules(game, players)) for game in se.GAMES for players in (3, 4)]
SHIPPED += [("trained", se.Rules("fantan", 8, penalty="pips", lead=19, reward="win"))]


def positions(rules, size=131):
    games, bot, seen = se.Engine(rules, size, seed=0), se.load_agent("medium", rules), []
    for _ in range(40):
        seen.append(games.advance(bot.choose(games)).observations)
    return np.stack(seen)[np.arange(size) % 40, np.arange(size)]


@pytest.mark.parametrize(("name", "rules"), SHIPPED, ids=str)
def test_a_shipped_bot_gives_its_graphs_scores_without_onnxruntime(name, rules, monkeypatch):
    bot, seen = se.load_agent(name, rules), positions(rules)
    expected = bot.graph_scores(seen)
    bot.scores(seen[:1])
    monkeypatch.setattr(OnnxNetwork, "scores", lambda *_: pytest.fail("It runs the graph."))
    assert bot.scores(seen) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("game", ["paiqi", "joker"])
def test_a_games_scores_depend_on_neither_its_batch_nor_the_threads(game):
    bot, seen, found = se.load_agent("trained", game), positions(game), []
    for threads in (1, 2):
        limit = thread_limit.set(threads)
        found.append(bot.scores(seen))
        thread_limit.reset(limit)
    found.append(np.concatenate([bot.scores(some) for some in np.split(seen, [1, 3, 6, 11])]))
    assert all(np.array_equal(scores, found[0]) for scores in found)


class Contrary(Actor):
    def forward(self, inputs):
        return -super().forward(inputs)


class SeldomContrary(Actor):
    def forward(self, inputs):
        return super().forward(inputs) + 100 * (inputs[:, :52].sum(1, keepdim=True) == 52)


@pytest.mark.parametrize(("kind", "recipe"), [(Contrary, {KEPT_AT: 1}), (SeldomContrary, None)])
def test_a_file_with_an_actors_arrays_and_another_graph_plays_its_graph(kind, recipe, tmp_path):
    rules = se.Rules("bieqi")
    network, seen = kind(rules, 8, 12).requires_grad_(False), positions(rules)
    seen[0, :104] = np.arange(104) < 52
    for weight in network.parameters():
        weight.normal_(std=0.3, generator=torch.Generator().manual_seed(weight.numel()))
    bot = se.load_agent(se.export(network, rules, tmp_path / "bot.onnx", recipe=recipe), rules)
    assert stored_actor(bot.data)
    assert bot.scores(seen) == pytest.approx(network(torch.tensor(seen).float()).numpy(), abs=1e-3)


def test_cells_that_no_game_gives_are_refused():
    bot = se.load_agent("trained", "bieqi")
    with pytest.raises(ValueError, match="no observation"):
        bot.scores(np.full_like(positions("bieqi"), 100))


def test_the_arrays_are_those_that_onnx_itself_reads():
    data = se.load_agent("trained", "sevens").data
    weights = stored_arrays(data)[0]
    *named, moves = onnx.load_from_string(data).graph.initializer
    assert np.array_equal(weights["moves.weight"].T, onnx.numpy_helper.to_array(moves))
    for stored in named:
        assert np.array_equal(weights[stored.name], onnx.numpy_helper.to_array(stored))


def test_arrays_that_do_not_fit_together_make_no_actor():
    weights, constants = stored_arrays(se.load_agent("trained", "sevens").data)
    rest = [
        np.zeros((len(constants["features"]), 24)),
        constants["of_code"],
        constants["to_actions"],
    ]
    CompiledActor(weights, *rest)
    for name in ("marks", "trunk.2", "wanted", "passing", "moves"):
        axis = int(name != "marks")
        cut = weights | {f"{name}.weight": np.delete(weights[f"{name}.weight"], 0, axis)}
        with pytest.raises(ValueError):
            CompiledActor(cut, *rest)
    for at, wrong in (0, rest[0][:-1]), (0, rest[0][:, 1:]), (1, rest[1] - 1), (2, rest[2][1:]):
        with pytest.raises(ValueError, match="not those of one actor"):
            CompiledActor(weights, *rest[:at], wrong, *rest[at + 1 :])


class Asked:
    """The same agent, as one that the loop must stop for."""

    def __init__(self, agent):
        self.agent, self.name = agent, agent.name

    def act(self, *given):
        return self.agent.act(*given)


@pytest.mark.parametrize(
    ("game", "arguments"),
    [
        ("sevens", {"players": 6, "passes": 0}),
        ("joker", {"autoreset_mode": "SameStep"}),
        ("bieqi", {"observation": "information_state", "threads": 1}),
        ("paiqi", {}),
        ("match", {"rounds": 2, "players": 3}),
    ],
)
@pytest.mark.parametrize("size", [1, 150])
def test_inside_the_loop_it_plays_the_games_that_it_does_when_asked(game, arguments, size):
    def play(seat):
        envs = gym.make_vec(ENV_IDS[game], size, **arguments)
        bot = seat(se.load_agent("trained", envs.rules))
        envs.set_opponent({bot: 3, "hard": 1})
        steps = [envs.reset(seed=0)]
        for _ in range(45):
            steps.append(envs.step(steps[-1][-1]["action_mask"].argmax(axis=1)))
        assert any(step[2].any() for step in steps[1:])
        return not envs.seating._may_fail, [(*step[:-1], step[-1]["action_mask"]) for step in steps]

    (inside, found), (outside, expected) = play(lambda bot: bot), play(Asked)
    assert inside and not outside
    np.testing.assert_equal(found, expected)


def test_a_subclass_that_changes_the_scores_is_asked_for_them():
    class Patient(FileAgent):
        def scores(self, observations):
            return super().scores(observations) + 1e3 * (np.arange(53) == se.PASS)

    games, rules = se.Engine("bieqi", 4, seed=0, history=True), se.Rules("bieqi")
    se.play_out(games, Patient(se.load_agent("trained", rules).data, rules, "patient"))
    assert set(games.history()) == {se.PASS}


def test_one_games_calls_follow_a_new_opponent_and_a_copy():
    def play(env):
        seen = [env.reset()[0]]
        while not (step := env.step(int(env.action_masks().argmax())))[2]:
            seen.append(step[0])
        return seen

    env, twin = gym.make("Bieqi-v0", opponent="easy"), gym.make("Bieqi-v0", opponent="trained")
    for each in (env, twin):
        each.reset(seed=0)
        play(each)
    env.set_opponent("trained")
    copied, expected = copy.deepcopy(twin), play(twin)
    np.testing.assert_equal([play(env), play(copied)], [expected] * 2)


def test_a_new_network_moves_inside_the_loop_once_the_old_ones_games_are_over():
    def play(seat):
        envs, seen, inside = gym.make_vec("Sevens-v0", 16, opponent="trained-v0"), [], []
        info = envs.reset(seed=0)[1]
        envs.set_opponent(seat(se.load_agent("trained", "sevens")))
        for _ in range(40):
            observations, *_, info = envs.step(info["action_mask"].argmax(axis=1))
            seen.append(observations)
            inside.append(not envs.seating._may_fail)
        return seen, inside

    seen, inside = play(lambda bot: bot)
    assert (inside[0], inside[-1]) == (False, True)
    np.testing.assert_equal(seen, play(Asked)[0])


def test_one_games_calls_follow_its_rows_to_a_new_array():
    env = se.parallel_env("bieqi")
    for _ in range(2):
        env.reset()
        seen = env.step(dict.fromkeys(env.agents, se.PASS))[0]
        assert env.games.per_game("moves") == 1
        assert np.array_equal(seen["player_0"]["observation"], env.games.observe(0)[0])
        env.games.keep_history()


def test_floats_and_masks_in_any_order_give_the_same_moves():
    bot, games = se.load_agent("trained", "sevens"), se.Engine("sevens", 50, seed=0)
    seen, masks = games.observe(), games.masks()
    assert (bot.best(seen.astype("f"), np.asfortranarray(masks)) == bot.best(seen, masks)).all()
    with pytest.raises(ValueError, match="not rescaled"):
        bot.scores(seen / 3)
