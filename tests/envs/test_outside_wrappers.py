"""Other libraries' wrappers and collectors, on our environments."""

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.utils import BaseWrapper

import sevens_env as se
from helpers.env_drivers import AEC, ENV_IDS, Parallel, Single, Vector, frozen, pick, run, short

plain_and_by_arm = pytest.mark.parametrize("wrap", [lambda env: env, se.ArmActions])
both_tables = pytest.mark.parametrize("game", ["bieqi", "match"])


@both_tables
@pytest.mark.parametrize("interface", [Single, Vector, AEC, Parallel])
def test_every_info_has_the_same_keys(interface, game):
    driver = interface(game, **short(game, 1))
    infos = [result[-1] for result in (driver.reset(0), *run(driver, 90))]
    infos = [info.get("player_0", info) for info in infos]
    assert len({tuple(sorted(info)) for info in infos}) == 1
    assert not np.any(infos[0]["place"])
    assert any(np.any(info["place"]) for info in infos)


@both_tables
@plain_and_by_arm
@pytest.mark.filterwarnings("ignore::UserWarning:minari")
def test_minari_records_infos(game, wrap, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = wrap(gym.make(ENV_IDS[game], opponent="easy", **short(game, 1)))
    env = minari.DataCollector(env, record_infos=True)
    (_, info), over, rng = env.reset(seed=0), False, np.random.default_rng(0)
    while not over:
        _, _, over, _, info = env.step(pick(info["action_mask"], rng))
    (episode,) = env.create_dataset("sevens/test-v0").iterate_episodes()
    assert episode.infos["place"].tolist() == [0] * len(episode) + [info["place"]]
    assert set(episode.infos["opponent"]) == {b"easy"}
    env.close()


@plain_and_by_arm
@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_numpy_to_torch_converts_a_vector_environment(wrap, native, mode):
    import torch
    from gymnasium.wrappers.vector import NumpyToTorch

    modes = {"autoreset_mode": gym.vector.AutoresetMode(mode)}
    how = modes if native else {"vectorization_mode": "sync", "vector_kwargs": modes}
    envs = NumpyToTorch(wrap(gym.make_vec("Bieqi-v0", 2, opponent="easy", **how)))
    (_, info), over = envs.reset(seed=0), torch.zeros(2)
    while not over.any():
        observations, _, over, _, info = envs.step(info["action_mask"].argmax(1))
        assert info["opponent"].tolist() == ["easy", "easy"]
    assert isinstance(observations, torch.Tensor)
    if mode == "SameStep":
        assert isinstance(info["final_obs"][int(over.int().argmax())], torch.Tensor)


def test_numpy_to_torch_keeps_a_single_environments_name_and_text():
    from gymnasium.wrappers import NumpyToTorch

    env = NumpyToTorch(gym.make("Bieqi-v0", opponent="easy", render_mode="ansi"))
    assert env.reset(seed=0)[1]["opponent"] == "easy"
    assert env.render() == env.unwrapped.render()


class TurnLimit(BaseWrapper):
    def __init__(self, env, whom):
        super().__init__(env)
        self.whom, self.turns = whom, 0

    def step(self, action):
        super().step(action)
        self.turns += 1
        if self.turns == 5:
            self.env.truncations.update(dict.fromkeys(self.whom or self.agents, True))


@pytest.mark.parametrize("game", ["sevens", "match"])
@pytest.mark.parametrize("whom", [None, ["player_2"]])
def test_a_turn_limit_truncates_every_agent(game, whom, tmp_path):
    record = tmp_path / "games.jsonl"
    env, left = TurnLimit(se.aec_env(game, bots={1: "easy"}, record=record), whom), {}
    env.reset(seed=0)
    for agent in env.agent_iter(12):
        observation, reward, terminated, truncated, _ = env.last()
        if truncated:
            left[agent] = reward, terminated
            with pytest.raises(ValueError, match="only valid action is None"):
                env.step(se.PASS)
        env.step(None if truncated else observation["action_mask"].argmax())
    assert left == dict.fromkeys(["player_0", "player_2", "player_3"], (0, False))
    assert not env.agents
    assert not record.exists() or not record.read_text()

    used, fresh = AEC(game), AEC(game, opponent="easy")
    used.env = env.unwrapped
    assert frozen([used.reset(1), run(used, 60)]) == frozen([fresh.reset(1), run(fresh, 60)])
