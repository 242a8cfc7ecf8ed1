"""Checkpoints of each format version, which every later release must be able to carry on."""

import dataclasses
import shutil
from pathlib import Path

import pytest

import sevens_env as se
from sevens_env.training.folder import read_checkpoint, write_checkpoint
from sevens_env.training.run import load_opponents, resumed_state, saved_run
from sevens_env.training.trainer import Trainer

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-v1.pt", tmp_path / "checkpoint.pt")


def test_a_checkpoint_older_than_an_option_or_a_setting_has_their_defaults(tmp_path):
    rules, recipe, seed = saved_run(tmp_path)
    state = read_checkpoint(tmp_path)
    del state["settings"]["rules"]["reward"], state["settings"]["clip_range"]
    write_checkpoint(tmp_path, state)
    assert resumed_state(tmp_path, rules, recipe, seed)["steps"] == 734
    with pytest.raises(ValueError, match=r"has rules .*'place'.*, not .*'win'"):
        resumed_state(tmp_path, se.Rules("bieqi", reward="win"), recipe, seed)
    with pytest.raises(ValueError, match=r"has clip_range 0\.2, not 0\.3"):
        resumed_state(tmp_path, rules, dataclasses.replace(recipe, clip_range=0.3), seed)
    reordered = dataclasses.replace(recipe, opponents=dict(reversed(recipe.opponents.items())))
    with pytest.raises(ValueError, match="has opponents"):
        resumed_state(tmp_path, rules, reordered, seed)


def test_a_checkpoint_with_a_setting_of_a_later_release_is_refused_by_name(tmp_path):
    state = read_checkpoint(tmp_path)
    state["settings"]["novelty"] = 1
    write_checkpoint(tmp_path, state)
    with pytest.raises(ValueError, match=r"cannot resume .*novelty"):
        saved_run(tmp_path)


def test_a_run_of_the_first_release_keeps_the_defaults_that_it_began_with(tmp_path):
    rules, saved, seed = saved_run(tmp_path)
    named = {k: v for k, v in vars(saved).items() if k not in ("learning_rate", "momentum")}
    recipe = se.Recipe(**named | {"steps": 1000})
    assert (recipe.learning_rate, recipe.momentum) == ((6e-3, 0), 0.7)
    run = se.train(rules, recipe, tmp_path, seed=seed, resume=True, progress=False)
    made_by = se.load_agent(run.bot, rules).metadata["recipe"]
    assert (made_by["learning_rate"], made_by["momentum"]) == ([3e-3, 0], 0.9)


def test_a_stored_checkpoint_of_format_2_resumes(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-v2.pt", tmp_path / "checkpoint.pt")
    rules, recipe, _ = saved_run(tmp_path)
    longer = dataclasses.replace(recipe, steps=1000)
    run = se.train(rules, longer, tmp_path, resume=True, progress=False)
    assert se.load_agent(run.bot, se.Rules("bieqi", players=3)).metadata["tables"] == recipe.tables


def test_format_1_keeps_its_weights_and_gives_the_critics_new_inputs_none(tmp_path):
    (rules, recipe, seed), state = saved_run(tmp_path), read_checkpoint(tmp_path)
    before, opponents = dict(state["policy"]), load_opponents(rules, recipe)
    after = Trainer(rules, recipe, opponents, seed, "cpu", state).state()["policy"]
    for name, old in before.items():
        assert after[name][..., : old.shape[-1]].equal(old)
        assert not after[name][..., old.shape[-1] :].any()


def test_a_stored_checkpoint_resumes_with_its_history(tmp_path):
    rules, recipe, seed = saved_run(tmp_path)
    assert (rules, recipe.steps, recipe.width, seed) == (se.Rules("bieqi"), 500, 6, 0)
    longer = dataclasses.replace(recipe, steps=1000)
    run = se.train(rules, longer, tmp_path, resume=True, progress=False)
    assert [check.steps for check in run.checks[:3]] == [245, 489, 734]
    assert run.steps >= 1000
    assert se.load_agent(run.bot, rules).rules == rules
