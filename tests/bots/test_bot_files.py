"""Bot files: opening, refusing, copying, and playing through the mask."""

import copy
import hashlib
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

import sevens_env as se
from helpers.agents import BIEQI, BOT_FILE, moves_of, positions
from sevens_env.bots import files, runtime
from sevens_env.bots.network import NetworkAgent

FORMAT_2 = BOT_FILE.with_name("bot_format_2.onnx")


def edited(tmp_path, **changes):
    model = onnx.load(BOT_FILE)
    (entry,) = model.metadata_props
    entry.value = json.dumps(json.loads(entry.value) | changes)
    return saved(tmp_path, model)


def saved(tmp_path, model):
    (path := tmp_path / "edited.onnx").write_bytes(model.SerializeToString())
    return path


@pytest.mark.parametrize(("version", "path"), [(1, BOT_FILE), (2, FORMAT_2)])
def test_a_file_of_each_format_opens_and_plays_these_moves(version, path):
    bot, games, moves = se.load_agent(path, "bieqi"), se.Engine("bieqi"), []
    cards = [card for card in range(52) if card % 13 != 6]
    games.reset(deals=[{"hands": [cards[0::4] + cards[1::4], cards[2::4] + cards[3::4]]}])
    while not games.done[0]:
        actions = bot.act(games.observe(), games.masks(), np.random.default_rng())
        moves.append(se.action_name(int(actions[0]), BIEQI))
        games.step(actions)
    assert " ".join(moves) == (
        "♦6 ♠8 ♥6 ♣8 ♠6 ♣9 ♠5 ♦8 ♣10 ♦9 ♣J ♣Q ♦10 ♥8 ♦J ♥9 ♣6 ♦Q ♦5 ♦K ♥10 ♦4 ♥J ♦3 ♦2 ♥Q ♦A"
        " ♥K ♣5 ♣4 ♥5 ♥4 pass ♥3 ♥2 ♣3 ♥A ♠9 ♣2 pass ♠10 pass ♠J ♠Q ♣A ♠K pass pass pass pass"
    )
    assert bot.metadata == {
        "format_version": version,
        "rules": {"game": "bieqi", "players": 2, "reward": "place"},
        "observation_version": 0,
        "recipe": {"weights": "small random whole numbers"},
        "seed": 1,
    } | ({"observation": "observation"} if version > 1 else {})
    assert bot.observation == "observation"
    assert bot.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert files.load_bot_file(path).rules == BIEQI


def test_the_checksum_is_an_onnx_entry_as_the_manual_describes_it():
    entries = {entry.key: entry.value for entry in onnx.load(FORMAT_2).metadata_props}
    assert entries["sevens_env_sha256"] == hashlib.sha256(FORMAT_2.read_bytes()[:-87]).hexdigest()


def test_a_flipped_bit_or_a_lost_end_is_refused_wherever_it_is():
    data = FORMAT_2.read_bytes()
    for at in [*range(0, len(data), 7), *range(len(data) - 320, len(data))]:
        flipped = bytearray(data)
        flipped[at] ^= 1 << at % 8
        with pytest.raises(ValueError, match="bot is damaged"):
            files.FileAgent(bytes(flipped), BIEQI, "bot")
    for damaged in (data[:-1], data[:-87], data + b"\n", data + data):
        with pytest.raises(ValueError, match=r"bot is damaged, or was edited: .*checksum"):
            files.FileAgent(damaged, BIEQI, "bot")


def test_a_file_from_before_its_game_had_an_option_opens(tmp_path):
    path = edited(tmp_path, rules={"game": "bieqi", "players": 2})
    assert moves_of(se.load_agent(path, BIEQI)) == moves_of(se.load_agent(BOT_FILE, BIEQI))
    with pytest.raises(ValueError, match=r"made for .*'place'.* not for .*'win'"):
        se.load_agent(path, se.Rules("bieqi", reward="win"))


