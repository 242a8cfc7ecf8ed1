"""Whatever the parsers of cards, deals, positions and records get, they read it or refuse it.

For a long run, set FUZZ_EXAMPLES to a large number.
"""

import json
import os
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sevens_env as se
from sevens_env.analysis.explanations import explain
from sevens_env.analysis.mistakes import find_mistakes
from sevens_env.analysis.records import RecordError, replay
from sevens_env.analysis.typed_positions import format_position, parse_position

LINES = (Path(__file__).parents[1] / "fixtures" / "records-v1.jsonl").read_bytes().splitlines()
fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "100")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@fuzz
@given(st.text("SHDCshdc♠♥♦♣AJQKTajqkt0123456789ſ \ufe0f", max_size=4) | st.text() | st.integers())
def test_cards(name):
    try:
        card = se.card(name)
    except ValueError as error:
        assert "is not a card" in str(error)
    else:
        assert se.card(se.card_name(card)) == card


CARDS = st.lists(st.sampled_from(["AS", "2s", "♠3", "KH", "hq", "AD", "KC", "7S"]), unique=True)
NOISE = st.sampled_from(["/", ",", "hand", "other", "table", "passes", "3", "joker"]) | st.text()


@fuzz
@given(CARDS, st.integers(0, 4), st.lists(st.tuples(st.integers(0, 9), NOISE), max_size=3))
def test_typed_positions(cards, split, noise):
    words = [*cards[:split], "/", *cards[split:]]
    for at, word in noise:
        words.insert(at, word)
    try:
        games = parse_position(" ".join(words))
    except ValueError as error:
        assert type(error) is ValueError and len(str(error)) < 600
    else:
        assert explain(parse_position(format_position(games))) == explain(games)


WORDS = ["game", "self", "players", "passes", "lead", "stock", "hands", "seat", "6S", "joker", "id"]
TEXT = st.sampled_from(WORDS) | st.text(max_size=5)
NUMBERS = st.integers(-1, 105) | st.sampled_from([2**63, -(2**64), 10**400]) | st.floats()
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def damaged(value, draw, values=VALUES):
    """The value with one part of it replaced, added or removed."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 9)) == 9:
        return draw(values)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    match draw(st.integers(0, 7)):
        case 7:
            del value[key]
        case 6 if isinstance(value, dict):
            value[draw(TEXT)] = draw(values)
        case _:
            value[key] = damaged(value[key], draw, values)
    return value


def assert_read_or_refused(path, content):
    path.write_bytes(content)
    try:
        records = se.read_records(path)
    except RecordError as error:
        assert ", line " in str(error) and str(error).isprintable()
        return
    for record in records:
        *_, end = replay(record)
        assert end.places[0].tolist() == record.places
        assert all(mistake.after < mistake.before for mistake in find_mistakes(record))


@fuzz
@given(line=st.sampled_from(LINES), data=st.data())
def test_records_with_a_damaged_field(tmp_path, line, data):
    content = json.dumps(damaged(json.loads(line), data.draw)).encode()
    assert_read_or_refused(tmp_path / "a.jsonl", content)


@fuzz
@given(st.sampled_from(LINES), st.integers(0, 600), st.integers(0, 3), st.binary(max_size=3))
def test_records_with_damaged_bytes(tmp_path, line, at, dropped, added):
    assert_read_or_refused(tmp_path / "a.jsonl", line[:at] + added + line[at + dropped :])


FEW = st.lists(st.integers(0, 52), max_size=4)
ARRAYS = st.sampled_from([(), (0,), (2,), (4,), (52,), (4, 53), (2, 2)]).flatmap(
    lambda shape: st.sampled_from([bool, int, float, str]).map(lambda kind: np.ones(shape, kind))
)
PYTHON_VALUES = st.integers(0, 8) | FEW | FEW.map(set) | ARRAYS | st.binary(max_size=2) | VALUES
TABLES = [*se.GAMES, se.Rules("joker", 3, must_play=True), se.Rules("fantan", 2, lead="7H")]


@fuzz
@given(st.sampled_from(TABLES), st.integers(0, 99), st.none() | st.integers(0, 70), st.data())
def test_damaged_deals_and_positions(rules, seed, moves, data):
    games = se.Engine(rules, seed=seed)
    easy = se.load_agent("easy", rules)
    for _ in range(moves or 0):
        games.step(easy.choose(games))
    argument, start = ("deals", games.deal()) if moves is None else ("positions", games.position())
    before = games.rows.copy()
    try:
        games.reset(**{argument: [damaged(start, data.draw, PYTHON_VALUES)]})
    except ValueError as error:
        assert len(str(error)) < 600 and "ambiguous" not in str(error)  # NumPy's own complaint
        assert np.array_equal(games.rows, before)
        return
    position = games.position()
    games.reset(positions=[position])
    assert games.position() == position
    se.play_out(games, easy)
    assert games.places.min() == 1 and abs(games.rewards.sum()) < 1e-9
