"""`se.ArmActions`, and networks that choose among its actions."""

import copy
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv

import sevens_env as se
from helpers.agents import BIEQI, positions
from sevens_env.bots.arm_actions import moves_for
from sevens_env.envs.arm_translator import ArmTranslator

RULES = [*map(se.Rules, se.GAMES), se.Rules("joker", joker="anytime")]


def plain_move(arm, mask):
    """What an arm action stands for, or None: the legal action on it that is furthest from 7."""
    if arm == 8:
        return 52 if mask[52] else None
    ranks = range(13, 7, -1) if arm % 2 else range(1, 8)
    cards = [13 * (arm // 2) + rank - 1 for rank in ranks]
    legal = [a for card in cards for a in (card, 53 + card) if a < len(mask) and mask[a]]
    return legal[0] if legal else None


def plain_mask(mask):
    return [plain_move(arm, mask) is not None for arm in range(9)]


def mask_of(*actions):
    return np.isin(np.arange(105), actions)[None]


def test_sevens_joker_moves_and_discards_fall_on_these_arms():
    def by_arm(mask):
        return moves_for(np.arange(9), mask.repeat(9, 0)).tolist()

    assert by_arm(mask_of(6, 18, 33, 52)) == [6, -1, 18, -1, -1, 33, -1, -1, 52]  # ♠7 ♥6 ♦8
    assert by_arm(mask_of(53 + 16, 52)) == [-1, -1, 69, -1, -1, -1, -1, -1, 52]  # ♥4 and the Joker
    discards = mask_of(*(53 + se.card(name) for name in ("2S", "5S", "9C", "QC")))
    assert by_arm(discards) == [53 + 1, -1, -1, -1, -1, -1, -1, 53 + 50, -1]


@pytest.mark.parametrize("rules", RULES, ids=repr)
def test_one_game_makes_the_move_named_or_flags_a_legal_one(rules):
    moves, rng = [], np.random.default_rng(0)
    inner = gym.make(rules.preset.env_id, illegal="raise", **rules.options)
    spy = gym.wrappers.TransformAction(inner, lambda a: moves.append(a) or a, inner.action_space)
    env, done, flags = se.ArmActions(spy), True, set()
    for step in range(300):
        if done:
            _, info = env.reset(seed=step)
        mask, arm = inner.unwrapped.action_masks(), rng.integers(9)
        assert info["action_mask"].tolist() == env.action_masks().tolist() == plain_mask(mask)
        *_, done, _, info = env.step(arm)
        assert info["replaced_action"] is (plain_move(arm, mask) is None)
        assert info["replaced_action"] or moves[-1] == plain_move(arm, mask)
        flags.add(info["replaced_action"])
    assert flags == {False, True}


def test_a_replacement_is_uniform_over_each_games_legal_moves():
    arms = ArmTranslator(gym.spaces.Discrete(105), se.Engine("bieqi"))
    arms.seed(0, None)
    arms.note(np.concatenate([mask_of(5, 33, 52), mask_of(7), mask_of(54, 57)] * 3000))
    moves, replaced = arms.moves(np.full(9000, 1))
    assert replaced.tolist() == [True, False, True] * 3000
    assert Counter(moves[0::3]) == pytest.approx({5: 1000, 33: 1000, 52: 1000}, abs=90)
    assert Counter(moves[2::3]) == pytest.approx({54: 1500, 57: 1500}, abs=90)


@pytest.mark.parametrize("vectorization", ["vector_entry_point", "sync"])
@pytest.mark.parametrize("mode", list(gym.vector.AutoresetMode))
@pytest.mark.parametrize("env_id", ["PaiQi-v0", "SevensJoker-v0"])
def test_a_vector_flags_exactly_the_choices_that_it_replaced(env_id, mode, vectorization):
    chosen = {"autoreset_mode": mode}
    chosen = {"vector_kwargs": chosen} if vectorization == "sync" else chosen
    envs = se.ArmActions(gym.make_vec(env_id, 5, vectorization, illegal="raise", **chosen))
    (_, info), rng, waiting, ends = envs.reset(seed=0), np.random.default_rng(0), False, 0
    for _ in range(60):
        arms, masks = rng.integers(9, size=5), envs.action_masks()
        *_, done, _, info = envs.step(arms)
        assert np.array_equal(info["replaced_action"], ~masks[range(5), arms] & ~np.bool_(waiting))
        assert np.array_equal(info["action_mask"], envs.action_masks())
        assert info.get("final_info", info)["action_mask"].shape == (5, 9)
        waiting, ends = done & (mode.value == "NextStep"), ends + done.sum()
        if mode.value == "Disabled" and done.any():
            envs.reset(options={"reset_mask": done})
    assert ends >= 10


def seeded_dummy(seed):
    envs = DummyVecEnv([lambda: gym.make("FanTan-v0", illegal="raise")] * 4)
    envs.seed(seed)
    return envs


@pytest.mark.parametrize(
    "make", [seeded_dummy, lambda seed: se.make_sb3_env("fantan", 4, seed=seed, illegal="raise")]
)
def test_an_sb3_vec_env_flags_replacements_and_repeats_from_its_seed(make):
    def run(seed):
        envs = se.ArmActions(make(seed))
        seen = [envs.reset()]
        for step in range(40):
            masks = envs.action_masks()
            observations, _, _, infos = envs.step(np.full(4, step % 9))
            assert ["replaced_action" in info for info in infos] == list(~masks[:, step % 9])
            seen.append(observations)
        return np.array(seen).tolist()

    assert run(1) == run(1) != run(2)


def test_a_copy_continues_identically():
    envs = se.ArmActions(gym.make_vec("Bieqi-v0", 8))
    envs.reset(seed=0)
    other, arms = copy.deepcopy(envs), np.zeros(8, int)
    for _ in range(30):
        assert np.array_equal(envs.step(arms)[0], other.step(arms)[0])


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped")
@pytest.mark.parametrize("env_id", ["Bieqi-v0", "PaiQi-v0", "SevensMatch-v0"])
def test_gymnasiums_checker_passes_with_no_illegal_move(env_id):
    check_env(se.ArmActions(gym.make(env_id, illegal="raise")), skip_render_check=True)


def test_bad_input_is_named_and_changes_no_game():
    env = se.ArmActions(gym.make("Bieqi-v0"))
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    before = env.unwrapped.state()
    for action, message in [(9, "0 to 7"), (-1, "0 to 7"), ([1], "shape"), (1.0, "integers")]:
        with pytest.raises((ValueError, TypeError), match=message):
            env.step(action)
    assert np.array_equal(env.unwrapped.state(), before)
    with pytest.raises(ValueError, match="own 53 or 105 actions, not Discrete"):
        se.ArmActions(env)
    with pytest.raises(TypeError, match="ArmActions wraps an environment"):
        se.ArmActions(se.Engine(BIEQI))


@pytest.mark.parametrize("rules", RULES, ids=repr)
def test_an_arm_model_plays_its_best_playable_arm_live_and_exported(tmp_path, rules):
    model = DQN("MlpPolicy", se.ArmActions(se.make_sb3_env(rules)), buffer_size=10, seed=0)
    observations, masks = positions(rules)
    values = model.q_net(torch.tensor(observations)).detach().numpy()
    best = np.where([plain_mask(mask) for mask in masks], values, -np.inf).argmax(axis=1)
    arguments = observations, masks, np.random.default_rng(0)
    for spec in (model, se.export(model, rules, tmp_path / "bot.onnx")):
        assert list(se.load_agent(spec, rules).act(*arguments)) == list(
            map(plain_move, best, masks)
        )
        drawn = se.load_agent(spec, rules, sample=True).act(*arguments)
        for action, mask in zip(drawn, masks, strict=True):
            assert action in [plain_move(arm, mask) for arm in range(9)]
