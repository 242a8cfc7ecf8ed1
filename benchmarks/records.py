"""How fast records are written, read and turned into arrays, in CPU time on one core.

python benchmarks/records.py
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import sevens_env as se

GAMES = 20_000


def seconds(work):
    """The least CPU time of three calls. The first may compile."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def measure(game, path):
    games = se.Engine(game, GAMES, seed=0, threads=1, history=True)
    se.play_out(games, "hard")
    names = ["hard"] * games.rules.players

    def write():
        path.unlink(missing_ok=True)
        se.RecordWriter(path).write(games, agents=names)

    spent = {"write": seconds(write), "read": seconds(lambda: se.read_records(path))}
    spent["arrays"] = seconds(se.read_records(path).arrays)

    def dataset(agent):
        path.unlink()
        se.write_dataset(game, agent, path, threads=1)

    print(f"{game:11}", *(f"{name} {GAMES / s:9,.0f} games/s " for name, s in spent.items()))
    for agent in ("hard", "trained"):
        print(f"{'':11} a million moves of {agent}: {seconds(partial(dataset, agent)):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for game in ("bieqi", "bieqi-draw", "sevens"):
            measure(game, Path(folder, "games.jsonl"))
