"""What holds for every test."""

import pytest

from sevens_env.engine import rows

ABOVE_THE_ENGINE = {"analysis", "bots", "cli", "tournament", "training", "web"}


@pytest.fixture(autouse=True)
def large_batches_share_the_small_ones_kernels(request, monkeypatch):
    """Where the engine is not the subject, compiling for each set of rules would only cost time."""
    if request.path.parent.name in ABOVE_THE_ENGINE:
        monkeypatch.setattr(rows, "_GAMES_PER_THREAD", 1 << 62)
