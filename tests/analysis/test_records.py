"""Writing, reading and replaying game records."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sevens_env as se
from sevens_env.analysis import records as reading
from sevens_env.analysis.records import RecordError, RecordWriter, replay, stream_records
from sevens_env.analysis.records.format import MAX_LINE, is_torn
from sevens_env.play.lineups import Lineup
from sevens_env.play.seating import Seating

FIXTURE = Path(__file__).parents[1] / "fixtures" / "records-v1.jsonl"
LINES = FIXTURE.read_text(encoding="utf-8").splitlines()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mes parties é.jsonl"


def finished(games, moves=None):
    """Play the games out, noting each game's moves in `moves`."""
    bot = se.load_agent("random", games.rules)
    while not games.done.all():
        actions = bot.choose(games)
        if moves is not None:
            seen = zip(games.observe(), games.masks(), actions, games.seat, strict=True)
            for game, move, over in zip(moves, seen, games.done, strict=True):
                game += [] if over else [move]
        games.step(actions)
    return games


def test_format_version_1_still_opens():
    records = se.read_records(FIXTURE)
    assert [(r.game, len(r.actions), r.places) for r in records] == [
        ("bieqi", 48, [2, 1]),
        ("bieqi-draw", 24, [2, 1]),
        ("sevens", 52, [1, 3, 2, 4]),
        ("fantan", 58, [2, 1, 2, 4]),
        ("paiqi", 52, [4, 1, 3, 2]),
        ("joker", 46, [2, 1, 3, 4]),
        ("bieqi", 4, [2, 1]),
        ("bieqi", 1, [1, 2]),
    ]
    assert (records[5].match.round, records[5].match.points) == (2, [200, 300, 100, 0])
    assert records[6].position["hands"] == [[1, 25], [0, 24]]
    assert (records[7].forfeit, records[7].rewards) == (True, [0, -1])


@pytest.mark.parametrize("midway", [False, True])
@pytest.mark.parametrize("game", se.GAMES)
def test_arrays_and_replays_show_what_the_players_saw(game, midway, path):
    games, positions = se.Engine(se.Rules(game, 3), 12, seed=1, history=True), None
    if midway:
        for _ in range(4):
            games.step(se.load_agent("easy", games.rules).choose(games))
        games = games.take(np.flatnonzero(~games.done))
        positions = [games.position(i) for i in range(len(games))]
        games.reset(positions=positions)
    moves = [[] for _ in range(len(games))]
    RecordWriter(path).write(finished(games, moves), agents=["a", "b", "a"], positions=positions)

    records = se.read_records(path)
    arrays = records.arrays()
    seen = zip(*(move for game in moves for move in game), strict=True)
    for name, column in zip(("observations", "masks", "actions", "seats"), seen, strict=True):
        np.testing.assert_array_equal(getattr(arrays, name), column)
    assert arrays.games.tolist() == [i for i, game in enumerate(moves) for _ in game]
    assert (arrays.rewards == games.rewards[arrays.games, arrays.seats]).all()
    for whole, *parts in zip(arrays, *records.batches(5, agent="b"), strict=True):
        np.testing.assert_array_equal(np.concatenate(parts), whole[arrays.seats == 1])
    *steps, end = replay(records[-1])
    np.testing.assert_array_equal([s.observe()[0] for s in steps], [m[0] for m in moves[-1]])
    assert end.position(0) == games.position(len(games) - 1)


def test_names_follow_the_seats_and_forfeits_are_kept(path):
    games = se.Engine(se.Rules("fantan", 3), 30, seed=0, history=True)
    easy, hard = (se.load_agent(name, games.rules) for name in ("easy", "hard"))
    seating = Seating(games, [Lineup([None, easy, hard], first=None)])
    seating.reset()
    seating.step(games.masks().argmin(axis=1), forfeit=True)
    assert RecordWriter(path).write(games, agents=seating.names_by_seat(np.arange(30))) == 30
    for record, seat in zip(se.read_records(path), seating.learner, strict=True):
        assert (record.agents * 2)[seat : seat + 3] == ["learner", "easy", "hard"]
        assert record.forfeit and record.rewards[seat] == -1


