"""The PettingZoo environments' ``dtype``."""

import numpy as np
import pytest

import sevens_env as se


@pytest.mark.parametrize("make", [se.aec_env, se.parallel_env])
def test_floats_are_the_same_observation(make):
    usual, floats = make("joker"), make("joker", dtype="float32")
    seen = []
    for env, dtype in (usual, np.int8), (floats, np.float32):
        env.reset(seed=0)
        seen.append(own := env.observe("player_1"))
        space = env.observation_space("player_1")
        assert own["observation"].dtype == space["observation"].dtype == dtype
        assert own["action_mask"].dtype == np.int8
        assert space.contains(own)
    assert np.array_equal(seen[0]["observation"], seen[1]["observation"])


def test_another_dtype_is_refused():
    with pytest.raises(ValueError, match="'int8' or 'float32', not 'uint4'"):
        se.aec_env("bieqi", dtype="uint4")
