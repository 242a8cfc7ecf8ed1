"""The folders of the tests of training runs."""

from pathlib import Path

import pytest

from helpers.training import TINY
from sevens_env.training import folder
from sevens_env.training.run import train


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder of a tiny run, which tests copy."""
    return train("bieqi", TINY, tmp_path_factory.mktemp("run"), seed=3, progress=False).bot.parent


@pytest.fixture
def earlier(finished):
    folder.unpack(folder.packed(finished), Path("a"))
    return Path("a")
