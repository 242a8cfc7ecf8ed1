"""The toolkit's features, each as things done a second."""

import itertools
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from interfaces import mid_game, vector
from timing import rate, seconds_per_call

import sevens_env as se
from sevens_env.analysis.records import RecordWriter


def _each(games: int, call: Callable[[], object]) -> float:
    return games / seconds_per_call(call)


def batched(games: int) -> dict[str, float]:
    """What runs on a whole batch, in positions a second."""
    sevens, bieqi = mid_game("sevens", games, 24), mid_game("bieqi", games, 24)
    rng, hard = np.random.default_rng(0), se.load_agent("hard", "sevens")
    perfect = se.load_agent("perfect", "bieqi")
    seen = sevens.observe(), sevens.masks(), rng
    duel = bieqi.observe(), bieqi.masks(), rng
    in_python = se.load_agent(se.bot(lambda view, rng: (view.green or view.legal)[0]), "sevens")
    return {
        "hints": _each(games, lambda: se.hints(sevens)),
        "resample": _each(games, lambda: sevens.resample(0, rng)),
        "state": _each(games, sevens.state),
        "hard.act": _each(games, lambda: hard.act(*seen)),
        "a bot in Python": _each(games, lambda: in_python.act(*seen)),
        "solve": _each(games, lambda: se.solve(bieqi)),
        "action_values": _each(games, lambda: se.action_values(bieqi)),
        "perfect.act": _each(games, lambda: perfect.act(*duel)),
    }


def solver() -> dict[str, float]:
    """Positions solved a second on one thread, and by the tests' brute force."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from helpers.brute_force import search

    opening, late = (mid_game("bieqi", 16384, moves, threads=1) for moves in (0, 32))
    late = late.take(~late.done)
    cases = [late.position(index) for index in range(40)]

    def search_all() -> int:
        search.cache_clear()
        for case in cases:
            mine, theirs = (case["hands"][seat] for seat in (case["seat"], 1 - case["seat"]))
            search(frozenset(map(se.card, mine)), frozenset(map(se.card, theirs)), case["pass_run"])
        return len(cases)

    def alone(games: se.Engine, index: int) -> float:
        copies = games.take([index] * 4096)
        return 4096 / min(timeit.repeat(lambda: se.solve(copies), number=1, repeat=5))

    singly = [alone(games, index) for games in (opening, late) for index in range(300)]
    return {
        "opening positions": _each(len(opening), lambda: se.solve(opening)),
        "late positions": _each(len(late), lambda: se.solve(late)),
        "late positions by brute force": rate(search_all, warm_up=0),
        "600 positions one by one, in cache: mean": statistics.harmonic_mean(singly),
        "600 positions one by one, in cache: worst": min(singly),
    }


def records(games: int = 2000) -> dict[str, float]:
    """Games of Bieqi a second, and moves a second of a vector environment that records."""
    batch = se.Engine("bieqi", games, seed=0, history=True)
    se.play_out(batch, "medium")
    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder, "one.jsonl"), Path(folder, "many.jsonl")
        RecordWriter(one).write(batch)
        return {
            "games written": _each(games, lambda: RecordWriter(many).write(batch)),
            "games read and checked": _each(games, lambda: se.read_records(one)),
            "games turned into arrays": _each(games, se.read_records(one).arrays),
            "moves of make_vec with record": vector("bieqi", 256, record=many),
        }


def odds_and_ends() -> dict[str, float]:
    """Calls a second."""
    rates = {"load trained": _each(1, lambda: se.load_agent("trained", "sevens"))}
    for mode in ("ansi", "rgb_array"):
        env: Any = gym.make("Sevens-v0", render_mode=mode)
        env.reset(seed=0)
        rates[f"render {mode}"] = _each(1, env.render)
    search, positions = se.load_agent("search", "sevens"), mid_game("sevens", 64, 12)
    choosing = positions.take(positions.masks().sum(axis=1) > 1)
    seen = itertools.cycle(zip(choosing.observe(), choosing.masks(), strict=True))
    rng = np.random.default_rng(0)
    rates["search moves"] = _each(1, lambda: search.act(*(a[None] for a in next(seen)), rng))
    return rates
