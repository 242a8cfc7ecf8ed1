"""Whatever the parsers of cards, typed positions and records get, they read it or refuse it.

For a long run, set FUZZ_EXAMPLES to a large number.
"""

import json
import os
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sevens_env as se
from sevens_env.analysis.explanations import explain
from sevens_env.analysis.mistakes import find_mistakes
from sevens_env.analysis.records import RecordError, replay
from sevens_env.analysis.typed_positions import format_position, parse_position

LINES = (Path(__file__).parent / "fixtures" / "records-v1.jsonl").read_bytes().splitlines()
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


def damaged(value, draw):
    """The value with one part of it replaced, added or removed."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 9)) == 9:
        return draw(VALUES)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    match draw(st.integers(0, 7)):
        case 7:
            del value[key]
        case 6 if isinstance(value, dict):
            value[draw(TEXT)] = draw(VALUES)
        case _:
            value[key] = damaged(value[key], draw)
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
