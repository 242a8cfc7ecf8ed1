"""The page to publish, and the first-place rates on it."""

from html.parser import HTMLParser

import numpy as np
import pytest

import sevens_env as se
from sevens_env.tournament.intervals import estimate

NAMES = ["<script>alert(1)</script>", '"><img src=x>', "$title & 憋七"]


class Page(HTMLParser):
    """Its tags, its attributes, and each table as rows of texts."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.tables, self._in_cell = set(), set(), [], False
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, text):
        if self._in_cell:
            self.tables[-1][-1][-1] += text


def test_the_page_has_the_figures_and_names_stay_text(tmp_path):
    def rude(observation, mask):
        raise ValueError("<iframe src=x>")

    agents = dict(zip(NAMES, [rude, "hard", "easy"], strict=True))
    results = se.arena("bieqi", agents, deals=30, contest=True)
    results.to_html(tmp_path / "a.html")
    page, hard = Page(tmp_path / "a.html"), results.agents[1]
    assert not page.tags & {"script", "img", "iframe", "link"}
    assert not page.attributes & {"src", "href"}
    standings, grid, forfeits = page.tables
    assert [row[1] for row in standings[1:]] == [*NAMES[1:], NAMES[0]]
    assert standings[1][2:4] == [f"{hard.mean:+.3f}", f"[{hard.low:+.3f}, {hard.high:+.3f}]"]
    assert f"[{hard.first_low:.1%}, {hard.first_high:.1%}]" in standings[1]
    against_easy = results.samples[NAMES[1], NAMES[2]].mean()
    assert grid[1] == [f"1. {NAMES[1]}", "", f"{against_easy:+.2f}", "+1.00"]
    assert forfeits[1][:2] == [NAMES[0], "120"] and "<iframe src=x>" in forfeits[1][2]


@pytest.mark.parametrize(
    ("agents", "mode", "tables"),
    [
        (["easy", "hard"], {"table": True}, 1),
        ({"a": ["easy"] * 2, "b": "hard"}, {"against": "easy"}, 4),
    ],
)
def test_every_mode_has_a_page(agents, mode, tables, tmp_path):
    se.arena("bieqi", agents, deals=2, **mode).to_html(tmp_path / "a.html")
    assert len(Page(tmp_path / "a.html").tables) == tables


def test_a_first_place_rate_takes_each_deal_as_one_sample(tmp_path):
    results = se.arena(
        "fantan", "hard", against=["easy", "medium"], deals=50, record=tmp_path / "a"
    )
    firsts = [r.places[r.agents.index("hard")] == 1 for r in se.read_records(tmp_path / "a")]
    by_deal = np.reshape(firsts, (2, 50, 4)).mean(axis=(0, 2))
    (hard,) = results.agents
    assert (hard.first, hard.first_low, hard.first_high) == pytest.approx(estimate(by_deal, 0, 1))
    assert hard.first == hard.places[0]