def test_arrays_name_what_there_is_to_choose_from():
    records = se.read_records(FIXTURE)
    with pytest.raises(ValueError, match=r"same rules.*records\.only"):
        records.arrays()
    assert len(records.only(se.Rules("bieqi")).arrays().actions) == 48 + 4 + 1
    with pytest.raises(ValueError, match=r"No agent 'hard'.*'medium'"):
        records[:1].arrays("hard")


def test_writers_only_ever_add(path):
    path.write_text(LINES[0], encoding="utf-8-sig")  # no line end
    games = finished(se.Engine("bieqi", 50, seed=0, history=True))
    copies = [pickle.loads(pickle.dumps(RecordWriter(path))) for _ in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda writer: writer.write(games), copies)) == 400
    records = se.read_records(path)
    assert len(records) == 401 and records[0] == se.read_records(FIXTURE)[0]
    assert [len(part) for part in stream_records(path, 300)] == [300, 101]


def test_a_record_cut_anywhere_is_torn_and_nothing_else_is():
    for line in (LINES[5].replace('"match"', '"é别":-1.5e3,"match"').encode(), LINES[7].encode()):
        assert all(is_torn(line[:size]) for size in range(1, len(line)))
        assert not any(map(is_torn, (line, line + b"}", line[1:], b'{"notes": "min')))


@pytest.mark.parametrize("whole", [0, 3])
@pytest.mark.parametrize("rest", ['{"ver', LINES[3][:-1], LINES[3][:99] + "\0" * 99, "\0" * 9])
def test_a_record_torn_by_a_kill_costs_no_other(whole, rest, path):
    path.write_text("\n".join([*LINES[:whole], rest]), encoding="utf-8")
    before = list(se.read_records(FIXTURE)[:whole])
    if whole:
        with pytest.warns(UserWarning, match="line 4: This last record is cut short"):
            assert list(se.read_records(path)) == before
    with pytest.warns(UserWarning, match="cut short"):
        RecordWriter(path).write(finished(se.Engine("bieqi", 2, seed=0, history=True)))
    records = se.read_records(path)
    assert (len(records), list(records[:whole])) == (whole + 2, before)


@pytest.mark.skipif(sys.platform == "win32", reason="writers share no file there")
def test_a_line_that_another_writer_has_begun_is_not_taken_for_torn(path):
    import fcntl

    writer, line = RecordWriter(path), LINES[0].encode() + b"\n"
    with ThreadPoolExecutor(1) as pool, path.open("ab", buffering=0) as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        other.write(line[:50])
        with pytest.raises(TimeoutError):
            pool.submit(writer.append, line).result(timeout=0.1)
        other.write(line[50:])
    assert path.read_bytes() == line * 2


def test_a_record_older_than_an_option_has_its_default(path):
    path.write_text(f"{changed(options={})}\n{LINES[0]}")
    assert len(se.read_records(path).only(se.Rules("bieqi")).arrays().actions) == 2 * 48


def test_a_writer_refuses_what_would_spoil_a_file(path):
    path.write_text("seed,reward\n")
    with pytest.raises(ValueError, match="other than game records"):
        RecordWriter(path)
    assert path.read_text() == "seed,reward\n"
    path.unlink()

    writer, games = RecordWriter(path), se.Engine("bieqi", 2, seed=0, history=True)
    assert writer.write(games) == 0
    with pytest.raises(ValueError, match="is over"):
        writer.write(games, [True, False])
    with pytest.raises(ValueError, match="history=True"):
        writer.write(finished(se.Engine("bieqi", seed=0)))
    positions = [games.position(0), games.position(1)]
    games.reset(positions=positions)
    while not games.done.all():
        games.step(games.masks().argmax(axis=1))
    for keywords, message in [
        ({}, "positions="),
        ({"positions": positions[:1]}, "each of 2 games"),
        ({"positions": positions[::-1]}, "did not begin at"),
        ({"positions": positions, "agents": ["a"]}, "1 entries for 2 players"),
        ({"positions": positions, "agents": ["a", "b" * MAX_LINE]}, "65,536 characters"),
    ]:
        with pytest.raises(ValueError, match=message):
            writer.write(games, **keywords)
    assert path.read_bytes() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_whole_records(path):
    script = """
import resource, sys
from sevens_env.analysis.records import RecordWriter
writer, lines = RecordWriter(sys.argv[1]), open(sys.argv[2], "rb").read()
resource.setrlimit(resource.RLIMIT_FSIZE, (len(lines) + lines.index(b"\\n") + 20, -1))
for _ in range(3):
    try:
        writer.append(lines)
    except OSError as error:
        print(error)
"""
    run = [sys.executable, "-c", script, path, FIXTURE]
    output = subprocess.run(run, capture_output=True, check=True).stdout
    assert output.count(b"No room for more records") == 2
    assert path.read_text(encoding="utf-8").splitlines() == [*LINES, LINES[0]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "\r\n".join(LINES) + "\r\n",
        "\r".join(LINES),
        "\n\n \t\n".join(f" {line} " for line in LINES),
        "".join(f"\ufeff{line}\n" for line in LINES),
        "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in LINES),
        "\n".join(json.dumps({"forfeit": None, "match": None} | json.loads(n)) for n in LINES),
        "\n".join(LINES).replace('"forfeit":true', '"forfeit":1.0'),
    ],
    ids=["windows", "cr", "blank lines", "joined files", "saved by json", "nulls", "1.0 for true"],
)
def test_files_as_people_save_them(text, path):
    path.write_bytes(text.encode())
    assert list(se.read_records(path)) == list(se.read_records(FIXTURE))


