"""`se.arena`: its figures are those of the games that it records."""

import subprocess
import sys
import tracemalloc
from collections import Counter, defaultdict

import numpy as np
import pytest

import sevens_env as se
from sevens_env.analysis.mistakes import find_mistakes
from sevens_env.analysis.records.replaying import replay
from sevens_env.analysis.typed_positions import parse_position
from sevens_env.tournament.duplicate import CHUNK, Stream, dealt


def figures(results):
    data = results.to_dict()
    for agent in data["agents"]:
        assert agent.pop("seconds_per_move") > 0
    return data


def lowest(observation, mask):
    return int(mask.argmax())


@pytest.mark.parametrize("game", se.GAMES)
def test_a_tables_figures_are_those_of_its_records(game, tmp_path):
    players, path = se.Rules(game).players, tmp_path / "games.jsonl"
    agents = ["random", "hard", lowest, "medium"][:players]
    results = se.arena(game, agents, table=True, deals=6, seed=2, record=path)
    records = list(se.read_records(path))
    assert len(records) == 6 * players
    for first in range(0, len(records), players):
        rotations = records[first : first + players]
        assert all(record.deal == rotations[0].deal for record in rotations)
        assert [record.agents.index("random") for record in rotations] == list(range(players))

    rewards, places, counts = defaultdict(list), defaultdict(list), Counter()
    for record in records:
        passes = Counter()
        for position, action in zip(replay(record), record.actions, strict=False):
            name = record.agents[position.seat[0]]
            counts[name, "moves"] += 1
            passes[name] += action == se.PASS
            counts[name, "held"] += action == se.PASS and position.masks()[0, : se.PASS].any()
        counts.update((record.agents[slip.seat], "mistakes") for slip in find_mistakes(record))
        for name, reward, place in zip(record.agents, record.rewards, record.places, strict=True):
            rewards[name].append(reward)
            places[name].append(place)
            counts[name, "out"] += passes[name] > 3
    for agent in results.agents:
        name, moves = agent.name, counts[agent.name, "moves"]
        assert agent.mean == pytest.approx(np.mean(rewards[name]))
        assert agent.places == [np.mean(np.equal(places[name], p + 1)) for p in range(players)]
        assert (agent.games, agent.moves) == (len(records), moves)
        assert agent.voluntary_passes == counts[name, "held"] / moves
        limited = game in ("sevens", "joker")
        assert agent.eliminations == (counts[name, "out"] / len(records) if limited else None)
        assert agent.mistakes == (counts[name, "mistakes"] / moves if game == "bieqi" else None)


def test_a_match_is_scored_from_its_rounds(tmp_path):
    path, agents = tmp_path / "match.jsonl", ["hard", "easy", "random"]
    results = se.arena("match", agents, table=True, players=3, rounds=2, deals=20, record=path)
    matches = defaultdict(list)
    for record in se.read_records(path):
        matches[record.match.id].append(record)
    assert len(matches) == 60
    rewards = defaultdict(list)
    for first, second in matches.values():
        assert (first.agents, first.match.round, second.match.round) == (second.agents, 1, 2)
        assert first.deal != second.deal
        totals = 600 - 100 * np.add(first.places, second.places)
        for name, total in zip(first.agents, totals, strict=True):
            rewards[name].append(np.sign(total - totals).sum() / 2)
    means = [np.mean(rewards[name]) for name in agents]
    assert [agent.mean for agent in results.agents] == pytest.approx(means)
    assert (results.rules["game"], results.rules["rounds"]) == ("match", 2)


def test_each_of_a_pair_plays_alone_against_copies_of_the_other(tmp_path):
    path = tmp_path / "games.jsonl"
    results = se.arena("sevens", ["easy", "hard"], deals=30, record=path)
    alone = defaultdict(list)
    for record in se.read_records(path):
        (name,) = (name for name, seats in Counter(record.agents).items() if seats == 1)
        alone[name].append(record.rewards[record.agents.index(name)])
    for agent in results.agents:
        assert len(alone[agent.name]) == 120
        assert agent.mean == pytest.approx(np.mean(alone[agent.name]))


