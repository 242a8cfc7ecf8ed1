"""The arena's speed-up from one Ray worker to two. Run it with .venv-frameworks/bin/python."""

import os
import secrets
import time
from typing import Any

from ray.cluster_utils import Cluster

import sevens_env as se
from sevens_env.play.search import SearchAgent
from sevens_env.tournament.cluster import connected, on_loopback


def ray_seconds(deals: int = 1024) -> dict[str, float]:
    """Seconds for search against hard in sevens: without Ray, on one node, and on two."""
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    search = SearchAgent("sevens", playouts=100, guide="hard")

    def timed(**where: Any) -> tuple[float, float]:
        se.arena("sevens", search, against="hard", deals=256, **where)  # starts the workers
        start = time.perf_counter()
        (result,) = se.arena("sevens", search, against="hard", deals=deals, **where).agents
        return time.perf_counter() - start, result.mean

    runs = {"no Ray, one thread": timed(threads=1)}
    cluster = Cluster()
    try:
        for label in "one worker", "two workers":
            with on_loopback():
                cluster.add_node(num_cpus=1, include_dashboard=False)
            with connected(cluster.address):
                runs[label] = timed(ray=cluster.address)
    finally:
        cluster.shutdown()
    assert len({mean for _, mean in runs.values()}) == 1
    return {label: seconds for label, (seconds, _) in runs.items()}


if __name__ == "__main__":
    found = ray_seconds()
    print(found, f"speed-up {found['one worker'] / found['two workers']:.2f}")
