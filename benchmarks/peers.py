"""The other libraries, in moves a second. None has Sevens, so they play their own card games."""

import itertools
import os
import random
from typing import Any

import numpy as np
from timing import rate

PGX_BATCHES = (1024, 4096, 16384, 65536)
PGX_MOVES_A_CALL = 32


def pgx_rates(game: str, devices: int) -> dict[str, float]:
    """Random play with observations and dealing: the whole loop compiled, at each batch size.

    With two devices, JAX gives each core half of the games. Call this in a new process.
    """
    os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={devices}"
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(game)
    step = jax.vmap(auto_reset(env.step, env.init))

    def move(_: int, carried: Any) -> Any:
        state, key = carried
        key, for_actions, for_deals = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return step(state, actions, jax.random.split(for_deals, len(actions))), key

    def at(games: int) -> float:
        def start(key: Any) -> Any:
            return jax.vmap(env.init)(jax.random.split(key, games // devices)), key

        carried = jax.pmap(start)(jax.random.split(jax.random.PRNGKey(0), devices))
        moves = jax.pmap(lambda carried: jax.lax.fori_loop(0, PGX_MOVES_A_CALL, move, carried))

        def work() -> int:
            nonlocal carried
            carried = jax.block_until_ready(moves(carried))
            return PGX_MOVES_A_CALL * games

        return rate(work, warm_up=2)

    return {f"{games} games on {devices} devices": at(games) for games in PGX_BATCHES}


def open_spiel_rate(name: str, observations: bool) -> float:
    """A game driven from Python, as a learner or a search written in Python drives it."""
    import pyspiel

    game, rng = pyspiel.load_game(name), random.Random(0)

    def work() -> int:
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                moves += 1
                if observations:
                    state.observation_tensor()
            # Its chance outcomes are all equally likely, so they are drawn like moves.
            state.apply_action(rng.choice(state.legal_actions()))
        return moves

    return rate(work)


def open_spiel_native_rate() -> float:
    """Crazy Eights played out wholly in C++, with no observations."""
    import pyspiel

    game = pyspiel.load_game("crazy_eights")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    def play(seed: int) -> Any:
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        return state

    # Counting a game's moves from Python costs more than playing it, so the mean is taken first.
    decisions = [sum(move.player >= 0 for move in play(s).full_history()) for s in range(1000)]
    mean, seeds = float(np.mean(decisions)), itertools.count()
    return rate(lambda: mean * play(next(seeds)).is_terminal())


def rlcard_rate(name: str) -> float:
    """One of RLCard's games."""
    import rlcard

    env, rng = rlcard.make(name, config={"seed": 0}), random.Random(0)

    def work() -> int:
        (state, _), moves = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            moves += 1
        return moves

    return rate(work)


def aec_rate(env: Any) -> float:
    """Any PettingZoo turn-based environment with masks: ours, or its own Leduc Hold'em."""
    rng = random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        env.reset()
        moves = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(any_legal(observation["action_mask"], rng))
                moves += 1
        return moves

    return rate(work)


def any_legal(mask: np.ndarray, rng: random.Random) -> int:
    """A random legal action."""
    legal = mask.nonzero()[0]
    return int(legal[int(rng.random() * len(legal))])


def pettingzoo_rate() -> float:
    """Leduc Hold'em, without its wrappers."""
    from pettingzoo.classic.rlcard_envs.leduc_holdem import raw_env

    return aec_rate(raw_env())
