"""How fast records are written, read and turned into arrays, in CPU time on one core.

python benchmarks/records.py
"""

import tempfile
import time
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

    print(f"{game:11}", *(f"{name} {GAMES / s:9,.0f} games/s " for name, s in spent.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for game in ("bieqi", "bieqi-draw", "sevens"):
            measure(game, Path(folder, "games.jsonl"))
