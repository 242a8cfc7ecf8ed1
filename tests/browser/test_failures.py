"""When the server goes away, or a bot misbehaves."""

import re
import signal
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from helpers.browsing import (
    choose,
    deal,
    play,
    play_out,
    settle,
)
from helpers.commands import SEVENS

BOTS = """\
import os, pathlib, sys

def failing(how):
    def bot(observation, mask):
        if pathlib.Path(__file__).with_name("now").exists():
            how()
        return int(mask.argmax())
    return bot

def spin():
    pathlib.Path(__file__).with_name("spinning").touch()
    while True: pass

loops = failing(spin)
exits = failing(lambda: sys.exit(3))
dies = failing(lambda: os._exit(3))
raises = failing(lambda: 1 / 0)
"""


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


def expect_problem(page, words):
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_a_stopped_server_is_reported_in_view(page, server):
    page.set_viewport_size({"width": 568, "height": 320})
    deal(page)
    server.stop()
    page.click("#pass")
    expect_problem(page, "does not answer")
    page.click("#dismiss")

    server.start()
    deal(page, options={"Suits": "1"})
    play_out(page)
    server.stop()
    page.click("#record")
    expect_problem(page, "does not answer")


def test_the_lobby_comes_back_with_the_server(page, server):
    settle(page)
    server.stop()
    choose(page, "Fan-Tan")
    expect_problem(page, "does not answer")
    server.start()
    expect(page.locator("#problem")).to_be_hidden()
    deal(page)
    expect(page.locator("#title")).to_have_text("Fan-Tan")


def test_a_bot_that_fails_is_located_and_the_game_goes_on(page, restart, bots, capsys):
    failures = {
        "loops": ("took too long", "bots.py, line 12"),
        "exits": ("It exited", "bots.py, line 15"),
        "dies": ("It crashed", "status 3"),
        "raises": ("raised an error", r"ZeroDivisionError.*bots.py, line 17"),
    }
    restart([f"{bots}:{name}" for name in failures], move_seconds=1)
    for name, (on_the_page, in_the_terminal) in failures.items():
        deal(page, opponent=f":{name}")
        bots.with_name("now").touch()
        page.click("#pass")
        expect_problem(page, on_the_page)
        assert re.search(in_the_terminal, capsys.readouterr().err)
        bots.with_name("now").unlink()
        play(page, "#pass")


def test_a_bot_that_loops_holds_up_neither_other_games_nor_ctrl_c(browser, bots):
    command = [*SEVENS, "play"]
    options = [
        "--no-browser",
        "--port",
        "0",
        "--move-seconds",
        "600",
        "--opponent",
        f"{bots}:loops",
    ]
    with subprocess.Popen(command + options, stdout=subprocess.PIPE, text=True) as run:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in run.stdout)))[0]
            page = browser.new_page()
            page.goto(address)
            deal(page)
            bots.with_name("now").touch()
            page.click("#pass")
            while not bots.with_name("spinning").exists():
                page.wait_for_timeout(20)
            bots.with_name("now").unlink()
            deal(page)
            play(page)
            started = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(signal.SIGINT)
            assert run.wait(20) == 0
            assert not psutil.wait_procs(started, timeout=5)[1]
            page.close()
        finally:
            run.kill()
