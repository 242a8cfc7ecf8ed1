"""The package as a new user gets it."""

import json
import re
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import httpx
import pytest

STEP_EVERY_ID = """
import importlib.util, sys
import gymnasium as gym
import sevens_env as se

assert se.__file__.startswith(sys.prefix), se.__file__
assert importlib.util.find_spec("torch") is None
for name in sys.argv[1:]:
    env = gym.make("sevens_env:" + name, opponent="trained", render_mode="rgb_array")
    observation, info = env.reset(seed=0)
    over = False
    while not over:
        observation, reward, over, _, info = env.step(info["action_mask"].argmax())
    assert not info["illegal_action"] and env.render().any()
    print(name)
se.aec_env("bieqi").reset(seed=0)
"""
IDS = ["Sevens", "SevensJoker", "SevensMatch", "Bieqi", "BieqiDraw", "FanTan", "PaiQi"]


def assert_every_id_steps(install):
    ids = [f"{name}-v0" for name in IDS]
    assert install.succeed("python", "-c", STEP_EVERY_ID, *ids).split() == ids


def arena_means(install, *words):
    printed = install.succeed("sevens", "arena", "bieqi", *words, "--deals", "200", "--json")
    return [agent["mean"] for agent in json.loads(printed)["agents"]]


def assert_core_works(install):
    assert_every_id_steps(install)
    trained, easy = arena_means(install, "trained", "easy")
    assert trained > 0.5 > easy


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_adds_one_import_name_and_holds_all_its_data(wheel, repository):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"sevens_env"}
    bots = {f"shipped/{name}" for name in files_in(repository / "agents") if ".onnx" in name}
    needed = files_in(repository / "sevens_env") | bots
    assert needed >= {"py.typed", "web/static/index.html", "shipped/bieqi.onnx"}
    assert names >= {f"sevens_env/{name}" for name in needed}


def test_a_read_only_install_keeps_its_kernels_under_the_home(core):
    for cache in list(core.package.rglob("__pycache__")):
        shutil.rmtree(cache)
    with core.read_only(core.package):
        assert_core_works(core)
    assert any(core.home.rglob("*.nbi")) and not any(core.package.rglob("*.nbi"))


def test_the_engine_runs_with_nowhere_to_keep_its_kernels(core):
    program = "import sevens_env as se; print(se.Engine('bieqi', 3).masks().shape)"
    with core.read_only(core.package, core.home, core.folder):
        assert core.succeed("python", "-c", program) == "(3, 53)\n"


def test_the_core_works_beside_the_users_own_train_and_agents(core):
    (core.folder / "agents").mkdir()
    for name in ("train.py", "agents/__init__.py"):
        (core.folder / name).write_text("raise SystemExit('This is not for sevens_env.')")
    (core.folder / "agents/bieqi.onnx").write_text("not a bot")
    (core.folder / "agents/mine.py").write_text("def first(seen, mask): return mask.argmax()")
    assert_core_works(core)
    assert arena_means(core, "agents/mine.py:first", "hard", "--record", "games.jsonl")[0] < 0
    assert "Game 1, the end" in core.succeed("sevens", "replay", "games.jsonl", "--game", "1")
    assert "Your moves" in core.succeed("sevens", "play", "--text", "--opponent", "trained")


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("train bieqi --seconds 1", "train"),
        ("exploit hard --seconds 1", "train"),
        ("export bieqi sb3:model.zip", "train"),
        ("arena bieqi hard sb3:model.zip", "train"),
        ("arena bieqi hard easy --plot a.png", "plot"),
        ("arena bieqi hard easy --ray local", "ray"),
        ("play --no-browser --port 0", "play"),
    ],
)
def test_a_command_names_the_extra_that_it_lacks(core, line, extra):
    before = files_in(core.folder)
    result = core.attempt("sevens", *line.split())
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert f'pip install ".[{extra}]"' in result.stderr
    assert files_in(core.folder) == before


@pytest.mark.parametrize("name", ["make_sb3_env", "export", "train"])
def test_a_function_names_the_extra_that_it_lacks(core, name):
    result = core.attempt("python", "-c", f"import sevens_env; sevens_env.{name}")
    assert 'pip install ".[train]"' in result.stderr


def test_every_listed_name_imports_without_the_extras(core):
    core.succeed("python", "-c", "from sevens_env import *; Engine, arena")


@pytest.fixture(scope="module")
def bot(full):
    out = "runs/ma première"
    full.succeed("sevens", "train", "bieqi", "--steps", "150000", "--deals", "50", "--out", out)
    return f"{out}/bot.onnx"


def test_a_bot_that_was_just_trained_beats_random_play_even_without_torch(full, core, bot):
    assert arena_means(core, full.folder / bot, "random")[0] > 0.3


def test_it_plays_in_the_terminal(full, bot):
    printed = full.succeed("sevens", "play", "--text", "--opponent", bot, typed="pass\n" * 60)
    assert f"against {bot}" in printed and "Type again" in printed


def test_it_plays_on_the_server_until_ctrl_c(full, bot):
    command = full.command("sevens", "play", "--opponent", bot, "--no-browser", "--port", "0")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=full.folder, env=full.env, **pipes) as server:
        try:
            printed = server.stdout.readline() + server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", printed)
            assert address, printed
            with httpx.Client(base_url=address[0], trust_env=False, timeout=120) as client:
                assert_the_page_is_whole(client, full.package / "web/static")
                state = client.post("/api/tables", json=client.get("/api/menu").json()["start"])
                while not (state := state.raise_for_status().json())["ending"]:
                    move = {"version": state["version"], "action": state["moves"][0]["action"]}
                    state = client.post(f"/api/tables/{state['id']}/moves", json=move)
                assert state["adviser"] == bot
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60)[0] == ""
        finally:
            server.kill()


def assert_the_page_is_whole(client, static):
    linked = re.findall(r'(?:href|src)="([^"#]+)"', client.get("/").raise_for_status().text)
    assert any(link.endswith(".js") for link in linked)
    for link in linked:
        (file,) = static.rglob(Path(link).name)
        assert client.get(link).content == file.read_bytes()
