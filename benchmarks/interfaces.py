"""Our interfaces, in moves a second: random legal play, with observations, masks and dealing."""

import random
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from peers import aec_rate, any_legal
from timing import rate

import sevens_env as se
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.state import game_at
from sevens_env.registration import ENV_IDS

# A new batch has all its games at the first move. This many moves spread them out.
SETTLING_MOVES = 100


def moves_made(games: se.Engine) -> np.ndarray:
    """[N] the moves of all seats since each game's deal."""
    return games.per_game("moves")


def engine(game: str, games: int = 4096, players: int | None = None, **settings: Any) -> float:
    """`Engine`: observe, masks, a random bot's choice, step, and deal the finished games."""
    batch = se.Engine(se.Rules(game, players), games, seed=0, **settings)
    bot = RuleBot("random", batch.rules)
    observe = batch.information_state if settings.get("history") else batch.observe

    def work() -> int:
        observe()
        batch.masks()
        batch.step(bot.choose(batch))
        batch.reset(batch.done)
        return games

    return rate(work, warm_up=SETTLING_MOVES)


def advance(game: str, games: int = 4096, players: int | None = None, **settings: Any) -> float:
    """`Engine.advance`, with a random bot's choice."""
    batch = se.Engine(se.Rules(game, players), games, seed=0, **settings)
    bot = RuleBot("random", batch.rules)
    return rate(lambda: len(batch.advance(bot.choose(batch)).done), warm_up=SETTLING_MOVES)


def information_states(game: str, games: int = 4096) -> float:
    """`engine`, with a history kept and information states in place of observations."""
    return engine(game, games, history=True)


def playouts(game: str, games: int = 16384, players: int | None = None, **settings: Any) -> float:
    """`play_out`: whole games of random play with dealing, and no observations or masks."""
    batch = se.Engine(se.Rules(game, players), games, seed=0, **settings)

    def work() -> int:
        batch.reset()
        se.play_out(batch)
        return int(moves_made(batch).sum())

    return rate(work)


def _all_seats_rate(step: Callable[[np.ndarray], object], games: se.Engine) -> float:
    """Learners' steps a second, times the moves that a step makes, which are counted untimed."""
    bot, moves, steps = RuleBot("random", games.rules), 0, 0

    def work() -> int:
        step(bot.choose(games))
        return len(games)

    for _ in range(SETTLING_MOVES):
        work()
    while steps < max(10_000, 3 * len(games)):
        before, deals = moves_made(games), games.per_game("deals")
        steps += work()
        dealt = games.per_game("deals") != deals
        moves += int((moves_made(games) - np.where(dealt, 0, before)).sum())
    return rate(work) * moves / steps


def vector(game: str, games: int = 4096, **arguments: Any) -> float:
    """`gym.make_vec` against the default opponent, all seats' moves counted."""
    envs: Any = gym.make_vec(ENV_IDS[game], games, **arguments)
    envs.reset(seed=0)
    return _all_seats_rate(envs.step, envs.games)


def sb3(game: str, games: int = 4096, **arguments: Any) -> float:
    """The SB3 `VecEnv`, with the masks asked for. The last moves of each game go uncounted."""
    venv = se.make_sb3_env(game, games, seed=0, **arguments)
    venv.reset()
    return _all_seats_rate(lambda act: (venv.step(act), venv.action_masks()), venv.envs.games)


def single(game: str, **arguments: Any) -> float:
    """`gym.make` against the default opponent, all seats' moves counted."""
    env: Any = gym.make(ENV_IDS[game], **arguments)
    env.reset(seed=0)
    rng, played = random.Random(0), game_at(env.unwrapped.games.rows, 0)

    def work() -> int:
        (_, info), over = env.reset(), False
        while not over:
            _, _, over, _, info = env.step(any_legal(info["action_mask"], rng))
        return int(played.moves)

    return rate(work)


def aec(game: str, **arguments: Any) -> float:
    """`aec_env`, driven by the same loop as PettingZoo's own game."""
    return aec_rate(se.aec_env(game, **arguments))


def parallel(game: str, **arguments: Any) -> float:
    """`parallel_env`, which observes every seat at every move."""
    env, rng = se.parallel_env(game, **arguments), random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        (seen, _), moves = env.reset(), 0
        while env.agents:
            seen, *_ = env.step({who: any_legal(seen[who]["action_mask"], rng) for who in seen})
            moves += 1
        return moves

    return rate(work)


def trained_bot(game: str, games: int) -> float:
    """The shipped bot's `act`, in the middle of a game."""
    batch, bot = mid_game(game, games), se.load_agent("trained", game)
    seen = batch.observe(), batch.masks(), np.random.default_rng(0)
    return rate(lambda: len(bot.act(*seen)))


def mid_game(game: str, games: int, moves: int = 8, **settings: Any) -> se.Engine:
    """Games in which `easy` has made some moves."""
    batch = se.Engine(game, games, seed=0, **settings)
    for _ in range(moves):
        batch.step(RuleBot("easy", batch.rules).choose(batch))
    return batch
