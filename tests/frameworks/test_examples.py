"""RLlib, TorchRL and Tianshou: what their wrappers make of a game, and the example scripts."""

import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv, PettingZooEnv
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.rllib.utils.pre_checks.env import check_multiagent_environments
from ray.tune.registry import register_env
from tianshou.env import PettingZooEnv as TianshouEnv
from torchrl.envs import MarlGroupMapType, PettingZooWrapper, check_env_specs

import sevens_env as se
from sevens_env.analysis.records.replaying import replay
from sevens_env.tournament.cluster import connected

TRAIN = Path(__file__).parents[2] / "train"
GAMES = 6

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")


@pytest.fixture(autouse=True)
def ray_results(tmp_path, monkeypatch):
    """The folder that RLlib would make in the user's home."""
    folder = tmp_path / "ray_results"
    monkeypatch.setattr("ray.tune.trainable.trainable.DEFAULT_STORAGE_PATH", str(folder))
    return folder


def played_on_after_an_elimination(record):
    passes = Counter()
    for position, action in zip(replay(record), record.actions[:-1], strict=False):
        passes[position.seat[0]] += action == se.PASS
    return max(passes.values()) > record.rules.passes


def any_legal(mask, rng):
    return rng.choice(np.flatnonzero(mask))


def rllib_returns(table, rng):
    env = (PettingZooEnv if hasattr(table, "last") else ParallelPettingZooEnv)(table)
    for seed in range(GAMES):
        (seen, _), returns, over = env.reset(seed=seed), Counter(), {"__all__": False}
        while not over["__all__"]:
            actions = {agent: any_legal(own["action_mask"], rng) for agent, own in seen.items()}
            seen, rewards, over, _, _ = env.step(actions)
            returns.update(rewards)
        yield [returns[agent] for agent in table.possible_agents]


def torchrl_returns(table, rng):
    def policy(tensordict):
        masks = tensordict["agents", "action_mask"].numpy()
        return tensordict.set(
            ("agents", "action"), torch.tensor([any_legal(m, rng) for m in masks])
        )

    one_group = MarlGroupMapType.ALL_IN_ONE_GROUP
    env = PettingZooWrapper(table, group_map=one_group, use_mask=True, seed=0)
    for _ in range(GAMES):
        yield env.rollout(1000, policy)["next", "agents", "reward"].sum(0).ravel().tolist()


def tianshou_returns(table, rng):
    env = TianshouEnv(table)
    for seed in range(GAMES):
        (seen, _), returns, over = env.reset(seed=seed), 0, False
        while not over:
            seen, rewards, over, _, _ = env.step(any_legal(seen["mask"], rng))
            returns = returns + np.array(rewards)
        yield returns


@pytest.mark.parametrize("game", ["sevens", "joker"])
@pytest.mark.parametrize(
    ("returns", "make"),
    [
        (rllib_returns, se.aec_env),
        (rllib_returns, se.parallel_env),
        (torchrl_returns, se.aec_env),
        (torchrl_returns, se.parallel_env),
        (tianshou_returns, se.aec_env),
    ],
)
def test_every_seat_gets_its_reward_though_some_are_eliminated(returns, make, game, tmp_path):
    table = make(game, illegal="raise", record=tmp_path / "games.jsonl")
    seen = list(returns(table, np.random.default_rng(0)))
    records = se.read_records(tmp_path / "games.jsonl")
    assert any(map(played_on_after_an_elimination, records))
    np.testing.assert_allclose(seen, [record.rewards for record in records], atol=1e-6)


@pytest.mark.parametrize("make", [se.aec_env, se.parallel_env])
@pytest.mark.parametrize("game", ["bieqi", "paiqi", "match"])
def test_torchrl_accepts_the_specs(make, game):
    env = PettingZooWrapper(make(game, illegal="raise"), use_mask=True, return_state=True, seed=0)
    check_env_specs(env)


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_rllib_accepts_the_environments():
    check_multiagent_environments(PettingZooEnv(se.aec_env("sevens")))
    check_multiagent_environments(ParallelPettingZooEnv(se.parallel_env("sevens")))


def test_rllibs_own_masking_module_trains(tmp_path):
    options = {"observation_key": "observations", "dtype": "float32", "illegal": "raise"}
    table = se.aec_env("joker", record=tmp_path / "games.jsonl", **options)
    config = (
        PPOConfig()
        .environment("joker", disable_env_checking=True)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule))
        .env_runners(num_env_runners=0)
        .training(train_batch_size_per_learner=400, num_epochs=1)
        .debugging(seed=0)
    )
    with connected("local"):
        register_env("joker", lambda _: PettingZooEnv(table))
        algorithm = config.build_algo()
        loss = algorithm.train()["learners"]["shared"]["total_loss"]
        algorithm.stop()
    assert np.isfinite(loss)
    assert any(map(played_on_after_an_elimination, se.read_records(tmp_path / "games.jsonl")))


@pytest.mark.parametrize("script", ["rllib_self_play", "torchrl_example", "tianshou_example"])
def test_an_example_trains_a_bot_that_plays_in_the_arena(script, tmp_path, capsys, ray_results):
    bot, games = tmp_path / "bot.onnx", tmp_path / "games.jsonl"
    runpy.run_path(str(TRAIN / f"{script}.py"))["main"](iterations=3, out=bot, record=games)
    assert "alone against copies of random" in capsys.readouterr().out
    assert not ray_results.exists()
    assert any(map(played_on_after_an_elimination, se.read_records(games)))
    (standing,) = se.arena("sevens", [bot], against="random", deals=500).agents
    assert standing.low > 0