@pytest.mark.parametrize(
    ("game", "agents", "arguments", "games_per_deal"),
    [
        ("sevens", ["medium"], {"against": "medium-v0"}, 1),
        ("sevens", {"a": "trained", "b": "trained"}, {}, 1),
        ("bieqi", [lowest, lowest], {}, 1),
        ("bieqi", ["hard", "easy", "hard"], {}, 3),
        ("fantan", ["hard", "easy", "hard", "easy"], {"table": True}, 2),
        ("match", ["easy"], {"against": "easy", "rounds": 3}, 3),
        # Two agents that happen to play alike are still two.
        ("bieqi", [lowest, lambda observation, mask: lowest(observation, mask)], {}, 2),
    ],
)
def test_a_game_is_recorded_once(game, agents, arguments, games_per_deal, tmp_path):
    se.arena(game, agents, deals=70, record=tmp_path / "games.jsonl", **arguments)
    deals = Counter(str(record.deal) for record in se.read_records(tmp_path / "games.jsonl"))
    assert deals.total() == 70 * games_per_deal
    assert len(deals) == 70 * arguments.get("rounds", 1)


def test_an_agent_that_plays_itself_differently_has_each_game_recorded(tmp_path):
    rng = np.random.default_rng(0)

    def own_luck(observation, mask):
        return int(rng.choice(mask.nonzero()[0]))

    se.arena("fantan", own_luck, against=own_luck, deals=5, record=tmp_path / "games.jsonl")
    assert len(se.read_records(tmp_path / "games.jsonl")) == 20


def test_ratings_rank_the_rule_bots():
    agents = se.arena("bieqi", ["medium", "hard", "easy"], deals=1000).agents
    medium, hard, easy = agents
    assert easy.rating_high < medium.rating_low < medium.rating_high < hard.rating_low
    assert sum(agent.rating for agent in agents) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("game", ["bieqi-draw", "sevens"])
def test_the_luck_of_the_deal_cancels(game):
    results = se.arena(game, ["medium", "medium"], deals=200)
    assert [agent.name for agent in results.agents] == ["medium", "medium #2"]
    assert not np.any(list(results.samples.values()))


def test_perfect_makes_no_mistake_and_the_worst_of_others_are_real():
    results = se.arena("bieqi", ["perfect", "medium"], deals=300)
    perfect, medium = results.agents
    assert (perfect.mistakes, perfect.worst) == (0, [])
    assert results.samples["perfect", "medium"].min() >= 0
    assert len(medium.worst) == 5
    for blunder in medium.worst:
        values = se.action_values(parse_position(blunder.position))[0]
        assert values[blunder.action] == -1
        assert np.flatnonzero(values == 1).tolist() == blunder.best


def test_candidates_meet_baselines_on_the_same_deals():
    candidates = {"mixed": ["easy", "medium", "hard"], "one": "hard"}
    results = se.arena("paiqi", candidates, against=["easy", "random"], deals=2500)
    seeds = np.array([results.samples[f"mixed[{n}]", "easy"] for n in range(3)])
    assert np.array_equal(seeds[2], results.samples["one", "easy"])
    assert len(results.pairings) == 8

    mixed, one = (row for row in results.candidates if row.opponent == "easy")
    assert (mixed.mean, mixed.seeds) == (pytest.approx(seeds.mean()), 3)
    assert mixed.seed_sd == pytest.approx(seeds.mean(axis=1).std(ddof=1))
    assert mixed.seed_low < mixed.low < mixed.high < mixed.seed_high
    assert (one.seeds, one.seed_sd, one.seed_low) == (1, None, None)

    assert [row.opponent for row in results.differences] == ["easy", "random", None]
    gap, paired = results.differences[0], seeds.mean(axis=0) - seeds[2]
    assert (gap.name, gap.minus, gap.mean) == ("mixed", "one", pytest.approx(paired.mean()))
    assert gap.high - gap.low == pytest.approx(2 * 1.96 * paired.std() / 50, rel=0.05)
    assert gap.high - gap.low < np.hypot(mixed.high - mixed.low, one.high - one.low)


def test_figures_depend_on_the_seed_and_not_on_threads():
    def run(**arguments):
        return figures(se.arena("bieqi", ["medium", "perfect"], deals=2 * CHUNK + 5, **arguments))

    alone = run(threads=1)
    assert alone == run(threads=3)
    assert alone["agents"][0]["mean"] != run(seed=1)["agents"][0]["mean"]


