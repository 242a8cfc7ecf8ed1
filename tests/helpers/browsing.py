"""Using the page as a person does."""

import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

import sevens_env as se

MOVES = "#hand button, #pass:enabled"
# Playwright's own waiting polls at growing intervals, which adds up over hundreds of moves.
AFTER_TURN = """before => new Promise((resolve, reject) => {
  const game = document.getElementById("game");
  const check = () => game.dataset.turn !== (before ?? undefined) && resolve();
  new MutationObserver(check).observe(game, { attributeFilter: ["data-turn"] });
  setTimeout(reject, 60000, "The page shows no new turn.");
  check();
})"""
PLAY_OUT = f"""async moves => {{
  for (let button; (button = document.querySelector(moves)); ) {{
    const shown = ({AFTER_TURN})(document.getElementById("game").dataset.turn);
    button.click();
    await shown;
  }}
}}"""


def turn(page):
    return page.get_attribute("#game", "data-turn")


@contextmanager
def next_turn(page):
    """Wait, after the block, until the page shows another turn."""
    before = turn(page)
    yield
    page.evaluate(AFTER_TURN, before)


def settle(page):
    expect(page.locator("#lobby")).to_have_attribute("aria-busy", "false")


def choose(page, game=None, players=None, opponent=None, options=()):
    """Fill the lobby in. `options` are a list's label and the words to pick from it."""
    if page.is_visible("#new-game"):
        page.click("#new-game")
        expect(page.locator("#lobby")).to_be_visible()
    settle(page)
    for group, words in (("games", game), ("players", players), ("opponents", opponent)):
        if words:
            page.locator(f"#{group} label", has_text=str(words)).first.click()
            settle(page)
    for label, words in dict(options).items():
        option(page, label).select_option(label=words)
        settle(page)


def option(page, label):
    return page.locator("#options label", has_text=label).locator("select")


def deal(page, *choice, **named):
    choose(page, *choice, **named)
    with next_turn(page):
        page.click("#deal")


def play(page, selector=MOVES):
    with next_turn(page):
        page.locator(selector).first.click()


def play_out(page, moves=MOVES):
    page.evaluate(PLAY_OUT, moves)
    expect(page.locator("#ending")).to_be_visible()


def cards(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(card => +card.dataset.card)")


def words(page, selector):
    """An element's text, with its little cards written as the server names them."""
    return page.locator(selector).evaluate(
        """element => {
          const copy = element.cloneNode(true);
          const signs = { spades: "♠", hearts: "♥", diamonds: "♦", clubs: "♣" };
          for (const card of copy.querySelectorAll(".named"))
            card.prepend(signs[card.classList[1]]);
          return copy.textContent;
        }"""
    )


def saved_records(page):
    with page.expect_download() as download:
        page.click("#record")
    # Playwright cannot find the file that Firefox has saved.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, download.value.suggested_filename)
        path.write_bytes(page.request.get(download.value.url).body())
        return se.read_records(path)


def games_counted(page):
    return sum(map(int, re.findall(r"\d+", page.inner_text("#tally"))))
