"""Stock SB3 learners on the environments, and their models as agents."""

import copy
import pickle
import random
import sys
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy

import sevens_env as se
from helpers.agents import BIEQI, finish, moves_of, positions
from sevens_env.tournament.duplicate import mean_reward

ALGORITHMS = [MaskablePPO, PPO, A2C, partial(DQN, buffer_size=10)]
make_bieqi = partial(gym.make, "sevens_env:Bieqi-v0", opponent="easy", illegal="raise")


@pytest.fixture(autouse=True)
def one_torch_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def against_easy(model):
    return mean_reward(model, "easy", BIEQI, 500).mean


def test_stock_maskable_ppo_learns_with_no_wrapper():
    model = MaskablePPO("MlpPolicy", make_bieqi(), n_steps=512, learning_rate=2e-3, seed=0)
    assert against_easy(model) < -0.6
    assert against_easy(model.learn(2048)) > -0.35


def test_plain_ppo_learns_through_arm_actions():
    envs = se.ArmActions(se.make_sb3_env("bieqi", 128, opponent="easy", illegal="raise"))
    settings = {"n_steps": 32, "batch_size": 256, "n_epochs": 2, "learning_rate": 2e-3}
    model = PPO("MlpPolicy", envs, gamma=1.0, seed=0, **settings)
    assert against_easy(model) < -0.6
    assert against_easy(model.learn(32_768)) > -0.2


@pytest.mark.parametrize("by_arm", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda: DummyVecEnv([make_bieqi] * 2),
        lambda: SubprocVecEnv([make_bieqi] * 2, start_method="fork"),
        lambda: se.make_sb3_env("bieqi", 2, illegal="raise"),
    ],
    ids=["dummy", "subprocess", "ours"],
)
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_maskable_ppo_gets_its_masks_from_every_vec_env(make, by_arm):
    envs = se.ArmActions(make()) if by_arm else make()
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0)
    model.learn(
        128, callback=lambda seen, _: not any("replaced_action" in i for i in seen["infos"])
    )
    envs.close()
    assert model.num_timesteps == 128
    assert model.rollout_buffer.episode_starts[1:].any()
    assert not model.rollout_buffer.action_masks.all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_model_plays_its_own_choice_live_saved_pickled_and_exported(tmp_path, algorithm):
    model = algorithm("MlpPolicy", make_bieqi(), seed=0)
    agent, (observations, masks) = se.load_agent(model, BIEQI), positions(BIEQI)
    unmasked = agent.act(observations, np.ones_like(masks), np.random.default_rng())
    assert np.array_equal(unmasked, model.predict(observations, deterministic=True)[0])
    model.save(tmp_path / "model")
    for same in (
        f"sb3:{tmp_path}/model.zip",
        f"SB3: {tmp_path}/model",
        pickle.loads(pickle.dumps(agent)),
        se.export(model, BIEQI, tmp_path / "bot.onnx"),
    ):
        assert moves_of(se.load_agent(same, BIEQI)) == moves_of(agent)


def test_a_snapshot_does_not_follow_the_live_weights():
    model = MaskablePPO("MlpPolicy", make_bieqi(), n_steps=64, learning_rate=0.05, seed=0)
    snapshot, env = se.load_agent(model, BIEQI), make_bieqi(opponent=model)

    def play():
        return moves_of(snapshot), [info["action_mask"].tolist() for info in finish(env, seed=1)]

    before = play()
    model.learn(64)
    assert play() == before
    assert moves_of(se.load_agent(model, BIEQI)) != before[0]


def test_loading_leaves_global_random_state_alone(tmp_path):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    PPO("MlpPolicy", make_bieqi(), seed=1).save(tmp_path / "model")
    PPO("MlpPolicy", make_bieqi(), seed=2)
    before = states()
    se.load_agent(f"sb3:{tmp_path}/model.zip", BIEQI)
    assert states() == before


def test_a_function_may_return_what_predict_does():
    model = MaskablePPO("MlpPolicy", make_bieqi(), seed=0)
    agent = se.load_agent(
        lambda o, m: model.predict(o, action_masks=m, deterministic=True)[0], BIEQI
    )
    arguments = *positions(BIEQI, 1), np.random.default_rng()
    assert np.array_equal(agent.act(*arguments), se.load_agent(model, BIEQI).act(*arguments))


def test_models_that_would_play_wrongly_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"made for observations of shape .* but Rules\('paiqi'"):
        se.load_agent(PPO("MlpPolicy", make_bieqi()), "paiqi")
    with pytest.raises(ValueError, match=r"QRDQNPolicy cannot be a bot. MaskablePPO, Recurr"):
        se.load_agent(QRDQN("MlpPolicy", make_bieqi(), buffer_size=10), BIEQI)
    rescaled = MaskablePPO("MlpPolicy", VecNormalize(se.make_sb3_env("bieqi", 8)), n_steps=8)
    rescaled.learn(1).save(tmp_path / "rescaled")
    for model in (rescaled, f"sb3:{tmp_path}/rescaled.zip"):
        with pytest.raises(ValueError, match="norm_obs=False"):
            se.load_agent(model, BIEQI)


def refusals(model, folder):
    """Why the model is no opponent, and why it is no bot file."""
    for attempt in (se.load_agent, partial(se.export, path=folder / "bot.onnx")):
        with pytest.raises(ValueError) as refusal:
            attempt(model, BIEQI)
        yield str(refusal.value)


def with_prior(self, latent):
    return self.action_dist.proba_distribution(self.action_net(latent) + torch.arange(53) / 50)


