"""What needs a process of its own: start-up, peak memory, whole commands and the browser table."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SEVENS = str(Path(sys.executable).with_name("sevens"))
_FIRST_STEP = (
    "import gymnasium as gym; env = gym.make('sevens_env:Bieqi-v0'); env.reset(); env.step(52)"
)
_LARGE_BATCH = (
    "import gymnasium as gym; envs = gym.make_vec('sevens_env:{}', 4096); envs.reset();"
    " envs.step([52] * 4096)"
)


def _seconds(command: list[str], runs: int = 1, **environment: str) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def start_up() -> dict[str, float]:
    """Seconds from the start of the interpreter."""
    first_step = [sys.executable, "-c", _FIRST_STEP]
    trained = [sys.executable, "-c", _FIRST_STEP.replace("-v0'", "-v0', opponent='trained'")]

    def large(env_id: str) -> list[str]:
        return [sys.executable, "-c", _LARGE_BATCH.format(env_id)]

    with tempfile.TemporaryDirectory() as cache:
        return {
            "sevens --help": _seconds([SEVENS, "--help"], 7),
            "first step, cold cache": _seconds(first_step, NUMBA_CACHE_DIR=cache),
            "first step, warm cache": _seconds(first_step, 3, NUMBA_CACHE_DIR=cache),
            "then against trained": _seconds(trained, NUMBA_CACHE_DIR=cache),
            "that again": _seconds(trained, 3, NUMBA_CACHE_DIR=cache),
            "then 4,096 games": _seconds(large("Bieqi-v0"), NUMBA_CACHE_DIR=cache),
            "then 4,096 of other rules": _seconds(large("Sevens-v0"), NUMBA_CACHE_DIR=cache),
            "those again": _seconds(large("Sevens-v0"), 3, NUMBA_CACHE_DIR=cache),
        }


def arena_seconds(deals: int) -> float:
    """The whole command, for duplicate deals of Bieqi between `hard` and `easy`."""
    return _seconds([SEVENS, "arena", "bieqi", "hard", "easy", "--json", "--deals", str(deals)])


def own_peak_megabytes() -> float:
    """This process's peak memory, on Linux. `getrusage` would count its parent's too."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def peak_megabytes(games: int) -> float:
    """The peak memory of a process that plays this many games of Sevens. Call it in a new one."""
    from interfaces import engine

    engine("sevens", games)
    return own_peak_megabytes()


def browser_milliseconds() -> dict[str, float]:
    """The round trip of a move to a real `sevens play`, over three games of each kind."""
    import httpx

    from sevens_env.registration import ENV_IDS

    command, times = [SEVENS, "play", "--no-browser", "--port", "0", "--seed", "0"], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"http://\S+", line) for line in server.stdout or ())
            with httpx.Client(base_url=next(filter(None, links))[0], trust_env=False) as client:
                for game, last in ((game, last) for game in ENV_IDS for last in (0, 0, 1)):
                    players = 2 if game.startswith("bieqi") else 4
                    choice = {"game": game, "players": players, "opponent": "trained"}
                    state = client.post("api/tables", json=choice).raise_for_status().json()
                    while not state["ending"]:
                        # A player who always passes goes out, and one answer then holds the rest.
                        action = state["moves"][-last]["action"]
                        move = {"version": state["version"], "action": action}
                        start = time.perf_counter()
                        answer = client.post(f"api/tables/{state['id']}/moves", json=move)
                        times.append(1000 * (time.perf_counter() - start))
                        state = answer.raise_for_status().json()
        finally:
            server.terminate()
    return {"median": statistics.median(times), "worst": max(times)}
