"""A checkpoint of format version 1, which every later release must be able to carry on."""

import dataclasses
import shutil
from pathlib import Path

import sevens_env as se
from sevens_env.training.run import saved_run


def test_a_stored_checkpoint_resumes_with_its_history(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "fixtures/checkpoint-v1.pt", tmp_path / "checkpoint.pt")
    rules, recipe, seed = saved_run(tmp_path)
    assert (rules, recipe.steps, recipe.width, seed) == (se.Rules("bieqi"), 500, 6, 0)
    longer = dataclasses.replace(recipe, steps=1000)
    run = se.train(rules, longer, tmp_path, resume=True, progress=False)
    assert [check.steps for check in run.checks[:3]] == [245, 489, 734]
    assert run.steps >= 1000
    assert se.load_agent(run.bot, rules).rules == rules
