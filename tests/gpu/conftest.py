"""The device that these tests use."""

import os

import pytest

from sevens_env.training.trainer import checked_device


@pytest.fixture(scope="session")
def device():
    """Without it the tests fail rather than skip: `make test-gpu` was asked for by name."""
    return checked_device(os.environ.get("SEVENS_DEVICE", "cuda"))