def sharper(self, latent):
    return self.action_dist.proba_distribution(self.action_net(latent) * 3)


def passing(self, observations, *_, **__):
    return torch.full((len(observations),), se.PASS)


@pytest.mark.parametrize(
    ("algorithm", "base", "changes", "method"),
    [
        (PPO, ActorCriticPolicy, {"_get_action_dist_from_latent": with_prior}, "predict"),
        (A2C, ActorCriticPolicy, {"_get_action_dist_from_latent": sharper}, "get_distribution"),
        (PPO, ActorCriticPolicy, {"forward": lambda *a, **k: [passing(*a, **k)]}, "forward"),
        (MaskablePPO, MaskableActorCriticPolicy, {"_predict": passing}, "predict"),
        (ALGORITHMS[3], DQNPolicy, {"_predict": passing}, "predict"),
    ],
)
def test_a_policy_that_is_more_than_its_layers_is_refused(
    tmp_path, algorithm, base, changes, method
):
    model = algorithm(type("Mine", (base,), changes), make_bieqi(), seed=0)
    for message in refusals(model, tmp_path):
        assert f"{method} plays differently from the layers of its Mine" in message
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="plays differently"):
        se.load_agent(f"sb3:{tmp_path}/model.zip", BIEQI)


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_a_model_plays_with_either_space_and_stays_in_its_mode(dtype):
    env = gym.wrappers.DtypeObservation(make_bieqi(), dtype)
    model, (observations, masks) = MaskablePPO("MlpPolicy", env, seed=0), positions(BIEQI)
    moves = moves_of(se.load_agent(model, BIEQI))
    assert model.policy.training and model.observation_space.dtype == dtype
    assert moves == model.predict(observations, action_masks=masks, deterministic=True)[0].tolist()


@pytest.mark.parametrize(
    "wrap", [VecNormalize, lambda envs: envs, None], ids=["again", "plain", "gymnasium"]
)
def test_a_rescaled_model_is_refused_after_loading_with_an_environment(tmp_path, wrap):
    if wrap:
        first, second = VecNormalize(DummyVecEnv([make_bieqi])), wrap(DummyVecEnv([make_bieqi]))
    else:
        first = second = gym.wrappers.NormalizeObservation(make_bieqi())
    MaskablePPO("MlpPolicy", first, n_steps=64, n_epochs=1).learn(1).save(tmp_path / "model")
    for message in refusals(MaskablePPO.load(tmp_path / "model", env=second), tmp_path):
        assert "learned from rescaled observations" in message


@pytest.mark.parametrize("wrap", [partial(VecNormalize, norm_obs=False), lambda envs: envs])
def test_a_model_of_plain_observations_plays_after_loading_with_an_environment(tmp_path, wrap):
    envs = wrap(DummyVecEnv([make_bieqi]))
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, n_epochs=1).learn(1)
    model.save(tmp_path / "model")
    loaded = MaskablePPO.load(tmp_path / "model", env=envs)
    assert moves_of(se.load_agent(loaded, BIEQI)) == moves_of(se.load_agent(model, BIEQI))


@pytest.mark.parametrize("part", ["policy", "mlp_extractor"])
def test_a_compiled_model_plays_live_saved_and_exported(tmp_path, part):
    model = MaskablePPO("MlpPolicy", make_bieqi(), seed=0)
    expected = moves_of(se.load_agent(model, BIEQI))
    owner = model if part == "policy" else model.policy
    setattr(owner, part, torch.compile(getattr(owner, part)))
    model.save(tmp_path / "model")
    for same in (model, f"sb3:{tmp_path}/model", se.export(model, BIEQI, tmp_path / "bot.onnx")):
        assert moves_of(se.load_agent(same, BIEQI)) == expected


def test_a_saved_model_plays_without_the_module_of_its_schedule(tmp_path, monkeypatch):
    (tmp_path / "my_schedules.py").write_text("def falling(left): return left / 1000")
    with monkeypatch.context() as training:
        training.syspath_prepend(tmp_path)
        falling = __import__("my_schedules").falling
        model = PPO("MlpPolicy", make_bieqi(), learning_rate=falling, clip_range=falling)
        model.save(tmp_path / "model")
        del sys.modules["my_schedules"]
    saved = se.load_agent(f"sb3:{tmp_path}/model", BIEQI)
    assert moves_of(saved) == moves_of(se.load_agent(model, BIEQI))


@pytest.mark.filterwarnings("error:.*copying the environment spec")
def test_an_environment_is_copied_though_its_opponent_writes_a_log(tmp_path):
    model = MaskablePPO("MlpPolicy", make_bieqi(), n_steps=64, n_epochs=1, tensorboard_log=tmp_path)
    model.learn(1)
    for opponent in (model, {(model,): 1}):
        env = make_bieqi(opponent=opponent)
        for other in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), gym.make(env.spec)):
            np.testing.assert_equal(finish(other, seed=0), finish(env, seed=0))
    envs = gym.make_vec("Bieqi-v0", 4, opponent=model)
    np.testing.assert_equal(copy.deepcopy(envs).reset(seed=0), envs.reset(seed=0))
    model.logger.close()


def test_a_missing_or_damaged_model_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no SB3 model .*model\.zip"):
        se.load_agent(f"sb3:{tmp_path}/model.zip", BIEQI)
    (tmp_path / "model.zip").write_text("not an archive")
    with pytest.raises(ValueError, match=r"model\.zip is not a model that SB3 can load"):
        se.load_agent(f"sb3:{tmp_path}/model.zip", BIEQI)
