"""Settings that every Ray process of these tests inherits."""

import secrets

import pytest


@pytest.fixture(autouse=True, scope="session")
def ray_settings():
    with pytest.MonkeyPatch.context() as patch:
        # With a token at hand, Ray writes none into the home folder.
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        # Ray lowers its workers' priority, and on a busy machine they then hardly run.
        patch.setenv("RAY_worker_niceness", "0")
        yield
