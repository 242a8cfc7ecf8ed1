"""The whole table is in view, and stays still."""

import pytest

from helpers.browsing import AFTER_TURN, MOVES, deal, play
from helpers.web_client import rig

SCREENS = [
    *((*size, 15) for size in [(1280, 800), (1366, 657), (1440, 790)]),
    *((*size, 15) for size in [(390, 664), (844, 340), (320, 568), (568, 320)]),
    *((*size, 30) for size in [(1280, 800), (1366, 657), (390, 664)]),
]
"""Width, height and the size of the reader's text."""
FIXED = "#board, #board > *, #hand, #seats > *, #status, #pass, #advice, #new-game"
LOOK = """([fixed, moves]) => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => !it.hidden);
  const box = (it) => it.getBoundingClientRect();
  const inView = ({ left, top, right, bottom }) =>
    left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
  const onTop = (it, { x, y, width, height }) =>
    it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  const overflows = (it) =>
    it.scrollHeight > it.clientHeight + 2 || it.scrollWidth > it.clientWidth + 2;
  const faults = [
    ...all(`${fixed}, #hand .card`).filter((it) => !inView(box(it))),
    ...all(`${moves}, #board > *`).filter((it) => !onTop(it, box(it))),
    ...all(moves).filter((it) => box(it).width < 24),
    ...all("#board > *").filter((it) => box(it).width < 17),
    ...all("html, #status, #seats > *").filter(overflows),
  ];
  return {
    faults: faults.map((it) => it.outerHTML.slice(0, 150)),
    places: all(fixed).map(box).flatMap(({ x, y, width }) => [x, y, width].map(Math.round)),
  };
}"""
LOOK_AT_TURNS = f"""async ([fixed, moves, turns]) => {{
  const looks = [({LOOK})([fixed, moves])];
  while (turns--) {{
    const shown = ({AFTER_TURN})(document.getElementById("game").dataset.turn);
    document.querySelector(moves).click();
    await shown;
    if (!document.getElementById("ending").hidden) break;
    looks.push(({LOOK})([fixed, moves]));
  }}
  return looks;
}}"""
IN_VIEW = """buttons => buttons.every((button) => {
  const { x, y, width, height } = button.getBoundingClientRect();
  return button === document.elementFromPoint(x + width - 8, y + height - 4);
})"""


def resize(page, width, height, text):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate(f"document.documentElement.style.fontSize = '{text}px'")


@pytest.mark.parametrize(
    ("game", "players"), [("Bieqi Classic", 2), ("Traditional Sevens", 2), ("Joker Sevens", 8)]
)
def test_the_table_fits_and_stays_still(page, game, players):
    deal(page, game, players, "Easy")
    for screen in SCREENS:
        resize(page, *screen)
        looks = page.evaluate(LOOK_AT_TURNS, [FIXED, MOVES, 2])
        for look in looks:
            assert look == {"faults": [], "places": looks[0]["places"]}, screen
        if page.is_visible("#ending"):
            assert page.locator("#ending button").evaluate_all(IN_VIEW), screen
            play(page, "#go-on")


def test_the_widest_hands_fit(page, monkeypatch):
    def cards(ranks):
        return " ".join(rank + suit for rank in ranks for suit in "SHDC")

    # Eight moves among 24 cards, and then 24 cards of which each can be discarded.
    for game, *hands in (("Bieqi", "A268QK", "3459TJ"), ("Pai Qi", "A23JQK", "45689T")):
        rig(monkeypatch, *map(cards, hands))
        deal(page, game, 2)
        assert page.locator("#hand button").count() == (8 if game == "Bieqi" else 24)
        for screen in SCREENS[:5]:
            resize(page, *screen)
            assert page.evaluate(LOOK, [FIXED, MOVES])["faults"] == [], screen


def test_the_lobby_is_no_wider_than_the_screen_and_shows_deal(page):
    page.wait_for_selector("#options select")
    for screen in SCREENS:
        resize(page, *screen)
        assert page.locator("#lobby").evaluate("it => it.scrollWidth <= it.clientWidth"), screen
        assert page.locator("#deal").evaluate_all(IN_VIEW), screen


def test_a_phone_brings_out_the_moves(page):
    resize(page, 390, 664, 15)
    deal(page)
    for shown in (False, True, False):
        assert page.is_visible("#log") == shown
        page.click("#show-moves")
