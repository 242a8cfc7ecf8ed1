"""Recording the games of an environment."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import sevens_env as se
from helpers.env_drivers import (
    Single,
    Vector,
    before_the_last_move,
    every_game,
    every_interface,
    frozen,
    illegal_card,
    pick,
    run,
    short,
)


@every_interface
@every_game
def test_recording_changes_no_game_and_gives_records_that_replay(interface, game, tmp_path):
    path, arguments = tmp_path / "games.jsonl", {"players": 3, "opponent": "easy", **short(game)}
    plain, recorded = interface(game, **arguments), interface(game, record=path, **arguments)
    assert frozen([plain.reset(0), run(plain, 70)]) == frozen(
        [recorded.reset(0), run(recorded, 70)]
    )
    recorded.env.close()
    records = se.read_records(path)
    assert len({str(record.deal) for record in records}) == len(records) > 0
    assert all(set(record.agents) == {"learner", "easy"} for record in records)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_episode_is_recorded_once_in_its_own_step(mode, tmp_path):
    envs = gym.make_vec("Sevens-v0", 8, autoreset_mode=mode, record=tmp_path / "games.jsonl")
    envs.reset(seed=0)
    rng, returns = np.random.default_rng(0), []
    for _ in range(40):
        _, rewards, terminated, _, _ = envs.step(pick(envs.action_masks(), rng))
        returns += rewards[terminated].tolist()
        if mode is AutoresetMode.DISABLED:
            envs.reset(options={"reset_mask": terminated})
    records = se.read_records(tmp_path / "games.jsonl")
    assert [r.rewards[r.agents.index("learner")] for r in records] == returns != []


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_a_forfeit_and_a_start_from_a_position_are_recorded(tmp_path):
    position, _, _ = before_the_last_move(se.Rules("bieqi-draw"))
    driver = Vector("bieqi-draw", seat=position["seat"], record=tmp_path / "games.jsonl")
    driver.reset(0, {"position": position})
    driver.step(illegal_card(driver.mask))
    run(driver, 40)
    records = list(se.read_records(tmp_path / "games.jsonl"))
    assert [(r.position, r.forfeit) for r in records[:4]] == [(position, True)] * 3 + [
        (None, False)
    ]


def test_a_match_is_recorded_round_by_round(tmp_path):
    driver, scores = Single("match", seat=2, record=tmp_path / "games.jsonl"), []
    for seed in range(2):
        driver.reset(seed)
        while not driver.over:
            (result,) = run(driver, 1)
        scores.append(result[4]["score"])
    rounds = [record.match for record in se.read_records(tmp_path / "games.jsonl")]
    assert [(r.round, r.rounds) for r in rounds] == [(1, 4), (2, 4), (3, 4), (4, 4)] * 2
    assert [r.id == rounds[0].id for r in rounds] == [True] * 4 + [False] * 4
    assert [sum(r.points[2] for r in part) for part in (rounds[:4], rounds[4:])] == scores
