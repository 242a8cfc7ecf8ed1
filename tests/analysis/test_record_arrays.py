"""Records as arrays, as a torch `Dataset` and in Minari, against what the environments showed."""

import itertools

import gymnasium as gym
import minari
import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import sevens_env as se


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "minari")
    return tmp_path / "games.jsonl"


def episode(env, seed, most_moves=None):
    """Play at random, and give the observations, masks, actions and rewards."""
    rng, (observation, info), over = np.random.default_rng(seed), env.reset(seed=seed), False
    observations, masks, actions, rewards = [observation], [info["action_mask"]], [], []
    while not over and len(actions) != most_moves:
        actions.append(rng.choice(np.flatnonzero(masks[-1])))
        observation, reward, over, _, info = env.step(actions[-1])
        observations.append(observation)
        masks.append(info["action_mask"])
        rewards.append(reward)
    return observations, masks, actions, rewards


@pytest.mark.parametrize("observation", ["observation", "information_state"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("BieqiDraw-v0", {"suits": 2, "ranks": (4, 10), "hand_size": 2}),
        ("PaiQi-v0", {}),
        ("Sevens-v0", {"players": 3, "passes": 1}),
        ("SevensMatch-v0", {"rounds": 3}),
    ],
)
def test_arrays_and_minari_hold_what_the_environment_showed(name, options, observation, path):
    env = gym.make(name, observation=observation, dtype="int8", record=path, **options)
    if "rounds" in options:
        episode(env, 9, most_moves=25)  # a match that is given up has no result
    shown, kind = [episode(env, seed) for seed in range(4)], env.unwrapped.layout.kind
    records = se.read_records(path)

    moves = records.arrays("learner", kind)
    np.testing.assert_array_equal(moves.observations, np.vstack([e[0][:-1] for e in shown]))
    assert moves.rewards.tolist() == [e[3][-1] for e in shown for _ in e[2]]
    for whole, *parts in zip(moves, *records.batches(2, "learner", kind), strict=True):
        np.testing.assert_array_equal(np.concatenate(parts), whole)

    records.to_minari("sevens/test-v0", "learner", kind, author="A. Name")
    data = minari.load_dataset("sevens/test-v0")
    assert (data.total_steps, data.storage.metadata["author"]) == (len(moves.actions), {"A. Name"})
    for stored, true in zip(data, shown, strict=True):
        columns = stored.observations, stored.infos["action_mask"], stored.actions, stored.rewards
        for column, expected in zip(columns, true, strict=True):
            np.testing.assert_array_equal(column, np.array(expected), strict=True)
        assert np.flatnonzero(stored.terminations).tolist() == [len(stored) - 1]
        assert not stored.truncations.any()
    np.testing.assert_array_equal(episode(data.recover_environment(), 0)[0], shown[0][0])


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_matches_that_were_played_at_once_are_put_together_again(path):
    envs = gym.make_vec("SevensMatch-v0", 5, rounds=3, record=path)
    (observations, info), shown = envs.reset(seed=0), set()
    for turn in range(90):
        shown |= set(map(bytes, observations))
        actions = info["action_mask"].argmax(1)
        actions[0] = info["action_mask"][0].argmin() if turn == 20 else actions[0]
        observations, *_, info = envs.step(actions)
    records = se.read_records(path)
    moves = records.arrays("learner", "match")
    assert set(map(bytes, moves.observations)) <= shown
    parts = se.layout("match").split(moves.observations)
    assert parts["round"].tolist() == [records[game].match.round for game in moves.games]
    [lost] = (record.match.id for record in records if record.forfeit)
    in_lost = [records[game].match.id == lost for game in moves.games]
    assert (set(moves.rewards[in_lost]), set(parts["round"][in_lost])) == ({-1}, {1, 2})


def test_what_cannot_give_a_matchs_observation_is_refused(path):
    episode(gym.make("SevensMatch-v0", rounds=3, record=path), 0)
    lines = path.read_text().splitlines(keepends=True)
    for kept, message in [([0, 2], "out of turn"), ([0, 0, 1, 1], "out of turn"), ([1, 2], "None")]:
        path.write_text("".join(lines[index] for index in kept))
        with pytest.raises(ValueError, match=message):
            se.read_records(path).arrays(observation="match")
    clock = itertools.count(step=0.1).__next__
    for name, options, message in [
        ("SevensMatch-v0", {"clock": clock}, "had a time bonus"),
        ("SevensJoker-v0", {}, "no round of a match"),
        ("Bieqi-v0", {}, "Only a match"),
    ]:
        path.unlink()
        episode(gym.make(name, record=path, **options), 0)
        with pytest.raises(ValueError, match=message):
            se.read_records(path).arrays(observation="match")


def test_a_dataset_gives_the_same_batches_through_a_loader_and_at_once(path):
    se.write_dataset("paiqi", ["hard", "easy"], path, 300)
    records = se.read_records(path)
    data = records.dataset("hard", "information_state")
    moves = records.arrays("hard", "information_state")
    [loaded], at_once = DataLoader(data, batch_size=999), data[torch.arange(len(data))]
    for expected, *tensors in zip(moves, loaded, at_once, strict=True):
        for tensor in tensors:
            np.testing.assert_allclose(tensor, expected, rtol=1e-6)
    assert (loaded.observations.dtype, loaded.rewards.dtype) == (torch.float32, torch.float32)
    assert (loaded.masks.dtype, loaded.actions.dtype) == (torch.bool, torch.int64)
    assert data[torch.tensor([3])].actions.shape == (1,)
    data[0].masks.fill_(False)
    assert data[0].masks.any()


def test_minari_has_every_seat_and_a_failure_leaves_nothing_and_loses_nothing(path):
    se.write_dataset("bieqi", "hard", path, 100)
    records = se.read_records(path)
    data = records.to_minari("all-v0")
    places = data.storage.get_episode_metadata(range(len(data)))
    assert [(each["options"]["game"], each["options"]["seat"]) for each in places] == [
        (game, seat) for game in range(len(records)) for seat in (0, 1)
    ]
    assert [e.rewards.sum() for e in data] == [r for record in records for r in record.rewards]
    with pytest.raises(ValueError, match="already exists"):
        records.to_minari("all-v0")
    with pytest.raises(ValueError, match="No agent 'easy'"):
        records.to_minari("easy-v0", "easy")
    assert list(minari.list_local_datasets()) == ["all-v0"]
    assert not (path.parent / "minari/easy-v0").exists()
