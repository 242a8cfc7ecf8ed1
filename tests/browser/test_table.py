"""The page, played as a person plays it."""

import re
from contextlib import contextmanager

import pytest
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
FIRST_MOVE = """moves => {
  const button = document.querySelector(moves);
  if (!button) return null;
  button.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = button.getBoundingClientRect();
  const { turn } = document.getElementById("game").dataset;
  return { x: x + width / 2, y: y + height / 2, turn };
}"""


def turn(page):
    return page.get_attribute("#game", "data-turn")


@contextmanager
def next_turn(page):
    """Wait, after the block, until the page shows another turn."""
    before = turn(page)
    yield
    page.evaluate(AFTER_TURN, before)


def deal(page, game="Bieqi Classic", players=None, opponent=None):
    page.locator("#games label", has=page.locator("strong", has_text=game)).click()
    if players:
        page.locator("#players label", has_text=str(players)).click()
    expect(page.locator("#deal")).to_be_enabled()
    if opponent:
        page.locator("#opponents label", has_text=opponent).click()
    with next_turn(page):
        page.click("#deal")


def play(page, selector=MOVES):
    with next_turn(page):
        page.locator(selector).first.click()


def play_out(page):
    while (spot := page.evaluate(FIRST_MOVE, MOVES)) is not None:
        page.mouse.click(spot["x"], spot["y"])
        page.evaluate(AFTER_TURN, spot["turn"])
    expect(page.locator("#ending")).to_be_visible()


def cards(page, where):
    return page.locator(f"{where} .card").evaluate_all("all => all.map(c => +c.dataset.card)")


def saved_records(page):
    with page.expect_download() as download:
        page.click("#record")
    return se.read_records(download.value.path())


def games_counted(page):
    return sum(map(int, re.findall(r"\d+", page.inner_text("#tally"))))


@pytest.mark.parametrize(
    ("title", "game", "opponent", "shown"),
    [
        ("Bieqi Classic", "bieqi", "Perfect", "Passes in a row: [01] of 4"),
        ("Bieqi Draw (a modern variant)", "bieqi-draw", "Trained", "Stock: 2[78]"),
        ("Traditional Sevens", "sevens", "Hard", "3 passes left"),
        ("Joker Sevens", "joker", "Medium", "3 passes left"),
        ("Fan-Tan", "fantan", "Search", "13 cards"),
        ("Pai Qi", "paiqi", "Easy", "13 cards"),
    ],
)
def test_a_whole_game(page, title, game, opponent, shown):
    deal(page, title, opponent=opponent)
    expect(page.locator("#title")).to_have_text(title)
    expect(page.locator("#felt")).to_contain_text(re.compile(shown))
    play_out(page)

    (record,) = saved_records(page)
    games, you = se.Engine(game), record.agents.index("you")
    games.reset(deals=[record.deal])
    for action in record.actions:
        games.step([action])
    assert record.agents[you - 1].startswith(opponent.lower())
    assert cards(page, "#board") == games.table[0].nonzero()[0].tolist()
    assert cards(page, ".run:not(.discards)") == games.hands[0, you].nonzero()[0].tolist()
    expect(page.locator(".ranking .you b")).to_contain_text(str(record.places[you]))
    expect(page.locator("#reason")).not_to_be_empty()
    if game == "bieqi":
        page.click("#review")
        expect(page.locator("#verdict")).to_contain_text(re.compile("threw it away|no mistake"))

    assert games_counted(page) == 1
    page.reload()
    expect(page.locator("#ending")).to_be_visible()
    assert games_counted(page) == 1
    play(page, "#go-on")
    expect(page.locator("#ending")).to_be_hidden()


def test_a_whole_match(page):
    page.clock.set_fixed_time(1000)
    deal(page, "Joker Match")
    while not page.locator("#hand button").count():
        play(page)
    expect(page.locator("#clock b")).to_have_text("+10")
    page.clock.set_fixed_time(1001.7)
    expect(page.locator("#clock b")).to_have_text("+7")
    page.reload()
    expect(page.locator("#clock b")).to_have_text("+7")
    play(page)
    own_scores = page.locator("#scores tr", has_text="You").locator("td")
    expect(own_scores).to_have_text(["You", "7", "0"])

    for number in range(1, 5):
        expect(page.locator("#scores h2")).to_have_text(f"Round {number} of 4")
        play_out(page)
        assert games_counted(page) == (number == 4)
        if number < 4:
            play(page, "text=Next round")
    total = sum(each.match.points[each.agents.index("you")] for each in saved_records(page))
    expect(own_scores.last).to_have_text(str(total))
    expect(page.locator(".ranking .you span")).to_have_text(f"{total} points")


def test_an_elimination_lays_the_hand_down(page):
    deal(page, "Traditional Sevens", opponent="Easy")
    hand = cards(page, "#hand")
    for _ in range(3):
        play(page, "#pass")
    expect(page.locator("#you")).to_contain_text("0 passes left")
    play(page, "text=Pass and drop out")
    laid = page.locator("#board .laid").evaluate_all("all => all.map(c => +c.dataset.card)")
    assert set(hand) <= set(laid)
    expect(page.locator(".ranking .you")).to_contain_text("eliminated")


