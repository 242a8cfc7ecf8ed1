"""The arena and training on real Ray clusters, all on 127.0.0.1."""

import contextlib
import ipaddress
import json
import os
import shutil
import socket
import sys
import threading
import time

import pytest
import ray
from ray.cluster_utils import Cluster
from ray.thirdparty_files import psutil

import sevens_env as se
from helpers.commands import sevens
from sevens_env.bots.shipped import shipped_path
from sevens_env.tournament.cluster import cluster_map, connected, on_loopback
from sevens_env.tournament.duplicate import CHUNK

BOT = """
import sevens_env as se
from far_away_helper import pick

@se.bot
def mine(view, rng):
    return pick(view.legal, rng)
"""
HELPER = "def pick(legal, rng):\n    return list(legal)[rng.integers(len(legal))]\n"


def without_times(data):
    for agent in data["agents"]:
        assert agent.pop("seconds_per_move") > 0
    return data


def children():
    """The command of each process below this one, by its id. Ray's workers come and go."""
    commands = {}
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            commands[process.pid] = process.cmdline()
    return commands


def is_raylet(command):
    return bool(command) and "raylet" in os.path.basename(command[0])


def assert_stays_on_this_machine():
    """Every socket of every Ray process, and none is the process that asks after its cloud."""
    commands = children()
    assert any(map(is_raylet, commands.values()))
    assert not any("dashboard.py" in " ".join(command) for command in commands.values())
    pids = {os.getpid(), *commands}
    sockets = [entry for entry in psutil.net_connections() if entry.pid in pids]
    assert sockets
    for end in (end for entry in sockets for end in (entry.laddr, entry.raddr) if end):
        assert ipaddress.ip_address(end.ip.removeprefix("::ffff:")).is_loopback, end


