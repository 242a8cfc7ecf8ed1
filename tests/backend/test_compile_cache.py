"""The compile cache follows the source, and a bad one costs only time."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import sevens_env
from sevens_env.backend.compiling import compiled, source_digest


@pytest.mark.parametrize(
    ("file", "recompiles"),
    [
        ("cards.py", True),
        ("engine/state.py", True),
        ("bots/strategies.py", True),
        ("analysis/solver.py", True),
        ("cli/main.py", False),
    ],
)
def test_the_digest_follows_the_rules_source(file, recompiles, tmp_path):
    package = Path(sevens_env.__file__).parent
    copy = shutil.copytree(package, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    before = source_digest(copy)
    (copy / file).write_bytes((copy / file).read_bytes() + b"\nCHANGED = 1\n")
    assert (source_digest(copy) != before) == recompiles


def doubled(numbers):
    numbers[0] *= 2


def compile_and_run():
    """Whether the cache served."""
    loop, numbers = compiled(doubled), np.array([21])
    loop(numbers)
    assert numbers[0] == 42
    return bool(loop.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def flipped(data):
    at = data.index(b"ELF") + 100 if b"ELF" in data else len(data) // 2
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-40], flipped])
def test_a_damaged_cache_is_made_anew(cache, pattern, damage):
    assert [compile_and_run(), compile_and_run()] == [False, True]
    (file,) = cache.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert [compile_and_run(), compile_and_run()] == [False, True]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES])
def test_a_cache_that_cannot_be_written_is_done_without(cache, monkeypatch, code):
    def refuse(*paths):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "replace", refuse)
    assert [compile_and_run(), compile_and_run()] == [False, False]


def test_with_numba_disabled_the_games_are_the_same():
    code = """
import sevens_env as se
from sevens_env.bots.summaries import summariser
games = se.Engine("paiqi", 2048, seed=0, history=True)
se.play_out(games, "hard")
few = games.take([0, 1]).resample(0, __import__("numpy").random.default_rng(0))
found = se.arena("bieqi", ["perfect", "trained", "hard"], deals=2)
print(games.rewards.sum(0), few.deal(), [(agent.mean, agent.worst) for agent in found.agents])
games = se.Engine("sevens", 16, seed=0)
print((summariser(games.rules)(games.observe()).round(3) + 0.0).tolist())
"""
    fused, plain = (
        subprocess.check_output(
            [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
            env=os.environ | {"NUMBA_DISABLE_JIT": disabled},
        )
        for disabled in "01"
    )
    assert fused == plain
