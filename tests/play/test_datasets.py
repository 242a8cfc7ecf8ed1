"""Writing data sets: one call, and one command."""

import json
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

import sevens_env as se
from sevens_env.cli.main import app

SMALL = se.Rules("bieqi", suits=1, ranks=(5, 9))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "games.jsonl"


def identities(path):
    return [json.dumps([record.deal, record.actions]) for record in se.read_records(path)]


def lowest(observation, mask):
    return int(mask.argmax())


@pytest.mark.parametrize("game", se.GAMES)
def test_it_stops_with_the_game_that_completes_the_moves(game, path):
    written = se.write_dataset(game, ["hard", "random"], path, 3000)
    lengths = [len(record.actions) for record in se.read_records(path)]
    assert written == (path, sum(lengths), len(lengths), 0, 0)
    assert sum(lengths[:-1]) < 3000 <= sum(lengths)


def test_each_move_is_that_of_the_agent_named_for_its_seat(path):
    agents = {"low": lowest, "high": lambda observation, mask: int(np.flatnonzero(mask)[-1])}
    se.write_dataset("fantan", agents | {"hard": "hard"}, path, 3000, players=3)
    records = se.read_records(path)
    for name, agent in agents.items():
        moves = records.arrays(name)
        assert moves.actions.tolist() == list(map(agent, moves.observations, moves.masks))
        assert set(moves.seats) == {0, 1, 2}


@pytest.mark.parametrize(
    ("game", "agents", "shares"),
    [
        ("sevens", "hard", {"hard": 1}),
        ("sevens", ["easy", "hard", "hard", "hard"], {"easy": 1 / 4, "hard": 3 / 4}),
        ("sevens", ["easy", "medium", "hard"], dict.fromkeys(["easy", "medium", "hard"], 1 / 3)),
        ("bieqi", ["easy", "medium", "hard"], dict.fromkeys(["easy", "medium", "hard"], 1 / 3)),
    ],
)
def test_every_entry_has_its_share_of_every_seat(game, agents, shares, path):
    se.write_dataset(game, agents, path, 50_000)
    for seat in zip(*(record.agents for record in se.read_records(path)), strict=True):
        found = {name: count / len(seat) for name, count in Counter(seat).items()}
        assert found == pytest.approx(shares, abs=0.06)


def test_two_agents_of_one_name_are_told_apart(path):
    se.write_dataset("bieqi", [lambda o, m: lowest(o, m), lambda o, m: lowest(o, m)], path, 1)
    assert sorted(se.read_records(path)[0].agents) == ["<lambda>", "<lambda> #2"]


def test_a_seed_gives_the_same_file_and_a_second_call_adds_other_games(path, tmp_path):
    first = se.write_dataset("joker", "trained", path, 500, sample=True)
    for seed in (0, 1):
        se.write_dataset(
            "joker", "trained", other := tmp_path / str(seed), 500, seed=seed, sample=True
        )
        assert (other.read_bytes() == path.read_bytes()) == (seed == 0)
    second = se.write_dataset("joker", "trained", path, 500, sample=True)
    assert (second.earlier, second.repeats) == (first.games, 0)
    assert len(set(identities(path))) == first.games + second.games


def test_a_small_deck_gives_each_of_its_games_once_and_says_that_they_ran_out(path):
    games = se.Engine(SMALL, 2000, seed=5)
    deals = {json.dumps(games.deal(index)) for index in range(len(games))}
    with pytest.warns(UserWarning, match=r"Only \d+ of 1,000,000 moves"):
        written = se.write_dataset(SMALL, lowest, path)
    # This agent plays each deal in one way.
    assert sorted(json.dumps(record.deal) for record in se.read_records(path)) == sorted(deals)
    assert (written.games, written.repeats > 1000) == (len(deals), True)

    # However the file spells them, and whoever plays them, they are not written again.
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for record in records:
        record["deal"]["hands"] = [list(map(se.card_name, h)) for h in record["deal"]["hands"]]
    path.write_text("\n".join(map(json.dumps, records)))
    with pytest.warns(UserWarning, match="Only 0 of"):
        assert se.write_dataset(SMALL, {"other": lowest}, path, seed=1).games == 0


@pytest.mark.filterwarnings("ignore:Only")
@pytest.mark.parametrize("deck", [{}, {"suits": 1, "ranks": (5, 9), "players": 3}])
def test_matches_are_written_whole_with_no_round_twice(deck, path):
    written = se.write_dataset("match", ["hard", "easy"], path, 20_000, rounds=3, **deck)
    records = list(se.read_records(path))
    assert [r.match.round for r in records] == [1, 2, 3] * (written.games // 3) != []
    assert len({(r.match.id, *r.agents) for r in records}) == written.games // 3
    assert len(set(identities(path))) == written.games
    assert (written.repeats > 0) == bool(deck)


def test_an_agent_is_given_the_kind_of_observation_that_it_asks_for(path):
    seen = []

    def remembering(observation, mask):
        seen.append(observation.tobytes())
        return lowest(observation, mask)

    remembering.observation = kind = "match_information_state"
    se.write_dataset("match", [remembering, "easy"], path, 1, rounds=2)
    moves = se.read_records(path).arrays("remembering", kind)
    assert [row.tobytes() for row in moves.observations] == seen


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"moves": 0}, "moves must be"),
        ({"moves": 10**10}, "moves must be"),
        ({"seed": -1}, "seed must be"),
        ({"agents": []}, "number of agents"),
        ({"agents": "nobody"}, "Unknown agent"),
        ({"rounds": 2}, "no option 'rounds'"),
        ({"game": "match", "rounds": 0}, "rounds must be"),
    ],
)
def test_a_mistake_is_named_before_there_is_a_file(arguments, message, path):
    with pytest.raises(ValueError, match=message):
        se.write_dataset(**{"game": "bieqi", "agents": "hard", "path": path} | arguments)
    assert not path.parent.exists()


def test_the_command_says_what_it_wrote_and_what_it_could_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = "dataset Bieqi hard random --out a.jsonl -o suits=1 -o ranks=5-9 --moves 99999"
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    records = se.read_records("a.jsonl")
    assert records[0].rules == SMALL
    moves = len(records.arrays().actions)
    assert result.stdout.startswith(f"Wrote {moves:,} moves in {len(records):,} games to a.jsonl")
    assert result.stderr.startswith(f"Warning: Only {moves:,} of 99,999 moves")
