"""What the tests of agents, bot files and wrappers share."""

from pathlib import Path

import numpy as np

import sevens_env as se

BIEQI = se.Rules("bieqi")
BOT_FILE = Path(__file__).parents[1] / "fixtures" / "bot_format_1.onnx"


def first_legal(observation, mask):
    return int(mask.argmax())


def positions(rules, games=8, moves=45):
    """Observations and masks from every stage of some games."""
    engine, bot, seen = se.Engine(rules, games, seed=3), se.load_agent("easy", rules), []
    for _ in range(moves):
        seen.append((engine.observe(), engine.masks()))
        engine.step(bot.choose(engine))
    return tuple(map(np.concatenate, zip(*seen, strict=True)))


def moves_of(agent, rules=BIEQI):
    """The agent's actions at `positions`, which must all be legal."""
    observations, masks = positions(rules)
    actions = agent.act(observations, masks, np.random.default_rng(0))
    assert masks[np.arange(len(masks)), actions].all()
    return actions.tolist()


def finish(env, seed=None):
    """Play one game of a single environment with `first_legal`, and return its infos."""
    infos, done = [env.reset(seed=seed)[1]], False
    while not done:
        *_, done, _, info = env.step(int(infos[-1]["action_mask"].argmax()))
        infos.append(info)
    return infos
