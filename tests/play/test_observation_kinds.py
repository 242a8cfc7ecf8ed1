"""Agents that ask for another kind of observation play beside those that do not."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.web.roster import Choice, Roster
from sevens_env.web.sitting import Sitting


class Reader:
    """Plays its lowest action, and keeps the parts that it was shown."""

    observation = "information_state"

    def __init__(self, rules, observation=None):
        self.observation = observation or self.observation
        self.layout, self.shown = se.layout(rules, observation=self.observation), []

    def act(self, observations, masks, rng):
        assert observations.shape[1] == self.layout.size
        self.shown.append(self.layout.split(observations))
        return masks.argmax(axis=1)


@se.bot(observation="information_state")
def copycat(view, rng):
    passed = view.history and view.history[-1] == (view.rules.players - 1, se.PASS)
    return "pass" if passed else view.legal[0]


@pytest.mark.parametrize("game", [*se.GAMES, "match"])
def test_every_environment_gives_information_states(game):
    parts = se.layout(game, observation="information_state")
    name = "SevensMatch-v0" if game == "match" else se.Rules(game).preset.env_id
    arguments = {"observation": "information_state"}
    env, envs = gym.make(name, **arguments), gym.make_vec(name, 1, **arguments)
    venv, plain = se.make_sb3_env(game, 1, seed=0, **arguments), gym.make(name)
    (seen, info), over = env.reset(seed=0), False
    assert np.array_equal(envs.reset(seed=0)[0][0], seen) and np.array_equal(venv.reset()[0], seen)
    plain.reset(seed=0)
    while not over:
        action = info["action_mask"].argmax()
        (seen, _, over, _, info), start = env.step(action), plain.step(action)[0]
        assert seen in env.observation_space and np.array_equal(seen[: len(start)], start)
        assert np.array_equal(envs.step([action])[0][0], seen)
        last = venv.step(np.array([action]))
    assert np.array_equal(last[3][0]["terminal_observation"], seen)
    assert len(se.decode(seen, env.unwrapped.rules).history) == len(env.unwrapped.games.history())
    for table in (se.aec_env(game, **arguments), se.parallel_env(game, **arguments)):
        table.reset(seed=0)
        assert table.observe("player_1")["observation"].shape == (parts.size,)


def test_a_bot_reads_the_history():
    env = gym.make("Bieqi-v0", opponent=copycat, seat=0)
    env.reset(seed=0)
    observation, *_ = env.step(se.PASS)
    assert se.decode(observation, "bieqi").pass_run == 2


def test_one_can_join_an_environment_that_kept_no_history():
    envs, reader = gym.make_vec("Sevens-v0", 8), Reader("sevens")
    _, infos = envs.reset(seed=0)
    envs.unwrapped.set_opponent([reader, "hard", "trained"])
    for _ in range(40):
        *_, infos = envs.step(infos["action_mask"].argmax(1))
    for parts in reader.shown:
        assert np.array_equal(parts["card_turns"], parts["played"].sum(axis=1))
    assert max(parts["card_turns"].max() for parts in reader.shown) > 20


def test_its_joining_changes_no_game_under_way_and_invents_no_history():
    env = gym.make("PaiQi-v0")
    *_, info = env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    control = copy.deepcopy(env)
    env.unwrapped.set_opponent(Reader)
    for _ in range(5):
        action = info["action_mask"].argmax()
        seen, *_, info = env.step(action)
        assert np.array_equal(seen, control.step(action)[0])
    with pytest.raises(ValueError, match="under way"):
        env.unwrapped.games.information_state()


@pytest.mark.parametrize("kind", ["match", "match_information_state"])
def test_an_agent_sees_the_scores_of_a_match(kind):
    reader = Reader("joker", kind)
    se.arena("match", [reader, "hard"], deals=4, rounds=3)
    assert {int(n) for parts in reader.shown for n in parts["round"]} == {1, 2, 3}
    table, reader.shown = se.aec_env("match", bots={1: reader}), []
    table.reset(seed=0)
    while not (reader.shown and reader.shown[-1]["round"] == 2):
        table.step(table.last()[0]["action_mask"].argmax())
    from_seat_0 = table.unwrapped.layout.split(table.observe("player_0")["observation"])
    assert np.array_equal(reader.shown[-1]["score"][0], np.roll(from_seat_0["score"], -1, axis=0))
    with pytest.raises(ValueError, match=f"{kind!r}.*'observation'"):
        gym.make("SevensJoker-v0", opponent=reader)


def test_one_plays_in_the_arena_at_the_table_and_in_playouts():
    found = se.arena("paiqi", [Reader, lambda seen, mask: mask.argmax()], deals=20)
    assert found.agents[0].mean == 0
    roster = Roster([f"{__file__}:copycat"])
    table = Sitting(roster, Choice(*roster.start), np.random.SeedSequence(0))
    table.play(se.PASS)
    assert table.view.pass_run == 2
    games = se.Engine("bieqi", 4, seed=0)
    se.play_out(games.take([0]), [copycat, "hard"])
    games.step(games.masks().argmax(1))
    for pastless in (games, games.resample(None, np.random.default_rng(0))):
        with pytest.raises(ValueError, match=r"'information_state'.*'observation'"):
            se.play_out(pastless, [copycat, "hard"])


@pytest.mark.parametrize("name", ["hard", "trained", "perfect", "search", copycat])
def test_another_kind_is_refused_with_both_named(name):
    games, agent = se.Engine("bieqi", history=True), se.load_agent(name, "bieqi")
    wrong = games.observe() if name is copycat else games.information_state()
    with pytest.raises(ValueError, match=r"(?=.*'information_state')(?=.*'observation')"):
        agent.act(wrong, games.masks(), np.random.default_rng(0))


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match=r"'information_state'.*not 'history'"):
        gym.make("Bieqi-v0", observation="history")
    with pytest.raises(ValueError, match="match"):
        gym.make("SevensJoker-v0", observation="match")


def test_the_match_is_a_name_wherever_an_observation_is_read():
    seen, _ = gym.make("SevensMatch-v0").reset(seed=0)
    games = se.Engine.from_observations("match", seen[None], np.random.default_rng(0))
    assert se.decode(seen, "match").legal == tuple(np.flatnonzero(games.masks()))
    assert se.action_name(53, "match") == "♠A with the Joker"
    assert se.action_name(3, "bieqi") == "♠4"