class TestOnTwoNodes:
    @pytest.fixture(autouse=True)
    def patience(self, monkeypatch):
        monkeypatch.setattr("sevens_env.tournament.cluster.SECONDS_TO_ANSWER", 60)

    @pytest.fixture(scope="class")
    @classmethod
    def address(cls):
        cluster = Cluster()
        try:
            with on_loopback():
                cluster.add_node(num_cpus=1, include_dashboard=False)
                cluster.add_node(num_cpus=1)
            # One connection for all the tests keeps the same workers, with their imports done.
            with connected(cluster.address):
                yield cluster.address
        finally:
            cluster.shutdown()

    def test_figures_and_records_equal_those_without_ray(self, address, tmp_path):
        words = "arena", "bieqi", "medium", "hard", "perfect", "--deals", CHUNK + 9, "--json"
        here = sevens(*words, "--record", tmp_path / "here.jsonl")
        there = sevens(*words, "--record", tmp_path / "there.jsonl", "--ray", address)
        assert without_times(json.loads(here)) == without_times(json.loads(there))
        assert (tmp_path / "here.jsonl").read_bytes() == (tmp_path / "there.jsonl").read_bytes()
        assert_stays_on_this_machine()

    def test_kept_games_are_not_sent_again(self, address, tmp_path):
        def arena(*agents, **where):
            return without_times(se.arena("bieqi", agents, deals=50, **where).to_dict())

        arena("easy", "hard", keep=tmp_path, ray=address)
        (kept,) = tmp_path.rglob("*.gz")
        written = kept.stat().st_mtime_ns
        agents = "easy", "medium", "hard"
        assert arena(*agents, keep=tmp_path, ray=address) == arena(*agents)
        assert (kept.stat().st_mtime_ns, len(list(tmp_path.rglob("*.gz")))) == (written, 3)

    def test_both_nodes_play(self, address, tmp_path):
        give_up = time.time() + 90

        def signing(observation, mask):
            (tmp_path / ray.get_runtime_context().get_node_id()).touch()
            # Jobs this short could all end on one node before Ray turns to the other.
            while len(os.listdir(tmp_path)) < 2 and time.time() < give_up:
                time.sleep(0.05)
            return int(mask.argmax())

        se.arena("bieqi", [signing, "hard"], deals=1500, ray=address)
        nodes = {node["NodeID"] for node in ray.nodes()}
        assert len(nodes) == 2
        assert {path.name for path in tmp_path.iterdir()} == nodes

    def test_bots_travel_with_their_files(self, address, tmp_path, monkeypatch):
        (folder := tmp_path / "bots").mkdir()
        (folder / "bot.py").write_text(BOT)
        (folder / "far_away_helper.py").write_text(HELPER)
        shutil.copy(shipped_path(se.Rules("sevens")), folder / "bot.onnx")
        agents = [f"{folder / 'bot.py'}:mine", folder / "bot.onnx"]
        here = se.arena("sevens", agents, against="easy", deals=130)

        def after_deleting_the_files(*arguments, **keywords):
            shutil.rmtree(folder)
            return cluster_map(*arguments, **keywords)

        monkeypatch.setattr("sevens_env.tournament.cluster.cluster_map", after_deleting_the_files)
        there = se.arena("sevens", agents, against="easy", deals=130, ray=address)
        assert not folder.exists()
        assert without_times(here.to_dict()) == without_times(there.to_dict())

    def test_a_failing_agent_is_named_with_its_position(self, address):
        agents = {"cheat": lambda observation, mask: 6, "hard": "hard"}
        with pytest.raises(se.AgentError, match=r"^cheat moved illegally") as caught:
            se.arena("bieqi", agents, deals=1000, ray=address)
        assert not caught.value.position.masks()[0, 6]

    def test_an_agent_that_cannot_travel_is_refused(self, address):
        lock = threading.Lock()
        with pytest.raises(TypeError, match="must pickle"):
            se.arena("bieqi", [lambda observation, mask: lock, "hard"], ray=address)

    def test_seeds_train_as_they_do_without_ray(self, address, tmp_path):
        words = "train", "bieqi", "--steps", 20_000, "--deals", 200
        shown = sevens(*words, "--seeds", 2, "--out", tmp_path / "there", "--ray", address)
        assert "alone against copies of" in shown
        first, second = sorted((tmp_path / "there").glob("*/bot.onnx"))
        sevens(*words, "--seed", 1, "--out", tmp_path / "here")
        bots = [first, second, tmp_path / "here" / "bot.onnx"]
        assert [se.load_agent(bot, "bieqi").metadata["seed"] for bot in bots] == [0, 1, 1]
        observations = se.Engine("bieqi", 50, seed=0).observe()
        zero, one, alone = (se.load_agent(bot, "bieqi").scores(observations) for bot in bots)
        assert one == pytest.approx(alone, abs=1e-2)
        assert one != pytest.approx(zero, abs=1e-2)


def test_ray_is_kept_local_inside_the_block_and_left_as_it_was():
    from ray._private import ray_constants, services

    def settings():
        return dict(os.environ), ray_constants.ENABLE_RAY_CLUSTER, services.start_api_server

    before = settings()
    with pytest.raises(KeyError), on_loopback():
        assert services.start_api_server is not before[2]
        assert ray_constants.ENABLE_RAY_CLUSTER is False
        assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
        assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
        os.environ["SET_BY_RAY"] = "1"
        raise KeyError
    assert settings() == before


def test_a_local_cluster_stays_on_this_machine_and_is_stopped():
    settings = dict(os.environ)
    with connected("local"):
        assert list(cluster_map(lambda job: (job, sys.prefix), [0])) == [(0, sys.prefix)]
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert_stays_on_this_machine()
    assert not ray.is_initialized()
    assert not any(map(is_raylet, children().values()))
    assert dict(os.environ) == settings


def test_a_closed_port_is_refused_before_anything_is_written(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"No Ray cluster answers at {address}"):
            sevens("train", "bieqi", "--seeds", 2, "--out", tmp_path / "run", "--ray", address)
    assert not list(tmp_path.rglob("*.*"))
