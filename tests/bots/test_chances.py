"""The chances that agents state are those of the moves that they make."""

import random

import numpy as np
import pytest

import sevens_env as se
from helpers.agents import BIEQI, BOT_FILE, first_legal, positions
from sevens_env.bots.chances import UnstatedChancesError, move_chances
from sevens_env.engine.limits import may_compile

DRAWS = 400


@pytest.mark.parametrize("name", ["random", "easy", "medium", "hard", "hard@0.3"])
@pytest.mark.parametrize("game", se.GAMES)
def test_rule_bots_move_as_they_state(game, name):
    agent, seen = se.load_agent(name, game), positions(se.Rules(game), games=3)
    stated = agent.probabilities(*seen)
    assert stated.sum(axis=1) == pytest.approx(1, abs=1e-12)
    actions = agent.act(*(part.repeat(DRAWS, axis=0) for part in seen), np.random.default_rng(0))
    made = np.eye(stated.shape[1], dtype=bool)[actions].reshape(len(stated), DRAWS, -1).mean(axis=1)
    assert (np.abs(made - stated) <= 5 * np.sqrt(stated * (1 - stated + 1e-12) / DRAWS)).all()


@pytest.mark.parametrize("game", se.GAMES)
def test_numpy_states_the_same(game):
    agent, seen = se.load_agent("medium", game), positions(se.Rules(game), games=3)
    fused, mode = agent.probabilities(*seen), may_compile.set(False)
    try:
        assert agent.probabilities(*seen) == pytest.approx(fused, abs=1e-15)
    finally:
        may_compile.reset(mode)


def test_a_network_is_sure_of_its_move_unless_it_samples():
    seen, greedy = positions(BIEQI), se.load_agent(BOT_FILE, BIEQI)
    soft = greedy.probabilities(*seen)
    assert np.array_equal(move_chances(greedy, *seen), np.eye(53)[soft.argmax(axis=1)])
    sampling = se.load_agent(BOT_FILE, BIEQI, sample=True)
    assert move_chances(sampling, *seen) == pytest.approx(soft, abs=1e-6)
    easy = se.load_agent("easy", BIEQI).probabilities(*seen)
    dialled = move_chances(se.load_agent(f"{BOT_FILE}@0.75", BIEQI), *seen)
    assert dialled == pytest.approx(0.75 * move_chances(greedy, *seen) + 0.25 * easy)


def rarely(draw):
    return lambda seen, mask: se.PASS if draw() < 1e-9 else first_legal(seen, mask)


OWN = np.random.default_rng(0)
UNSTATED = {
    "its generator": se.bot(lambda view, rng: "pass" if rng.random() < 2 else None),
    "its own": lambda seen, mask: int(OWN.choice(np.flatnonzero(mask))),
    "Python's": rarely(random.random),
    "NumPy's": rarely(np.random.random),
    "under a dial": "perfect@0.5",
}


@pytest.mark.parametrize("agent", UNSTATED.values(), ids=UNSTATED)
def test_drawing_without_saying_how_is_refused(agent):
    with pytest.raises(UnstatedChancesError, match="probabilities"):
        move_chances(se.load_agent(agent, BIEQI), *positions(BIEQI))
