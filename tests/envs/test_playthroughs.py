"""Stored games that pin each id's -v0 behaviour: rules, dealing, observations and rule bots.

If one fails, the change needs a new version of the id. Running this file stores them anew.
"""

import hashlib
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.registration import ENV_IDS

FOLDER = Path(__file__).parents[1] / "fixtures" / "playthroughs"
BOTS = ("random", "easy", "medium", "hard")


def digest(*arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]


def some_legal_actions(masks, turn):
    """A choice that varies, and owes nothing to a random generator."""
    skipped = (turn * 7 + np.arange(len(masks))) % masks.sum(axis=1)
    return (masks.cumsum(axis=1) > skipped[:, None]).argmax(axis=1)


def one_episode(env_id):
    env = gym.make(env_id, opponent="hard", dtype="int8")
    rules = env.unwrapped.rules
    observation, info = env.reset(seed=0)
    yield f"{rules}, seed 0, seat {info['seat']} against hard"
    yield f"parts { ({name: part.shape for name, part in env.unwrapped.layout.parts.items()}) }"
    yield f"deal {env.unwrapped.games.deal()}"
    over, turn = False, 0
    while not over:
        legal = np.flatnonzero(info["action_mask"]).tolist()
        action = some_legal_actions(info["action_mask"][None], turn)[0]
        yield f"sees {digest(observation)}, may {legal}, plays {se.action_name(action, rules)}"
        observation, reward, over, _, info = env.step(action)
        turn += 1
    yield f"sees {digest(observation)}, place {info['place']}, reward {reward:.4f}"


def many_episodes(env_id, bot, players):
    """One digest of enough games to reach the rare rules."""
    envs = gym.make_vec(env_id, 128, opponent=bot, players=players)
    seen, info = envs.reset(seed=1)
    running = digest(seen)
    for turn in range(60):
        seen, rewards, over, _, info = envs.step(some_legal_actions(info["action_mask"], turn))
        rounded = np.round(rewards * 1000).astype("<i4")
        running = digest(np.bytes_(running), seen, info["action_mask"], rounded, over)
    return f"128 games of {players} players against {bot}: {running}"


def playthrough(game):
    tables = se.Rules("joker" if game == "match" else game).preset.player_counts
    sizes = sorted({tables[0], 4, tables[-1]})
    many = [many_episodes(ENV_IDS[game], bot, players) for bot in BOTS for players in sizes]
    return [*one_episode(ENV_IDS[game]), *many]


@pytest.mark.parametrize("game", ENV_IDS)
def test_the_id_plays_as_it_was_stored(game):
    stored = (FOLDER / f"{ENV_IDS[game]}.txt").read_text(encoding="utf-8")
    assert playthrough(game) == stored.splitlines()


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, env_id in ENV_IDS.items():
        (FOLDER / f"{env_id}.txt").write_text("\n".join(playthrough(name)) + "\n", encoding="utf-8")
