"""What a run's seconds count."""

import time

from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

import sevens_env as se

A_DAY = 86_400


def test_compiling_uses_none_of_the_budget(tmp_path, monkeypatch):
    skipped, real = [0], time.monotonic
    for module, name in ((time, "monotonic"), (event, "timer")):
        monkeypatch.setattr(module, name, lambda: real() + skipped[0])

    class SlowToCompile:
        def act(self, observations, masks, rng):
            with global_compiler_lock:
                skipped[0] += A_DAY
            return masks.argmax(axis=1)

    opponents = {SlowToCompile(): 1.0}
    recipe = se.Recipe(steps=1000, games=64, opponents=opponents, checks=1, check_deals=8)
    run = se.train("bieqi", recipe, tmp_path, progress=False)
    assert skipped[0] > 0
    assert 0 < run.seconds < A_DAY
