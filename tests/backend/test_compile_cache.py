"""An edit to anything that a kernel reaches gives the kernels new names in Numba's cache."""

import shutil
from pathlib import Path

import pytest

import sevens_env
from sevens_env.backend.compiling import source_digest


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
