"""Every interface's ``dtype``."""

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.env_drivers import SB3, Single, Vector, every_interface, leaves, pick, run, short


def observations_in(driver, results):
    sizes = driver.core.layout.size, driver.core.state_layout.size
    arrays = (leaf for leaf in leaves(results) if isinstance(leaf, np.ndarray))
    return [array for array in arrays if array.shape[-1] in sizes]


@every_interface
@pytest.mark.parametrize("game", ["bieqi", "match"])
def test_floats_are_the_same_observations_and_states(interface, game):
    mode = {"autoreset_mode": "SameStep"} if interface is Vector else {}
    seen = []
    for dtype in np.int8, np.float32:
        driver = interface(game, dtype=dtype, **mode, **short(game, 1))
        results = [driver.reset(0), run(driver, 40), driver.core.state()]
        seen.append(observations_in(driver, results))
        assert {array.dtype for array in seen[-1]} == {np.dtype(dtype)}
        assert driver.core.state_space.dtype == dtype
        assert np.atleast_2d(results[-1])[0] in driver.core.state_space
    assert len(seen[0]) >= 42
    assert all(np.array_equal(*pair) for pair in zip(*seen, strict=True))


@every_interface
def test_the_default_is_floats_wherever_sb3_can_wrap(interface):
    driver = interface("bieqi")
    space = driver.env.observation_space
    space = space("player_0")["observation"] if callable(space) else space
    expected = np.float32 if interface in (Single, SB3) else np.int8
    assert observations_in(driver, driver.reset(0))[0].dtype == space.dtype == expected


@every_interface
@pytest.mark.parametrize("dtype", ["uint4", np.float64, None])
def test_another_dtype_is_refused(interface, dtype):
    with pytest.raises(ValueError, match="dtype must be 'int8' or 'float32', not"):
        interface("bieqi", dtype=dtype)


def test_a_batch_whose_memory_is_reused_keeps_its_floats():
    floats, cells = (gym.make_vec("Bieqi-v0", 12_000, dtype=d) for d in ("float32", "int8"))
    (first, info), (expected, _) = floats.reset(seed=0), cells.reset(seed=0)
    actions = pick(info["action_mask"], np.random.default_rng(0))
    assert np.array_equal(floats.step(actions)[0], cells.step(actions)[0])
    assert np.array_equal(first, expected)


@pytest.mark.parametrize("native", [True, False])
def test_sb3_learns_from_the_normalised_observations_that_it_acted_on(native):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    venv = se.make_sb3_env("bieqi", 1) if native else DummyVecEnv([lambda: gym.make("Bieqi-v0")])
    model, acted_on = MaskablePPO("MlpPolicy", VecNormalize(venv), n_steps=8, batch_size=8), []
    model.learn(8, callback=lambda *_: acted_on.append(model._last_obs[0]) or True)
    assert np.any(np.array(acted_on) % 1)
    assert np.array_equal(model.rollout_buffer.observations, acted_on)


def test_a_model_trained_on_int8_plays_and_goes_on_learning(tmp_path):
    from sb3_contrib import MaskablePPO

    path, cells = tmp_path / "old.zip", se.make_sb3_env("bieqi", 2, dtype="int8")
    MaskablePPO("MlpPolicy", cells, n_steps=8, batch_size=16).learn(16).save(path)
    floats = se.make_sb3_env("bieqi", 2, opponent=f"sb3:{path}")
    with pytest.raises(ValueError, match="Observation spaces do not match"):
        MaskablePPO.load(path, env=floats)
    upgrade = {"observation_space": floats.observation_space}
    model = MaskablePPO.load(path, env=floats, custom_objects=upgrade).learn(16)
    assert model.rollout_buffer.observations.dtype == np.float32
