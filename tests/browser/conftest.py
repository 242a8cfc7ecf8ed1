"""A real `sevens play`, and the system's Chromium. A script error fails the test."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)

QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
OWN_BOT = f"{Path(__file__).parents[1] / 'helpers' / 'web_client.py'}:LinearBot"


@pytest.fixture(scope="session")
def address():
    command = [sys.executable, "-c", "from sevens_env.cli.main import main; main()", "play"]
    options = ["--no-browser", "--port", "0", "--seed", "0"]
    opponents = ["--opponent", "medium", "--opponent", OWN_BOT]
    with subprocess.Popen(command + options + opponents, stdout=subprocess.PIPE, text=True) as run:
        try:
            found = next(
                filter(None, (re.search(r"http://\S+", line) for line in run.stdout)), None
            )
            assert found, "The server stopped before it gave its address."
            yield found[0]
        finally:
            run.terminate()


@pytest.fixture(scope="session")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"These tests need one of {names} on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)


@pytest.fixture
def context(browser, address):
    # With reduced motion, the bots' moves are shown at once.
    context = browser.new_context(base_url=address, reduced_motion="reduce")
    errors, requests = [], []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
    context.on("request", lambda request: requests.append(request.url))
    yield context
    context.close()
    assert not errors
    assert all(url.startswith(address) for url in requests)


@pytest.fixture
def page(context):
    page = context.new_page()
    page.goto("/")
    return page