def test_a_reload_resumes_and_tabs_keep_their_own_games(page, context):
    deal(page)
    play(page)
    first = page.inner_text("#game")

    # A tab that another opens gets a copy of its session storage, as a duplicated one does.
    with context.expect_page() as opened:
        page.evaluate("open('/')")
    other = opened.value
    deal(other, players=2)
    play(other)
    assert turn(other).split("/")[0] != turn(page).split("/")[0]
    second = other.inner_text("#game")
    for tab, text in ((page, first), (other, second)):
        tab.reload()
        expect(tab.locator("#game")).to_have_text(text, use_inner_text=True)
    play_out(other)
    expect(page.locator("#tally")).to_have_text(other.inner_text("#tally"))
    assert games_counted(page) == 1
    play(page)


def test_a_game_by_keyboard_alone(page):
    press, focused = page.keyboard.press, page.locator(":focus")
    expect(page.locator("#games :checked")).to_be_focused()
    press("ArrowDown")
    expect(page.locator("#lobby-rules")).to_contain_text("modern variant")
    with next_turn(page):
        press("Enter")
    press("r")
    expect(page.get_by_role("dialog")).to_contain_text("modern variant")
    press("Escape")
    expect(page.locator(MOVES).first).to_be_focused()
    press("ArrowLeft")
    expect(page.locator("#pass")).to_be_focused()
    press("ArrowRight")
    expect(page.locator(MOVES).first).to_be_focused()
    with next_turn(page):
        press("p")
    expect(page.locator("#log")).to_contain_text("You pass.")
    while not page.is_visible("#ending"):
        card = focused.get_attribute("data-card")
        with next_turn(page):
            press("Enter")
        assert card is None or int(card) in cards(page, "#board")
    expect(focused).to_have_text("Play again")
    press("n")
    expect(page.locator("#lobby")).to_be_visible()


def test_hints_and_probabilities(page):
    deal(page, opponent="LinearBot")
    outlines = {}
    while len(outlines) < 2:
        for kind, words in (("green", "safe"), ("red", re.compile(r"opens \d cards?"))):
            if (card := page.locator(f"#hand .is-{kind}").first).count():
                expect(card).to_contain_text(words)
                outlines[kind] = card.evaluate("card => getComputedStyle(card).outlineStyle")
        play(page)
        if page.get_by_role("button", name="Play again").is_visible():
            with next_turn(page):
                page.get_by_role("button", name="Play again").click()
    assert outlines == {"green": "solid", "red": "dashed"}

    expect(page.locator(".chance")).to_have_count(0)
    page.click("#advice")
    for _ in range(2):
        expect(page.locator(".chance")).to_have_count(page.locator(MOVES).count())
        percents = [int(text[:-1]) for text in page.locator(".chance").all_inner_texts()]
        assert abs(sum(percents) - 100) <= len(percents) / 2
        play(page)


def test_moves_are_shown_one_at_a_time(page):
    page.emulate_media(reduced_motion="no-preference")
    page.evaluate("localStorage['sevens.pause'] = '280'")
    page.reload()
    deal(page, "Pai Qi", players=6)
    logged = page.locator("#log li").count()
    # The page notes its own states, so that a slow test cannot miss one.
    watch = """moves => {
        window.states = [];
        const count = (selector) => document.querySelectorAll(selector).length;
        const busy = "#game[aria-busy=true]";
        const note = () => states.push([count("#log li"), count(moves), count(busy)]);
        new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    }"""
    page.evaluate(watch, MOVES)
    with next_turn(page):
        page.locator(MOVES).first.click()
    expect(page.locator("#log li")).to_have_count(logged + 6)
    between = {tuple(state) for state in page.evaluate("states") if 0 < state[0] - logged < 6}
    assert between == {(logged + shown, 0, 1) for shown in range(1, 6)}


def test_a_double_click_makes_one_move(page):
    deal(page)
    with next_turn(page):
        page.dblclick("#pass", delay=150)
    page.reload()
    expect(page.locator("#log li", has_text="You pass.")).to_have_count(1)


def test_the_page_recovers_when_the_server_disagrees(page):
    deal(page)
    table = f"/api/tables/{turn(page).split('/')[0]}"
    page.request.post(f"{table}/moves", data={"version": 1, "action": se.PASS})
    play(page)
    expect(page.get_by_role("alert")).to_contain_text("moved on")
    page.request.delete(table)
    page.click("#pass")
    expect(page.get_by_role("alert")).to_contain_text("no longer has this game")
    deal(page)
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize(("game", "players"), [("Bieqi Classic", 2), ("Joker Match", 8)])
@pytest.mark.parametrize("width", [320, 390, 1280])
def test_nothing_is_wider_than_the_screen(page, width, game, players):
    page.set_viewport_size({"width": width, "height": 800})
    fits = "document.documentElement.scrollWidth <= innerWidth"
    expect(page.locator("#deal")).to_be_enabled()
    assert page.evaluate(fits)
    deal(page, game, players)
    assert page.evaluate(fits)
    assert min(box.bounding_box()["width"] for box in page.locator(MOVES).all()) >= 44


def test_an_agents_name_stays_text(page):
    name = "<img id=injected src=x>"

    def rename(route):
        response = route.fetch()
        route.fulfill(response=response, body=response.text().replace("LinearBot", name))

    page.route("**/api/**", rename)
    page.reload()
    expect(page.locator("#opponents")).to_contain_text(name)
    deal(page, opponent=name)
    play_out(page)
    expect(page.locator("#injected")).to_have_count(0)
