"""With ``jit=False`` none of our agents compiles, and each plays the same moves."""

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.agents import BIEQI
from sevens_env.backend import Kernel


@se.bot
def greenest(view, rng):
    return min(view.green or view.legal)


AGENTS = {
    "trained": lambda: "trained",
    "sampled": lambda: se.load_agent("trained", BIEQI, sample=True),
    "perfect": lambda: "perfect",
    "view": lambda: greenest,
    "search": lambda: se.SearchAgent(BIEQI, 40),
    "search by rule": lambda: se.SearchAgent(BIEQI, 40, "hard"),
}


@pytest.mark.parametrize("name", AGENTS)
def test_an_opponent_follows_its_environments_jit(name, monkeypatch):
    def play(jit):
        envs = gym.make_vec("Bieqi-v0", 8, opponent=AGENTS[name](), jit=jit)
        seen = [envs.reset(seed=0)]
        for _ in range(2 if "search" in name else 30):
            seen.append(envs.step(seen[-1][-1]["action_mask"].argmax(axis=1)))
        return [step[0] for step in seen]

    expected = play(jit=True)
    monkeypatch.setattr(Kernel, "fused", property(lambda kernel: pytest.fail("It compiles.")))
    assert np.array_equal(play(jit=False), expected)