@pytest.mark.parametrize(
    "rules", [se.Rules("fantan"), se.Rules("bieqi", 3), se.Rules("bieqi", reward="win")], ids=repr
)
def test_other_rules_are_refused_with_both_named(rules):
    with pytest.raises(ValueError) as refusal:
        se.load_agent(BOT_FILE, rules)
    assert f"made for {BIEQI}, not for {rules}" in str(refusal.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"observation_version": 7}, "observation version 7, .* observation version 0"),
        ({"format_version": 3, "rules": "new"}, "format version 3, .* format versions 1 to 2"),
        ({"rules": {"game": "poker"}}, "damaged metadata.*poker"),
        ({"rules": None}, "damaged metadata"),
        ({"observation": "pixels"}, "damaged metadata.*pixels"),
        ({"observation": "information_state"}, "damaged: its network must turn"),
    ],
)
def test_other_versions_and_damaged_metadata_are_refused(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        se.load_agent(edited(tmp_path, **changes), BIEQI)


def test_a_network_that_does_not_fit_its_own_rules_is_refused(tmp_path):
    with pytest.raises(ValueError, match="damaged: its network must turn int8 observations"):
        se.load_agent(edited(tmp_path, rules={"game": "paiqi"}), "paiqi")


def test_a_foreign_onnx_file_is_refused(tmp_path):
    model = onnx.load(BOT_FILE)
    model.ClearField("metadata_props")
    with pytest.raises(ValueError, match="an ONNX file but not a bot file"):
        se.load_agent(saved(tmp_path, model), BIEQI)


@pytest.mark.parametrize("kept", [0, 1, 100, 4000, -1])
def test_a_cut_file_is_refused_quietly(tmp_path, capfd, kept):
    (path := tmp_path / "cut.onnx").write_bytes(BOT_FILE.read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"cut\.onnx is damaged"):
        se.load_agent(path, BIEQI)
    assert capfd.readouterr() == ("", "")


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    (path := tmp_path / "huge.onnx").touch()
    os.truncate(path, files.MAX_BYTES + 1)
    monkeypatch.setattr("pathlib.Path.read_bytes", None)
    with pytest.raises(ValueError, match="larger than a bot file may be, 256 MiB"):
        se.load_agent(path, BIEQI)


@pytest.mark.parametrize("as_constant", [False, True])
@pytest.mark.parametrize("location", ["weights.bin", "../{name}/weights.bin", "{path}/weights.bin"])
def test_a_file_cannot_take_weights_from_another(tmp_path, monkeypatch, location, as_constant):
    monkeypatch.chdir(tmp_path)
    model = onnx.load(BOT_FILE)
    tensor = model.graph.initializer[0]
    (tmp_path / "weights.bin").write_bytes(tensor.raw_data)
    location = location.format(name=tmp_path.name, path=tmp_path)
    onnx.external_data_helper.set_external_data(tensor, location)
    tensor.ClearField("raw_data")
    if as_constant:
        node = onnx.helper.make_node("Constant", [], [tensor.name], value=tensor)
        model.graph.node.insert(0, node)
        del model.graph.initializer[0]
    with pytest.raises(ValueError, match="not a self-contained ONNX file"):
        se.load_agent(saved(tmp_path, model), BIEQI)


def test_copies_play_the_same_once_the_file_is_gone(tmp_path):
    (path := tmp_path / "mon bot é.ONNX").write_bytes(BOT_FILE.read_bytes())
    bot = se.load_agent(path, BIEQI, sample=True)
    path.unlink()
    for other in (copy.deepcopy(bot), pickle.loads(pickle.dumps(bot))):
        assert (moves_of(other), other.sha256, other.sample) == (moves_of(bot), bot.sha256, True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_bot_plays_on_after_a_fork():
    bot, context = se.load_agent(BOT_FILE, BIEQI), multiprocessing.get_context("fork")
    expected, results = moves_of(bot), context.Queue()
    child = context.Process(target=lambda: results.put(moves_of(bot)), daemon=True)
    child.start()
    assert results.get(timeout=60) == expected
    child.join()


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_a_bot_needs_no_torch_and_starts_no_thread():
    code = f"""
import os, sys, sevens_env.bots.files as files
threads = len(os.listdir("/proc/self/task"))
files.load_bot_file({str(BOT_FILE)!r})
print(len(os.listdir("/proc/self/task")) - threads, {{"torch", "onnx"}} & set(sys.modules))
"""
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=env)
    assert printed == "0 set()\n"


@pytest.mark.parametrize("cores", [1, 2])
def test_a_large_batch_gets_the_scores_of_its_games_alone(monkeypatch, cores):
    monkeypatch.setattr(runtime, "thread_limit", SimpleNamespace(get=lambda: cores))
    bot, (observations, _) = se.load_agent(BOT_FILE, BIEQI), positions(BIEQI, games=50)
    alone = [bot.scores(row[None])[0] for row in observations]
    assert len(alone) > 2048
    assert np.array_equal(bot.scores(observations), alone)


def test_threads_that_ask_about_one_game_each_get_their_own_scores():
    bot, (observations, _) = se.load_agent(BOT_FILE, BIEQI), positions(BIEQI, games=50)
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(bot.scores, observations[:, None])))
    assert np.array_equal(alone, bot.scores(observations))
    with pytest.raises(Exception, match="observations"):
        bot.scores(observations[:1, :1])


class Constant(NetworkAgent):
    def __init__(self, row, sample):
        super().__init__(BIEQI, "constant", sample)
        self.row = np.resize(np.float32(row), 53)

    def scores(self, observations):
        return np.tile(self.row, (len(observations), 1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sample", [False, True])
@pytest.mark.parametrize(
    "row", [np.nan, np.inf, -np.inf, [np.nan, np.inf, -np.inf, 0], [3e38, -3e38]], ids=str
)
def test_scores_that_are_not_finite_still_give_legal_moves(row, sample):
    assert len(set(moves_of(Constant(row, sample)))) > 10


def test_a_network_plays_its_best_legal_action_or_draws_by_softmax():
    row, masks = np.zeros(53), np.zeros((4000, 53), bool)
    row[[3, 5, 52]], masks[:, [5, 52]] = (9, 0, np.log(3)), True
    arguments = np.zeros((4000, se.layout(BIEQI).size)), masks, np.random.default_rng(0)
    assert set(Constant(row, False).act(*arguments)) == {52}
    drawn = Constant(row, True).act(*arguments)
    assert set(drawn) == {5, 52}
    assert np.mean(drawn == 52) == pytest.approx(0.75, abs=0.03)
