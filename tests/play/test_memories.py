"""An agent's memory keeps what the agent put there, or the agent is stopped."""

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se


class Adding:
    def __init__(self, dtype, added):
        self.dtype, self.added, self.seen = dtype, added, []

    def initial_state(self, n):
        return np.zeros(n, self.dtype)

    def act(self, observations, masks, rng, memory):
        self.seen.append(memory[0])
        return masks.argmax(axis=1), memory + self.added


def two_turns(agent):
    env = gym.make("Bieqi-v0", opponent=agent, seat=1)
    env.reset(seed=0)
    env.step(se.PASS)


@pytest.mark.parametrize(
    ("dtype", "added"),
    [
        (int, 0.5),
        (int, np.nan),
        (np.int8, np.int64(300)),
        (np.uint8, np.int64(-1)),
        (bool, 2),
        (np.float32, np.float64(1e300)),
        (np.float16, np.float64(2049)),
        (float, np.ones((1, 1))),
    ],
)
def test_a_lossy_cast_is_an_error(dtype, added):
    with pytest.raises(se.AgentError, match="memory"):
        two_turns(Adding(dtype, added))


@pytest.mark.parametrize(
    ("dtype", "added"), [(int, 2.0), (np.float32, np.float64(0.1)), (np.int8, np.int64(7))]
)
def test_any_other_cast_is_made(dtype, added):
    two_turns(agent := Adding(dtype, added))
    assert agent.seen == [0, pytest.approx(added)]