def test_more_deals_or_agents_leave_earlier_results_alone():
    few = se.arena("bieqi", [lowest, "hard"], deals=270).samples["lowest", "hard"]
    more = se.arena("bieqi", ["easy", lowest, "hard"], deals=530).samples["lowest", "hard"]
    assert np.array_equal(few, more[:270])


def test_no_deal_is_shared_between_chunks_seeds_streams_or_training():
    rules, first = se.Rules("bieqi"), range(500)
    engines = [
        dealt(rules, first, 0),
        dealt(rules, range(500, 1000), 0),
        dealt(rules, range(CHUNK, CHUNK + 500), 0),
        dealt(rules, first, 1),
        dealt(rules, first, 0, Stream.SELECTION),
        se.Engine(rules, 500, seed=0),
        se.Engine(rules, 500, seed=np.random.SeedSequence(0).spawn(1)[0]),
    ]
    assert len({hands.tobytes() for games in engines for hands in games.hands}) == 3500


def test_memory_grows_only_by_the_results():
    def peak(deals):
        tracemalloc.start()
        try:
            se.arena("bieqi", ["hard", "easy"], deals=deals, threads=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    se.arena("bieqi", ["hard", "easy"], deals=1)
    assert peak(22 * CHUNK) - peak(2 * CHUNK) < 20 * CHUNK * 24


def test_an_agent_with_memory_starts_each_game_afresh():
    class Counting:
        def initial_state(self, games):
            return np.zeros(games, int)

        def act(self, observations, masks, rng, turns):
            return np.where(turns == 0, se.PASS, masks.argmax(axis=1)), turns + 1

    (agent,) = se.arena("bieqi", Counting(), against="easy", deals=70).agents
    assert 130 <= round(agent.voluntary_passes * agent.moves) <= agent.games == 140


def test_an_agent_that_raises_is_named_with_its_position():
    def fussy(observation, mask):
        if mask[se.card("KS")]:
            raise RuntimeError("not that king")
        return int(mask.argmax())

    with pytest.raises(se.AgentError, match=r"(?s)^mine failed.*not that king.*position") as caught:
        se.arena("fantan", {"hard": "hard", "mine": fussy}, deals=50)
    assert caught.value.position.masks()[0, se.card("KS")]
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_an_illegal_move_is_named_with_its_position():
    with pytest.raises(se.AgentError, match=r"(?s)^cheat moved illegally.*♠7.*position") as caught:
        se.arena("bieqi", {"cheat": lambda observation, mask: 6}, against="easy", deals=5)
    assert not caught.value.position.masks()[0, 6]


@pytest.mark.parametrize(
    ("game", "agents", "arguments", "message"),
    [
        ("poker", ["easy", "hard"], {}, "paiqi and match"),
        ("bieqi", "easy", {}, "at least two agents"),
        ("bieqi", ["easy", "harder"], {}, "Unknown agent 'harder'"),
        ("bieqi", ["easy"], {"against": []}, "at least one baseline"),
        ("bieqi", {"ppo": []}, {"against": "easy"}, "empty list of seeds"),
        ("sevens", ["easy", "hard"], {"table": True}, "needs 4 agents, not 2"),
        ("bieqi", ["easy", "hard"], {"table": True, "against": "easy"}, "Choose one"),
        ("bieqi", ["easy", "hard"], {"deals": 0}, "deals must be"),
        ("bieqi", ["easy", "hard"], {"seed": None}, "seed must be"),
        ("bieqi", ["easy"] * 9, {"deals": 10**7}, "fewer deals"),
        ("bieqi", ["easy"] * 300, {}, "at most 256 agents"),
        ("bieqi", ["easy", "hard"], {"rounds": 2}, "no option 'rounds'"),
        ("match", ["easy", "hard"], {"rounds": 0}, "rounds must be"),
        ("bieqi", ["easy", "hard"], {"ray": "nowhere"}, "HOST:PORT"),
    ],
)
def test_mistakes_are_refused(game, agents, arguments, message):
    with pytest.raises(ValueError, match=message):
        se.arena(game, agents, **arguments)


def test_the_name_is_the_function_even_after_its_modules_are_imported():
    code = (
        "import sevens_env.tournament.duplicate, sevens_env.cli.arena, sevens_env as se, inspect;"
        "assert inspect.isfunction(se.arena); import sevens_env.tournament.api as api;"
        "from sevens_env import arena; assert arena is se.arena is api.arena"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
