"""Every interface behind the same few calls, so that one test covers them all."""

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from sevens_env.presets import PRESETS
from sevens_env.registration import ENV_IDS

COUNTS = {game: PRESETS["joker" if game == "match" else game].player_counts for game in ENV_IDS}
TABLES = [(game, players) for game, counts in COUNTS.items() for players in (counts[0], counts[-1])]
every_table = pytest.mark.parametrize(("game", "players"), TABLES)
every_game = pytest.mark.parametrize("game", ENV_IDS)


def short(game, rounds=2):
    """Options that keep a match brief."""
    return {"rounds": rounds} if game == "match" else {}


def rules_of(game, **options):
    return se.Rules("joker" if game == "match" else game, **options)


def pick(masks, rng):
    """A legal action for each mask, at random."""
    return (np.asarray(masks) * (1 + rng.random(np.shape(masks)))).argmax(-1)


class Single:
    def __init__(self, game, **arguments):
        self.env = gym.make(ENV_IDS[game], **arguments)

    def reset(self, seed=None, options=None):
        self.over, result = False, self.env.reset(seed=seed, options=options)
        self.mask = result[1]["action_mask"]
        return result

    def step(self, action):
        result = self.env.step(action)
        self.over, self.mask = result[2], result[4]["action_mask"]
        return result

    def advance(self, rng):
        """One random legal step, or a reset after the end."""
        return self.reset() if self.over else self.step(pick(self.mask, rng))

    @property
    def core(self):
        return self.env.unwrapped


class Vector(Single):
    def __init__(self, game, **arguments):
        self.env = gym.make_vec(ENV_IDS[game], 3, **arguments)

    def step(self, actions):
        result = self.env.step(np.broadcast_to(actions, 3))
        self.mask = result[4]["action_mask"]
        return result


class SB3(Single):
    def __init__(self, game, **arguments):
        self.env, self.over = se.make_sb3_env(game, 3, **arguments), False

    def reset(self, seed=None, options=None):
        self.env.seed(seed)
        self.env.set_options(options)
        observations, self.mask = self.env.reset(), self.env.action_masks()
        return observations, self.mask

    def step(self, actions):
        result, self.mask = self.env.step(np.broadcast_to(actions, 3)), self.env.action_masks()
        for info in result[3]:
            info.get("episode", {}).pop("t", None)  # the time of day, which no seed fixes
        return *result, self.mask

    @property
    def core(self):
        return self.env.envs


class AEC(Single):
    make = staticmethod(se.aec_env)

    def __init__(self, game, opponent=None, **arguments):
        self.env = self.make(game, bots=opponent and {1: opponent}, **arguments)

    def reset(self, seed=None, options=None):
        self.env.reset(seed, options)
        return self._last()

    def step(self, action):
        self.env.step(action)
        return self._last()

    def _last(self):
        result = self.env.last()
        self.over, self.mask = result[2], result[0]["action_mask"]
        return result


class Parallel(AEC):
    make = staticmethod(se.parallel_env)

    def reset(self, seed=None, options=None):
        return self._note(self.env.reset(seed, options))

    def step(self, action):
        return self._note(self.env.step(dict.fromkeys(self.env.agents, action)))

    def _note(self, result):
        mover = f"player_{self.env.games.seat[0]}"
        self.over = not self.env.agents
        self.mask = result[0].get(mover, next(iter(result[0].values())))["action_mask"]
        return result


INTERFACES = [Single, Vector, SB3, AEC, Parallel]
every_interface = pytest.mark.parametrize("interface", INTERFACES)


def run(driver, steps, seed=0):
    """All that these random legal steps return."""
    rng = np.random.default_rng(seed)
    return [driver.advance(rng) for _ in range(steps)]


def leaves(value):
    """Everything inside nested dicts, lists and arrays of objects, keys included."""
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def frozen(value):
    """A copy of nested results that == compares."""
    return [(x.shape, x.tobytes()) if isinstance(x, np.ndarray) else x for x in leaves(value)]


def illegal_card(mask):
    """A card that none of these masks allows."""
    return int(np.atleast_2d(mask)[:, :52].any(0).argmin())


def before_the_last_move(rules, seed=0):
    """A position, the move that ends its game, and the finished engine."""
    games, rng = se.Engine(rules, seed=seed), np.random.default_rng(seed)
    while not games.done[0]:
        before, action = games.take([0]), pick(games.masks(), rng)
        games.step(action)
    return before.position(0), int(action[0]), games