def test_cards_by_name_and_a_game_in_capitals(path):
    hands = [list(map(se.card_name, hand)) for hand in json.loads(LINES[0])["deal"]["hands"]]
    path.write_text(changed(game="Bieqi", options={"reward": " PLACE"}, deal={"hands": hands}))
    record = se.read_records(path)[0]
    assert (record.game, record.rules) == ("bieqi", se.Rules("bieqi"))


def changed(**fields):
    return json.dumps(json.loads(LINES[0]) | fields)


ACTIONS, HANDS = json.loads(LINES[0])["actions"], json.loads(LINES[0])["deal"]["hands"]
DAMAGE = {
    "Invalid JSON": LINES[0][:-30],
    "one JSON object": "[1, 2]",
    "format version 1, not 2": changed(version=2, novelty=1, actions=None),
    "Unknown game 'poker'": changed(game="poker"),
    "no option 'passes'": changed(options={"passes": 1}),
    "'self' is not an option": changed(options={"self": 1}),
    "either a deal or a position": changed(deal=None),
    "repeats ♣K": changed(deal={"hands": [[*hand, 51] for hand in HANDS]}),
    "actions.1: Input should be a valid integer": changed(actions=[5, 1.5]),
    "at most 1000 items": changed(actions=[52] * 1001),
    r"Move 3: Action 0 \(♠A\) is illegal for seat 0 in bieqi": changed(actions=[*ACTIONS[:2], 0]),
    "Move 1: Action 200 is outside": changed(actions=[200]),
    "stop before the game is over": changed(actions=[]),
    "over after 48 moves": changed(actions=[*ACTIONS, 52]),
    "forfeited, but": changed(forfeit=True),
    r"places are \[1, 2\], but play gives \[2, 1\]": changed(places=[1, 2]),
    "places.0": changed(places=[10**400, 1]),
    "rewards are": changed(rewards=[0, 0]),
    "rewards.0": changed(rewards=[float("nan"), 1]),
    "no round 5": changed(match={"id": "a", "round": 5, "rounds": 4}),
    r"\\x1b\[2J": changed(**{"\x1b[2J": 1}),
    "at most 65,536 characters": " " * MAX_LINE + LINES[0],
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_record_is_refused_with_its_line(message, path):
    path.write_text("\n".join([*LINES[:2], "", DAMAGE[message], *LINES]), encoding="utf-8")
    with pytest.raises(RecordError, match=f"line 4: .*{message}"):
        se.read_records(path)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused(encoding, path):
    path.write_text(LINES[0].replace("medium", "médium"), encoding=encoding)
    with pytest.raises(RecordError, match=r"line 1: .*UTF-8"):
        se.read_records(path)


def test_a_file_past_the_limit_is_refused_but_streams(monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 1000)
    with pytest.raises(RecordError, match=r"at most 1,000.*stream_records"):
        se.read_records(FIXTURE)
    assert sum(map(len, stream_records(FIXTURE))) == 8
