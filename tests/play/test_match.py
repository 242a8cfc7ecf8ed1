"""The Joker match."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.env_drivers import AEC, Single, Vector, every_interface, frozen, pick, run
from sevens_env.engine.observation.schema import Sheet
from sevens_env.engine.observation.writing import score_cells
from sevens_env.engine.rules import match


class Clock:
    """Stands still until it is moved on."""

    now = 0.0

    def __call__(self):
        return self.now


def test_the_bonus_loses_a_point_each_half_second():
    seconds = [0, 0.49, 0.5, 1.2, 4.99, 5, 1e308]
    assert match.time_bonus(seconds).tolist() == [10, 10, 9, 8, 1, 0, 0]


@pytest.mark.parametrize("seconds", [-0.1, np.nan, np.inf])
def test_impossible_thinking_time_is_refused_and_changes_nothing(seconds):
    table = AEC("match", clock=(clock := Clock()))
    table.reset(0)
    before, clock.now = frozen(table.env.last()), seconds
    with pytest.raises(ValueError, match="Thinking time must be a finite number"):
        table.step(table.mask.argmax())
    assert frozen(table.env.last()) == before


def test_the_winner_keeps_its_bonus_and_the_second_half():
    assert match.round_points([2, 1, 4, 3], [7, 9, 9, 9]).tolist() == [203, 309, 0, 100]
    assert match.round_points([[3, 1, 2]]).tolist() == [[0, 200, 100]]


def test_equal_totals_share_a_place():
    totals = [[500, 900, 900, 100]]
    assert match.match_places(totals).tolist() == [[3, 1, 1, 4]]
    for reward, expected in ("place", [-1, 2, 2, -3]), ("win", [-1, 1, 1, -1]):
        rewards = match.match_rewards(se.Rules("joker", reward=reward), totals)
        assert rewards[0] * 3 == pytest.approx(expected)


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(("players", "rounds"), [(3, 1), (4, 4), (8, 18)])
def test_a_match_is_its_rounds_scored_by_hand(players, rounds, timed):
    clock, rng = Clock(), np.random.default_rng(0)
    options = {"players": players, "joker": "anytime"}
    table = AEC("match", rounds=rounds, clock=clock if timed else None, **options)
    table.reset(6)
    games, totals = se.Engine(se.Rules("joker", **options), seed=6), [0] * players
    for number in range(1, rounds + 1):
        bonuses = [0] * players
        while not games.done[0]:
            seat = games.seat[0]
            observation, reward, terminated, _, _ = table.env.last()
            seen = table.env.layout.split(observation["observation"])
            assert (table.env.agent_selection, reward, terminated) == (f"player_{seat}", 0, False)
            assert np.array_equal(
                observation["observation"][: games.observation_size], games.observe()[0]
            )
            assert (seen["round"], seen["rounds_left"]) == (number, rounds + 1 - number)
            assert (seen["score"] @ [10_000, 100, 1]).tolist() == totals[seat:] + totals[:seat]
            assert (seen["bonus"] @ [100, 1]).tolist() == bonuses[seat:] + bonuses[:seat]
            assert seen["standing"][0] == 1 + sum(total > totals[seat] for total in totals)
            action, half_seconds = pick(table.mask, rng), int(rng.integers(13))
            clock.now += half_seconds / 2 + 0.25
            bonuses[seat] += max(0, 10 - half_seconds) if timed and action != se.PASS else 0
            table.step(action)
            games.step([action])
        for seat, place in enumerate(games.places[0].tolist()):
            kept = {1: bonuses[seat], 2: bonuses[seat] // 2}.get(place, 0)
            totals[seat] += 100 * (players - place) + kept
        games.reset()
    for seat, total in enumerate(totals):
        above, level = sum(t > total for t in totals), totals.count(total)
        info, reward = table.env.infos[f"player_{seat}"], table.env.rewards[f"player_{seat}"]
        assert info == {"place": above + 1, "score": total, "illegal_action": False}
        assert reward == pytest.approx(1 - 2 * (above + (level - 1) / 2) / (players - 1))


def test_the_learner_keeps_its_seat_and_opponents_for_a_whole_match():
    driver, rng = Single("match", opponent={"easy": 1, "hard": 1}), np.random.default_rng(0)
    seated = set()
    for seed in range(12):
        _, first = driver.reset(seed)
        seating, rounds = driver.core.seating, set()
        while not driver.over:
            observation, reward, _, _, info = driver.advance(rng)
            now = seating.learner[0], seating.lineups[seating.lineup[0]].name
            assert now == (first["seat"], first["opponent"])
            seen = driver.core.layout.split(observation)
            rounds.add(int(seen["round"]))
        assert (rounds, seen["rounds_left"]) == ({1, 2, 3, 4}, 0)
        totals = seen["score"] @ [10_000, 100, 1]
        assert (totals.sum(), totals[0], seen["standing"][0]) == (
            2400,
            info["score"],
            info["place"],
        )
        assert reward == match.match_rewards(driver.core.rules, totals)[0]
        seated.add(now)
    assert len(seated) > 4


def test_an_opponent_sees_a_joker_game_and_forgets_each_round():
    rules, turns_when_fresh = se.Rules("joker"), []

    class Counting:
        def initial_state(self, games):
            return np.zeros(games, np.int64)

        def act(self, observations, masks, rng, turns):
            seen = se.layout(rules).split(observations)
            fresh = (seen["last_card"][:, 0].sum(1) + seen["passes"][:, 0]) == 0
            turns_when_fresh.extend(turns[fresh])
            return se.load_agent("hard", rules).act(observations, masks, rng), turns + 1

    driver = Single("match", opponent=Counting())
    driver.reset(0)
    while not driver.over:
        run(driver, 1)
    assert turns_when_fresh == [0] * 12


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_learner_is_not_charged_for_an_opponents_time_in_another_game(mode):
    def slow(observation, mask):
        clock.now += 0.6
        return int(mask.argmax())

    clock = Clock()
    arguments = {"rounds": 1, "opponent": slow, "clock": clock, "autoreset_mode": mode}
    envs = gym.make_vec("SevensMatch-v0", 4, **arguments)
    (_, infos), bonuses = envs.reset(seed=0), set()
    for _ in range(60):
        observations, *_, infos = envs.step(infos["action_mask"].argmax(1))
        bonuses.update(envs.layout.split(observations)["bonus"][:, 0] @ [100, 1])
    assert max(bonuses) > 50
    assert {bonus % 10 for bonus in bonuses} == {0}


@every_interface
def test_a_clock_times_the_bots_and_changes_none_of_their_moves(interface):
    ticks = itertools.count()
    drivers = [
        interface("match", opponent="medium", clock=clock, rounds=9)
        for clock in (None, lambda: float(next(ticks)))
    ]
    for driver in drivers:
        driver.reset(0)
        run(driver, 50)
    assert np.array_equal(drivers[0].core.games.state(), drivers[1].core.games.state())
    # Each turn took one tick, which is worth 8.
    core = drivers[1].core
    seen = core.state_layout.split(core.state())
    assert (seen["bonus"] @ [100, 1] % 8 == 0).all()
    assert (seen["bonus"].sum(-1) > 0).sum() >= 3
    assert (seen["score"] @ [10_000, 100, 1] > 0).any()


def test_the_state_has_the_scores_and_every_hand():
    driver = Vector("match", seat=0)
    driver.reset(0)
    observations = run(driver, 25)[-1][0]
    env = driver.core
    assert np.array_equal(env.state()[:, : env.layout.size], observations)
    assert np.array_equal(
        env.state_layout.split(env.state())["all_hands"], env.games.hands[..., :52]
    )


def test_the_longest_match_stays_within_its_space():
    space = gym.make("SevensMatch-v0", players=8, rounds=match.MOST_ROUNDS).observation_space
    best = np.full((1, 8), match.MOST_ROUNDS * (700 + 520))
    for played in (0, match.MOST_ROUNDS):
        cells = score_cells(
            Sheet(match.MOST_ROUNDS, np.array([played]), best, np.full((1, 8), 520))
        )
        assert (cells >= 0).all()
        assert (cells <= space.high[-cells.shape[-1] :]).all()
