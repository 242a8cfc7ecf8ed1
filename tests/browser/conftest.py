"""The real server, and the system's Chromium or Firefox. A script error fails the test."""

import os
import shutil
import socket
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from sevens_env.web.roster import Roster
from sevens_env.web.server import HOST, Server, warm_up

expect.set_options(timeout=20_000)

QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox-esr", "firefox"],
}
INSTANT = "if (location.port) localStorage['sevens.pause'] ??= '0'"


class Served:
    """A server in a thread. It keeps its address, and so the browser's storage, over restarts."""

    def __init__(self):
        self.port, self._running = 0, None

    def start(self, *arguments, seed=0, **named):
        """Serve ``Roster(*arguments, **named)``, in place of what was being served."""
        self.stop()
        roster, listener = Roster(*arguments, **named), socket.create_server((HOST, self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port, server = listener.getsockname()[1], Server(roster, seed)
        self.address = f"http://{HOST}:{self.port}/"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        self._running = server, roster, thread
        thread.start()

    def stop(self):
        if self._running:
            server, roster, thread = self._running
            server.should_exit, self._running = True, None
            roster.close()
            thread.join()


@pytest.fixture(scope="session")
def browser():
    warm_up(Roster())
    kind = os.environ.get("SEVENS_BROWSER", "chromium")
    path = next(filter(None, map(shutil.which, PROGRAMS[kind])), None)
    assert path, f"These tests need one of {PROGRAMS[kind]} on PATH."
    with sync_playwright() as playwright:
        if kind == "firefox":
            yield playwright.firefox.launch(executable_path=path, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)


@pytest.fixture
def server():
    served = Served()
    served.start()
    yield served
    served.stop()


@pytest.fixture
def context(browser, server):
    context = browser.new_context(base_url=server.address)
    context.add_init_script(INSTANT)
    errors, requests = [], []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda said: "Content" in said.text and errors.append(said.text))
    context.on("request", lambda request: requests.append(request.url))
    yield context
    context.close()
    assert not errors
    assert all(url.startswith(server.address) for url in requests)


@pytest.fixture
def page(context):
    page = context.new_page()
    page.goto("/")
    return page


@pytest.fixture
def restart(server, page):
    """Start the server again with another command line, and open its page."""

    def restart(*arguments, **named):
        server.start(*arguments, **named)
        page.evaluate("sessionStorage.clear()")
        page.goto("/")

    return restart
