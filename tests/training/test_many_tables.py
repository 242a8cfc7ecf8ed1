"""One bot for several tables, other boards, starting from a bot, and the callback."""

import dataclasses
import pickle
import shutil

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import sevens_env as se
from sevens_env.bots.shipped import shipped_path
from sevens_env.bots.trial_games import trial_games
from sevens_env.cli.main import app
from sevens_env.tournament.duplicate import mean_reward
from sevens_env.training.run import saved_run

TINY = se.Recipe(steps=600, games=64, turns=4, arm_width=4, width=6, checks=2, check_deals=4)
FANTAN = se.Rules("fantan")
TABLES = {"players": [2, 4, 5], "penalty": ["cards", "pips"]}


def train(rules, out, resume=False, callback=None, **settings):
    recipe = dataclasses.replace(TINY, **settings)
    return se.train(rules, recipe, out, resume=resume, callback=callback, progress=False)


def chances(agent, rules):
    return se.load_agent(agent, rules).probabilities(*map(np.concatenate, trial_games(rules)))


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    return train(FANTAN, tmp_path_factory.mktemp("run"), tables=TABLES).bot


def test_a_bot_plays_the_tables_that_its_file_states(bot):
    rules = se.Rules("fantan", players=5, penalty="pips")
    agent = pickle.loads(pickle.dumps(se.load_agent(bot, rules)))
    assert (agent.rules, agent.metadata["tables"]) == (rules, TABLES)
    assert se.arena(rules, [bot, "easy"], deals=4)
    for options in ({"players": 3}, {"lead": "♠7"}, {"suits": 3}):
        with pytest.raises(ValueError, match=r"with players in \[2, 4, 5\].*, not for"):
            se.load_agent(bot, se.Rules("fantan", **options))


def test_a_run_of_several_tables_repeats_and_resumes(bot, tmp_path):
    assert train(FANTAN, tmp_path, tables=TABLES).bot.read_bytes() == bot.read_bytes()
    assert saved_run(tmp_path)[1].tables == TABLES
    assert train(FANTAN, tmp_path, resume=True, tables=TABLES, steps=1200).steps >= 1200


@pytest.mark.parametrize(
    ("rules", "settings", "message"),
    [
        (FANTAN, {"tables": {"players": [2, 3]}}, "leave out that of"),
        (FANTAN, {"tables": {"players": [4, 9]}}, "from 2 to 8"),
        (FANTAN, {"tables": {"players": 4}}, "a list of values"),
        (FANTAN, {"tables": {"passes": [1]}}, "no option 'passes'"),
        (FANTAN, {"tables": {"suits": [3, 4]}}, "suits cannot change"),
        (se.Rules("sevens", wrap=True), {"tables": {"players": [4]}}, "wrap cannot change"),
        (FANTAN, {"tables": TABLES, "opponents": {"trained-v0": 1}}, "trained-v0 does not play"),
        (FANTAN, {"tables": TABLES, "init": "trained-v0"}, "fits one table only"),
        (FANTAN, {"init": "hard"}, "cannot start from 'hard'"),
        (FANTAN, {"teacher": "hard"}, "must be a network"),
        (FANTAN, {"critic_widths": (4,)}, "two whole numbers"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(rules, settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(rules, tmp_path, **settings)
    assert not (tmp_path / "checkpoint.pt").exists()


@pytest.mark.parametrize(
    "rules",
    [
        se.Rules("sevens", wrap=True),
        se.Rules("paiqi", players=2, suits=1, ranks=(6, 10)),
        se.Rules("bieqi-draw", suits=2, ranks=(7, 11), hand_size=2),
    ],
    ids=str,
)
def test_it_learns_on_other_boards(rules, tmp_path):
    settings = {"steps": 25_000, "games": 256, "batch_size": 256, "arm_width": 8, "width": 16}
    run = train(rules, tmp_path, **settings, learning_rate=(0.01, 0))
    assert mean_reward(run.bot, "random", rules, 1000).low > 0


@pytest.mark.parametrize("init", ["trained", "trained-v0"])
def test_a_run_starts_as_the_bot_that_it_is_given(init, tmp_path):
    rules = se.Rules("joker", players=4 if init == "trained-v0" else 6)
    run = train(rules, tmp_path, init=init, learning_rate=0)
    assert chances(run.bot, rules) == pytest.approx(chances(init, rules), abs=1e-3)


def test_fine_tuning_changes_the_bot_and_resumes_without_its_file(bot, tmp_path):
    rules, first = se.Rules("fantan", players=2), shutil.copy(bot, tmp_path / "first.onnx")
    tuned = train(rules, tmp_path / "run", init=first).bot
    assert 0 < np.abs(chances(tuned, rules) - chances(first, rules)).max() < 0.1
    with pytest.raises(ValueError, match="was made for"):
        se.load_agent(tuned, FANTAN)
    first.unlink()
    assert train(rules, tmp_path / "run", resume=True, init=first, steps=1200).steps >= 1200


class Remembering:
    """It has memory, and wants the information state."""

    observation = "information_state"

    def __init__(self, rules):
        self.size = se.layout(rules, observation=self.observation).size

    def initial_state(self, games):
        return np.zeros(games)

    def act(self, observations, masks, rng, turns):
        assert observations.shape[1] == self.size
        return masks.argmax(1), turns + 1


@pytest.mark.parametrize("tables", [{}, {"players": [3, 4]}])
def test_an_opponent_may_have_memory_and_another_observation(tables, tmp_path):
    run = train(FANTAN, tmp_path, tables=tables, opponents={Remembering: 1}, self_play=0)
    assert run.steps >= TINY.steps


def test_the_command_trains_every_table_from_the_shipped_bot(tmp_path):
    line = "train bieqi-draw --players 4 --all-tables --init trained --steps 1 --deals 50 --out"
    CliRunner().invoke(app, [*line.split(), str(tmp_path)], catch_exceptions=False)
    rules = se.Rules("bieqi-draw", players=3, hand_size=8, reward="win")
    assert mean_reward(tmp_path / "bot.onnx", "easy", rules, 500).low > 0


def test_a_network_that_training_did_not_make_is_no_start(tmp_path):
    network = torch.nn.Linear(se.layout(FANTAN).size, FANTAN.num_actions)
    with pytest.raises(ValueError, match=r"cannot start from .*linear\.onnx"):
        train(FANTAN, tmp_path, init=se.export(network, FANTAN, tmp_path / "linear.onnx"))


def test_it_learns_from_a_teacher(tmp_path):
    settings = {"steps": 40_000, "games": 256, "arm_width": 16, "width": 24, "learning_rate": 0}
    run = train(FANTAN, tmp_path, teacher=shipped_path(FANTAN, 0), **settings)
    assert mean_reward(run.bot, "easy", FANTAN, 500).low > 0.2


def test_the_callback_gets_every_check_and_may_stop_the_run(tmp_path):
    seen = []

    def stop_at_the_second(check):
        seen.append(check)
        if len(seen) == 2:
            raise StopIteration

    with pytest.raises(StopIteration):
        train(FANTAN, tmp_path, callback=stop_at_the_second)
    run = train(FANTAN, tmp_path, resume=True, callback=seen.append)
    assert run.checks == seen
    assert len(seen) > 2
