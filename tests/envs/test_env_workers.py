"""Environments in worker processes, whose parent has already used threads and a bot file."""

import hashlib
import multiprocessing
import pickle

import gymnasium as gym
import numpy as np
import pytest

import sevens_env as se
from helpers.env_drivers import AEC, ENV_IDS, Parallel, Single, Vector, frozen, pick, run
from sevens_env.bots import files, runtime

LARGE = 16_384  # enough games for two threads


def write_bot(path, rules):
    """A bot file with one random layer, made without torch."""
    from onnx import TensorProto, helper, numpy_helper

    size, actions = se.layout(rules).size, rules.num_actions
    weights = np.random.default_rng(0).integers(-9, 9, (size, actions)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Cast", [runtime.INPUT], ["cells"], to=TensorProto.FLOAT),
            helper.make_node("MatMul", ["cells", "weights"], [runtime.OUTPUT]),
        ],
        "bot",
        [helper.make_tensor_value_info(runtime.INPUT, TensorProto.INT8, ["N", size])],
        [helper.make_tensor_value_info(runtime.OUTPUT, TensorProto.FLOAT, ["N", actions])],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    helper.set_model_props(model, {files.METADATA_KEY: files.metadata_text(rules, None, 0)})
    path.write_bytes(files.with_checksum(model.SerializeToString()))


def play_everywhere(bot_file, threads):
    """What a large batch, and each game through each interface, give for one seed."""
    envs, rng = gym.make_vec("Bieqi-v0", LARGE, threads=threads), np.random.default_rng(0)
    (_, info), digest = envs.reset(seed=0), hashlib.sha256()
    for _ in range(6):
        observations, _, _, _, info = envs.step(pick(info["action_mask"], rng))
        digest.update(observations)
    drivers = [kind(game) for kind in (Single, Vector, AEC, Parallel) for game in ENV_IDS]
    drivers.append(Vector("bieqi", opponent=bot_file))
    return digest.hexdigest(), [frozen([driver.reset(0), run(driver, 40)]) for driver in drivers]


def continue_play(pickled):
    return frozen(run(pickle.loads(pickled), 30))


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    """A bot file, and the games of a parent that has loaded it and used its threads."""
    path = tmp_path_factory.mktemp("bot") / "bot.onnx"
    write_bot(path, se.Rules("bieqi"))
    return path, play_everywhere(path, threads=2)


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_plays_the_parents_games_with_any_number_of_threads(parent, method):
    bot_file, expected = parent
    driver = Single("bieqi", opponent=bot_file)
    driver.reset(3)
    run(driver, 2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        for threads in (1, 2):
            assert pool.apply_async(play_everywhere, (bot_file, threads)).get(600) == expected
        continued = pool.apply_async(continue_play, (pickle.dumps(driver),)).get(120)
    assert continued == frozen(run(driver, 30))


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_async_vector_env_plays_the_games_of_the_native_one(parent, method):
    opponent, played = se.load_agent(parent[0], "bieqi"), []
    for mode in [(), ("async", {"context": method})]:
        envs = gym.make_vec("sevens_env:Bieqi-v0", 1, *mode, opponent=opponent, dtype="int8")
        rng, (_, info) = np.random.default_rng(0), envs.reset(seed=[7])
        played.append([])
        for _ in range(40):
            *result, info = envs.step(pick(info["action_mask"], rng))
            played[-1].append(frozen(result))
        envs.close()
    assert played[0] == played[1]
